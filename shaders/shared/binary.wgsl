// Defines `combine`: a function of one or two values from the table in src/pointwise/table.rs, from bits to bits.
//
// Its expression has the operands as bits (`left`, `right`), as floats (`a`, `b`) and as integers (`i`, `j`). It may use
// `divide`, and the functions of maths.wgsl, if the shader imports that.
#import divide
#variant OPERATION: Expression

fn combine(left: U, right: U) -> U {
  let a = float(left);
  let b = float(right);
  let i = bitcast<I>(left);
  let j = bitcast<I>(right);
  return bitcast<U>(
#insert OPERATION
  );
}
