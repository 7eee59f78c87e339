// A function of one float, by `FUNCTION`. No exponential is taken of a positive number, so none overflows.
fn activate(bits: U) -> U {
  let x = float(bits);
  let is_negative = (bits > SIGN) & !is_nan(bits);
  let small = exp(max(-abs(x), F(-200.0)));
  // Near zero, a difference of exponentials has no digits left, so a series stands in.
  let is_tiny = abs(x) < F(0.05);
  var y = bits;
  if FUNCTION == FUNCTION_relu { y = select(bits, ZERO, is_negative); }
  if FUNCTION == FUNCTION_leakyRelu { y = select(bits, bitcast<U>(x * bitcast<f32>(p.slope)), is_negative); }
  if FUNCTION == FUNCTION_elu { y = select(bits, bitcast<U>(select(small - 1.0, x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x / 24.0))), is_tiny)), is_negative); }
  if FUNCTION == FUNCTION_sigmoid { y = bitcast<U>(select(F(1.0), small, is_negative) / (1.0 + small)); }
  if FUNCTION == FUNCTION_tanh { y = bitcast<U>(select(tanh(clamp(x, F(-15.0), F(15.0))), x * (1.0 + x * x * (x * x / 7.5 - 1.0 / 3.0)), is_tiny)); }
  if FUNCTION == FUNCTION_sqrt { y = select(bitcast<U>(sqrt(x)), ZERO, (bits & ~SIGN) == ZERO); }
  return select(y, bits, is_nan(bits));
}
