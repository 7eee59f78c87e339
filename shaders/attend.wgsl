// Graph attention as one fold over each node's edges, with no array of scores or weights.
//
// The state is the largest score so far, the sum of the exponentials of the scores less that, and the sum of the rows
// weighted by those exponentials. When the largest score rises, the two sums are scaled down to suit it. The result is
// one sum over the other. shared/groups.wgsl says how the work is divided.
#import dtype
#import groups
// Whether `scores` has a row for each member, and not for each source node.
#variant BY_MEMBER: bool
#parameter heads: u32
// The columns of one head.
#parameter head_width: u32
#parameter negative_slope: f32

@group(0) @binding(1) var<storage> offsets: array<u32>;
#if x
@group(0) @binding(2) var<storage> x: array<F>;
// The row of `x` that each member reads.
@group(0) @binding(3) var<storage> sources: array<u32>;
#endif
#if scores
@group(0) @binding(4) var<storage> scores: array<f32>;
#endif
#if target_scores
@group(0) @binding(5) var<storage> target_scores: array<f32>;
#endif
#if bias
@group(0) @binding(6) var<storage> bias: array<F>;
#endif
#if partials
@group(0) @binding(7) var<storage, read_write> partials: array<State>;
#endif
#if out
#import map
@group(0) @binding(8) var<storage, read_write> out: array<out_Unit>;
#else
@group(0) @binding(9) var<storage> owners: array<u32>;
#endif

// `spoiled` is 1 once a score has been NaN or +Infinity.
struct State { sum: F, largest: f32, total: f32, spoiled: u32 }

const LOWEST = -0x1.fffffep127f;

fn start() -> State { return State(F(0.0), LOWEST, 0.0, 0u); }

// As `fenced`, for one float.
fn fenced_one(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) ^ hidden_zero); }

fn merge(s: State, t: State) -> State {
  // Halves are subtracted, which cannot overflow. Below -104 the exponential is 0 in float32.
  let half_gap = fenced_one(fenced_one(0.5 * t.largest) - fenced_one(0.5 * s.largest));
  let small = exp(-2.0 * min(abs(half_gap), 53.0));
  let scales = select(vec2f(1.0, small), vec2f(small, 1.0), half_gap > 0.0);
  let total = s.total * scales.x + t.total * scales.y;
  return State(s.sum * scales.x + t.sum * scales.y, max(s.largest, t.largest), total, s.spoiled | t.spoiled);
}

fn pick(no: State, yes: State, condition: bool) -> State {
  let scalars = select(vec2f(no.largest, no.total), vec2f(yes.largest, yes.total), condition);
  return State(select(no.sum, yes.sum, condition), scalars.x, scalars.y, select(no.spoiled, yes.spoiled, condition));
}

#if x
struct member_Place { column: u32, head: u32, own_score: f32 }

fn place_of(group: u32, outer: u32, column: u32) -> member_Place {
  var place = member_Place(column, column / p.head_width, 0.0);
#if target_scores
  place.own_score = target_scores[group * p.heads + place.head];
#endif
  return place;
}

fn member(j: u32, place: member_Place) -> State {
  let source = sources[j];
  var score = place.own_score;
#if scores
  score += scores[select(source, j, BY_MEMBER) * p.heads + place.head];
#endif
  // An edge whose score is -Infinity has no weight.
  let bits = bitcast<u32>(fenced_one(score));
  let counts = (bits & 0x7f800000u) != 0x7f800000u;
  let leaky = select(score * p.negative_slope, score, score > 0.0);
  let weight = f32(counts);
  return State(x[source * p.width + place.column] * weight, select(LOWEST, leaky, counts), weight, u32(!counts && bits != 0xff800000u));
}
#endif

#if out
#import epilogue

fn compute(i: u32) -> Value {
  let group = i / p.width;
  let column = i - group * p.width;
  let state = fold_group(group, members_of(group), 0u, column);
  // The largest score adds 1 to the total, so only a node with no weight at all has less.
  return of_bits(select(after_sum(state.sum / max(state.total, 1.0), column), NAN, state.spoiled != 0u));
}
#endif
