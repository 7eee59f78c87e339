// Writes words that depend on their position alone. `Sequence` in src/kernel/dense.rs says what each kind is.
#import each
#variant SEQUENCE: Repeated | Steps | Uniform
// The words to repeat, the step, or the two keys.
#parameter words: vec4u

@group(0) @binding(1) var<storage, read_write> out: array<u32>;

fn stir(word: u32) -> u32 {
  let first = (word ^ (word >> 16u)) * 0x85ebca6bu;
  let second = (first ^ (first >> 13u)) * 0xc2b2ae35u;
  return second ^ (second >> 16u);
}

fn visit(i: u32) {
#if SEQUENCE == Repeated
  out[i] = p.words[i % 4u];
#endif
#if SEQUENCE == Steps
  out[i] = i * p.words.x;
#endif
#if SEQUENCE == Uniform
  out[i] = bitcast<u32>(f32(stir(stir(i + p.words.x) ^ p.words.y) >> 8u) * 0x1p-24f);
#endif
}
