// sum, mean and prod of floats.
#import divide

alias State = F;

fn start() -> State { return F(f32(MULTIPLIES)); }
fn lift(value: Value, member: u32) -> State { return float(value.low); }
fn merge(s: State, t: State) -> State { return select(s + t, s * t, MULTIPLIES); }
fn pick(no: State, yes: State, condition: bool) -> State { return select(no, yes, condition); }

fn finish(s: State, count: u32) -> Value {
  if DIVIDES { return of_bits(divide(bitcast<U>(s), U(bitcast<u32>(f32(count))))); }
  return of_float(s);
}
