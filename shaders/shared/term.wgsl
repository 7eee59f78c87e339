// Defines `term_$(i)`: element `i` of the optional binding `$`, or without that a number which the launch gives.
#parameter $_low: u32
#parameter $_high: u32

fn term_$(i: u32) -> Value {
#if $
  return read_$(i);
#else
  // A complex128 is read in two halves, and a number has no second.
  return choose(Value(), Value(U(p.$_low), U(p.$_high)), B(i == 0u));
#endif
}
