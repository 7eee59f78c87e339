//! Adds a bias to rows of a result and applies an activation, while a task still has them in its cache.

use super::formulas::kernel_of;
use super::view::Input;
use crate::dtype::DType;
use crate::kernel::Epilogue;
use crate::pointwise::Kernel;
use crate::simd::{F32x4, Lanes};

/// An `Epilogue` in the form that a task holds.
pub struct Finisher {
    bias: Option<Input<f32>>,
    activation: Option<Kernel>,
}

impl Finisher {
    pub fn new(Epilogue { bias, activation }: Epilogue) -> Self {
        Self {
            bias: bias.map(Input::of),
            activation: activation.map(|activation| kernel_of(activation, DType::Float32)),
        }
    }

    /// With a bias, `rows` are whole rows of its width.
    pub fn apply(&self, rows: &mut [f32]) {
        if let Some(bias) = &self.bias {
            for row in rows.chunks_exact_mut(bias.len()) {
                // SAFETY: the row is as long as the bias.
                unsafe { each_column!(bias.len(), add::<F32x4 | f32>(row.as_mut_ptr(), bias.as_ptr())) };
            }
        }
        if let Some(activation) = &self.activation {
            activation.update(rows, None);
        }
    }
}

/// # Safety
/// Both have a whole `V` from `column` on.
#[inline(always)]
unsafe fn add<V: Lanes<Scalar = f32>>(column: usize, row: *mut f32, bias: *const f32) {
    // SAFETY: the caller's promise.
    unsafe { V::load(row.add(column)).add(V::load(bias.add(column))).store(row.add(column)) }
}
