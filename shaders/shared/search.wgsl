// What the searches for nearest points share. `Nearest` in src/kernel/order.rs tells what a distance key is.
// Only keys below this count.
#parameter limit: u32
// The number of points, and 1 if query i must not find point i.
#parameter count: u32
#parameter skips_self: u32
// The invocations of earlier dispatches. A large search takes several.
#parameter start: u32
// The word of `ledger` that is lowered if the search is cut short.
#parameter record: u32

// Where the points that a query may find start and end.
fn range_of(query: u32) -> vec2u {
#if ranges
  return ranges[query];
#else
  return vec2u(0u, p.count);
#endif
}

// What to multiply differences by, for a square of about this size to neither overflow nor vanish.
fn scale_for(square: f32) -> f32 {
  let exponent = bitcast<u32>(square) >> 23u;
  return select(select(1.0, 0x1p80f, exponent < 127u - 80u), 0x1p-80f, exponent >= 127u + 100u);
}

// A key's exponent is its square's plus BIAS. Scaling the differences by 2^80 has moved that exponent by SHIFT.
const BIAS = 125u << 23u;
const SHIFT = 160u << 23u;

// All ones if the square is not finite.
fn key_of(square: f32, scale: f32) -> u32 {
  let bits = bitcast<u32>(square);
  if scale > 1.0 { return max(bits, SHIFT - BIAS) - (SHIFT - BIAS); }
  if scale < 1.0 { return min(bits, ~(BIAS + SHIFT)) + BIAS + SHIFT; }
  return bits + BIAS;
}

// llvmpipe ends every loop at once when an invocation has made 65,535 rounds. How long a search takes depends on the
// points, so it ends with one more loop, to see whether that has happened.
fn check_loops() {
  var rounds = 0u;
  while rounds < 3u + hidden_zero { rounds++; }
  if rounds < 3u { atomicMin(&ledger[p.record], 0u); }
}
