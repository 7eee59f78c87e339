// For each entry of `asking`, finds where the entries of `batch` that equal it start and end, and checks that it does
// not fall. src/plan/clouds.rs does the same.
#import each
#import read as batch
#import read as asking
#parameter length: u32
// The word of `ledger` that gets the place of the first entry that falls.
#parameter record: u32

@group(0) @binding(1) var<storage> batch: array<batch_Unit>;
@group(0) @binding(2) var<storage> asking: array<asking_Unit>;
@group(0) @binding(3) var<storage, read_write> ranges: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> ledger: array<atomic<u32>>;

fn is_less(a: Value, b: Value) -> bool { return select((a.high ^ SIGN) < (b.high ^ SIGN), a.low < b.low, a.high == b.high); }

fn visit(i: u32) {
  let cloud = read_asking(i);
  if is_less(cloud, read_asking(max(i, 1u) - 1u)) { atomicMin(&ledger[p.record], i); }
  // Two binary searches at once: for how many entries are less, and how many are not greater.
  var range = vec2u();
  for (var step = SIGN >> countLeadingZeros(p.length | 1u); step > 0u; step /= 2u) {
    let next = range + step;
    let passes = vec2(is_less(read_batch(next.x - 1u), cloud), !is_less(cloud, read_batch(next.y - 1u)));
    range = select(range, next, passes & (next <= vec2u(p.length)));
  }
  ranges[i] = range;
}
