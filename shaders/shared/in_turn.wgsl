// Defines `fold_$`, which merges `$(i, place)` into a state for each `i` in `first..end`, in order.
//
// A round asks for four items before it uses any, so the four trips to memory overlap. Past the end it asks for the
// last item again and drops the result: a branch there would make the loads wait for one another.
fn fold_$(earlier: State, first: u32, end: u32, place: $_Place) -> State {
  var state = earlier;
  for (var i = first; i < end; i += 4u) {
    let at = min(vec3u(i + 1u, i + 2u, i + 3u), vec3u(end - 1u));
    let item0 = $(i, place);
    let item1 = $(at.x, place);
    let item2 = $(at.y, place);
    let item3 = $(at.z, place);
    state = merge(state, item0);
    state = pick(state, merge(state, item1), i + 1u < end);
    state = pick(state, merge(state, item2), i + 2u < end);
    state = pick(state, merge(state, item3), i + 3u < end);
  }
  return state;
}
