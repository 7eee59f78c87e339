// Each invocation handles four neighbouring elements, and positions count in fours.
alias U = vec4u;
alias I = vec4i;
alias F = vec4f;
alias B = vec4<bool>;

fn repeated(words: vec4u, i: u32) -> U { return words; }
fn total(lanes: F) -> f32 { return lanes.x + lanes.y + lanes.z + lanes.w; }
