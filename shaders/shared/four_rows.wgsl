// Defines `four_rows_of_$` for linear.wgsl: inputs `k..k + 4` of four rows of the binding `$`, a row in each vector.
// Rows past the last repeat it, and inputs past the last are zeros.
fn four_of_$(start: u32, k: u32) -> vec4f {
#if IN_FOURS
  return $[(start + k) / 4u];
#else
  let inputs = k + vec4u(0u, 1u, 2u, 3u);
  let at = start + min(inputs, vec4u(p.inputs - 1u));
  return select(vec4f(), vec4f($[at.x], $[at.y], $[at.z], $[at.w]), inputs < vec4u(p.inputs));
#endif
}

fn four_rows_of_$(row: u32, rows: u32, k: u32) -> mat4x4f {
  let starts = min(row + vec4u(0u, 1u, 2u, 3u), vec4u(rows - 1u)) * p.inputs;
  return mat4x4f(four_of_$(starts.x, k), four_of_$(starts.y, k), four_of_$(starts.z, k), four_of_$(starts.w, k));
}
