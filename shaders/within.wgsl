// The offsets of groups among the members `first..end` alone.
#import each
#parameter first: u32
#parameter end: u32

@group(0) @binding(1) var<storage> offsets: array<u32>;
@group(0) @binding(2) var<storage, read_write> out: array<u32>;

fn visit(i: u32) { out[i] = clamp(offsets[i], p.first, p.end) - p.first; }
