// Defines `divide`, which is correctly rounded where the operands and the result are normal floats.
//
// WGSL's own `/` may be 2.5 units off, and cards often multiply by the reciprocal, so that 41 / 41 is less than 1. Here a
// float division only makes a guess at the quotient of the two 24-bit significands. The guess is then put right by its
// remainder, in integers, which no compiler may regroup and which need no fused multiply-add.
#import dtype

fn divide(left: U, right: U) -> U {
  let divisor = (right & U(0x7fffffu)) | U(0x800000u);
  let digits = (left & U(0x7fffffu)) | U(0x800000u);
  // A lesser dividend is doubled, so that the quotient is from 1 to 2.
  let doubled = U(digits < divisor);
  let dividend = digits << doubled;

  // The guess has 24 bits. Unless it is over 100 units off, the remainder fits in an i32 though its terms wrap.
  let inverse = 1.0 / F(divisor);
  let guess = U(F(dividend) * inverse * 0x1p23f);
  let remainder = bitcast<I>(up(dividend, 23u) - guess * divisor);
  let step = I(round(F(remainder) * inverse));
  // That leaves an error of under one unit. No quotient lies exactly halfway between two floats.
  let twice_left = 2 * (remainder - step * I(divisor));
  let quotient = U(I(guess) + step + I(twice_left > I(divisor)) - I(twice_left < -I(divisor)));

  // The leading 1 of the quotient adds one to the exponent.
  let left_exponent = down(left & INFINITY, 23u);
  let right_exponent = down(right & INFINITY, 23u);
  let exponent = left_exponent + 126u - right_exponent - doubled;
  let are_normal = max(max(left_exponent - 1u, right_exponent - 1u), exponent) < U(254u);
  let a = float(left);
  let b = float(right);
  return select(bitcast<U>(a / b), (quotient + up(exponent, 23u)) | ((left ^ right) & SIGN), are_normal);
}
