// Checks offsets and turns them into u32, as src/plan/offsets.rs does.
#import each
#import read as index
// What the last offset must be.
#parameter total: u32
// The word of `ledger` that gets the place of the first bad offset.
#parameter record: u32

@group(0) @binding(1) var<storage> index: array<index_Unit>;
@group(0) @binding(2) var<storage, read_write> offsets: array<u32>;
@group(0) @binding(3) var<storage, read_write> ledger: array<atomic<u32>>;

fn visit(i: u32) {
  let offset = read_index(i);
  var low = 0u;
  if i > 0u { low = read_index(i - 1u).low; }
  if i + 1u == p.visits { low = p.total; }
  if offset.high != 0u || offset.low < low || offset.low > select(p.total, 0u, i == 0u) { atomicMin(&ledger[p.record], i); }
  offsets[i] = min(offset.low, p.total);
}
