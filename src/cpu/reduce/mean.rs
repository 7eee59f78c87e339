//! The division that ends a mean.

use crate::cpu::lane::Lane;
use crate::cpu::memory::Ptr;
use crate::simd::{F32x4, F64x2, Float, Lanes};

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
pub unsafe fn divide_row(row: Ptr, lane: Lane, width: usize, count: u32) {
    // SAFETY: the caller's promise.
    unsafe {
        match lane {
            Lane::FLOAT32 => each_column!(width, step::<F32x4 | f32>(row, count)),
            Lane::FLOAT64 => each_column!(width, step::<F64x2 | f64>(row, count)),
            Lane::Int32 => unreachable!(),
            Lane::Int64 => std::slice::from_raw_parts_mut(row.cast::<i64>(), width)
                .iter_mut()
                .for_each(|sum| *sum = sum.div_euclid(count.into())),
        }
    }
}
