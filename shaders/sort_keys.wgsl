// Turns values of any dtype into the keys that sort.wgsl takes: words that compare as unsigned integers.
//
// A key has a word for each value in a row of `x`, and two for an int64. It may start with one more: the number of its
// group or row, which keeps those apart in one sort of them all.
#import each
#import read as x
// The words of a key, and how many of them (0 or 1) come before those of the values.
#parameter words: u32
#parameter leading: u32
// Without `groups`, the leading word is the key's number divided by this.
#parameter length: u32
// 1 if the words of `x` are the halves of int64s, the lower half first.
#parameter halves: u32
// These are moved to the top of a word: the sign bit of a signed integer, and a float's infinity. Otherwise they are 0.
#parameter sign: u32
#parameter infinity: u32
// All ones to turn the order around.
#parameter flip: u32

@group(0) @binding(1) var<storage> x: array<x_Unit>;
#if groups
@group(0) @binding(2) var<storage> groups: array<u32>;
#endif
@group(0) @binding(3) var<storage, read_write> keys: array<u32>;
#if ranges
// For each word: its least value with the bits flipped, and its greatest. They start as zeros.
@group(0) @binding(4) var<storage, read_write> ranges: array<atomic<u32>>;

// Few keys set a record, so a load first spares nearly all the atomics.
fn raise(at: u32, value: u32) {
  if value > atomicLoad(&ranges[at]) { atomicMax(&ranges[at], value); }
}
#endif

fn visit(i: u32) {
  let element = i / p.words;
  let word = i % p.words;
  var key = element / p.length;
  if word >= p.leading {
    let at = i - (element + 1u) * p.leading;
    key = read_x(at ^ p.halves).low << (32u - x_BITS);
    if p.infinity != 0u { key = select(rank(key), NONE, (key & ~SIGN) > p.infinity); }
    key = (key ^ select(p.sign, 0u, (at & p.halves) != 0u) ^ p.flip) >> (32u - x_BITS);
#if groups
  } else {
    key = groups[element];
#endif
  }
  keys[i] = key;
#if ranges
  raise(2u * word, ~key);
  raise(2u * word + 1u, key);
#endif
}
