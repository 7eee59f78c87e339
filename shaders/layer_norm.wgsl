// Normalises each element by its row's mean and variance, which reduce.wgsl has found. The mean is measured from the
// row's first element, which keeps the result accurate far from zero.
#import map
#parameter width: u32
#parameter eps: f32

@group(0) @binding(1) var<storage> x: array<F>;
@group(0) @binding(2) var<storage> means: array<f32>;
@group(0) @binding(3) var<storage> variances: array<f32>;
#if weight
@group(0) @binding(4) var<storage> weight: array<F>;
#endif
#if bias
@group(0) @binding(5) var<storage> bias: array<F>;
#endif
@group(0) @binding(6) var<storage, read_write> out: array<out_Unit>;

fn compute(i: u32) -> Value {
  let row = i / p.width;
  let origin = F(vec4f(x[row * p.width]).x);
  var y = difference(difference(x[i], origin), F(means[row])) * inverseSqrt(variances[row] + p.eps);
#if weight
  y *= weight[i % p.width];
#endif
#if bias
  y += bias[i % p.width];
#endif
  return of_float(y);
}
