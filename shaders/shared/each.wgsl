// Defines `run` for a shader that does `visit(i)` for each `i` below `p.visits`.
#import grid
#parameter visits: u32

fn run(workgroup: u32, own: u32) {
  let i = workgroup * WORKGROUP + own;
  if i < p.visits { visit(i); }
}
