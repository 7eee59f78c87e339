// Lists the marked places, given the running count of marks. With `order` the marks are those of new_keys.wgsl: it then
// lists the element at each, and says how many elements have each key and which key each element has.
#import each
// The number of places. There is a visit even if that is 0, for the count.
#parameter length: u32
// What the list is padded with.
#parameter padding: u32

@group(0) @binding(1) var<storage> sums: array<u32>;
@group(0) @binding(2) var<storage, read_write> count: array<u32>;
@group(0) @binding(3) var<storage, read_write> list: array<u32>;
#if order
@group(0) @binding(4) var<storage> order: array<u32>;
@group(0) @binding(5) var<storage, read_write> counts: array<u32>;
@group(0) @binding(6) var<storage, read_write> inverse: array<u32>;
#endif

fn marks_before(place: u32) -> u32 { return select(sums[max(place, 1u) - 1u], 0u, place == 0u); }

fn visit(place: u32) {
  let total = marks_before(p.length);
  if place == 0u { count[0] = total; }
  if place >= p.length { return; }
  let number = sums[place] - 1u;
  let is_marked = number == marks_before(place);
  if place >= total { list[place] = p.padding; }
#if order
  inverse[order[place]] = number;
  if place >= total { counts[place] = 0u; }
  if !is_marked { return; }
  list[number] = order[place];
  // Steps that double pass the key's last place, and steps that halve come back to it. Most keys have few places.
  var size = 1u;
  while place + size < p.length && sums[place + size] == number + 1u { size *= 2u; }
  var last = place + size / 2u;
  for (var step = size / 4u; step > 0u; step /= 2u) {
    if last + step < p.length && sums[last + step] == number + 1u { last += step; }
  }
  counts[number] = last + 1u - place;
#else
  if is_marked { list[number] = place; }
#endif
}
