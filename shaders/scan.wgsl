// Replaces each number in a row by the sum of those before it. A workgroup has a row, and goes along it in steps:
// neighbouring invocations take neighbouring fours.
#import grid
#parameter rows: u32
// The numbers in a row, and the fours from one row's start to the next's.
#parameter length: u32
#parameter stride: u32

@group(0) @binding(1) var<storage, read_write> numbers: array<vec4u>;
// The sum of each whole row.
@group(0) @binding(2) var<storage, read_write> totals: array<u32>;

var<workgroup> running: array<u32, 2u * WORKGROUP>;

// The sum of the values of the invocations before this one, and the sum of them all. Each step doubles the number of
// values that an invocation has added. The two halves of `running` take turns, so a step needs one barrier.
fn sums_of(value: u32, own: u32) -> vec2u {
  var sum = value;
  var side = 0u;
  workgroupBarrier();
  for (var gap = 1u; gap < WORKGROUP; gap *= 2u) {
    running[side + own] = sum;
    workgroupBarrier();
    if own >= gap { sum += running[side + own - gap]; }
    side = WORKGROUP - side;
  }
  running[side + own] = sum;
  workgroupBarrier();
  return vec2u(sum - value, running[side + WORKGROUP - 1u]);
}

fn run(row: u32, own: u32) {
  if row >= p.rows { return; }
  var carried = 0u;
  for (var first = 0u; first < p.stride; first += WORKGROUP) {
    let at = first + own;
    let four = select(vec4u(), numbers[row * p.stride + min(at, p.stride - 1u)], 4u * at + vec4u(0u, 1u, 2u, 3u) < vec4u(p.length));
    let before = vec4u(0u, four.x, four.x + four.y, four.x + four.y + four.z);
    let sums = sums_of(before.w + four.w, own);
    if at < p.stride { numbers[row * p.stride + at] = carried + sums.x + before; }
    carried += sums.y;
  }
  if own == 0u { totals[row] = carried; }
}
