// Defines `rows_of(edge)`: the rows of `a` and `b` that an edge reads, by the optional bindings `a_rows` and `b_rows`.
// The rows that each has. A padding edge names the row after the last.
#parameter a_limit: u32
#parameter b_limit: u32

fn is_real(rows: vec2u) -> bool { return rows.x < p.a_limit && rows.y < p.b_limit; }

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
