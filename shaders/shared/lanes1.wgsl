// Each invocation handles one element.
alias U = u32;
alias I = i32;
alias F = f32;
alias B = bool;

// Word `i` of a pattern that repeats every 16 bytes.
fn repeated(words: vec4u, i: u32) -> U { return words[i % 4u]; }
fn total(lanes: F) -> f32 { return lanes; }
