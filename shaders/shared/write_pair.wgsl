// A 64-bit integer.
fn run(i: u32) {
  let value = compute(i);
  out[p.first + i] = vec2u(value.low, value.high);
}
