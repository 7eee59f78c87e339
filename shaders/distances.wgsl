// Turns the lists that a search leaves into its results, in place: distance keys into distances, and entries that were
// never filled into infinity and -1.
#import each
#parameter limit: u32

@group(0) @binding(1) var<storage, read_write> keys: array<u32>;
@group(0) @binding(2) var<storage, read_write> numbers: array<u32>;
// Never read. It is bound so that a fault in it, which is a batch that falls, spoils the results.
@group(0) @binding(3) var<storage> clouds: array<u32>;

fn visit(i: u32) {
  let key = keys[i];
  // The root of a number from 1 to 4, times 2 to the power of half the rest of the exponent.
  let root = bitcast<u32>(sqrt(bitcast<f32>((key & 0xffffffu) + (127u << 23u))));
  keys[i] = select(min(root + ((key >> 24u) << 23u) - (126u << 23u), 0x7f800000u), 0u, key == 0u);
  if key >= p.limit {
    keys[i] = 0x7f800000u;
    numbers[i] = 0xffffffffu;
  }
}
