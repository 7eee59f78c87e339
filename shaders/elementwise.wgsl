// Broadcast arithmetic. `p.axes[k]` is an axis's size and each operand's stride along it, innermost first.
fn compute(i: u32) -> Value {
  var at = vec2u(0u);
  var rest = i;
  for (var k = 0u; k + 1u < p.rank; k++) {
    at += rest % p.axes[k].x * p.axes[k].yz;
    rest /= p.axes[k].x;
  }
  at += rest * p.axes[p.rank - 1u].yz;
  return apply(read_a(at.x), read_b(at.y));
}
