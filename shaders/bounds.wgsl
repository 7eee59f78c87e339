// Finds the group of every `p.grain`-th member, from either the sorted keys or the offsets. From keys it also finds the
// offsets. Whichever is not simply there in `known` takes a binary search.
#import each
// The entries of `known`, of `offsets` and of `owners`.
#parameter length: u32
#parameter starts: u32
#parameter grains: u32
#parameter grain: u32

@group(0) @binding(1) var<storage> known: array<u32>;
#if offsets
@group(0) @binding(2) var<storage, read_write> offsets: array<u32>;
#endif
@group(0) @binding(3) var<storage, read_write> owners: array<u32>;

// How many entries of `known` are below `bound`.
fn count_below(bound: u32) -> u32 {
  var low = 0u;
  var high = p.length;
  while low < high {
    let middle = low + (high - low) / 2u;
    if known[middle] < bound { low = middle + 1u; } else { high = middle; }
  }
  return low;
}

fn visit(i: u32) {
#if offsets
  // Group i starts after all the smaller keys.
  if i < p.starts { offsets[i] = count_below(i); }
  if i < p.grains { owners[i] = known[i * p.grain]; }
#else
  // A member is in the last group that starts at or before it.
  owners[i] = count_below(i * p.grain + 1u) - 1u;
#endif
}
