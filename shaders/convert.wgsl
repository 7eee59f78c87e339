// Casts each element of `x` to the dtype of `out`. It is integer code, so that every device rounds alike.
#import map
#import read as x
#variant CHANGE: Keep | ToBool | IntegerToFloat | FloatToInteger | DoubleToFloat
// The bits of the low word that count in a test for zero: all but a float's sign.
#parameter size_bits: u32

@group(0) @binding(1) var<storage> x: array<x_Unit>;
@group(0) @binding(2) var<storage, read_write> out: array<out_Unit>;

fn compute(i: u32) -> Value {
  let value = read_x(i);
#if CHANGE == Keep
  return value;
#endif
#if CHANGE == ToBool
  return of_bits(min((value.low & U(p.size_bits)) | value.high, U(1u)));
#endif
#if CHANGE == IntegerToFloat
  // WGSL's own conversion may round either way. So take the 31 highest bits of the magnitude, set the last if any later
  // one is set, and round off seven. The leading 1 of the digits then adds one to the exponent.
  let whole = choose(value, negate(value), value.high >= SIGN);
  let is_short = whole.high == ZERO;
  let size = choose(whole, Value(ZERO, whole.low), is_short);
  let spare = min(countLeadingZeros(size.high), U(31u));
  let top = (size.high << spare) | (down(size.low, 1u) >> (31u - spare));
  let digits = round_off(down(top, 1u) | U(((top & U(1u)) | (size.low << spare)) != ZERO), U(7u));
  let exponent = select(U(126u + 63u), U(126u + 31u), is_short) - spare;
  return of_bits(select(digits + up(exponent, 23u), ZERO, top == ZERO) | (value.high & SIGN));
#endif
#if CHANGE == FloatToInteger
  // The digits are put at the top of 64 bits, and shifted down to where the exponent says. A shift takes its count
  // modulo 32.
  let is_signed = OUT_KIND == KIND_SIGNED;
  let is_negative = value.low >= SIGN;
  let exponent = down(value.low & ~SIGN, 23u);
  let digits = up(value.low, 8u) | SIGN;
  let drop = 127u + 63u - exponent;
  let size = choose(Value(up(digits, 1u) << (31u - drop), digits >> drop), of_bits(digits >> drop), drop > U(31u));
  let most = Value(select(down(NONE, (64u - OUT_BITS + u32(is_signed)) % 32u), NONE, OUT_BITS == 64u), ~SIGN);
  let limit = choose(most, Value(~most.low, SIGN), is_negative);
  let whole = choose(choose(size, negate(size), is_negative), limit, exponent >= U(127u + OUT_BITS - u32(is_signed)));
  return choose(whole, Value(), (exponent < U(127u)) | is_nan(value.low) | (is_negative & B(!is_signed)));
#endif
#if CHANGE == DoubleToFloat
  // Take the first 26 digits, set the last if any later one is set, and round off two. A subnormal result drops more.
  let exponent = I(down(value.high & ~SIGN, 20u)) - 1023 + 127;
  let fraction = up(value.high & U(0xfffffu), 5u) | down(value.low, 27u) | U(up(value.low, 5u) != ZERO);
  let digits = round_off(fraction | U(0x2000000u), U(clamp(3 - exponent, I(2), I(28))));
  let size = min(digits + up(U(clamp(exponent - 1, I(), I(254))), 23u), INFINITY);
  return of_bits(select(size, NAN, (exponent == I(2047 - 1023 + 127)) & (fraction != ZERO)) | (value.high & SIGN));
#endif
}
