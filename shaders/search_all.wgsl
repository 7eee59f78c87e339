// Finds a query's nearest points by measuring all those of its cloud, in tiles of four.
//
// Neighbouring invocations have neighbouring queries, so they load the same points. Where queries are few, each has
// `p.shares` invocations, which take the tiles in turn and leave a list each. A dispatch takes only `p.steps` tiles for
// each invocation, and the next goes on from the lists.
#import each
#import dtype
#import best
#import search
#parameter width: u32
#parameter query_count: u32
#parameter shares: u32
#parameter steps: u32
// The steps that earlier dispatches took.
#parameter done: u32

@group(0) @binding(1) var<storage> points: array<F>;
@group(0) @binding(2) var<storage> queries: array<F>;
#if ranges
@group(0) @binding(3) var<storage> ranges: array<vec2u>;
#endif
@group(0) @binding(4) var<storage, read_write> best_keys: array<u32>;
@group(0) @binding(5) var<storage, read_write> best_numbers: array<u32>;
@group(0) @binding(6) var<storage, read_write> ledger: array<atomic<u32>>;

fn squared(at: u32, own: F, scale: f32) -> F {
  let gap = fenced(difference(points[at], own) * scale);
  return gap * gap;
}

// The squares of the scaled distances to the points whose rows start at `rows`.
fn squares_of(query: u32, rows: vec4u, scales: vec4f) -> vec4f {
  var sums = array<F, 4>();
  for (var axis = 0u; axis < p.width; axis++) {
    let own = queries[query * p.width + axis];
    sums[0] += squared(rows.x + axis, own, scales.x);
    sums[1] += squared(rows.y + axis, own, scales.y);
    sums[2] += squared(rows.z + axis, own, scales.z);
    sums[3] += squared(rows.w + axis, own, scales.w);
  }
  return vec4f(total(sums[0]), total(sums[1]), total(sums[2]), total(sums[3]));
}

fn visit(i: u32) {
  let query = (p.start + i) % p.query_count;
  let share = (p.start + i) / p.query_count;
  let list = query * p.shares + share;
  let range = range_of(query);
  var first = range.x + 4u * (p.done * p.shares + share);
  if p.done > 0u && first >= range.y { return; }
  begin(vec2u(p.limit, 0u));
  if p.done > 0u {
    // In descending order, a list is a heap.
    for (var at = 0u; at < p.k; at++) { best[p.k - 1u - at] = vec2u(best_keys[list * p.k + at], best_numbers[list * p.k + at]); }
    worst = best[0];
  }
  for (var step = 0u; step < p.steps && first < range.y; step++) {
    let rows = min(first + vec4u(0u, 1u, 2u, 3u), vec4u(range.y - 1u)) * p.width;
    var squares = squares_of(query, rows, vec4f(1.0));
    let scales = vec4f(scale_for(squares.x), scale_for(squares.y), scale_for(squares.z), scale_for(squares.w));
    if any(scales != vec4f(1.0)) { squares = squares_of(query, rows, scales); }
    for (var k = 0u; k < min(4u, range.y - first); k++) {
      if first + k != query || p.skips_self == 0u { offer(vec2u(key_of(squares[k], scales[k]), first + k)); }
    }
    first += 4u * p.shares;
  }
  finish(list);
  check_loops();
}
