// Copies units from one strided layout to another, and leaves the rest of `out` alone. Without `x` it writes zeros.
#import axes
#import each
// The size of a unit: 8, 16, 32 or 128.
#variant BITS: u32
// Whether a unit is less than a word.
#variant IN_PARTS: bool
// The first unit of `x` and of `out`.
#parameter x_start: u32
#parameter out_start: u32
// A place whose third offset is this or more lies past the end of an axis that was cut into strips.
#parameter limit: u32

#if BITS == 128
alias Unit = vec4u;
#else
alias Unit = u32;
#endif
#if x
@group(0) @binding(1) var<storage> x: array<Unit>;
#endif
#if IN_PARTS
alias Written = atomic<u32>;
#else
alias Written = Unit;
#endif
@group(0) @binding(2) var<storage, read_write> out: array<Written>;

fn visit(i: u32) {
  let places = places_of(i);
  if places.z >= p.limit { return; }
  let at = places.xy + vec2u(p.x_start, p.out_start);
  let each = max(32u / BITS, 1u);
#if x
  let unit = x[at.x / each];
#else
  let unit = Unit();
#endif
#if IN_PARTS
  // Other invocations write the rest of this word, so its part is cleared and then set.
  let mask = (1u << BITS) - 1u;
  let shifts = at % each * BITS;
  atomicAnd(&out[at.y / each], ~(mask << shifts.y));
  atomicOr(&out[at.y / each], ((unit >> shifts.x) & mask) << shifts.y);
#else
  out[at.y] = unit;
#endif
}
