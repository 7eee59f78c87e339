// A grouped reduction: one result for each (outer slice, group, column). shared/groups.wgsl says how it is divided among
// invocations and dispatches, and a file in folds/ how two partial results are merged.
#import curves
#import divide
#import groups
// Whether a fused region works out the members, in `message_of`, in place of `x`.
#variant GENERATED: bool
#variant FOLD: Float | Wrapping | Exact | Extreme | Moments | Logsumexp
#variant IS_FLOAT: bool
// These tell apart the reductions that share a fold.
#variant MULTIPLIES: bool
#variant DIVIDES: bool
#variant LARGEST: bool
#variant IGNORES_NAN: bool
#variant TAKES_ROOT: bool
#variant GIVES_FLOAT: bool
// Whether there are several outer slices.
#variant OUTER: bool
// Whether `edge` is in group order already, with one value for each member.
#variant EDGE_SORTED: bool
// Whether a message is made by adding or subtracting, which must be rounded before it joins a sum, and if so which.
#variant EDGE_ADDS: bool
#variant EDGE_SUBTRACTS: bool
// Whether a row of `base` is also its group's first member.
#variant INCLUDE_SELF: bool
// Whether there is a bias or an activation. Without one, results leave as bits and no NaN is disturbed.
#variant HAS_EPILOGUE: bool
// The size of an outer slice of `x`.
#parameter slice: u32
// The width of a row of `edge`, and the columns that each of its values serves.
#parameter edge_width: u32
#parameter edge_run: u32
// The stored bits of an empty group's result.
#parameter fill_low: u32
#parameter fill_high: u32
#parameter correction: f32

@group(0) @binding(1) var<storage> offsets: array<u32>;
#if x
#import read as x
@group(0) @binding(2) var<storage> x: array<x_Unit>;
#endif
#if order
// The element that each member is. Without it, member j is element j.
@group(0) @binding(3) var<storage> order: array<u32>;
#endif
#if sources
// The row of `x` that each member reads. Without it, that is the element.
@group(0) @binding(4) var<storage> sources: array<u32>;
#endif
#if edge
#import binary
#import read as edge
@group(0) @binding(5) var<storage> edge: array<edge_Unit>;
#endif
#if base
#import read as base
@group(0) @binding(6) var<storage> base: array<base_Unit>;
#endif
#if bias
@group(0) @binding(7) var<storage> bias: array<F>;
#endif
#if partials
@group(0) @binding(8) var<storage, read_write> partials: array<State>;
#endif
#if second
// For a min or max, the winning elements. For a logsumexp, the sums; `out` then gets the largest values. For a
// variance, the means, measured from each group's first member. For an exact total, 1 where it does not fit.
@group(0) @binding(9) var<storage, read_write> second: array<U>;
#endif
#if out
#import map
@group(0) @binding(10) var<storage, read_write> out: array<out_Unit>;
#else
@group(0) @binding(11) var<storage> owners: array<u32>;
#endif

#if FOLD == Float
#import folds/float
#endif
#if FOLD == Wrapping
#import folds/wrapping
#endif
#if FOLD == Exact
#import folds/exact
#endif
#if FOLD == Extreme
#import folds/extreme
#endif
#if FOLD == Moments
#import folds/moments
#endif
#if FOLD == Logsumexp
#import folds/logsumexp
#endif

fn element_at(j: u32) -> u32 {
#if order
  return order[j];
#else
  return j;
#endif
}

#if GENERATED
#import region
struct member_Place { group: u32, outer: u32, column: u32 }

fn place_of(group: u32, outer: u32, column: u32) -> member_Place { return member_Place(group, outer, column); }

fn member(j: u32, place: member_Place) -> State {
  return lift(of_bits(message_of(j, place.outer, place.column, place.group)), j);
}
#endif

#if x
// Where a column lies in the first row of `x` and in a row of `edge`, and what is taken off each of its values.
struct member_Place { x_start: u32, edge_column: u32, origin: F }

fn message(j: u32, place: member_Place) -> Value {
#if sources
  let value = read_x(place.x_start + sources[j] * p.width);
#else
  let value = read_x(place.x_start + element_at(j) * p.width);
#endif
#if edge
#if EDGE_SORTED
  let other = read_edge(j);
#else
  let other = read_edge(element_at(j) * p.edge_width + place.edge_column);
#endif
#if FOLD == Exact
  return whole_message(value, other);
#else
  let combined = combine(value.low, other.low);
  if !IS_FLOAT { return widen(combined, KIND_SIGNED, 32u); }
  return of_float(select(float(combined), fenced(float(combined)), EDGE_ADDS));
#endif
#else
  return value;
#endif
}

fn place_of(group: u32, outer: u32, column: u32) -> member_Place {
  var place = member_Place(outer * p.slice + column, column / p.edge_run, F(0.0));
#if FOLD == Moments
  // A variance is taken of the distances from the group's first member, which keeps it accurate far from zero.
  place.origin = float(message(offsets[group], place).low);
#endif
  return place;
}

fn member(j: u32, place: member_Place) -> State {
#if FOLD == Moments
  return lift(of_float(difference(float(message(j, place).low), place.origin)), j);
#else
  return lift(message(j, place), j);
#endif
}
#endif

#if out
#import epilogue

fn compute(i: u32) -> Value {
  let row = i / p.width;
  let column = i - row * p.width;
  var outer = 0u;
  if OUTER { outer = row / p.groups; }
  let group = row - outer * p.groups;
  let members = members_of(group);
  var state = fold_group(group, members, outer, column);

#if FOLD == Extreme
  let is_empty = has_none(state);
#if second
  var winners = vec4u(select(state.member, ZERO, is_empty));
  for (var k = 0u; k < LANES; k++) { winners[k] = element_at(winners[k]); }
  second[i] = select(repeated(winners, 0u), NONE, is_empty);
#endif
#else
  let is_empty = B(members.x == members.y);
#endif

#if base
  let background = read_base(i);
  if INCLUDE_SELF { state = merge(lift(background, 0u), state); }
#else
  var background = Value(U(p.fill_low), U(p.fill_high));
  if OUT_BITS < 64u { background = widen(background.low, OUT_KIND, min(OUT_BITS, 32u)); }
#endif
  var result = finish(state, max(members.y - members.x + u32(INCLUDE_SELF), 1u));
#if FOLD == Logsumexp
#if second
  second[i] = bitcast<U>(state.sum);
  result.low = state.largest;
#endif
#endif
#if FOLD == Moments
#if second
  second[i] = bitcast<U>(state.mean);
#endif
#endif
#if FOLD == Exact
#if second
  let fits_narrower = B(OUT_BITS == 64u) | (widen(result.low, OUT_KIND, 32u).high == result.high);
  second[i] = U(!(fits_narrower & (B(DIVIDES) | fits_int64(state))));
#endif
#endif
  result = choose(result, background, is_empty);
#if HAS_EPILOGUE
  result.low = after_sum(float(result.low), column);
#endif
  return result;
}
#endif
