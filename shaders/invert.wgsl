// Sorted keys give offsets, and offsets give keys, by counting the entries below each number.
fn run(i: u32) { out[i] = below_in_sorted(i + p.step, p.count) - p.step; }
