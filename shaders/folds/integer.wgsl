// The arithmetic that wrapping.wgsl and exact.wgsl share. A sum has 96 bits, which 2^31 terms of 64 bits cannot
// overflow. A product wraps in the low 64.
struct State { low: U, high: U, top: U }

fn extended(value: Value) -> State { return State(value.low, value.high, select(ZERO, NONE, value.high >= SIGN)); }

// The high word of `x * y`.
fn high_product(x: U, y: U) -> U {
  let low = U(0xffffu);
  let first = down(x, 16u) * (y & low) + down((x & low) * (y & low), 16u);
  let second = (x & low) * down(y, 16u) + (first & low);
  return down(x, 16u) * down(y, 16u) + down(first, 16u) + down(second, 16u);
}

fn times(s: Value, t: Value) -> Value {
  return Value(s.low * t.low, high_product(s.low, t.low) + s.low * t.high + s.high * t.low);
}

fn plus(s: State, t: State) -> State {
  // A sum that wraps comes out less than its first term, and carries 1.
  let low = s.low + t.low;
  let uncarried = s.high + t.high;
  let high = uncarried + U(low < s.low);
  return State(low, high, s.top + t.top + U(uncarried < s.high) + U(high < uncarried));
}

fn pick(no: State, yes: State, condition: bool) -> State {
  return State(select(no.low, yes.low, condition), select(no.high, yes.high, condition), select(no.top, yes.top, condition));
}

// The low 64 bits of a sum or product, or a mean that is rounded down.
fn integer_of(s: State, count: u32) -> Value {
  if !DIVIDES { return Value(s.low, s.high); }
  // Long division, a bit at a time. A negative sum has its bits flipped before and after, which floors it.
  // The mean fits in 64 bits, so the top word is less than the count and is the first remainder.
  let flip = select(ZERO, NONE, s.top >= SIGN);
  var low = s.low ^ flip;
  var high = s.high ^ flip;
  var rest = s.top ^ flip;
  for (var bit = 0u; bit < 64u; bit++) {
    rest = up(rest, 1u) | down(high, 31u);
    let fits = U(rest >= U(count));
    rest -= fits * count;
    high = up(high, 1u) | down(low, 31u);
    low = up(low, 1u) | fits;
  }
  return Value(low ^ flip, high ^ flip);
}
