// Defines `four_rows_of_$` for linear.wgsl: inputs `k..k + 4` of four rows of a matrix in the binding `$`, a row in each
// vector. The matrix begins at element `start`. Rows past the last repeat it, and inputs past the last are zeros.

// Whether the matrix is stored with its rows side by side, as [inputs, rows].
#variant $_TURNED: bool
// Whether the length of its last stored axis is a multiple of 4, so that it can be read in vectors.
#variant $_IN_FOURS: bool

#if $_IN_FOURS
alias $_Unit = vec4f;
fn four_of_$(start: u32, first: u32, length: u32) -> vec4f { return $[(start + min(first, length - 4u)) / 4u]; }
#else
alias $_Unit = f32;
fn four_of_$(start: u32, first: u32, length: u32) -> vec4f {
  let at = start + min(first + vec4u(0u, 1u, 2u, 3u), vec4u(length - 1u));
  return vec4f($[at.x], $[at.y], $[at.z], $[at.w]);
}
#endif

fn four_rows_of_$(start: u32, row: u32, rows: u32, k: u32) -> mat4x4f {
  // Each pair is along the first stored axis and then the last.
  let first = select(vec2u(row, k), vec2u(k, row), $_TURNED);
  let sizes = select(vec2u(rows, p.inputs), vec2u(p.inputs, rows), $_TURNED);
  let starts = start + min(first.x + vec4u(0u, 1u, 2u, 3u), vec4u(sizes.x - 1u)) * sizes.y;
  var block = mat4x4f(
    four_of_$(starts.x, first.y, sizes.y), four_of_$(starts.y, first.y, sizes.y),
    four_of_$(starts.z, first.y, sizes.y), four_of_$(starts.w, first.y, sizes.y));
  if $_TURNED { block = transpose(block); }
  if $_IN_FOURS && !$_TURNED { return block; }
  let is_past = k + vec4u(0u, 1u, 2u, 3u) >= vec4u(p.inputs);
  return mat4x4f(
    select(block[0], vec4f(), is_past), select(block[1], vec4f(), is_past),
    select(block[2], vec4f(), is_past), select(block[3], vec4f(), is_past));
}
