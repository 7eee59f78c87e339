// How many of the first `count` entries of the sorted buffer `$` are below `bound`.
fn below_in_$(bound: u32, count: u32) -> u32 {
  var low = 0u;
  var high = count;
  while low < high {
    let middle = low + (high - low) / 2u;
    if $[middle] < bound { low = middle + 1u; } else { high = middle; }
  }
  return low;
}
