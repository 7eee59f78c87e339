// Four 16-bit elements.
fn run(i: u32) {
  let halves = narrow(compute(i).low, out_KIND, 16u);
  out[p.first + i] = halves.xz | (halves.yw << vec2u(16u));
}
