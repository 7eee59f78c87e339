// An exclusive prefix sum, as reduce-then-scan: sums each tile, or scans it from where the scan of those sums says.
fn run(tile: u32) {
  var sum = 0u;
  if SCANS && tile > 0u { sum = starts[tile]; }
  let end = min(p.count, (tile + 1u) * TILE);
  for (var i = tile * TILE; i < end; i++) {
    if SCANS { out[i] = sum; }
    sum += x[i];
  }
  if !SCANS { out[tile] = sum; }
}
