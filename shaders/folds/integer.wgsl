// sum, mean and prod of integers, wrapping in 64 bits: `a` is the low word and `b` the high.
fn start() -> State { return State(U(u32(REDUCE == REDUCE_prod)), ZERO, ZERO); }
fn lift(value: Value, member: u32) -> State { return State(value.low, value.high, ZERO); }

fn high_product(x: U, y: U) -> U {
  let low = U(0xffffu);
  let first = down(x, 16u) * (y & low) + down((x & low) * (y & low), 16u);
  let second = (x & low) * down(y, 16u) + (first & low);
  return down(x, 16u) * down(y, 16u) + down(first, 16u) + down(second, 16u);
}

fn merge(s: State, t: State) -> State {
  if REDUCE == REDUCE_prod { return State(s.a * t.a, high_product(s.a, t.a) + s.a * t.b + s.b * t.a, ZERO); }
  return State(s.a + t.a, s.b + t.b + U(s.a + t.a < s.a), ZERO);
}

fn finish(s: State, count: u32) -> Value {
  if REDUCE != REDUCE_mean { return Value(s.a, s.b); }
  // Long division. The floor of a negative n over d is the complement of the complement of n over d.
  let flip = select(ZERO, NONE, s.b >= SIGN);
  var low = s.a ^ flip;
  var rest = (s.b ^ flip) % count;
  for (var bit = 0u; bit < 32u; bit++) {
    rest = up(rest, 1u) | down(low, 31u);
    let fits = U(rest >= U(count));
    rest -= fits * count;
    low = up(low, 1u) | fits;
  }
  return Value(low ^ flip, ((s.b ^ flip) / count) ^ flip);
}
