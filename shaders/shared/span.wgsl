// Folds a span of one group's members, for the two reduce kernels.
//
// A group is cut into chunks of CHUNK members, those into runs of CHUNK chunks, and so on, always counting from its
// start. A span at any level is its first chunk, folded here, then the partial results for the rest of each level
// below. So no loop is longer than CHUNK, a hub is shared by many invocations, and the order is the same on every run.
//
// A partial result that starts at member j is kept in slot j / span of its level. Only those that are not first in
// their group are kept, and no two of those start within one span of each other, so no table of slots is needed.

// What `start`, `lift`, `merge` and `finish` of a fold work on. The first WORDS fields are used.
struct State { a: U, b: U, c: U }

// `lane` numbers the (outer index, column) pairs.
fn partial_at(level: u32, member: u32, lane: u32) -> u32 {
  return ((p.axes[level].x + (member >> (level * CHUNK_BITS))) * p.lanes + lane) * WORDS;
}

fn element_at(j: u32) -> u32 {
  if SORTED { return order[j]; }
  return j;
}

// `x_start` is the first row's column.
fn message(j: u32, x_start: u32, edge_column: u32) -> Value {
  var row = 0u;
  if SOURCES { row = sources[j]; } else { row = element_at(j); }
  let value = read_x(x_start + row * p.width);
  if EDGE_SORTED { return apply(value, read_extra(j)); }
  if EDGE { return apply(value, read_extra(element_at(j) * p.edge_width + edge_column)); }
  return value;
}

fn add(state: State, value: Value, origin: F, member: u32) -> State {
  if CENTERED { return merge(state, lift(of_float(float(value.low) - origin), member)); }
  return merge(state, lift(value, member));
}

fn fold_span(group_start: u32, first: u32, end: u32, levels: u32, outer: u32, column: u32) -> State {
  let x_start = outer * p.x_size + column;
  var edge_column = 0u;
  if EDGE && !EDGE_SORTED { edge_column = column / p.edge_run; }
  // A variance is taken of the distances from the group's first member, which keeps it accurate far from zero.
  var origin = F(0.0);
  if CENTERED && first < end { origin = float(message(group_start, x_start, 0u).low); }

  var state = start();
  let chunk_end = min(end, first + (1u << CHUNK_BITS));
  var j = first;
  // A single column is a short load, so two are asked for before either is waited on.
  for (; LANES == 1u && j + 1u < chunk_end; j += 2u) {
    let one = message(j, x_start, edge_column);
    let other = message(j + 1u, x_start, edge_column);
    state = add(add(state, one, origin, j), other, origin, j + 1u);
  }
  for (; j < chunk_end; j++) { state = add(state, message(j, x_start, edge_column), origin, j); }
  for (var level = 1u; level <= levels && chunk_end < end; level++) {
    let span = 1u << (level * CHUNK_BITS);
    let count = min((end - first - 1u) / span, (1u << CHUNK_BITS) - 1u);
    for (var k = 1u; k <= count; k++) {
      let at = partial_at(level, first + k * span, outer * p.width + column);
      var part = State(partials[at], ZERO, ZERO);
      if WORDS > 1u { part.b = partials[at + 1u]; }
      if WORDS > 2u { part.c = partials[at + 2u]; }
      state = merge(state, part);
    }
  }
  return state;
}
