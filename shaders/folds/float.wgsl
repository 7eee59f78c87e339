// sum, mean and prod of floats.
fn start() -> State { return State(bitcast<U>(F(f32(REDUCE == REDUCE_prod))), ZERO, ZERO); }
fn lift(value: Value, member: u32) -> State { return State(value.low, ZERO, ZERO); }

fn merge(s: State, t: State) -> State {
  if REDUCE == REDUCE_prod { return lift(of_float(float(s.a) * float(t.a)), 0u); }
  return lift(of_float(float(s.a) + float(t.a)), 0u);
}

fn finish(s: State, count: u32) -> Value {
  if REDUCE == REDUCE_mean { return of_float(float(s.a) / f32(count)); }
  return of_bits(s.a);
}
