// A function of one float, by `FUNCTION`. No exponential is taken of a positive number, so none overflows.
fn activate(bits: U) -> U {
  let x = float(bits);
  let is_negative = (bits > SIGN) & !is_nan(bits);
  let small = exp(max(-abs(x), F(-200.0)));
  var y = bits;
  if FUNCTION == FUNCTION_relu { y = select(bits, ZERO, is_negative); }
  if FUNCTION == FUNCTION_leakyRelu { y = select(bits, bitcast<U>(x * bitcast<f32>(p.slope)), is_negative); }
  if FUNCTION == FUNCTION_elu { y = select(bits, bitcast<U>(small - 1.0), is_negative); }
  if FUNCTION == FUNCTION_sigmoid { y = bitcast<U>(select(F(1.0), small, is_negative) / (1.0 + small)); }
  if FUNCTION == FUNCTION_tanh { y = bitcast<U>(tanh(clamp(x, F(-15.0), F(15.0)))); }
  if FUNCTION == FUNCTION_sqrt { y = select(bitcast<U>(sqrt(x)), ZERO, (bits & ~SIGN) == ZERO); }
  return select(y, bits, is_nan(bits));
}
