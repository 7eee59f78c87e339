// One pass of a stable radix sort: it orders the keys by one digit of up to 8 bits.
//
// A workgroup has a tile of keys, and reads it in rounds, a key for each invocation. A pass is three dispatches:
//   1. this shader counts each digit in each tile;
//   2. scan.wgsl turns each digit's counts into the number of that digit in earlier tiles;
//   3. this shader moves each key after all the smaller digits, and after the earlier keys with its own.
// With few tiles step 2 is left out, and each workgroup of step 3 adds up the counts for itself.
#import grid
// Room for this many different digits, at most WORKGROUP.
#variant ROOM: u32
#parameter count: u32
#parameter rounds: u32
#parameter tiles: u32
// The numbers in a row of `counts`.
#parameter stride: u32
// The digit is in word `p.word` of the `p.words` of a key, from bit `p.shift` up. There are `p.digits` different ones.
#parameter words: u32
#parameter word: u32
#parameter shift: u32
#parameter digits: u32
// 1 or 0: whether there are `order`, which an earlier pass makes, `totals` from step 2, and `ranges`. If not, they are
// not read.
#parameter has_order: u32
#parameter has_totals: u32
#parameter has_ranges: u32

// For the first digit of a word, the caller's keys. After that, that word of each, as the pass before moved it.
@group(0) @binding(1) var<storage> keys: array<u32>;
// The element at each place so far.
@group(0) @binding(2) var<storage> order: array<u32>;
// A row for each digit, and a column for each tile.
@group(0) @binding(3) var<storage, read_write> counts: array<u32>;
// The range of each word, from sort_keys.wgsl. Digits are counted from its least value.
@group(0) @binding(7) var<storage> ranges: array<u32>;
#if moved_keys
// How many keys have each digit.
@group(0) @binding(4) var<storage> totals: array<u32>;
@group(0) @binding(5) var<storage, read_write> moved_keys: array<u32>;
@group(0) @binding(6) var<storage, read_write> moved_order: array<u32>;
#endif

// The element at place `i`, and the word of its key. Places past the end repeat the last.
fn entry_at(i: u32) -> vec2u {
  let place = min(i, p.count - 1u);
  if p.shift > 0u { return vec2u(order[place], keys[place]); }
  var element = place;
  if p.has_order != 0u { element = order[place]; }
  return vec2u(element, keys[element * p.words + p.word]);
}

fn digits_of(word: u32, least: u32) -> u32 { return (word - least) >> p.shift; }
fn least_word() -> u32 { return select(0u, ~ranges[2u * p.word], p.has_ranges != 0u); }

// Whether the range is so narrow that this digit is 0 in every key. The pass then has nothing to sort.
fn is_idle() -> bool { return p.has_ranges != 0u && digits_of(ranges[2u * p.word + 1u], least_word()) == 0u; }

fn digit_of(entry: vec2u, least: u32) -> u32 { return digits_of(entry.y, least) & (p.digits - 1u); }

#if moved_keys
// For each digit, a bit for each invocation that holds it in this round. Word `k` of every digit's mask comes first.
const MASK_WORDS = WORKGROUP / 32u;
var<workgroup> holders: array<atomic<u32>, MASK_WORDS * ROOM>;
// How many keys have each digit, and each band of digits. With both, a digit's start takes few additions.
const BAND = 16u;
var<workgroup> sizes: array<u32, ROOM>;
var<workgroup> band_sizes: array<atomic<u32>, ROOM / BAND>;
// Where the next key with each digit goes.
var<workgroup> cursors: array<atomic<u32>, ROOM>;

// How many keys with this digit are in earlier tiles, and in all.
fn counts_of(digit: u32, tile: u32) -> vec2u {
  if p.has_totals != 0u { return vec2u(counts[digit * p.stride + tile], totals[digit]); }
  var sums = vec2u();
  for (var k = 0u; k < p.tiles; k++) { sums += counts[digit * p.stride + k] * vec2u(u32(k < tile), 1u); }
  return sums;
}

fn run(tile: u32, own: u32) {
  if tile >= p.tiles { return; }
  var i = tile * p.rounds * WORKGROUP + own;
  if is_idle() {
    for (; i < min(p.count, (tile + 1u) * p.rounds * WORKGROUP); i += WORKGROUP) {
      let entry = entry_at(i);
      moved_order[i] = entry.x;
      moved_keys[i] = entry.y;
    }
    return;
  }
  let least = least_word();
  var next = entry_at(i);
  var counted = vec2u();
  if own < p.digits {
    counted = counts_of(own, tile);
    sizes[own] = counted.y;
    atomicAdd(&band_sizes[own / BAND], counted.y);
  }
  workgroupBarrier();
  if own < p.digits {
    for (var band = 0u; band < own / BAND; band++) { counted.x += atomicLoad(&band_sizes[band]); }
    for (var smaller = own - own % BAND; smaller < own; smaller++) { counted.x += sizes[smaller]; }
    atomicStore(&cursors[own], counted.x);
  }

  let word = own / 32u;
  let bit = 1u << (own % 32u);
  let rounds = min(p.rounds, (p.count + WORKGROUP - 1u) / WORKGROUP - tile * p.rounds);
  for (var round = 0u; round < rounds; round++) {
    let entry = next;
    let digit = digit_of(entry, least);
    let is_real = i < p.count;
    i += WORKGROUP;
    next = entry_at(i);
    if is_real { atomicOr(&holders[word * ROOM + digit], bit); }
    workgroupBarrier();

    // The bits below this invocation's own are the earlier keys of this round with the same digit.
    let mask = atomicLoad(&holders[word * ROOM + digit]);
    var place = atomicLoad(&cursors[digit]) + countOneBits(mask & (bit - 1u));
    for (var k = 0u; k < word; k++) { place += countOneBits(atomicLoad(&holders[k * ROOM + digit])); }
    if is_real {
      moved_order[place] = entry.x;
      moved_keys[place] = entry.y;
    }
    workgroupBarrier();
    // Each invocation clears only its own bit, so others may be setting theirs for the next round already.
    atomicAnd(&holders[word * ROOM + digit], ~bit);
    // The first holder in each word moves the cursor past them all.
    if is_real && (mask & (bit - 1u)) == 0u { atomicAdd(&cursors[digit], countOneBits(mask)); }
  }
}
#else
var<workgroup> tally: array<atomic<u32>, ROOM>;

fn run(tile: u32, own: u32) {
  if tile >= p.tiles || is_idle() { return; }
  let least = least_word();
  let end = min(p.count, (tile + 1u) * p.rounds * WORKGROUP);
  for (var i = tile * p.rounds * WORKGROUP + own; i < end; i += WORKGROUP) {
    atomicAdd(&tally[digit_of(entry_at(i), least)], 1u);
  }
  workgroupBarrier();
  if own < p.digits { counts[own * p.stride + tile] = atomicLoad(&tally[own]); }
}
#endif
