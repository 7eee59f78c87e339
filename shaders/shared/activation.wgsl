// Defines `activate`: an activation from the table in src/pointwise/table.rs. NaN stays NaN.
//
// Its expression is of type `F`. It may use `x`, its `bits`, `ramp`, which is max(x, 0), `slope`, and curves.wgsl.
#import curves
#variant FUNCTION: Expression
#parameter slope: f32

fn activate(bits: U) -> U {
  let x = float(bits);
  let ramp = ramp_of(bits);
  let slope = p.slope;
  let y: F =
#insert FUNCTION
  ;
  return select(bitcast<U>(y), bits, is_nan(bits));
}
