// One digit of a stable radix sort, in two passes with a scan between. An invocation owns a tile of keys and needs no
// barrier: it first counts the tile's digits, and later, given where each digit's keys go, moves them in order.
fn run(tile: u32) {
  var cursors: array<u32, DIGITS>;
  if MOVES {
    for (var digit = 0u; digit < DIGITS; digit++) { cursors[digit] = starts[digit * p.invocations + tile]; }
  }
  let end = min(p.count, (tile + 1u) * TILE);
  for (var i = tile * TILE; i < end; i++) {
    let key = keys[i];
    let digit = (key >> p.shift) % DIGITS;
    if MOVES {
      var element = i;
      if p.shift > 0u { element = order[i]; }
      moved_keys[cursors[digit]] = key;
      out[cursors[digit]] = element;
    }
    cursors[digit]++;
  }
  if !MOVES {
    for (var digit = 0u; digit < DIGITS; digit++) { out[digit * p.invocations + tile] = cursors[digit]; }
  }
}
