//! The division that ends a mean.

use crate::cpu::lanes::{F32x4, F64x2, Float, Lanes};
use crate::cpu::memory::Ptr;
use crate::dtype::DType;

#[inline(always)]
unsafe fn step<V: Float>(column: usize, row: Ptr, count: u32) {
    // SAFETY: `divide_row` passes only columns that a whole `V` fits after.
    unsafe {
        let at = row.cast::<V::Scalar>().add(column);
        V::load(at).div(V::of(count.into())).store(at);
    }
}

/// Integers floor.
///
/// # Safety
/// `row` has `width` elements of `lane`, which is not int32.
#[inline(always)]
pub unsafe fn divide_row(row: Ptr, lane: DType, width: usize, count: u32) {
    // SAFETY: the caller's promise.
    unsafe {
        match lane {
            DType::Float32 => each_column!(width, step::<F32x4 | f32>(row, count)),
            DType::Float64 => each_column!(width, step::<F64x2 | f64>(row, count)),
            _ => std::slice::from_raw_parts_mut(row.cast::<i64>(), width)
                .iter_mut()
                .for_each(|sum| *sum = sum.div_euclid(count.into())),
        }
    }
}
