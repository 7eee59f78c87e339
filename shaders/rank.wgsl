// A stable sort of short rows of keys in one dispatch: each key counts those of its row that go before it, and takes
// that place.
#import each
#parameter length: u32
// The words of a key, the first most significant.
#parameter words: u32

@group(0) @binding(1) var<storage> keys: array<u32>;
// The first word of each key, and its element.
@group(0) @binding(2) var<storage, read_write> moved_keys: array<u32>;
@group(0) @binding(3) var<storage, read_write> moved_order: array<u32>;

fn visit(element: u32) {
  let first_word = keys[element * p.words];
  let first = element - element % p.length;
  var place = first;
  for (var other = first; other < first + p.length; other++) {
    var pair = vec2u(keys[other * p.words], first_word);
    for (var word = 1u; word < p.words && pair.x == pair.y; word++) {
      pair = vec2u(keys[other * p.words + word], keys[element * p.words + word]);
    }
    place += u32(select(pair.x < pair.y, other < element, pair.x == pair.y));
  }
  moved_keys[place] = first_word;
  moved_order[place] = element;
}
