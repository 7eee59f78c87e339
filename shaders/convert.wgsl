// Casts and concatenation: each element of `x`, `p.repeat` times, in the dtype of `out`. With no repeat it is the fill.
fn compute(i: u32) -> Value {
  if p.repeat == 0u { return widen(U(p.fill), x_KIND, min(x_BITS, 32u)); }
  let value = read_x(i / p.repeat);
  if TO_BOOL { return of_bits(min(value.low, U(1u))); }
  if !TO_FLOAT { return value; }

  // The top 32 bits of the integer's size, with a low bit that stands for all those below.
  let is_negative = value.high >= SIGN;
  let size = choose(value, negate(value), is_negative);
  let spare = min(countLeadingZeros(size.high), U(31u));
  let top = (size.high << spare) | (down(size.low, 1u) >> (31u - spare)) | U((size.low << spare) != ZERO);
  let large = F(top) * float(up(127u + 32u - spare, 23u));
  return of_bits(bitcast<U>(select(large, F(size.low), size.high == ZERO)) | (value.high & SIGN));
}
