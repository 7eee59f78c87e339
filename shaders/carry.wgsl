// Takes the reduction of a chunk, the members `first..end`, into that of all the members. Chunks come in order.
#import binary
#import each
#import maths
// Whether a group's last chunk divides by the number of its members.
#variant DIVIDES: bool
#parameter width: u32
#parameter first: u32
#parameter end: u32
// The bits of an empty group's result.
#parameter fill: u32

@group(0) @binding(1) var<storage> offsets: array<u32>;
@group(0) @binding(2) var<storage> part: array<u32>;
@group(0) @binding(3) var<storage, read_write> out: array<u32>;
#if winners
// A chunk's winners count from its first member.
@group(0) @binding(4) var<storage> part_winners: array<u32>;
@group(0) @binding(5) var<storage, read_write> winners: array<u32>;
#endif
#if order
@group(0) @binding(6) var<storage> order: array<u32>;
#endif

fn visit(i: u32) {
  let first = offsets[i / p.width];
  let end = offsets[i / p.width + 1u];
  let is_empty = end <= first;
  if select(end <= p.first || first >= p.end, p.first > 0u, is_empty) { return; }

  let has_earlier = first < p.first;
  var result = select(part[i], combine(out[i], part[i]), has_earlier);
#if winners
  var winner = p.first + part_winners[i];
#if order
  winner = order[winner];
#endif
  // The earlier member keeps a tie.
  if !has_earlier || (result != out[i] && !is_nan(out[i])) { winners[i] = select(winner, NONE, is_empty); }
#endif
  if DIVIDES && end <= p.end { result = divide(result, bitcast<u32>(f32(max(end - first, 1u)))); }
  out[i] = select(result, p.fill, is_empty);
}
