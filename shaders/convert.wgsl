// Casts each element of `x` to the dtype of `out`.
#import map
#import read as x
#variant TO_BOOL: bool
// Whether an integer becomes a float.
#variant TO_FLOAT: bool

@group(0) @binding(1) var<storage> x: array<x_Unit>;
@group(0) @binding(2) var<storage, read_write> out: array<out_Unit>;

fn compute(i: u32) -> Value {
  let value = read_x(i);
  if TO_BOOL { return of_bits(min(value.low, U(1u))); }
  if !TO_FLOAT { return value; }

  // WGSL converts only 32 bits. So take the 32 highest bits of the magnitude, and set the lowest of them if any bit
  // below is set. That rounds as the whole number would, and a power of two then scales it back.
  let is_negative = value.high >= SIGN;
  let size = choose(value, negate(value), is_negative);
  let spare = min(countLeadingZeros(size.high), U(31u));
  let top = (size.high << spare) | (down(size.low, 1u) >> (31u - spare)) | U((size.low << spare) != ZERO);
  let large = F(top) * float(up(127u + 32u - spare, 23u));
  return of_bits(bitcast<U>(select(large, F(size.low), size.high == ZERO)) | (value.high & SIGN));
}
