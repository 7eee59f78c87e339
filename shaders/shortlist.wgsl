// Shortens each row of entries to those that may be among its `p.k` least. A row has `p.shares` invocations, which take
// its entries in turn and each give a list of their own least. With one share, that is the answer.
#import each
#import best
#parameter length: u32
#parameter shares: u32

@group(0) @binding(1) var<storage> keys: array<u32>;
#if numbers
// Without it, an entry's number is its place among all the keys.
@group(0) @binding(2) var<storage> numbers: array<u32>;
#endif
@group(0) @binding(3) var<storage, read_write> best_keys: array<u32>;
@group(0) @binding(4) var<storage, read_write> best_numbers: array<u32>;

fn visit(list: u32) {
  begin(list, vec2u(0xffffffffu));
  let first = list / p.shares * p.length;
  for (var at = first + list % p.shares; at < first + p.length; at += p.shares) {
#if numbers
    offer(vec2u(keys[at], numbers[at]));
#else
    offer(vec2u(keys[at], at));
#endif
  }
  finish();
}
