// An activation of `a`, a formula of `a` and `b`, or a choice between them by `mask`, with broadcasting.
#import activation
#import axes
#import binary
#import map
#import maths
#import term as a
#import term as b
#import term as mask
#variant FORM: Activation | Formula | Choice

#if a
#import read as a
@group(0) @binding(1) var<storage> a: array<a_Unit>;
#endif
#if b
#import read as b
@group(0) @binding(2) var<storage> b: array<b_Unit>;
#endif
#if mask
#import read as mask
@group(0) @binding(3) var<storage> mask: array<mask_Unit>;
#endif
@group(0) @binding(4) var<storage, read_write> out: array<out_Unit>;

fn compute(i: u32) -> Value {
  let at = places_of(i);
#if FORM == Activation
  return of_bits(activate(term_a(at.x).low));
#endif
#if FORM == Formula
  return of_bits(combine(term_a(at.x).low, term_b(at.y).low));
#endif
#if FORM == Choice
  return choose(term_b(at.y), term_a(at.x), term_mask(at.z).low != ZERO);
#endif
}
