// Finds each query's nearest points by measuring all those of its cloud.
//
// A workgroup has neighbouring queries, one for each invocation. It reads a tile of 16 points into shared memory, DEPTH
// coordinates at a time, so that each is loaded once for all the queries. Where queries are few, each has `p.shares`
// workgroups, which take the tiles in turn and leave a list each. A dispatch takes only `p.steps` tiles for each
// workgroup, and the next goes on from the lists.
#import dtype
#import best
#import search
#parameter width: u32
#parameter query_count: u32
// The workgroups of this dispatch.
#parameter groups: u32
#parameter shares: u32
#parameter steps: u32
// The steps that earlier dispatches took.
#parameter done: u32

@group(0) @binding(1) var<storage> points: array<f32>;
@group(0) @binding(2) var<storage> queries: array<f32>;
#if ranges
@group(0) @binding(3) var<storage> ranges: array<vec2u>;
#endif
@group(0) @binding(4) var<storage, read_write> best_keys: array<u32>;
@group(0) @binding(5) var<storage, read_write> best_numbers: array<u32>;
@group(0) @binding(6) var<storage, read_write> ledger: array<atomic<u32>>;
#if offsets
@group(0) @binding(7) var<storage> offsets: array<u32>;
#endif

const DEPTH = WORKGROUP / 4u;

// A quad is four points. For each of the tile's four quads, a vector for each coordinate.
var<workgroup> tile: array<F, WORKGROUP>;

// One coordinate of the quad that starts at point `first`.
fn quad_at(first: u32, axis: u32) -> F {
  let at = min(first + U(0u, 1u, 2u, 3u), U(p.count - 1u)) * p.width + axis;
  return F(points[at.x], points[at.y], points[at.z], points[at.w]);
}

fn squared(gap: F) -> F { return gap * gap; }

// Offers those points of a quad that are within `range`. Squares that are too large or too small are worked out again.
fn offer_quad(query: u32, range: vec2u, first: u32, plain: F) {
  let scales = F(scale_for(plain.x), scale_for(plain.y), scale_for(plain.z), scale_for(plain.w));
  var squares = plain;
  if any(scales != F(1.0)) {
    var scaled = F();
    for (var axis = 0u; axis < p.width; axis++) {
      scaled += squared(fenced(difference(quad_at(first, axis), F(queries[query * p.width + axis])) * scales));
    }
    squares = select(plain, scaled, scales != F(1.0));
  }
  for (var k = 0u; k < 4u; k++) {
    let point = first + k;
    let counts = point >= range.x && point < range.y && (point != query || p.skips_self == 0u);
    if counts { offer(vec2u(key_of(squares[k], scales[k]), point)); }
  }
}

fn run(workgroup: u32, own: u32) {
  if workgroup >= p.groups { return; }
  let share = (p.start + workgroup) % p.shares;
  let first_query = (p.start + workgroup) / p.shares * WORKGROUP;
  // Clouds come in order, so these are the points that any of the workgroup's queries may find.
  let end = range_of(min(first_query + WORKGROUP, p.query_count) - 1u).y;
  var first = range_of(first_query).x + 16u * (p.done * p.shares + share);
  if p.done > 0u && first >= end { return; }

  let query = first_query + own;
  var range = vec2u();
  if query < p.query_count {
    range = range_of(query);
    if p.done > 0u { resume(query * p.shares + share, vec2u(p.limit, 0u)); } else { begin(query * p.shares + share, vec2u(p.limit, 0u)); }
  }
  for (var step = 0u; step < p.steps && first < end; step++) {
    let is_wanted = first < range.y && first + 16u > range.x;
    var sums = array<F, 4>();
    for (var axis = 0u; axis < p.width; axis += DEPTH) {
      workgroupBarrier();
      tile[own] = quad_at(first + own / DEPTH * 4u, min(axis + own % DEPTH, p.width - 1u));
      workgroupBarrier();
      for (var k = 0u; is_wanted && k < min(DEPTH, p.width - axis); k++) {
        let coordinate = F(queries[query * p.width + axis + k]);
        sums[0] += squared(difference(tile[k], coordinate));
        sums[1] += squared(difference(tile[DEPTH + k], coordinate));
        sums[2] += squared(difference(tile[2u * DEPTH + k], coordinate));
        sums[3] += squared(difference(tile[3u * DEPTH + k], coordinate));
      }
    }
    for (var quad = 0u; is_wanted && quad < 4u; quad++) { offer_quad(query, range, first + 4u * quad, sums[quad]); }
    first += 16u * p.shares;
  }
  if query < p.query_count { finish(); }
  check_loops();
}
