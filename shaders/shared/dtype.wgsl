// Elements of every dtype as 32-bit words. WGSL may assume that no float is NaN or infinite, so values travel as bits
// and special values are told by their bits. src/float16.rs narrows and widens by the same rules.
#import grid
#import lanes

// How the stored bits of an element are widened. `reading` in src/gpu/kernels/launch.rs has the same numbers.
const KIND_SIGNED = 1u;
const KIND_FLOAT16 = 2u;
const KIND_BFLOAT16 = 3u;

// A float is float32 bits in `low`. An integer is extended to 64 bits.
struct Value { low: U, high: U }

const SIGN = U(0x80000000u);
const INFINITY = U(0x7f800000u);
const MINUS_INFINITY = U(0xff800000u);
const NAN = U(0x7fc00000u);
const NONE = U(0xffffffffu);
const ZERO = U(0u);

fn float(bits: U) -> F { return bitcast<F>(bits); }
fn of_bits(bits: U) -> Value { return Value(bits, ZERO); }
fn of_float(x: F) -> Value { return of_bits(bitcast<U>(x)); }
fn is_nan(bits: U) -> B { return (bits & ~SIGN) > INFINITY; }
fn is_finite(bits: U) -> B { return (bits & INFINITY) != INFINITY; }
fn is_zero(bits: U) -> B { return (bits & ~SIGN) == ZERO; }
fn up(bits: U, by: u32) -> U { return bits << U(by); }
fn down(bits: U, by: u32) -> U { return bits >> U(by); }

// `x` unchanged, but the compiler cannot see that. WGSL lets it regroup float arithmetic, and turn (a - b) - c into
// a - (b + c), which loses c where a and b are large and close. Nothing is regrouped across a fence.
fn fenced(x: F) -> F { return float(bitcast<U>(x) ^ U(hidden_zero)); }
fn difference(a: F, b: F) -> F { return fenced(fenced(a) - fenced(b)); }

// Orders floats that are not NaN as unsigned integers, with -0 equal to +0. No result is 0 or NONE.
fn rank(bits: U) -> U { return select(SIGN + bits, ZERO - bits, bits >= SIGN); }

fn choose(no: Value, yes: Value, condition: B) -> Value {
  return Value(select(no.low, yes.low, condition), select(no.high, yes.high, condition));
}

fn negate(x: Value) -> Value { return Value(ZERO - x.low, ~x.high + U(x.low == ZERO)); }

fn widen(raw: U, kind: u32, bits: u32) -> Value {
  if kind == KIND_SIGNED {
    let low = bitcast<I>(up(raw, 32u - bits)) >> U(32u - bits);
    return Value(bitcast<U>(low), bitcast<U>(low >> U(31u)));
  }
  if kind == KIND_BFLOAT16 { return of_bits(up(raw, 16u)); }
  if kind == KIND_FLOAT16 {
    let size = raw & U(0x7fffu);
    let normal = up(size, 13u) + select(U(0x38000000u), U(0x70000000u), size >= U(0x7c00u));
    let subnormal = bitcast<U>(F(size) * 0x1p-24f);
    return of_bits(select(normal, subnormal, size < U(0x400u)) | (up(raw, 16u) & SIGN));
  }
  return of_bits(raw);
}

// Drops low bits, rounding to nearest even.
fn round_off(bits: U, dropped: U) -> U {
  return (bits + (U(1u) << (dropped - 1u)) - 1u + ((bits >> dropped) & U(1u))) >> dropped;
}

// To 8 or 16 bits.
fn narrow(wide: U, kind: u32, bits: u32) -> U {
  if kind == KIND_BFLOAT16 {
    return select(round_off(wide, U(16u)), down(wide, 16u) | U((wide & U(0x7f0000u)) == ZERO), is_nan(wide));
  }
  if kind == KIND_FLOAT16 {
    let size = wide & ~SIGN;
    let normal = min(round_off(size - 0x38000000u, U(13u)), U(0x7c00u));
    let subnormal = round_off((size & U(0x7fffffu)) | U(0x800000u), clamp(126u - down(size, 23u), U(1u), U(25u)));
    let nan = U(0x7c00u) | max(down(size, 13u) & U(0x3ffu), U(1u));
    return select(select(normal, subnormal, size < U(0x38800000u)), nan, is_nan(wide)) | down(wide & SIGN, 16u);
  }
  return wide & U((1u << bits) - 1u);
}
