// Draws each mark as a disc. There is no vertex buffer: three vertices in a row read one mark, and span a triangle
// around it, of which the fragment stage keeps the inscribed circle.

struct View {
  // The rows of the camera's rotation. `right` and `up` are scaled to clip space.
  right: vec3f,
  up: vec3f,
  toward: vec3f,
  // A disc's radius in clip space.
  radius: vec2f,
  ramp: array<vec3f, 3>,
}

struct Mark {
  x: f32,
  y: f32,
  z: f32,
  error: f32,
  light: f32,
}

struct Corner {
  @builtin(position) position: vec4f,
  @location(0) offset: vec2f,
  @location(1) colour: vec3f,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> marks: array<Mark>;

@vertex
fn corner(@builtin(vertex_index) vertex: u32) -> Corner {
  let mark = marks[vertex / 3];
  let at = vec3f(mark.x, mark.y, mark.z);
  let offset = array(vec2f(0, 2), vec2f(-1.7321, -1), vec2f(1.7321, -1))[vertex % 3];
  let nearness = dot(view.toward, at);
  let centre = vec2f(dot(view.right, at), dot(view.up, at));
  let hue = mix(mix(view.ramp[0], view.ramp[1], saturate(2 * mark.error)), view.ramp[2], saturate(2 * mark.error - 1));
  let position = vec4f(centre + offset * view.radius, 0.5 - 0.25 * nearness, 1);
  return Corner(position, offset, hue * mark.light * (0.8 + 0.18 * nearness));
}

@fragment
fn disc(corner: Corner) -> @location(0) vec4f {
  if dot(corner.offset, corner.offset) > 1 {
    discard;
  }
  return vec4f(corner.colour, 1);
}
