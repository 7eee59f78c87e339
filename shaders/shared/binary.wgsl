// Arithmetic on two floats, by `OP`.
fn apply(left: Value, right: Value) -> Value {
  let a = float(left.low);
  let b = float(right.low);
  if OP == OP_add { return of_float(a + b); }
  if OP == OP_sub { return of_float(a - b); }
  if OP == OP_mul { return of_float(a * b); }
  if OP == OP_div { return of_float(a / b); }
  let is_zero = (right.low & ~SIGN) == ZERO;
  return of_float(select(a / select(b, F(1.0), is_zero), F(0.0), is_zero));
}
