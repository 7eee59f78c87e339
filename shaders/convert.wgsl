// Casts each element of `x` to the dtype of `out`. It is integer code, so that every device rounds alike.
#import cast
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
  return of_bits(integer_to_float(value));
#endif
#if CHANGE == FloatToInteger
  return float_to_integer(value.low, OUT_KIND == KIND_SIGNED, OUT_BITS);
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
