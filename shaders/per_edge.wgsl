// Arithmetic on a row of float32 from each side, for each edge.
#import binary
#import map
#import picked
#parameter width: u32

@group(0) @binding(1) var<storage> a: array<U>;
@group(0) @binding(2) var<storage> b: array<U>;
#if a_rows
@group(0) @binding(3) var<storage> a_rows: array<u32>;
#endif
#if b_rows
@group(0) @binding(4) var<storage> b_rows: array<u32>;
#endif
@group(0) @binding(5) var<storage, read_write> out: array<out_Unit>;

fn compute(i: u32) -> Value {
  let edge = i / p.width;
  let rows = rows_of(edge);
  let at = (rows - edge) * p.width + i;
  return of_bits(select(ZERO, combine(a[at.x], b[at.y]), is_real(rows)));
}
