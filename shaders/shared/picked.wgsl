// Defines `rows_of(edge)`: the rows of `a` and `b` that an edge reads, by the optional bindings `a_rows` and `b_rows`.
fn rows_of(edge: u32) -> vec2u {
  var rows = vec2u(edge);
#if a_rows
  rows.x = a_rows[edge];
#endif
#if b_rows
  rows.y = b_rows[edge];
#endif
  return rows;
}
