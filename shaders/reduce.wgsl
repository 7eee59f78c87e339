// The last pass of a grouped reduction: one result for each (outer index, group, column).
fn compute(i: u32) -> Value {
  let row = i / p.width;
  var outer = 0u;
  if OUTER { outer = row / p.groups; }
  let group = row - outer * p.groups;
  let first = offsets[group];
  let end = max(first, offsets[group + 1u]);
  var state = fold_span(first, first, end, p.levels, outer, i - row * p.width);

  var is_empty = B(first == end);
  if REDUCE == REDUCE_min || REDUCE == REDUCE_max { is_empty = select(state.c == NONE, state.b == ZERO, IS_FLOAT); }
  if SECOND == SECOND_sums { second[i] = state.b; }
  if SECOND == SECOND_winners { second[i] = select(elements_at(state.c), NONE, is_empty); }

  var background = Value(U(p.fill_low), U(p.fill_high));
  if x_BITS < 64u { background = widen(background.low, x_KIND, min(x_BITS, 32u)); }
  if BASE { background = read_extra(i); }
  if INCLUDE_SELF { state = merge(lift(background, 0u), state); }
  return choose(finish(state, max(end - first + u32(INCLUDE_SELF), 1u)), background, is_empty);
}

fn elements_at(members: U) -> U {
  var each = min(vec4u(members), vec4u(max(p.elements, 1u) - 1u));
  for (var k = 0u; k < LANES; k++) { each[k] = element_at(each[k]); }
  return repeated(each, 0u);
}
