// The largest value `a`, and the sum `b` of the exponentials of the values less that. Every NaN becomes one that ranks
// above +Infinity.
fn start() -> State { return State(MINUS_INFINITY, ZERO, ZERO); }

fn lift(value: Value, member: u32) -> State {
  return State(select(value.low, NAN, is_nan(value.low)), bitcast<U>(F(1.0)), ZERO);
}

fn merge(s: State, t: State) -> State {
  let rises = rank(t.a) > rank(s.a);
  let largest = select(s.a, t.a, rises);
  let lesser = float(select(t.b, s.b, rises)) * exp_gap(select(t.a, s.a, rises), largest);
  return State(largest, bitcast<U>(float(select(s.b, t.b, rises)) + lesser), ZERO);
}

fn finish(s: State, count: u32) -> Value {
  if SECOND == SECOND_sums { return of_bits(s.a); }
  let sum = float(select(ZERO, s.a, is_finite(s.a))) + log(max(float(s.b), F(1.0)));
  return of_bits(select(s.a, bitcast<U>(sum), is_finite(s.a)));
}
