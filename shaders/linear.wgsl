// out = x · weightᵀ for each pair of matrices, a tile of the output for each workgroup.
//
// The workgroup goes through the inputs DEPTH at a time. It reads that part of its rows of `x` and of `weight` into
// shared memory, turned so that one vector holds the same input of four rows. Each invocation then multiplies vectors
// of the two, and keeps one, two or four blocks of 4 × 4 sums in registers. The next part is fetched meanwhile.
//
// A small output has too few tiles to fill a GPU. Then the inputs are cut into stretches, each with workgroups of its
// own, `out` gets a whole result for each stretch, and linear_sums.wgsl adds them up.
#import axes
#import epilogue
// The invocations across a tile.
#variant ACROSS: u32
// Whether an invocation has a second row of blocks, and a second column.
#variant TALL: bool
#variant WIDE: bool
#parameter rows: u32
#parameter inputs: u32
#parameter outputs: u32
#parameter tiles_across: u32
// The tiles of one result, and the pairs of matrices. `places_of` leads to each pair.
#parameter tiles: u32
#parameter pairs: u32
// The inputs in a stretch, a multiple of DEPTH.
#parameter stretch: u32
// The tiles that this dispatch makes, counted through all the results. A large product takes several dispatches.
#parameter first_tile: u32
#parameter end_tile: u32

@group(0) @binding(1) var<storage> x: array<x_Unit>;
@group(0) @binding(2) var<storage> weight: array<weight_Unit>;
#if bias
@group(0) @binding(3) var<storage> bias: array<F>;
#endif
@group(0) @binding(4) var<storage, read_write> out: array<U>;

const DEPTH = 16u;
const DOWN = WORKGROUP / ACROSS;
// A quad is four rows. A tile's quads of `x` come first, then its quads of `weight`.
const X_QUADS = DOWN * (1u + u32(TALL));
const QUADS = X_QUADS + ACROSS * (1u + u32(WIDE));
const LINE = (QUADS + 7u) / 8u * 8u;
// An invocation fetches this many pieces, each of one quad by four inputs.
const PIECES = (QUADS * 4u + WORKGROUP - 1u) / WORKGROUP;

var<workgroup> tile: array<vec4f, DEPTH * LINE>;

// Where input `k` of a quad lies in `tile`. The four invocations that store one quad would meet in one bank of shared
// memory, so each four inputs have their quads in another order.
fn spot(k: u32, quad: u32) -> u32 { return k * LINE + (quad ^ (k / 4u * 2u)); }

#import four_rows as x
#import four_rows as weight

// Piece number `piece` of the DEPTH inputs from `first` on. Inputs from `end` on are zeros.
fn fetch(piece: u32, corner: vec4u, first: u32, end: u32) -> mat4x4f {
  let quad = piece / 4u;
  let k = first + piece % 4u * 4u;
  if quad >= QUADS || k >= end { return mat4x4f(); }
  if quad < X_QUADS { return four_rows_of_x(corner.z, corner.x + quad * 4u, p.rows, k); }
  return four_rows_of_weight(corner.w, corner.y + (quad - X_QUADS) * 4u, p.outputs, k);
}

fn add_product(sums: mat4x4f, values: vec4f, weights: vec4f) -> mat4x4f {
  return mat4x4f(
    fma(values.xxxx, weights, sums[0]), fma(values.yyyy, weights, sums[1]),
    fma(values.zzzz, weights, sums[2]), fma(values.wwww, weights, sums[3]));
}

// Stores four sums of a row. `start` is where this pair's result for this stretch begins.
fn store_row(sums: vec4f, start: u32, row: u32, column: u32) {
  if row >= p.rows || column >= p.outputs { return; }
  let at = start + row * p.outputs + column;
#if LANES == 4
  out[at / 4u] = after_sum(sums, column / 4u);
#else
  for (var c = 0u; c < 4u; c++) {
    if column + c < p.outputs { out[at + c] = after_sum(sums[c], column + c); }
  }
#endif
}

fn store(sums: mat4x4f, start: u32, row: u32, column: u32) {
  for (var r = 0u; r < 4u; r++) { store_row(sums[r], start, row + r, column); }
}

fn run(workgroup: u32, own: u32) {
  let place = p.first_tile + workgroup;
  if place >= p.end_tile { return; }
  let result = place / p.tiles;
  let stretch = result / p.pairs;
  let number = place % p.tiles;
  // The tile's first row and first column, and where its two matrices begin.
  let quads = vec2u(number / p.tiles_across * X_QUADS, number % p.tiles_across * (QUADS - X_QUADS));
  let corner = vec4u(quads * 4u, places_of(result % p.pairs).xy);
  let down = own / ACROSS;
  let across = own % ACROSS;
  let begin = stretch * p.stretch;
  let end = min(begin + p.stretch, p.inputs);

  var pieces: array<mat4x4f, PIECES>;
  for (var n = 0u; n < PIECES; n++) { pieces[n] = fetch(own + n * WORKGROUP, corner, begin, end); }
  var top_left = mat4x4f();
  var top_right = mat4x4f();
  var bottom_left = mat4x4f();
  var bottom_right = mat4x4f();
  for (var first = begin; first < end; first += DEPTH) {
    for (var n = 0u; n < PIECES; n++) {
      let piece = own + n * WORKGROUP;
      let turned = transpose(pieces[n]);
      if piece < QUADS * 4u {
        for (var k = 0u; k < 4u; k++) { tile[spot(piece % 4u * 4u + k, piece / 4u)] = turned[k]; }
      }
    }
    workgroupBarrier();
    for (var n = 0u; n < PIECES; n++) { pieces[n] = fetch(own + n * WORKGROUP, corner, first + DEPTH, end); }
    for (var k = 0u; k < DEPTH; k++) {
      let top = tile[spot(k, down)];
      let left = tile[spot(k, X_QUADS + across)];
      top_left = add_product(top_left, top, left);
#if WIDE
      let right = tile[spot(k, X_QUADS + ACROSS + across)];
      top_right = add_product(top_right, top, right);
#endif
#if TALL
      let bottom = tile[spot(k, DOWN + down)];
      bottom_left = add_product(bottom_left, bottom, left);
#if WIDE
      bottom_right = add_product(bottom_right, bottom, right);
#endif
#endif
    }
    workgroupBarrier();
  }

  let start = result * p.rows * p.outputs;
  let row = corner.x + down * 4u;
  let column = corner.y + across * 4u;
  store(top_left, start, row, column);
  if WIDE { store(top_right, start, row, column + ACROSS * 4u); }
  if TALL { store(bottom_left, start, row + DOWN * 4u, column); }
  if TALL && WIDE { store(bottom_right, start, row + DOWN * 4u, column + ACROSS * 4u); }
}
