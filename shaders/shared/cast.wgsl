// Casts between float32 and integers. They are integer code, so that every device rounds alike.
#import dtype

fn integer_to_float(value: Value) -> U {
  // WGSL's own conversion may round either way. So take the 31 highest bits of the magnitude, set the last if any later
  // one is set, and round off seven. The leading 1 of the digits then adds one to the exponent.
  let whole = choose(value, negate(value), value.high >= SIGN);
  let is_short = whole.high == ZERO;
  let size = choose(whole, Value(ZERO, whole.low), is_short);
  let spare = min(countLeadingZeros(size.high), U(31u));
  let top = (size.high << spare) | (down(size.low, 1u) >> (31u - spare));
  let digits = round_off(down(top, 1u) | U(((top & U(1u)) | (size.low << spare)) != ZERO), U(7u));
  let exponent = select(U(126u + 63u), U(126u + 31u), is_short) - spare;
  return select(digits + up(exponent, 23u), ZERO, top == ZERO) | (value.high & SIGN);
}

// To an integer of so many bits.
fn float_to_integer(x: U, is_signed: bool, bits: u32) -> Value {
  // The digits are put at the top of 64 bits, and shifted down to where the exponent says. A shift takes its count
  // modulo 32.
  let is_negative = x >= SIGN;
  let exponent = down(x & ~SIGN, 23u);
  let digits = up(x, 8u) | SIGN;
  let drop = 127u + 63u - exponent;
  let size = choose(Value(up(digits, 1u) << (31u - drop), digits >> drop), of_bits(digits >> drop), drop > U(31u));
  let most = Value(select(down(NONE, (64u - bits + u32(is_signed)) % 32u), NONE, bits == 64u), ~SIGN);
  let limit = choose(most, Value(~most.low, SIGN), is_negative);
  let whole = choose(choose(size, negate(size), is_negative), limit, exponent >= U(127u + bits - u32(is_signed)));
  return choose(whole, Value(), (exponent < U(127u)) | is_nan(x) | (is_negative & B(!is_signed)));
}
