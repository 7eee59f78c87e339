//! Adds a bias to rows of a result and applies an activation, while a task still has them in its cache.

use super::memory::Ptr;
use super::zip::{kernel_of, zip};
use crate::dtype::DType;
use crate::kernel::Epilogue;
use crate::pointwise::Kernel;
use crate::simd::{F32x4, Lanes};

/// An `Epilogue` in the form that a task holds.
#[derive(Clone, Copy)]
pub struct Finisher {
    /// Null, or `width` values.
    bias: Ptr,
    activation: Option<Kernel>,
    width: usize,
}

impl Finisher {
    pub fn new(Epilogue { bias, activation }: Epilogue, width: usize) -> Self {
        Self {
            bias: bias.map_or(Ptr::NULL, |bias| Ptr::input(bias, 4 * width)),
            activation: activation.map(|activation| kernel_of(activation, DType::Float32)),
            width,
        }
    }

    /// # Safety
    /// The bias is still alive. Unless the epilogue is empty, `out` has `rows` rows of float32.
    pub unsafe fn apply(&self, out: Ptr, rows: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            for row in 0..if self.bias.is_null() { 0 } else { rows } {
                each_column!(self.width, add::<F32x4 | f32>(out.at(4 * row * self.width), self.bias));
            }
            if let Some(activation) = &self.activation {
                zip(activation, out, out, out, rows * self.width);
            }
        }
    }
}

#[inline(always)]
unsafe fn add<V: Lanes<Scalar = f32>>(column: usize, row: Ptr, bias: Ptr) {
    // SAFETY: `apply` passes only columns that a whole `V` fits after.
    unsafe {
        let at = row.cast::<f32>().add(column);
        V::load(at).add(V::load(bias.cast::<f32>().add(column))).store(at);
    }
}
