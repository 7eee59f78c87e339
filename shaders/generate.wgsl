// Writes words that depend on their position alone. `Sequence` in src/kernel/dense.rs says what each kind is.
#import each
#import uniform
#variant SEQUENCE: Repeated | Steps | Uniform
// The words to repeat, the step, or the two keys.
#parameter words: vec4u

@group(0) @binding(1) var<storage, read_write> out: array<u32>;

fn visit(i: u32) {
#if SEQUENCE == Repeated
  out[i] = p.words[i % 4u];
#endif
#if SEQUENCE == Steps
  out[i] = i * p.words.x;
#endif
#if SEQUENCE == Uniform
  out[i] = uniform_at(i, p.words.x, p.words.y);
#endif
}
