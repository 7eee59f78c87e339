// What the rows of src/pointwise/table.rs call. WGSL's own exp, log, pow, sin and cos may be too far from the true value,
// and need not give infinity or NaN, so these take and give bits. A subnormal argument counts as 0.
#import divide

const ONE = U(0x3f800000u);
// ln 2 in two parts. The first is so short that its multiples are exact.
const LN_2 = 0.693359375;
const LN_2_REST = -2.1219444e-4;

fn is_same(x: U, y: U) -> B { return (rank(x) == rank(y)) & !is_nan(x); }
fn is_below(x: U, y: U) -> B { return (rank(x) < rank(y)) & !is_nan(x) & !is_nan(y); }
fn is_tiny(bits: U) -> B { return (bits & INFINITY) == ZERO; }

// The float, but no larger than 2^63, so that arithmetic on it meets no special value.
fn tame(bits: U) -> F { return float(min(bits & ~SIGN, U(0x5f000000u)) | (bits & SIGN)); }
// The first 12 bits of a float. The product of two such numbers is exact.
fn leading(x: F) -> F { return float(bitcast<U>(x) & U(0xfffff000u)); }

// The result of a function that takes no negative number.
fn of_positive(bits: U, usual: F, at_zero: U, at_infinity: U) -> U {
  let positive = select(bitcast<U>(usual), at_infinity, bits == INFINITY);
  return select(select(positive, NAN, bits > INFINITY), at_zero, is_tiny(bits));
}

fn floor_div(i: I, j: I) -> I { return i / j - I((i / j * j != i) & ((i ^ j) < I())); }

// exp(high + low), as 2^n · exp(r) for a small r. The n is added to the exponent's bits.
fn exp_of(high: F, low: F) -> U {
  let n = round(clamp(high + low, F(-100.0), F(100.0)) * 1.442695);
  let r = difference(high, n * LN_2) + difference(low, n * LN_2_REST);
  let bits = bitcast<U>(exp(clamp(r, F(-1.0), F(1.0))));
  let exponent = I(down(bits, 23u)) + I(n);
  return select(select(bits + up(U(I(n)), 23u), ZERO, exponent < I(1)), INFINITY, exponent > I(254));
}

fn expm1(bits: U) -> U {
  let x = tame(bits);
  let r = clamp(x, F(-1.0), F(1.0));
  let near = r + r * r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r / 720.0))));
  let whole = exp_of(x, F());
  let far = select(whole, bitcast<U>(difference(tame(whole), F(1.0))), x < F(20.0));
  return select(select(far, bitcast<U>(near), abs(x) < F(0.34)), bits, is_nan(bits));
}

// As `erf` in src/simd/functions.rs.
fn erf(bits: U) -> U {
  let size = min(abs(tame(bits)), F(6.0));
  let z = size * size;
  let near = 1.1283792 * size * (1.0 + z * (1.0 / -3.0 + z * (0.1 + z * (1.0 / -42.0 + z * (1.0 / 216.0 + z / -1320.0)))));
  let t = 1.0 / (1.0 + 0.3275911 * size);
  let tail = t * (0.2548296 + t * (-0.28449674 + t * (1.4214137 + t * (-1.4531521 + t * 1.0614054)))) * exp(-z);
  return select(bitcast<U>(select(difference(F(1.0), tail), near, size < F(0.55))) | (bits & SIGN), bits, is_nan(bits));
}

// A number with more digits than a float has. `high` is its first 12 bits.
struct Long { high: F, low: F }

// The logarithm of a positive float 2^n · (1 + f), as n · ln 2 + 2 · atanh(s) with s = f / (2 + f). A power magnifies
// its error, so `s` is made exact by dividing again what its first bits leave over.
fn long_log(bits: U) -> Long {
  // With this added, the exponent steps at √2 and not at 2.
  let shifted = bits + 0x4afb0du;
  let n = F(I(down(shifted, 23u)) - 127);
  let f = difference(float((shifted & U(0x7fffffu)) + 0x3f3504f3u), F(1.0));
  let s = f / (2.0 + f);
  let top = leading(s);
  let left_over = difference(difference(difference(f, 2.0 * top), top * leading(f)), top * difference(f, leading(f)));
  let z = s * s;
  let series = s * z * (1.0 / 1.5 + z * (1.0 / 2.5 + z * (1.0 / 3.5 + z / 4.5)));
  let small = fenced(n * LN_2_REST + series + 2.0 * left_over / (2.0 + f));
  let high = leading(n * LN_2 + 2.0 * top + small);
  return Long(high, fenced(fenced(difference(n * LN_2, high) + 2.0 * top) + small));
}

