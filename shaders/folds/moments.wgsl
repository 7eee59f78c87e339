// var and std, by the pairwise update of a mean `a`, a sum of squared deviations `b` and a count `c`.
fn start() -> State { return State(ZERO, ZERO, ZERO); }
fn lift(value: Value, member: u32) -> State { return State(value.low, ZERO, U(1u)); }

fn merge(s: State, t: State) -> State {
  let step = float(t.a) - float(s.a);
  let moved = step * (F(t.c) / F(max(s.c + t.c, U(1u))));
  return State(bitcast<U>(float(s.a) + moved), bitcast<U>(float(s.b) + float(t.b) + step * (moved * F(s.c))), s.c + t.c);
}

fn finish(s: State, count: u32) -> Value {
  let freedom = f32(count) - bitcast<f32>(p.correction);
  if freedom <= 0.0 { return of_bits(ZERO); }
  let variance = float(s.b) / freedom;
  if REDUCE == REDUCE_std { return of_float(select(sqrt(variance), F(0.0), s.b == ZERO)); }
  return of_float(variance);
}
