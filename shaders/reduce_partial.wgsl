// Folds one span of a long group at level `p.levels`, for each (slot, outer index, column). See shared/span.wgsl.
fn run(i: u32) {
  let span = 1u << (p.levels * CHUNK_BITS);
  let lane = i % p.lanes;
  let window = i / p.lanes * span;
  // A span that starts in this window, and is not first, is of the group that the window starts in.
  let group = below_in_offsets(window + 1u, p.groups + 1u) - 1u;
  if group >= p.groups { return; }
  let group_start = offsets[group];
  let end = offsets[group + 1u];
  let first = window + (group_start - window) % span;
  if first <= group_start || first >= end { return; }

  let state = fold_span(group_start, first, end, p.levels - 1u, lane / p.width, lane % p.width);
  let at = partial_at(p.levels, first, lane);
  partials[at] = state.a;
  if WORDS > 1u { partials[at + 1u] = state.b; }
  if WORDS > 2u { partials[at + 2u] = state.c; }
}
