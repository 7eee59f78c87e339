// Checks an index and turns it into flat positions, as src/plan/positions.rs does. A bad entry is reported, and skipped.
#import each
#import read as index
// Entry k has the size and stride of coordinate k, then those of axis k of the walk, innermost first.
#parameter axes: array<vec4u, 8>
// The numbers of coordinates and of axes in the walk.
#parameter depth: u32
#parameter rank: u32
// The position that means "skipped".
#parameter limit: u32
// 1 or 0: whether a negative entry counts from the end, and whether -1 may be skipped.
#parameter wraps: u32
#parameter skips_minus_one: u32
// The word of `ledger` that gets the place of the first bad entry.
#parameter record: u32

@group(0) @binding(1) var<storage> index: array<index_Unit>;
@group(0) @binding(2) var<storage, read_write> positions: array<u32>;
#if ledger
// Absent where any entry may be skipped.
@group(0) @binding(3) var<storage, read_write> ledger: array<atomic<u32>>;
#endif

fn visit(i: u32) {
  var position = 0u;
  var rest = i;
  for (var k = 0u; k < p.rank; k++) {
    position += rest % p.axes[k].z * p.axes[k].w;
    rest /= p.axes[k].z;
  }
  var is_skipped = false;
  for (var k = 0u; k < p.depth; k++) {
    let size = p.axes[k].x;
    var entry = read_index(i * p.depth + k);
    // The low word of a negative entry overflows when `size` is added only if the entry is at least `-size`.
    if p.wraps != 0u && entry.high == NONE && entry.low + size < entry.low { entry = of_bits(entry.low + size); }
    if entry.high == 0u && entry.low < size {
      position += entry.low * p.axes[k].y;
    } else {
      is_skipped = true;
#if ledger
      if p.skips_minus_one == 0u || (entry.low & entry.high) != NONE { atomicMin(&ledger[p.record], i * p.depth + k); }
#endif
    }
  }
  positions[i] = select(position, p.limit, is_skipped);
}
