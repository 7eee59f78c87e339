// Defines `activate`: a function of one float, from the table in src/pointwise/table.rs. NaN stays NaN.
#import dtype
#variant FUNCTION: Expression
#parameter slope: f32

fn activate(bits: U) -> U {
  let x = float(bits);
  let slope = p.slope;
  let y: F =
#insert FUNCTION
  ;
  return select(bitcast<U>(y), bits, is_nan(bits));
}
