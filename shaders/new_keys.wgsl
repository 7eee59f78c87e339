// For each place in a sort, 1 if its key differs from the one before, else 0.
#import each
#parameter words: u32

@group(0) @binding(1) var<storage> keys: array<u32>;
@group(0) @binding(2) var<storage> order: array<u32>;
@group(0) @binding(3) var<storage, read_write> out: array<u32>;

fn visit(place: u32) {
  let pair = vec2u(order[place], order[max(place, 1u) - 1u]) * p.words;
  var is_new = place == 0u;
  for (var word = 0u; word < p.words && !is_new; word++) { is_new = keys[pair.x + word] != keys[pair.y + word]; }
  out[place] = u32(is_new);
}
