// A dense layer. A workgroup makes a tile of the output, and each invocation keeps 4 × 4 of its sums in registers.
// DEPTH inputs at a time, the workgroup reads its rows of `x` and `weight` side by side into shared memory, turned so
// that one vector holds four rows. A dispatch adds inputs `p.begin..p.end`.
const DEPTH = 16u;
const DOWN = WORKGROUP / ACROSS;

var<workgroup> x_tile: array<F, DEPTH * DOWN>;
var<workgroup> weight_tile: array<F, DEPTH * ACROSS>;

// Where input `k` of four rows is. Rows past the last repeat it.
fn spots(row: u32, rows: u32, k: u32) -> U { return min(row + U(0u, 1u, 2u, 3u), U(rows - 1u)) * p.inputs + k; }

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) own: u32) {
  let tile = id.y * grid.x + id.x;
  let top = tile / p.tiles_across * DOWN * 4u;
  let left = tile % p.tiles_across * ACROSS * 4u;
  if top >= p.rows { return; }

  var sums = mat4x4f();
  for (var first = p.begin; first < p.end; first += DEPTH) {
    let k = first + own % DEPTH;
    for (var quad = own / DEPTH; quad < DOWN + ACROSS; quad += WORKGROUP / DEPTH) {
      if quad < DOWN {
        let at = spots(top + quad * 4u, p.rows, k);
        x_tile[quad * DEPTH + own % DEPTH] = select(F(), F(x[at.x], x[at.y], x[at.z], x[at.w]), k < p.end);
      } else {
        let at = spots(left + (quad - DOWN) * 4u, p.outputs, k);
        let weights = F(weight[at.x], weight[at.y], weight[at.z], weight[at.w]);
        weight_tile[own % DEPTH * ACROSS + quad - DOWN] = select(F(), weights, k < p.end);
      }
    }
    workgroupBarrier();
    for (var step = 0u; step < DEPTH; step++) {
      let values = x_tile[own / ACROSS * DEPTH + step];
      let weights = weight_tile[step * ACROSS + own % ACROSS];
      sums += mat4x4f(values.x * weights, values.y * weights, values.z * weights, values.w * weights);
    }
    workgroupBarrier();
  }

  let column = left + own % ACROSS * 4u;
  for (var r = 0u; r < 4u; r++) {
    let row = top + own / ACROSS * 4u + r;
    if row >= p.rows || column >= p.outputs { return; }
    let count = min(4u, p.outputs - column);
    var line = sums[r];
    for (var c = 0u; c < count; c++) {
      if p.begin > 0u { line[c] += out[row * p.outputs + column + c]; } else if BIAS { line[c] += bias[column + c]; }
    }
    if ACTIVATES && p.end == p.inputs { line = float(activate(bitcast<U>(line))); }
    for (var c = 0u; c < count; c++) { out[row * p.outputs + column + c] = line[c]; }
  }
}
