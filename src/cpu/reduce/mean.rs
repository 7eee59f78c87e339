//! The division that ends a mean.

use crate::dtype::DType;
use crate::simd::{F32x4, F64x2, Float, Lanes, Scalar};

/// # Safety
/// The row has a whole `V` from `column` on.
#[inline(always)]
unsafe fn step<V: Float>(column: usize, row: *mut V::Scalar, count: u32) {
    // SAFETY: the caller's promise.
    unsafe { V::load(row.add(column)).div(V::of(count.into())).store(row.add(column)) }
}

/// `T` is a float or i64, which is rounded down.
#[inline(always)]
pub fn divide<T: Scalar>(sums: &mut [T], count: u32) {
    // SAFETY: each branch has the type that `T` is, and `each_column` stays within the row.
    unsafe {
        if T::DTYPE == DType::Float32 {
            each_column!(sums.len(), step::<F32x4 | f32>(sums.as_mut_ptr().cast(), count));
        } else if T::DTYPE == DType::Float64 {
            each_column!(sums.len(), step::<F64x2 | f64>(sums.as_mut_ptr().cast(), count));
        } else {
            assert!(T::DTYPE == DType::Int64);
            bytemuck::cast_slice_mut::<_, i64>(sums).iter_mut().for_each(|sum| *sum = sum.div_euclid(count.into()));
        }
    }
}
