// sum, mean and prod of integers, in their own dtype. Sums and products wrap.
#import folds/integer

fn start() -> State { return State(U(u32(MULTIPLIES)), ZERO, ZERO); }
fn lift(value: Value, member: u32) -> State { return extended(value); }

fn merge(s: State, t: State) -> State {
  if MULTIPLIES { return extended(times(Value(s.low, s.high), Value(t.low, t.high))); }
  return plus(s, t);
}

fn finish(s: State, count: u32) -> Value { return integer_of(s, count); }
