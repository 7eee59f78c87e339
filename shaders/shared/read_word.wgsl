// `$` stands for the name of a buffer. This one holds 32-bit elements.
fn read_$(i: u32) -> Value { return widen(U($[i]), $_KIND, 32u); }
