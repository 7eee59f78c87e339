// Counts the keys that name each position. Where positions are few, every invocation would wait for the same counters,
// so a workgroup counts the first WORKGROUP positions by itself, and adds those once.
#import grid
#parameter count: u32
#parameter limit: u32
// The keys for each workgroup.
#parameter tile: u32

@group(0) @binding(1) var<storage> keys: array<u32>;
// They start as zeros.
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;

var<workgroup> near: array<atomic<u32>, WORKGROUP>;

fn run(workgroup: u32, own: u32) {
  for (var i = workgroup * p.tile + own; i < min(p.count, (workgroup + 1u) * p.tile); i += WORKGROUP) {
    let key = keys[i];
    if key < WORKGROUP { atomicAdd(&near[key], 1u); } else if key < p.limit { atomicAdd(&counts[key], 1u); }
  }
  workgroupBarrier();
  if own < p.limit { atomicAdd(&counts[own], atomicLoad(&near[own])); }
}
