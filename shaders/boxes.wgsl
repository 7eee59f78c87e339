// Boxes some levels of a binary tree over points in Z order. Node 1 is the root, and node n has children 2n and 2n + 1.
// The points count as one more level, far enough below the leaves for each leaf to have several.
//
// A box is its low corner with the lowest number in it, and then its high corner. One with no finite point is NaN.
#import each
#import dtype
// The first node to box, and the first of the level that it is boxed from, which is done already.
#parameter first: u32
#parameter known: u32
// The first node of the points' level, and how many points there are.
#parameter bottom: u32
#parameter count: u32

@group(0) @binding(1) var<storage> points: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> boxes: array<array<vec4u, 2>>;

fn visit(i: u32) {
  let node = p.first + i;
  let depth = countLeadingZeros(node) - countLeadingZeros(p.known);
  var whole = array(NAN, NAN);
  for (var below = node << depth; below < (node + 1u) << depth; below++) {
    var part = array(NAN, NAN);
    if p.known < p.bottom {
      part = boxes[below];
    } else if below - p.bottom < p.count {
      part = array(points[below - p.bottom], points[below - p.bottom]);
    }
    if whole[0].x == NAN.x {
      whole = part;
    } else if part[0].x != NAN.x {
      let low = select(whole[0], part[0], rank(part[0]) < rank(whole[0]));
      whole = array(vec4u(low.xyz, min(whole[0].w, part[0].w)), select(whole[1], part[1], rank(part[1]) > rank(whole[1])));
    }
  }
  boxes[node] = whole;
}
