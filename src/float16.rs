//! float16 and bfloat16, as bit patterns. Widening and then narrowing gives back the same bits, even of a NaN, so a
//! value that a min or max only passes along is unchanged. `shaders/shared/dtype.wgsl` does the same on the GPU.

const SIGN: u32 = 0x8000_0000;
const INFINITY: u32 = 0x7f80_0000;
/// The difference between the exponent biases of float32 and float16, in place.
const REBIAS: u32 = (127 - 15) << 23;

#[inline(always)]
pub fn widen_float16(bits: u16) -> f32 {
    let magnitude = u32::from(bits & 0x7fff);
    let wide = match magnitude {
        0..0x400 => (magnitude as f32 / (1 << 24) as f32).to_bits(),
        0x400..0x7c00 => (magnitude << 13) + REBIAS,
        _ => (magnitude << 13) | INFINITY,
    };
    f32::from_bits(wide | (u32::from(bits) << 16) & SIGN)
}

/// Rounds to nearest even.
#[inline(always)]
pub fn narrow_float16(value: f32) -> u16 {
    let magnitude = value.to_bits() & !SIGN;
    let narrow = match magnitude {
        // Adding a half leaves the subnormal, rounded by the hardware, in the low bits.
        0..0x3880_0000 => (value.abs() + 0.5).to_bits() - 0.5f32.to_bits(),
        0x3880_0000..=INFINITY => round_off(magnitude - REBIAS, 13).min(0x7c00),
        _ => 0x7c00 | ((magnitude >> 13) & 0x3ff).max(1),
    };
    (narrow | (value.to_bits() & SIGN) >> 16) as u16
}

#[inline(always)]
pub fn widen_bfloat16(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

/// Rounds to nearest even.
#[inline(always)]
pub fn narrow_bfloat16(value: f32) -> u16 {
    let bits = value.to_bits();
    (if value.is_nan() { (bits >> 16) | u32::from(bits & 0x7f_0000 == 0) } else { round_off(bits, 16) }) as u16
}

#[inline(always)]
fn round_off(bits: u32, dropped: u32) -> u32 {
    (bits + (1 << (dropped - 1)) - 1 + ((bits >> dropped) & 1)) >> dropped
}

/// Rounds to odd, so that narrowing the result to 16 bits is the same as rounding `value` once.
pub fn before_narrowing(value: f64) -> f32 {
    let nearest = value as f32;
    if !nearest.is_finite() || f64::from(nearest) == value {
        return nearest;
    }
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(toward_zero | 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use half::{bf16, f16};

    #[test]
    fn every_value_widens_exactly_and_comes_back() {
        for bits in 0..=u16::MAX {
            let (half, brain) = (widen_float16(bits), widen_bfloat16(bits));
            for (got, want) in [(half, f16::from_bits(bits).to_f32()), (brain, bf16::from_bits(bits).to_f32())] {
                assert!(got.to_bits() == want.to_bits() || got.is_nan() && want.is_nan(), "{bits:#x}");
            }
            assert_eq!([narrow_float16(half), narrow_bfloat16(brain)], [bits; 2]);
        }
    }

    #[test]
    fn narrowing_rounds_to_nearest_even() {
        // Every tie of either format, and its neighbours.
        for bits in (0..1u32 << 20).flat_map(|high| [0, 1, 0xfff].map(|low| high << 12 | low)) {
            let value = f32::from_bits(bits);
            let got = [narrow_float16(value), narrow_bfloat16(value)];
            if value.is_nan() {
                assert!(f16::from_bits(got[0]).is_nan() && bf16::from_bits(got[1]).is_nan(), "{bits:#x}");
            } else {
                assert_eq!(got, [f16::from_f32(value).to_bits(), bf16::from_f32(value).to_bits()], "{bits:#x}");
            }
        }
    }
}
