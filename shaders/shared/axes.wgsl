// Defines `places_of(i)`: where step `i` of a walk over some axes lies in each of three arrays.

// For each axis, innermost first: its size, and what a step along it adds in each array.
#parameter steps: array<vec4u, 10>
#parameter rank: u32

fn places_of(i: u32) -> vec3u {
  var at = vec3u(0u);
  var rest = i;
  for (var k = 0u; k + 1u < p.rank; k++) {
    at += rest % p.steps[k].x * p.steps[k].yzw;
    rest /= p.steps[k].x;
  }
  return at + rest * p.steps[p.rank - 1u].yzw;
}
