//! The dtypes that the CPU computes in. Kernels match on these enums in full, so a new one cannot be passed over.

use crate::dtype::DType;

/// What a reduction accumulates in.
#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    Float(Precision),
    Int32,
    Int64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    Single,
    Double,
}

impl Lane {
    pub const FLOAT32: Self = Self::Float(Precision::Single);
    pub const FLOAT64: Self = Self::Float(Precision::Double);

    pub fn dtype(self) -> DType {
        match self {
            Self::FLOAT32 => DType::Float32,
            Self::FLOAT64 => DType::Float64,
            Self::Int32 => DType::Int32,
            Self::Int64 => DType::Int64,
        }
    }

    /// Bytes per element.
    pub fn size(self) -> usize {
        match self {
            Self::FLOAT32 | Self::Int32 => 4,
            Self::FLOAT64 | Self::Int64 => 8,
        }
    }

    /// Whether values of `dtype` must be converted before they are folded in this lane.
    pub fn widens(self, dtype: DType) -> bool {
        (self.size(), self.is_float()) != (dtype.size(), dtype.is_float())
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }
}

impl Precision {
    /// `dtype` is float32 or float64.
    pub fn of(dtype: DType) -> Self {
        assert!(matches!(dtype, DType::Float32 | DType::Float64));
        if dtype == DType::Float32 { Self::Single } else { Self::Double }
    }
}
