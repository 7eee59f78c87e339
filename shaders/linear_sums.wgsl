// Each result of a dense layer as one sum, followed by the bias and the activation.
//
// The terms are the results that linear.wgsl made for each stretch of the inputs. Or, for a layer too small to repay
// tiles, they are the products themselves.
#import epilogue
#import map
#parameter terms: u32
#parameter width: u32

#if weight
@group(0) @binding(1) var<storage> weight: array<f32>;
alias Term = f32;
#else
alias Term = F;
#endif
// The layer's input if there is a weight, and else the stretches' results.
@group(0) @binding(2) var<storage> x: array<Term>;
#if bias
@group(0) @binding(3) var<storage> bias: array<F>;
#endif
@group(0) @binding(4) var<storage, read_write> out: array<out_Unit>;

fn compute(i: u32) -> Value {
  let column = i % p.width;
  var sum = F(0.0);
  for (var k = 0u; k < p.terms; k++) {
#if weight
    sum += x[i / p.width * p.terms + k] * weight[column * p.terms + k];
#else
    sum += x[k * p.results + i];
#endif
  }
  return of_bits(after_sum(sum, column));
}