// log(x + lost), where `lost` is what rounding took from x.
fn log1p_of(bits: U, lost: F) -> U {
  let long = long_log(bits);
  return of_positive(bits, long.high + fenced(long.low + lost / tame(bits)), MINUS_INFINITY, INFINITY);
}

fn power(base: U, exponent: U) -> U {
  let size = base & ~SIGN;
  let y = tame(exponent);
  let long = long_log(size);
  let usual = exp_of(leading(y) * long.high, difference(y, leading(y)) * long.high + y * long.low);
  let at_limit = select(ZERO, INFINITY, is_tiny(base) == (exponent > SIGN));
  let is_limit = is_tiny(base) | !is_finite(base);
  let is_whole = floor(y) == y;
  let sign = select(ZERO, base & SIGN, is_whole & (floor(0.5 * y) != 0.5 * y));
  let has_none = is_nan(base) | is_nan(exponent) | ((base > SIGN) & !is_whole & !is_limit);
  return select(select(select(usual, at_limit, is_limit) | sign, NAN, has_none), ONE, (base == ONE) | is_zero(exponent));
}

// sin(x + quarters · π/2). Whole quarter turns are taken off in three parts, of which the first two are exact for
// |x| up to 12,000. What is left goes into the series of the sine or of the cosine.
fn sine(bits: U, quarters: i32) -> U {
  let x = tame(bits);
  let n = round(x * 0.63661977);
  let rest = difference(difference(difference(x, n * 1.5703125), n * 4.837512969970703e-4), n * 7.54978995e-8);
  let r = clamp(rest, F(-1.0), F(1.0));
  let z = r * r;
  let odd = r * (1.0 + z * (1.0 / -6.0 + z * (1.0 / 120.0 + z * (1.0 / -5040.0 + z / 362880.0))));
  let even = 1.0 + z * (-0.5 + z * (1.0 / 24.0 + z * (1.0 / -720.0 + z / 40320.0)));
  let quarter = U(I(n) + quarters);
  return select(NAN, bitcast<U>(select(odd, even, (quarter & U(1u)) != ZERO)) ^ (up(quarter, 30u) & SIGN), is_finite(bits));
}

// As `atan2` in src/simd/functions.rs.
fn angle(y: U, x: U) -> U {
  let short = min(x & ~SIGN, y & ~SIGN);
  let long = max(x & ~SIGN, y & ~SIGN);
  let slope = select(divide(short, long), ZERO, is_tiny(short) | !is_finite(long));
  var t = float(select(slope, ONE, short == INFINITY));
  t /= 1.0 + sqrt(1.0 + t * t);
  t /= 1.0 + sqrt(1.0 + t * t);
  let z = t * t;
  var turn = 4.0 * t * (1.0 + z * (1.0 / -3.0 + z * (0.2 + z * (1.0 / -7.0 + z / 9.0))));
  turn = select(turn, difference(F(1.5707964), turn), long != (x & ~SIGN));
  turn = select(turn, difference(F(3.1415927), turn), x >= SIGN);
  return select(bitcast<U>(turn) | (y & SIGN), NAN, is_nan(long));
}

// Of a right triangle whose longest side is 1.
fn other_leg(bits: U) -> U {
  let square = difference(F(1.0), tame(bits)) * fenced(1.0 + tame(bits));
  return of_positive(bitcast<U>(square), sqrt(abs(square)), ZERO, NAN);
}

// Python's remainder. It is exact: a long division of the two significands, eight bits at a time.
fn modulo(left: U, right: U) -> U {
  let divisor = (right & U(0x7fffffu)) | U(0x800000u);
  var rest = ((left & U(0x7fffffu)) | U(0x800000u)) % divisor;
  var places = down(max(left & INFINITY, right & INFINITY) - (right & INFINITY), 23u);
  while any(vec4u(places) != vec4u()) {
    let step = min(places, U(8u));
    rest = (rest << step) % divisor;
    places -= step;
  }
  let scaled = bitcast<U>(fenced(F(rest) * 0x1p-23f) * float(right & INFINITY));
  let size = select(scaled, left & ~SIGN, (left & ~SIGN) < (right & ~SIGN));
  let other_way = select(INFINITY, bitcast<U>(difference(float(right & ~SIGN), float(size))), is_finite(right));
  let result = select(size, other_way, (size != ZERO) & ((left ^ right) >= SIGN)) | (right & SIGN);
  return select(result, NAN, !is_finite(left) | is_nan(right) | is_tiny(right));
}
