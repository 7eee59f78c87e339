// Checks offsets and turns them into u32, as src/plan/offsets.rs does.
fn run(i: u32) {
  let offset = read_index(i);
  var low = 0u;
  if i > 0u { low = read_index(i - 1u).low; }
  if i + 1u == p.invocations { low = p.total; }
  if offset.high != 0u || offset.low < low || offset.low > select(p.total, 0u, i == 0u) { atomicMin(&fault[0], i); }
  offsets[i] = min(offset.low, p.total);
}
