// Checks an index and turns it into flat positions, as src/plan/positions.rs does. A bad entry is reported and skipped.
// `p.axes[k]` is the size and stride of coordinate k, then those of axis k of the walk, innermost first.
fn run(i: u32) {
  var position = 0u;
  var rest = i;
  for (var k = 0u; k < p.rank; k++) {
    position += rest % p.axes[k].z * p.axes[k].w;
    rest /= p.axes[k].z;
  }
  var is_skipped = false;
  for (var k = 0u; k < p.depth; k++) {
    let size = p.axes[k].x;
    var entry = read_index(i * p.depth + k);
    if p.bounds == BOUNDS_wrap && entry.high == NONE && entry.low + size < entry.low { entry = of_bits(entry.low + size); }
    if entry.high == 0u && entry.low < size {
      position += entry.low * p.axes[k].y;
    } else {
      is_skipped = true;
      let is_allowed = p.bounds == BOUNDS_skip || (p.bounds == BOUNDS_winner && (entry.low & entry.high) == NONE);
      if !is_allowed { atomicMin(&fault[0], i * p.depth + k); }
    }
  }
  positions[i] = select(position, p.limit, is_skipped);
}
