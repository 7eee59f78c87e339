// min and max, on bits. The state is the best value so far and the member that has it. For a float, `high` is its
// standing: a number that is greater for a better value, and 0 for none. An integer's member is NONE for none.
struct State { low: U, high: U, member: U }

fn start() -> State { return State(ZERO, ZERO, NONE); }

fn lift(value: Value, member: u32) -> State {
  if !IS_FLOAT { return State(value.low, value.high, U(member)); }
  let standing = select(~rank(value.low), rank(value.low), LARGEST);
  return State(value.low, select(standing, select(NONE, ZERO, IGNORES_NAN), is_nan(value.low)), U(member));
}

fn has_none(s: State) -> B { return select(s.member == NONE, s.high == ZERO, IS_FLOAT); }

fn exceeds(s: State, t: State) -> B {
  return (bitcast<I>(s.high) > bitcast<I>(t.high)) | ((s.high == t.high) & (s.low > t.low));
}

fn pick_lanes(no: State, yes: State, condition: B) -> State {
  return State(select(no.low, yes.low, condition), select(no.high, yes.high, condition), select(no.member, yes.member, condition));
}

// `s` is the earlier, and keeps a tie.
fn merge(s: State, t: State) -> State {
  if IS_FLOAT { return pick_lanes(s, t, t.high > s.high); }
  return pick_lanes(s, t, !has_none(t) & (has_none(s) | select(exceeds(s, t), exceeds(t, s), LARGEST)));
}

fn pick(no: State, yes: State, condition: bool) -> State { return pick_lanes(no, yes, B(condition)); }
fn finish(s: State, count: u32) -> Value { return Value(s.low, s.high); }
