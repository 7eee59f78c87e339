// Writes terms of a fused region, all of one width. src/gpu/kernels/fused/wgsl.rs adds `write_results(row, column)`.
#import each
#import region
// The invocations for a row, and the columns for each.
#parameter width: u32
#parameter step: u32

fn visit(i: u32) { write_results(i / p.width, i % p.width * p.step); }
