// Some rounds of farthest-point sampling. src/cpu/nearest/farthest.rs tells what a gap is.
//
// A cloud has `p.shares` workgroups, and each invocation always has the same points. Each workgroup ends a round by
// leaving its widest gap in `leaders`, and the next round begins by finding the widest of those. A cloud with one
// workgroup needs no such hand-over, so a dispatch can take many of its rounds.
#import dtype
#parameter width: u32
#parameter point_count: u32
#parameter cloud_count: u32
#parameter shares: u32
// The points to take from each cloud.
#parameter count: u32
// The rounds of this dispatch. Round 0 finds the first point, and each later one takes a point and finds the next.
#parameter first_round: u32
#parameter end_round: u32
// Which half of `leaders` it writes. It reads the other.
#parameter side: u32

@group(0) @binding(1) var<storage> points: array<u32>;
#if ranges
@group(0) @binding(2) var<storage> ranges: array<vec2u>;
// Never read. It is bound so that a fault in it, which is a batch that falls, spoils the result.
@group(0) @binding(3) var<storage> clouds: array<u32>;
#endif
// One more than the bits of each gap, or 0 for a point that has been taken or never can be.
@group(0) @binding(4) var<storage, read_write> gaps: array<u32>;
// Each is a gap and a point's number with its bits flipped, so that the greater pair is the better.
@group(0) @binding(5) var<storage, read_write> leaders: array<vec2u>;
@group(0) @binding(6) var<storage, read_write> taken: array<u32>;

var<workgroup> top: array<atomic<u32>, 2>;

fn better(a: vec2u, b: vec2u) -> vec2u { return select(a, b, select(a.x < b.x, a.y < b.y, a.x == b.x)); }

// The best of what the workgroup's invocations offer.
fn best_of_all(offered: vec2u, own: u32) -> vec2u {
  workgroupBarrier();
  if own < 2u { atomicStore(&top[own], 0u); }
  workgroupBarrier();
  atomicMax(&top[0], offered.x);
  workgroupBarrier();
  let gap = atomicLoad(&top[0]);
  if offered.x == gap && gap > 0u { atomicMax(&top[1], offered.y); }
  workgroupBarrier();
  return vec2u(gap, atomicLoad(&top[1]));
}

fn first_gap(point: u32) -> u32 {
  var gap = INFINITY + 1u;
  for (var axis = 0u; axis < p.width; axis++) { gap *= u32(is_finite(points[point * p.width + axis])); }
  return gap;
}

fn narrowed_gap(point: u32, latest: u32) -> u32 {
  var square = 0.0;
  for (var axis = 0u; axis < p.width; axis++) {
    let step = difference(float(points[point * p.width + axis]), float(points[latest * p.width + axis]));
    square = fenced(square + fenced(step * step));
  }
  return min(gaps[point], (bitcast<u32>(square) & ~SIGN) + 1u) * u32(point != latest);
}

fn run(workgroup: u32, own: u32) {
  let cloud = workgroup / p.shares;
  let share = workgroup % p.shares;
  if cloud >= p.cloud_count { return; }
#if ranges
  let range = ranges[cloud];
#else
  let range = vec2u(0u, p.point_count);
#endif
  var best = vec2u();
  if p.first_round > 0u {
    for (var other = own; other < p.shares; other += WORKGROUP) {
      best = better(best, leaders[2u * (cloud * p.shares + other) + 1u - p.side]);
    }
    best = best_of_all(best, own);
  }
  for (var round = p.first_round; round < p.end_round; round++) {
    // Where the cloud has run out, this is -1.
    let latest = ~best.y;
    if round > 0u && share == 0u && own == 0u { taken[cloud * p.count + round - 1u] = latest; }
    let end = select(range.y, 0u, round > 0u && best.x == 0u);
    best = vec2u();
    for (var point = range.x + share * WORKGROUP + own; point < end; point += p.shares * WORKGROUP) {
      var gap: u32;
      if round == 0u { gap = first_gap(point); } else { gap = narrowed_gap(point, latest); }
      gaps[point] = gap;
      best = better(best, vec2u(gap, ~point));
    }
    best = best_of_all(best, own);
  }
  if own == 0u { leaders[2u * workgroup + p.side] = best; }
}
