// Each element's softmax, from its group's largest score and sum of exponentials.
fn compute(i: u32) -> Value {
  let row = i / p.width;
  var outer = 0u;
  if OUTER { outer = row / p.elements; }
  let at = (outer * p.groups + keys[row - outer * p.elements]) * p.width + i - row * p.width;
  let score = read_x(i).low;
  let top = read_largest(at).low;
  let sum = max(float(read_sums(at).low), F(1.0));
  var y = bitcast<U>(exp_gap(score, top) / sum);
  if LOG { y = select(MINUS_INFINITY, bitcast<U>(gap(score, top) - log(sum)), has_gap(score, top)); }
  return of_bits(select(y, NAN, is_nan(top) | (top == INFINITY)));
}
