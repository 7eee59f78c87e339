// For each edge, `p.width` dot products of `p.depth` columns. A team of invocations shares each product, taking the
// columns in turn so that neighbours read neighbouring addresses. A dispatch adds columns `p.begin..p.end`.
#import dtype
#import picked
#parameter results: u32
#parameter width: u32
#parameter depth: u32
#parameter begin: u32
#parameter end: u32
// It divides WORKGROUP.
#parameter team: u32

@group(0) @binding(1) var<storage> a: array<U>;
@group(0) @binding(2) var<storage> b: array<U>;
#if a_rows
@group(0) @binding(3) var<storage> a_rows: array<u32>;
#endif
#if b_rows
@group(0) @binding(4) var<storage> b_rows: array<u32>;
#endif
@group(0) @binding(5) var<storage, read_write> out: array<f32>;

var<workgroup> shares: array<f32, WORKGROUP>;

fn run(workgroup: u32, own: u32) {
  let i = workgroup * (WORKGROUP / p.team) + own / p.team;
  var sums = F(0.0);
  let edge = i / p.width;
  if i < p.results && is_real(rows_of(edge)) {
    let at = ((rows_of(edge) - edge) * p.width + i) * p.depth;
    for (var k = p.begin + own % p.team; k < p.end; k += p.team) { sums += float(a[at.x + k]) * float(b[at.y + k]); }
  }
  shares[own] = total(sums);
  workgroupBarrier();
  if own % p.team != 0u || i >= p.results { return; }
  var sum = 0.0;
  if p.begin > 0u { sum = out[i]; }
  for (var k = 0u; k < p.team; k++) { sum += shares[own + k]; }
  out[i] = sum;
}
