//! Element types.

use crate::ensure;
use crate::error::Result;
use strum::{Display, IntoStaticStr, VariantArray, VariantNames};

/// The type of a tensor's elements. [`Primitive`](crate::Primitive) says which Rust type holds each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "camelCase")]
#[non_exhaustive]
pub enum DType {
    /// True or false, in one byte.
    Bool,
    /// An unsigned 8-bit integer.
    Uint8,
    /// A signed 8-bit integer.
    Int8,
    /// An unsigned 16-bit integer.
    Uint16,
    /// A signed 16-bit integer.
    Int16,
    /// An unsigned 32-bit integer.
    Uint32,
    /// A signed 32-bit integer.
    Int32,
    /// A signed 64-bit integer.
    Int64,
    /// An IEEE 16-bit float. Arithmetic on it is done in float32, and rounded once.
    Float16,
    /// The upper half of a float32. Arithmetic on it is done in float32, and rounded once.
    Bfloat16,
    /// An IEEE 32-bit float.
    Float32,
    /// An IEEE 64-bit float. A GPU can move it, but not compute with it.
    Float64,
    /// Two float32 values. It can be gathered and replaced, not added.
    Complex64,
    /// Two float64 values. It can be gathered and replaced, not added.
    Complex128,
}

spelled!(DType);

use DType::*;

impl DType {
    /// Bytes per element.
    pub fn size(self) -> usize {
        match self {
            Bool | Uint8 | Int8 => 1,
            Uint16 | Int16 | Float16 | Bfloat16 => 2,
            Uint32 | Int32 | Float32 => 4,
            Int64 | Float64 | Complex64 => 8,
            Complex128 => 16,
        }
    }

    /// Whether it is an integer. Bool is not.
    pub fn is_integer(self) -> bool {
        matches!(self, Uint8 | Int8 | Uint16 | Int16 | Uint32 | Int32 | Int64)
    }

    pub(crate) fn is_signed_integer(self) -> bool {
        matches!(self, Int8 | Int16 | Int32 | Int64)
    }

    /// Whether it is a real float.
    pub fn is_float(self) -> bool {
        matches!(self, Float16 | Bfloat16 | Float32 | Float64)
    }

    /// Whether it is a pair of floats.
    pub fn is_complex(self) -> bool {
        matches!(self, Complex64 | Complex128)
    }

    /// The dtype that arithmetic on this one is done in: float32 for the 16-bit floats.
    pub(crate) fn widened(self) -> Self {
        if matches!(self, Float16 | Bfloat16) { Float32 } else { self }
    }

    /// The dtype of the slice or typed array that holds this one.
    pub(crate) fn carrier(self) -> Self {
        match self {
            Bool => Uint8,
            Float16 | Bfloat16 => Uint16,
            Complex64 => Float32,
            Complex128 => Float64,
            plain => plain,
        }
    }

    /// Whether a slice or typed array whose own dtype is `class` can hold this one.
    pub(crate) fn is_held_by(self, class: Self) -> bool {
        class == self || class == self.carrier()
    }

    /// Fails unless the array `name`, whose own dtype is `class`, can hold this one.
    pub(crate) fn check_held_by(self, class: Self, name: &str) -> Result<()> {
        let carrier = self.carrier();
        ensure!(
            self.is_held_by(class),
            BadArgument,
            "{name} is an array of {class}, but dtype {self} needs one of {carrier}"
        );
        Ok(())
    }
}
