// Interpolates between the sorted members of each group, as src/cpu/order/quantile.rs does.
#import each
#import dtype
// q in units of 2^-32: the whole units, and the fraction of one that is left. A float32 q would be a member or more off
// in a large group.
#parameter q: u32
#parameter q_rest: f32
#parameter ignores_nan: u32
#parameter fill: u32

@group(0) @binding(1) var<storage> x: array<u32>;
@group(0) @binding(2) var<storage> order: array<u32>;
@group(0) @binding(3) var<storage> offsets: array<u32>;
@group(0) @binding(4) var<storage, read_write> out: array<u32>;

fn quantile(start: u32, end: u32) -> u32 {
  // NaNs are sorted last. Find the first.
  var numbers = start;
  for (var high = end; numbers < high;) {
    let middle = (numbers + high) / 2u;
    if is_nan(x[order[middle]]) { high = middle; } else { numbers = middle + 1u; }
  }
  if numbers < end && p.ignores_nan == 0u { return NAN; }
  if numbers == start { return p.fill; }

  // The position is steps × q: a 64-bit product of 16-bit halves. `lower` has 2^-25 added, so that a position that close to
  // a later member counts as that member, as it would once rounded to float64.
  let steps = numbers - start - 1u;
  let parts = vec4u(steps & 0xffffu, steps >> 16u, p.q & 0xffffu, p.q >> 16u);
  let crossed = parts.x * parts.w + ((parts.x * parts.z) >> 16u);
  let upper = parts.y * parts.w + (crossed >> 16u) + (((crossed & 0xffffu) + parts.y * parts.z) >> 16u);
  let rest = f32(steps) * p.q_rest;
  let lower = steps * p.q + u32(rest) + 128u;
  let below = start + upper + u32(lower < steps * p.q);
  let fraction = select((f32(max(lower, 128u) - 128u) + fract(rest)) * 0x1p-32f, 0.0, lower < 256u && below > start);

  let low = x[order[min(below, numbers - 1u)]];
  let high = x[order[min(below + 1u, numbers - 1u)]];
  if fraction == 0.0 || low == high { return low; }
  if !is_finite(low) { return select(NAN, low, is_finite(high)); }
  if !is_finite(high) { return high; }
  // With opposite signs the gap could overflow.
  if (low ^ high) >= SIGN { return bitcast<u32>(float(low) * difference(1.0, fraction) + float(high) * fraction); }
  let gap = difference(float(high), float(low));
  return bitcast<u32>(select(float(high) + gap * difference(fraction, 1.0), float(low) + gap * fraction, fraction < 0.5));
}

fn visit(group: u32) { out[group] = quantile(offsets[group], offsets[group + 1u]); }
