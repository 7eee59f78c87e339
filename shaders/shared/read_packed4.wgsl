// `$` holds 16-bit elements, read four at a time.
fn read_$(i: u32) -> Value { return widen(($[i].xxyy >> U(0u, 16u, 0u, 16u)) & U(0xffffu), $_KIND, 16u); }
