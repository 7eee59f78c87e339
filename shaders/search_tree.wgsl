// Finds a query's nearest points in the tree of boxes.wgsl. Queries are in Z order too, so that neighbouring invocations
// take much the same way.
//
// It goes down to the nearer child first. `trail` has a bit for each level above, set if the other child there is yet to
// be visited, so no stack is needed. A box is passed over unless its distance and lowest number could beat the worst
// point kept, which makes even a million equal points quick. At the centre of a shell no box is passed over. So the
// longer it has gone without passing over one, the larger are the nodes whose points it measures with no look at boxes.
#import each
#import dtype
#import z_order
#import best
#import search
// The number of leaves, a power of two, and the points in each.
#parameter leaves: u32
#parameter leaf: u32

@group(0) @binding(1) var<storage> points: array<vec4u>;
@group(0) @binding(2) var<storage> boxes: array<array<vec4u, 2>>;
@group(0) @binding(3) var<storage> queries: array<vec4u>;
#if ranges
@group(0) @binding(4) var<storage> ranges: array<vec2u>;
#endif
@group(0) @binding(5) var<storage, read_write> best_keys: array<u32>;
@group(0) @binding(6) var<storage, read_write> best_numbers: array<u32>;
@group(0) @binding(7) var<storage, read_write> ledger: array<atomic<u32>>;
#if offsets
@group(0) @binding(8) var<storage> offsets: array<u32>;
#endif

var<private> query: vec4u;
var<private> range: vec2u;

// The least entry that a box can hold. A point is a box too. Each step is fenced, so that a box and a point on its
// corner round alike.
fn entry_of(low: vec4u, high: vec4u) -> vec2u {
  if low.x == NAN.x { return NONE.xy; }
  let own = float(query.xyzz);
  let gaps = max(max(difference(float(low.xyzz), own), difference(own, float(high.xyzz))), F());
  let widest = max(gaps.x, max(gaps.y, gaps.z));
  let scale = scale_for(widest * widest);
  let scaled = fenced(gaps * scale);
  let squares = fenced(scaled * scaled);
  return vec2u(key_of(fenced(squares + squares.y).x + squares.z, scale), low.w);
}

// The places of a node's points.
fn places_of(node: u32) -> vec2u {
  return ((vec2u(node, node + 1u) << vec2u(countLeadingZeros(node) - countLeadingZeros(p.leaves))) - p.leaves) * p.leaf;
}

fn entry_at(node: u32) -> vec2u {
  let places = places_of(node);
  if places.x >= range.y || places.y <= range.x { return NONE.xy; }
  return entry_of(boxes[node][0], boxes[node][1]);
}

fn visit(i: u32) {
  let place = p.start + i;
  query = queries[place];
  range = range_of(place);
  begin(query.w, vec2u(p.limit, 0u));
  var node = 1u;
  var trail = 0u;
  var has_node = query.x != NAN.x;
  // The leaves since a box was last passed over.
  var in_a_row = 0u;
  while has_node {
    let bottom = p.leaves >> firstLeadingBit(max(in_a_row / 8u, 1u));
    while node < bottom {
      let left = entry_at(2u * node);
      let right = entry_at(2u * node + 1u);
      var goes_right = right.x < left.x;
      // Boxes overlap, so the query may be in both. Then it goes where it would be sorted. Between boxes that are equally
      // far away, it goes to the lower number, which wins a tie and so rules the other box out.
      if right.x == left.x {
        goes_right = select(right.y < left.y, precedes(points[places_of(2u * node).y], vec4u(query.xyz, 0u)), right.x == 0u);
      }
      if !is_less(left, worst) {
        in_a_row = 0u;
        goes_right = true;
      }
      if !is_less(right, worst) {
        in_a_row = 0u;
        if !is_less(left, worst) { break; }
        goes_right = false;
      }
      node = 2u * node + u32(goes_right);
      trail = 2u * trail + u32(is_less(select(right, left, goes_right), worst));
    }
    if node >= bottom {
      let places = clamp(places_of(node), range.xx, range.yy);
      in_a_row += (places.y - places.x) / p.leaf;
      for (var at = places.x; at < places.y; at++) {
        let point = points[at];
        if point.w != query.w || p.skips_self == 0u { offer(entry_of(point, point)); }
      }
    }
    has_node = false;
    while trail != 0u && !has_node {
      let levels = countTrailingZeros(trail);
      node = (node >> levels) ^ 1u;
      trail = (trail >> levels) ^ 1u;
      has_node = is_less(entry_at(node), worst);
      in_a_row *= u32(has_node);
    }
  }
  finish();
  check_loops();
}
