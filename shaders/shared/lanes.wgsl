// An invocation works on LANES neighbouring elements at once: 1 or 4. With 4, positions and widths count in fours.
#variant LANES: u32

#if LANES == 4
alias U = vec4u;
alias I = vec4i;
alias F = vec4f;
alias B = vec4<bool>;

// Lanes `i` of a pattern that repeats every four words.
fn repeated(words: vec4u, i: u32) -> U { return words; }
fn total(lanes: F) -> f32 { return lanes.x + lanes.y + lanes.z + lanes.w; }
#else
alias U = u32;
alias I = i32;
alias F = f32;
alias B = bool;

fn repeated(words: vec4u, i: u32) -> U { return words[i % 4u]; }
fn total(lanes: F) -> f32 { return lanes; }
#endif
