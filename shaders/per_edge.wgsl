// Arithmetic on a row from each side, for each edge.
fn compute(i: u32) -> Value {
  let edge = i / p.width;
  var rows = vec2u(edge);
  if a_PICKED { rows.x = a_rows[edge]; }
  if b_PICKED { rows.y = b_rows[edge]; }
  let at = (rows - edge) * p.width + i;
  return apply(read_a(at.x), read_b(at.y));
}
