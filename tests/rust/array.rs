//! Arrays as the model sees them, and their bytes. 16-bit floats are converted by the `half` crate, not by strew.

use crate::args::{Arg, shaped};
use half::{bf16, f16};
use strew::DType::{self, *};
use strew::Number::{self, Float, Integer};

#[derive(Clone)]
pub struct Array {
    pub dtype: DType,
    pub shape: Vec<usize>,
    pub values: Vec<Number>,
}

pub fn float(number: Number) -> f64 {
    match number {
        Float(value) => value,
        Integer(value) => value as f64,
        other => panic!("{other:?}"),
    }
}

/// Integers wrap, floats round, and a complex value is (x, -x).
fn encode(value: Number, dtype: DType) -> Vec<u8> {
    let x = float(value);
    match (dtype, value) {
        (Float16, _) => f16::from_f32(x as f32).to_le_bytes().into(),
        (Bfloat16, _) => bf16::from_f32(x as f32).to_le_bytes().into(),
        (Float32, _) => (x as f32).to_le_bytes().into(),
        (Float64, _) => x.to_le_bytes().into(),
        (Complex64, _) => [(x as f32).to_le_bytes(), (0.0 - x as f32).to_le_bytes()].concat(),
        (Complex128, _) => [x.to_le_bytes(), (0.0 - x).to_le_bytes()].concat(),
        (_, Integer(integer)) => integer.to_le_bytes()[..dtype.size()].into(),
        _ => (x as i64).to_le_bytes()[..dtype.size()].into(),
    }
}

fn decode(bytes: &[u8], dtype: DType) -> Number {
    let mut padded = [0; 16];
    padded[..bytes.len()].copy_from_slice(bytes);
    let (bits, spare) = (u128::from_le_bytes(padded) as u64, 64 - 8 * dtype.size().min(8));
    let value = match dtype {
        Float16 => Float(f16::from_bits(bits as u16).into()),
        Bfloat16 => Float(bf16::from_bits(bits as u16).into()),
        Float32 | Complex64 => Float(f32::from_bits(bits as u32).into()),
        Float64 | Complex128 => Float(f64::from_bits(bits)),
        Int8 | Int16 | Int32 | Int64 => Integer((bits as i64) << spare >> spare),
        _ => Integer(bits as i64),
    };
    assert!(!dtype.is_complex() || encode(value, dtype) == bytes, "the two parts of a complex value were parted");
    value
}

impl Array {
    /// Each value becomes what `dtype` makes of it.
    pub fn new(dtype: DType, shape: &[usize], values: impl IntoIterator<Item = Number>) -> Self {
        let values: Vec<_> = values.into_iter().map(|value| decode(&encode(value, dtype), dtype)).collect();
        assert_eq!(values.len(), shape.iter().product::<usize>());
        Self { dtype, shape: shape.into(), values }
    }

    pub fn integers(dtype: DType, shape: &[usize], values: impl IntoIterator<Item = i64>) -> Self {
        Self::new(dtype, shape, values.into_iter().map(Integer))
    }

    pub fn floats(dtype: DType, shape: &[usize], values: impl IntoIterator<Item = f64>) -> Self {
        Self::new(dtype, shape, values.into_iter().map(Float))
    }

    pub fn from_bytes(dtype: DType, shape: &[usize], bytes: &[u8]) -> Self {
        Self {
            dtype,
            shape: shape.into(),
            values: bytes.chunks(dtype.size()).map(|bytes| decode(bytes, dtype)).collect(),
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.values.iter().flat_map(|&value| encode(value, self.dtype)).collect()
    }

    pub fn into_arg(self) -> Arg {
        shaped(self.dtype, &self.shape, &self.bytes())
    }

    pub fn at(&self, i: usize) -> f64 {
        float(self.values[i])
    }

    /// Floats may be off by `slack · (1 + |expected|)`. With no slack they have the same bits, or are both NaN.
    pub fn check(&self, expected: &Self, slack: f64) -> Result<(), String> {
        if (self.dtype, &self.shape) != (expected.dtype, &expected.shape) {
            return Err(format!("{} {:?}, expected {} {:?}", self.dtype, self.shape, expected.dtype, expected.shape));
        }
        let fits = |got: &Number, want: &Number| match (*got, *want) {
            (Float(got), Float(want)) => {
                let is_close = slack > 0.0 && want.is_finite() && (got - want).abs() <= slack * (1.0 + want.abs());
                is_close || got.to_bits() == want.to_bits() || got.is_nan() && want.is_nan()
            }
            _ => got == want,
        };
        match self.values.iter().zip(&expected.values).position(|(got, want)| !fits(got, want)) {
            Some(i) => Err(format!("[{i}] is {}, expected {}", self.values[i], expected.values[i])),
            None => Ok(()),
        }
    }
}
