//! Element types.

named! {
    pub enum DType {
        Bool = "bool",
        Uint8 = "uint8",
        Int8 = "int8",
        Uint16 = "uint16",
        Int16 = "int16",
        Uint32 = "uint32",
        Int32 = "int32",
        Int64 = "int64",
        Float16 = "float16",
        Bfloat16 = "bfloat16",
        Float32 = "float32",
        Float64 = "float64",
        Complex64 = "complex64",
        Complex128 = "complex128",
    }
}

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

    /// Not bool.
    pub fn is_integer(self) -> bool {
        matches!(self, Uint8 | Int8 | Uint16 | Int16 | Uint32 | Int32 | Int64)
    }

    pub fn is_signed_integer(self) -> bool {
        matches!(self, Int8 | Int16 | Int32 | Int64)
    }

    /// Not complex.
    pub fn is_float(self) -> bool {
        matches!(self, Float16 | Bfloat16 | Float32 | Float64)
    }

    pub fn is_complex(self) -> bool {
        matches!(self, Complex64 | Complex128)
    }

    /// The dtype that arithmetic on this one is done in: float32 for the 16-bit floats.
    pub fn widened(self) -> Self {
        if matches!(self, Float16 | Bfloat16) { Float32 } else { self }
    }

    /// The dtype of the typed array that holds this one.
    pub fn carrier(self) -> Self {
        match self {
            Bool => Uint8,
            Float16 | Bfloat16 => Uint16,
            Complex64 => Float32,
            Complex128 => Float64,
            plain => plain,
        }
    }
}
