// The largest value, and the sum of the exponentials of the values less that. Every NaN becomes one that ranks above
// +Infinity.
#import exponential

struct State { largest: U, sum: F }

fn start() -> State { return State(MINUS_INFINITY, F(0.0)); }
fn lift(value: Value, member: u32) -> State { return State(select(value.low, NAN, is_nan(value.low)), F(1.0)); }

// The sum that goes with the lesser of the two largest values is scaled down to suit the greater.
fn merge(s: State, t: State) -> State {
  let rises = rank(t.largest) > rank(s.largest);
  let largest = select(s.largest, t.largest, rises);
  let lesser = select(t.sum, s.sum, rises) * exp_gap(select(t.largest, s.largest, rises), largest);
  return State(largest, select(s.sum, t.sum, rises) + lesser);
}

fn pick(no: State, yes: State, condition: bool) -> State {
  return State(select(no.largest, yes.largest, condition), select(no.sum, yes.sum, condition));
}

fn finish(s: State, count: u32) -> Value {
  let sum = float(select(ZERO, s.largest, is_finite(s.largest))) + log(max(s.sum, F(1.0)));
  return of_bits(select(s.largest, bitcast<U>(sum), is_finite(s.largest)));
}
