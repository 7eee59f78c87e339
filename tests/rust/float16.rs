//! The 16-bit float conversions, against the `half` crate.

use half::{bf16, f16};
use strew::dtype::DType;
use strew::float16::*;
use strew::number::{Element, Number};

tests! {
    fn every_value_widens_exactly_and_comes_back() {
        for bits in 0..=u16::MAX {
            let pairs = [(widen_float16(bits), f16::from_bits(bits).to_f32()), (widen_bfloat16(bits), bf16::from_bits(bits).to_f32())];
            assert!(pairs.iter().all(|(got, want)| got.to_bits() == want.to_bits() || got.is_nan() && want.is_nan()), "{bits:#x}");
            assert_eq!([narrow_float16(pairs[0].0), narrow_bfloat16(pairs[1].0)], [bits; 2]);
        }
    }

    fn narrowing_rounds_to_nearest_even() {
        // Every tie of either format, and its neighbours.
        for bits in (0..1u32 << 20).flat_map(|high| [0, 1, 0xfff].map(|low| high << 12 | low)) {
            let value = f32::from_bits(bits);
            let (half, brain) = (f16::from_bits(narrow_float16(value)), bf16::from_bits(narrow_bfloat16(value)));
            if value.is_nan() {
                assert!(half.is_nan() && brain.is_nan(), "{bits:#x}");
            } else {
                assert_eq!((half.to_bits(), brain.to_bits()), (f16::from_f32(value).to_bits(), bf16::from_f32(value).to_bits()), "{bits:#x}");
            }
        }
    }

    fn a_number_is_rounded_once() {
        // As float32 this is the tie 2049, which would go down to 2048.
        let element = Number::Float(2049.0 + 1e-9).to_element(DType::Float16);
        assert_eq!(element, Some(Element::of_bits(f16::from_f32(2050.0).to_bits().into())));
    }
}
