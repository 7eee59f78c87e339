// For each edge, `p.width` dot products of `p.depth` columns. A dispatch adds columns `p.begin..p.end` of them.
fn run(i: u32) {
  let edge = i / p.width;
  let at = ((vec2u(a_rows[edge], b_rows[edge]) - edge) * p.width + i) * p.depth;
  var sums = F(0.0);
  for (var k = p.begin; k < p.end; k++) { sums += float(read_a(at.x + k).low) * float(read_b(at.y + k).low); }
  var sum = total(sums);
  if p.begin > 0u { sum += out[i]; }
  out[i] = sum;
}
