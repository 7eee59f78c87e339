// Defines `apply`: a function of two floats, from the table in src/pointwise/table.rs.
#import dtype
#variant OPERATION: Expression

fn apply(left: Value, right: Value) -> F {
  let a = float(left.low);
  let b = float(right.low);
  return
#insert OPERATION
  ;
}
