// What the activations of src/pointwise/table.rs call. WGSL's own tanh and log are too loose near 0 and 1, so those are
// series.
#import dtype

// max(x, 0).
fn ramp_of(bits: U) -> F { return float(select(bits, ZERO, bits > SIGN)); }

// exp(-|x|), which cannot overflow.
fn decay(x: F) -> F { return exp(max(-abs(x), F(-200.0))); }
fn sigmoid(x: F) -> F { return select(F(1.0), decay(x), x < F()) / (1.0 + decay(x)); }

// log(1 + x) for x from 0 to 1, as 2 · atanh(x / (2 + x)).
fn log_of_one_plus(x: F) -> F {
  let s = x / (2.0 + x);
  let z = s * s;
  return s * (2.0 + z * (1.0 / 1.5 + z * (1.0 / 2.5 + z * (1.0 / 3.5 + z * (1.0 / 4.5 + z * (1.0 / 5.5 + z / 6.5))))));
}

// How far gelu lies below the ramp at x and at -x. `gelu` in src/simd/functions.rs names the formula.
fn gelu_gap(x: F) -> F {
  let t = 1.0 / (1.0 + 0.2316419 * x);
  let sum = t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
  return x * sum * decay(0.5 * x * x) * 0.39894228;
}
