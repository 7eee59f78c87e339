// `$` holds 64-bit integers.
fn read_$(i: u32) -> Value { return Value($[i].x, $[i].y); }
