// The true sum, mean or product of integers, in the dtype of the result. It is built on the state of integer.wgsl.
//
// A sum has all its bits there. A product has only its low 64, so `top` keeps a float32 estimate of it, which tells
// whether those are all.
#import folds/integer

const ONE = U(0x3f800000u);

fn start() -> State { return State(U(u32(MULTIPLIES)), ZERO, select(ZERO, ONE, MULTIPLIES)); }

fn lift(value: Value, member: u32) -> State {
  if !MULTIPLIES { return extended(value); }
  let size = choose(value, negate(value), value.high >= SIGN);
  return State(value.low, value.high, bitcast<U>(F(size.high) * 0x1p32f + F(size.low)) | (value.high & SIGN));
}

// The product of two floats that are each 0 or at least 1 in size. It stops at infinity, and 0 times that is 0.
fn estimate(a: U, b: U) -> U {
  let fraction = U(0x7fffffu);
  let digits = bitcast<U>(float((a & fraction) | ONE) * float((b & fraction) | ONE));
  let size = min(digits - ONE + (a & INFINITY) + (b & INFINITY) - ONE, INFINITY);
  return select(size | ((a ^ b) & SIGN), ZERO, is_zero(a) | is_zero(b));
}

fn merge(s: State, t: State) -> State {
  if !MULTIPLIES { return plus(s, t); }
  let product = times(Value(s.low, s.high), Value(t.low, t.high));
  return State(product.low, product.high, estimate(s.top, t.top));
}

// The message that two int32 values make, which may need 64 bits.
fn whole_message(x: Value, edge: Value) -> Value {
  if !EDGE_ADDS { return times(x, edge); }
  let sum = plus(extended(x), extended(choose(edge, negate(edge), B(EDGE_SUBTRACTS))));
  return Value(sum.low, sum.high);
}

fn fits_int64(s: State) -> B {
  if !MULTIPLIES { return s.top == extended(Value(s.low, s.high)).top; }
  // A product between 2^63 and 1.5 · 2^63 in size has wrapped to the other sign.
  return ((s.top & ~SIGN) < U(0x5f400000u)) & ((s.top ^ s.high) < SIGN);
}

// `s / count` as the nearest float32. Long division finds its first 26 bits, and the last is set if any later one is.
// A quotient that is not 0 is between 2^-31 and 2^95, so those are among the first 96 + 57.
fn quotient(s: State, count: u32) -> U {
  let flip = select(ZERO, NONE, s.top >= SIGN);
  var size = plus(State(s.low ^ flip, s.high ^ flip, s.top ^ flip), State(flip & U(1u), ZERO, ZERO));
  var rest = ZERO;
  var digits = ZERO;
  var exponent = U(126u + 25u + 96u);
  for (var bit = 0u; bit < 96u + 57u; bit++) {
    rest = up(rest, 1u) | down(size.top, 31u);
    size = State(up(size.low, 1u), up(size.high, 1u) | down(size.low, 31u), up(size.top, 1u) | down(size.high, 31u));
    let fits = U(rest >= U(count));
    let has_room = U(digits < U(1u << 25u));
    rest -= fits * count;
    digits = (digits << has_room) | fits;
    exponent -= has_room;
  }
  // The leading 1 of the digits adds one to the exponent.
  let rounded = round_off(digits | U(rest != ZERO), U(2u)) + up(exponent, 23u);
  return select(rounded | (s.top & SIGN), ZERO, digits == ZERO);
}

fn finish(s: State, count: u32) -> Value {
  if !GIVES_FLOAT { return integer_of(s, count); }
  if !MULTIPLIES { return of_bits(quotient(s, select(1u, count, DIVIDES))); }
  return of_bits(select(s.top, quotient(extended(Value(s.low, s.high)), 1u), fits_int64(s)));
}
