// A function of each pair of floats, with broadcasting.
#import axes
#import binary
#import map
#import read as a
#import read as b

@group(0) @binding(1) var<storage> a: array<a_Unit>;
@group(0) @binding(2) var<storage> b: array<b_Unit>;
@group(0) @binding(3) var<storage, read_write> out: array<out_Unit>;

fn compute(i: u32) -> Value {
  let at = places_of(i);
  return of_float(apply(read_a(at.x), read_b(at.y)));
}
