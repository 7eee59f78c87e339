// A function of two floats. `formula` is its row's WGSL, from src/pointwise/table.rs.
fn apply(left: Value, right: Value) -> Value { return of_float(formula(float(left.low), float(right.low))); }
