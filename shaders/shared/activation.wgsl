// A function of one float. `formula` is its row's WGSL, from src/pointwise/table.rs.
fn activate(bits: U) -> U {
  return select(bitcast<U>(formula(float(bits), bits, bitcast<f32>(p.slope))), bits, is_nan(bits));
}
