// The write pieces define `run` for a kernel that defines `compute`. They store its `p.count` results from element
// `p.first` of `out` on, and one invocation owns each word. This one is for 32-bit elements.
fn run(i: u32) { out[p.first + i] = compute(i).low; }
