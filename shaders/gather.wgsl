// Copies the rows of `x` that `positions` names, whatever their dtype. A position of `p.limit` is skipped.
#import map
#import read as x
// Whether there are several outer slices.
#variant OUTER: bool
// What a skipped row is filled with, repeated to 16 bytes.
#parameter fill: vec4u
#parameter width: u32
#parameter rows: u32
#parameter limit: u32

@group(0) @binding(1) var<storage> x: array<x_Unit>;
@group(0) @binding(2) var<storage> positions: array<u32>;
#if base
// In the shape of `out`. Skipped rows come from here, and not from the fill.
#import read as base
@group(0) @binding(3) var<storage> base: array<base_Unit>;
#endif
@group(0) @binding(4) var<storage, read_write> out: array<out_Unit>;

fn compute(i: u32) -> Value {
  let row = i / p.width;
  var outer = 0u;
  if OUTER { outer = row / p.rows; }
  let position = positions[row - outer * p.rows];
  let is_skipped = position >= p.limit;
  let value = read_x(select((outer * p.limit + position - row) * p.width + i, 0u, is_skipped));
#if base
  if is_skipped { return read_base(i); }
#endif
  return of_bits(select(value.low, repeated(p.fill, i), is_skipped));
}
