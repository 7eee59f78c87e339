// One pass of a merge sort of each cloud's points into Z order. It merges `p.ways` sorted runs of `p.run` points: each
// point finds, by binary search, how many in the other runs precede it.
#import each
#import dtype
#import z_order
#parameter run: u32
#parameter ways: u32
#parameter width: u32

#if x
// The first pass reads the caller's coordinates. It adds zeros up to three, and makes them all NaN if one is not finite.
@group(0) @binding(1) var<storage> x: array<u32>;

fn point_at(place: u32) -> vec4u {
  var point = ZERO;
  for (var axis = 0u; axis < p.width; axis++) { point[axis] = x[place * p.width + axis]; }
  return vec4u(select(NAN, select(point, ZERO, point == SIGN), all(is_finite(point))).xyz, place);
}
#else
@group(0) @binding(2) var<storage> points: array<vec4u>;

fn point_at(place: u32) -> vec4u { return points[place]; }
#endif
#if clouds
// Where the cloud of each place starts and ends.
@group(0) @binding(3) var<storage> clouds: array<vec2u>;
#endif
@group(0) @binding(4) var<storage, read_write> merged: array<vec4u>;

fn visit(place: u32) {
  let point = point_at(place);
  var cloud = vec2u(0u, p.visits);
#if clouds
  cloud = clouds[place];
#endif
  let first = place - place % (p.run * p.ways);
  var moved = first + place % p.run;
  for (var way = 0u; way < p.ways; way++) {
    let start = first + way * p.run;
    if place - start < p.run { continue; }
    // Earlier clouds precede it, and later ones do not.
    var range = clamp(cloud, vec2u(start), vec2u(start + p.run));
    while range.x < range.y {
      let middle = (range.x + range.y) / 2u;
      if precedes(point_at(middle), point) { range.x = middle + 1u; } else { range.y = middle; }
    }
    moved += range.x - start;
  }
  merged[moved] = point;
}
