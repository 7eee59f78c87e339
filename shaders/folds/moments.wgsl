// var and std. The state is a mean, the sum of squared deviations from it, and a count, merged by Chan's formula.
#import divide

struct State { mean: F, squares: F, count: U }

fn start() -> State { return State(F(0.0), F(0.0), ZERO); }
fn lift(value: Value, member: u32) -> State { return State(float(value.low), F(0.0), U(1u)); }

fn merge(s: State, t: State) -> State {
  let step = difference(t.mean, s.mean);
  let moved = fenced(step * fenced(F(t.count) / F(max(s.count + t.count, U(1u)))));
  return State(s.mean + moved, s.squares + t.squares + step * fenced(moved * F(s.count)), s.count + t.count);
}

fn pick(no: State, yes: State, condition: bool) -> State {
  return State(select(no.mean, yes.mean, condition), select(no.squares, yes.squares, condition), select(no.count, yes.count, condition));
}

fn finish(s: State, count: u32) -> Value {
  let freedom = difference(F(f32(count)), F(p.correction));
  let variance = select(float(divide(bitcast<U>(s.squares), bitcast<U>(freedom))), F(0.0), freedom <= F(0.0));
  if TAKES_ROOT { return of_float(select(sqrt(variance), F(0.0), variance == F(0.0))); }
  return of_float(variance);
}
