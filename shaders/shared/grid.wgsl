// The entry point. It calls the shader's `run(workgroup, own)` with the number of the workgroup, and the number of the
// invocation within it. One side of a grid holds only 65,535 workgroups, so the grid has two, and may have a few spare
// workgroups at its end.
#variant WORKGROUP: u32

// Always 0, but no compiler can know that. `fenced` in dtype.wgsl needs such a number.
var<private> hidden_zero: u32;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) own: u32) {
  hidden_zero = grid.z - 1u;
  run(id.y * grid.x + id.x, own);
}
