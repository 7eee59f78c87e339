// Compares points in Z order (Morton order), exactly. A point is three float32 coordinates as bits, and then its number.
//
// Think of each coordinate as a sign and a fixed-point number of some 280 bits. The axis on which two points differ in
// the highest bit decides between them. No grid is chosen, so no spread of the points is too wide or too narrow for it.
// The dtype import must have four lanes.
fn precedes(a: vec4u, b: vec4u) -> bool {
  let exponent = max(down(max(a & ~SIGN, b & ~SIGN), 23u), U(1u));
  let differing = a ^ b;
  // If the exponents differ, the larger number's leading 1 is the highest bit that does.
  var height = exponent + min(firstLeadingBit(differing), U(23u));
  height = select(select(height, NONE, differing >= SIGN), ZERO, differing == ZERO);
  let is_less = rank(a) < rank(b);
  if height.z > max(height.x, height.y) { return is_less.z; }
  if height.y > height.x { return is_less.y; }
  return select(is_less.x, a.w < b.w, height.x == 0u);
}
