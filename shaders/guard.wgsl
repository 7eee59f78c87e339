// Copies `x`, and notes in the ledger the place of the first flag that is not 0.
#import each
#import read as flags
// The words of `x`, and the number of flags.
#parameter words: u32
#parameter count: u32
// The word of `ledger` that gets the place.
#parameter record: u32

@group(0) @binding(1) var<storage> x: array<u32>;
@group(0) @binding(2) var<storage> flags: array<flags_Unit>;
@group(0) @binding(3) var<storage, read_write> out: array<u32>;
@group(0) @binding(4) var<storage, read_write> ledger: array<atomic<u32>>;

fn visit(i: u32) {
  if i < p.words { out[i] = x[i]; }
  if i < p.count && read_flags(i).low != 0u { atomicMin(&ledger[p.record], i); }
}
