// Each element's softmax, from its group's largest score and sum of exponentials.
#import exponential
#import map
#variant LOG: bool
// Whether there are several outer slices.
#variant OUTER: bool
#parameter width: u32
#parameter elements: u32
#parameter groups: u32

@group(0) @binding(1) var<storage> x: array<U>;
#if keys
// Each element's group, or `p.groups` for a padding edge. Without it there is one group.
@group(0) @binding(2) var<storage> keys: array<u32>;
#endif
@group(0) @binding(3) var<storage> largest: array<U>;
@group(0) @binding(4) var<storage> sums: array<F>;
@group(0) @binding(5) var<storage, read_write> out: array<out_Unit>;

fn compute(i: u32) -> Value {
  let row = i / p.width;
  var outer = 0u;
  if OUTER { outer = row / p.elements; }
  var group = 0u;
#if keys
  group = keys[row - outer * p.elements];
#endif
  let at = (outer * p.groups + group) * p.width + i - row * p.width;
  let score = x[i];
  let top = largest[at];
  let sum = max(sums[at], F(1.0));
  var y = bitcast<U>(exp_gap(score, top) / sum);
  if LOG { y = select(MINUS_INFINITY, bitcast<U>(difference(gap(score, top), log(sum))), has_gap(score, top)); }
  return of_bits(select(ZERO, select(y, NAN, is_nan(top) | (top == INFINITY)), group < p.groups));
}
