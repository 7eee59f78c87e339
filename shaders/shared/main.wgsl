// The entry point of every kernel that defines `run`. The grid is 2-d, because one side holds only 65,535 workgroups.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
  let i = id.y * grid.x * WORKGROUP + id.x;
  if i < p.invocations { run(i); }
}
