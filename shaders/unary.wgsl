// A function of each float32.
#import activation
#import map

@group(0) @binding(1) var<storage> x: array<U>;
@group(0) @binding(2) var<storage, read_write> out: array<out_Unit>;

fn compute(i: u32) -> Value { return of_bits(activate(x[i])); }
