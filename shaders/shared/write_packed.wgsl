// Assembles a word of 8- or 16-bit elements. It keeps those before `p.first`, and pads with zeros.
fn run(i: u32) {
  let each = 32u / out_BITS;
  let at = p.first / each + i;
  var word = 0u;
  if at * each < p.first { word = out[at]; }
  for (var k = 0u; k < each; k++) {
    let element = at * each + k - p.first;
    if element < p.count { word |= narrow(compute(element).low, out_KIND, out_BITS) << (k * out_BITS); }
  }
  out[at] = word;
}
