// min and max, on bits. `a` is the value's low word, `b` its high word or for a float its standing, and `c` the member.
// No member yet is a standing of 0, or for an integer a member of NONE.
fn start() -> State { return State(ZERO, ZERO, NONE); }

fn lift(value: Value, member: u32) -> State {
  if !IS_FLOAT { return State(value.low, value.high, U(member)); }
  let standing = select(~rank(value.low), rank(value.low), REDUCE == REDUCE_max);
  let nan = is_nan(value.low);
  return State(value.low, select(standing, select(NONE, ZERO, IGNORE_NAN), nan), U(member));
}

fn exceeds(s: State, t: State) -> B { return (bitcast<I>(s.b) > bitcast<I>(t.b)) | ((s.b == t.b) & (s.a > t.a)); }

// `s` is the earlier, and keeps a tie.
fn merge(s: State, t: State) -> State {
  var wins = t.b > s.b;
  if !IS_FLOAT { wins = (t.c != NONE) & ((s.c == NONE) | select(exceeds(s, t), exceeds(t, s), REDUCE == REDUCE_max)); }
  return State(select(s.a, t.a, wins), select(select(s.b, t.b, wins), max(s.b, t.b), IS_FLOAT), select(s.c, t.c, wins));
}

fn finish(s: State, count: u32) -> Value { return Value(s.a, s.b); }
