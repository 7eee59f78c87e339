// Defines `run` for a shader that works out each result by itself, in `compute(i) -> Value`. The results go to the
// binding `out`, which is an `array<out_Unit>`. One invocation owns each unit, so small elements share a word safely.
#import dtype
#variant OUT_KIND: u32
#variant OUT_BITS: u32
// The units for each invocation. It computes them all before it stores any, so that their loads are under way together.
#variant EACH: u32
#parameter results: u32
#parameter units: u32

#if OUT_BITS == 64
alias out_Unit = vec2u;
fn unit(i: u32) -> out_Unit {
  let value = compute(i);
  return vec2u(value.low, value.high);
}
#else
#if OUT_BITS == 32
alias out_Unit = U;
fn unit(i: u32) -> out_Unit { return compute(i).low; }
#else
#if LANES == 4
// Four 16-bit elements, or four bytes.
#if OUT_BITS == 16
alias out_Unit = vec2u;
fn unit(i: u32) -> out_Unit {
  let halves = narrow(compute(i).low, OUT_KIND, 16u);
  return halves.xz | (halves.yw << vec2u(16u));
}
#else
alias out_Unit = u32;
fn unit(i: u32) -> out_Unit { return dot(compute(i).low & U(0xffu), U(1u, 0x100u, 0x10000u, 0x1000000u)); }
#endif
#else
// A word of 8- or 16-bit elements. The last is padded with zeros.
alias out_Unit = u32;
fn unit(i: u32) -> out_Unit {
  let each = 32u / OUT_BITS;
  var word = 0u;
  for (var k = 0u; k < each && i * each + k < p.results; k++) {
    word |= narrow(compute(i * each + k).low, OUT_KIND, OUT_BITS) << (k * OUT_BITS);
  }
  return word;
}
#endif
#endif
#endif

fn run(workgroup: u32, own: u32) {
  let first = workgroup * WORKGROUP * EACH + own;
  if first >= p.units { return; }
  var units: array<out_Unit, EACH>;
  for (var k = 0u; k < EACH; k++) { units[k] = unit(min(first + k * WORKGROUP, p.units - 1u)); }
  for (var k = 0u; k < EACH; k++) {
    if first + k * WORKGROUP < p.units { out[first + k * WORKGROUP] = units[k]; }
  }
}
