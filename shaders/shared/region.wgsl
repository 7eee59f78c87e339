// What the generated text of a fused region may call.
#import cast
#import curves
#import divide
#import maths
#import uniform

fn word(number: u32) -> u32 { return p.generated[number / 4u][number % 4u]; }
fn to_float32(x: U) -> U { return integer_to_float(widen(x, KIND_SIGNED, 32u)); }
fn to_int32(x: U) -> U { return float_to_integer(x, true, 32u).low; }

// Four bools in a word.
fn packed(flags: vec4u) -> u32 { return dot(flags, vec4u(1u, 0x100u, 0x10000u, 0x1000000u)); }
fn unpacked(word: u32) -> vec4u { return (vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu); }
