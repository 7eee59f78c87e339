// Finds where each value belongs among sorted keys, by a binary search, and checks that the keys do not fall.
#import each
#import read as keys
#import read as values
// Each is 0 or 1.
#parameter is_float: u32
#parameter counts_equals: u32
// The numbers of keys and of values.
#parameter length: u32
#parameter count: u32
// The word of `ledger` that gets the place of the first key that falls.
#parameter record: u32

@group(0) @binding(1) var<storage> keys: array<keys_Unit>;
@group(0) @binding(2) var<storage> values: array<values_Unit>;
@group(0) @binding(3) var<storage, read_write> places: array<u32>;
@group(0) @binding(4) var<storage, read_write> ledger: array<atomic<u32>>;

// Two words that compare as the value does, the more significant first.
fn words_of(x: Value) -> vec2u {
  if p.is_float == 0u { return vec2u(x.high ^ SIGN, x.low); }
  return vec2u(0u, select(rank(x.low), NONE, is_nan(x.low)));
}

fn is_less(a: vec2u, b: vec2u) -> bool { return select(a.x < b.x, a.y < b.y, a.x == b.x); }

fn visit(i: u32) {
  if i > 0u && i < p.length && is_less(words_of(read_keys(i)), words_of(read_keys(i - 1u))) { atomicMin(&ledger[p.record], i); }
  if i >= p.count { return; }
  let value = words_of(read_values(i));
  var place = 0u;
  for (var step = SIGN >> countLeadingZeros(p.length | 1u); step > 0u; step /= 2u) {
    let key = words_of(read_keys(place + step - 1u));
    let passes = select(is_less(key, value), !is_less(value, key), p.counts_equals != 0u);
    if passes && place + step <= p.length { place += step; }
  }
  places[i] = place;
}
