// Copies rows of `p.width` units, whatever their dtype. `p.axes[0]` is the fill, repeated.
fn compute(i: u32) -> Value {
  let row = i / p.width;
  var outer = 0u;
  if OUTER { outer = row / p.rows; }
  let position = positions[row - outer * p.rows];
  if position < p.limit { return read_x((outer * p.limit + position - row) * p.width + i); }
  if BASE { return read_base(i); }
  return of_bits(repeated(p.axes[0], i));
}
