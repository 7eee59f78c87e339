// Each result of a matrix product as one sum, followed by the bias and the activation.
//
// The terms are the results that linear.wgsl made for each stretch of the inputs. Or, for matrices too small to repay
// tiles, they are the products themselves.
#import axes
#import epilogue
#import map
#parameter terms: u32
#parameter width: u32
// What a step to the next product adds in each operand. `places_of` leads to a result's first.
#parameter x_step: u32
#parameter weight_step: u32

#if weight
@group(0) @binding(1) var<storage> weight: array<f32>;
alias Term = f32;
#else
alias Term = F;
#endif
// The first operand if there is a weight, and else the stretches' results.
@group(0) @binding(2) var<storage> x: array<Term>;
#if bias
@group(0) @binding(3) var<storage> bias: array<F>;
#endif
@group(0) @binding(4) var<storage, read_write> out: array<out_Unit>;

fn compute(i: u32) -> Value {
  let column = i % p.width;
  let at = places_of(i);
  var sum = F(0.0);
  for (var k = 0u; k < p.terms; k++) {
#if weight
    sum += x[at.x + k * p.x_step] * weight[at.y + k * p.weight_step];
#else
    sum += x[k * p.results + i];
#endif
  }
  return of_bits(after_sum(sum, column));
}
