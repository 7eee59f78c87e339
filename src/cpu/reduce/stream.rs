//! The streaming kernel: folds rows, in the order given, into rows of the output in memory.
//!
//! It needs no sort and takes no branch that depends on the data, and one copy of it serves every width.

use super::fold::{Fold, Max, Min, Prod, Sum};
use crate::cpu::view::Rows;
use crate::dtype::DType;
use crate::reduce::Folding;
use crate::simd::{Lanes, Mask, Scalar};

/// For each `j`, row `rows[j]` of `x` goes to row `targets[j]` of the output. Without `rows` it is row `j`.
pub struct Stream<'a, T> {
    pub targets: &'a [u32],
    pub x: Rows<'a, T>,
    pub rows: Option<&'a [u32]>,
}

impl<T> Stream<'_, T> {
    /// Where item `j` goes in the output, and where it starts in `x`.
    ///
    /// # Safety
    /// `j` is an index of `targets`, and the rows exist.
    #[inline(always)]
    pub unsafe fn pair(&self, j: usize) -> (usize, *const T) {
        // SAFETY: the caller's promise.
        unsafe {
            let (row, Rows { items, width }) = (self.rows.map_or(j, |rows| *rows.get_unchecked(j) as usize), &self.x);
            (*self.targets.get_unchecked(j) as usize * width, items.as_ptr().add(row * width))
        }
    }
}

/// Folds `N` vectors.
#[inline(always)]
unsafe fn step<V: Lanes, F: Fold, const N: usize>(out: *mut V::Scalar, x: *const V::Scalar, seen: &mut V) {
    // SAFETY: the caller leaves `N` vectors at both.
    unsafe {
        let mut sum = V::load(x);
        unroll!(k < N => {
            let (to, value) = (out.add(k * V::LANES), V::load(x.add(k * V::LANES)));
            F::fold(V::load(to), value).store(to);
            sum = if k > 0 { F::watch(sum, value) } else { sum };
        });
        *seen = F::watch(*seen, sum);
    }
}

/// Folds one value.
#[inline(always)]
unsafe fn single<T: Scalar, F: Fold>(out: *mut T, value: T) {
    // SAFETY: the caller gives a slot of the output.
    unsafe { out.write(F::fold_one(out.read(), value)) }
}

#[inline(never)]
unsafe fn run<T: Scalar, F: Fold>(out: &mut [T], stream: &Stream<T>) -> bool {
    let (out, width, lanes) = (out.as_mut_ptr(), stream.x.width, T::Vector::LANES);
    let (mut seen, mut seen_alone) = (T::Vector::splat(T::ZERO), T::ZERO);
    // SAFETY: the caller promises each row, and no step passes the end of one.
    unsafe {
        if width == 1 && stream.rows.is_none() {
            let (quads, rest) = stream.targets.as_chunks::<4>();
            let mut x = stream.x.items.as_ptr();
            for quad in quads {
                unroll!(k < 4 => single::<T, F>(out.wrapping_add(quad[k] as usize), *x.add(k)));
                unroll!(k < 4 / lanes => seen = F::watch(seen, T::Vector::load(x.add(k * lanes))));
                x = x.add(4);
            }
            for (k, &target) in rest.iter().enumerate() {
                single::<T, F>(out.wrapping_add(target as usize), *x.add(k));
                seen_alone = F::watch(seen_alone, *x.add(k));
            }
        } else if width == lanes && T::DTYPE == DType::Float32 {
            // The fewer instructions a row takes, the more cache misses the processor has in flight.
            let mut fold = |target: u32, row: usize| {
                step::<T::Vector, F, 1>(
                    out.add(target as usize * lanes),
                    stream.x.items.as_ptr().add(row * lanes),
                    &mut seen,
                );
            };
            match stream.rows {
                Some(rows) => stream.targets.iter().zip(rows).for_each(|(&target, &row)| fold(target, row as usize)),
                None => stream.targets.iter().enumerate().for_each(|(row, &target)| fold(target, row)),
            }
        } else if width == 3 && T::DTYPE == DType::Float32 {
            // Points in space are common enough for a loop of their own.
            for j in 0..stream.targets.len() {
                let (target, x) = stream.pair(j);
                let row = x.cast::<[T; 3]>().read();
                unroll!(k < 3 => single::<T, F>(out.add(target + k), row[k]));
                unroll!(k < 3 => seen_alone = F::watch(seen_alone, row[k]));
            }
        } else if width.is_multiple_of(4 * lanes) {
            for j in 0..stream.targets.len() {
                let (target, mut x) = stream.pair(j);
                let (mut to, end) = (out.wrapping_add(target), x.add(width));
                loop {
                    step::<T::Vector, F, 4>(to, x, &mut seen);
                    (to, x) = (to.add(4 * lanes), x.add(4 * lanes));
                    if x == end {
                        break;
                    }
                }
            }
        } else {
            for j in 0..stream.targets.len() {
                let (target, x) = stream.pair(j);
                let (to, mut column) = (out.wrapping_add(target), 0);
                while column + lanes <= width {
                    step::<T::Vector, F, 1>(to.add(column), x.add(column), &mut seen);
                    column += lanes;
                }
                while column < width {
                    single::<T, F>(to.add(column), *x.add(column));
                    seen_alone = F::watch(seen_alone, *x.add(column));
                    column += 1;
                }
            }
        }
    }
    seen.is_nan().any() || seen_alone.is_nan()
}

/// Gives whether a min or max may have met a NaN.
///
/// # Safety
/// Every row that the stream names exists, and `rows` is as long as `targets`.
pub unsafe fn fold_rows<T: Scalar>(folding: Folding, out: &mut [T], stream: &Stream<T>) -> bool {
    // SAFETY: the caller's promise.
    unsafe {
        match folding {
            Folding::Sum => run::<T, Sum>(out, stream),
            Folding::Prod => run::<T, Prod>(out, stream),
            Folding::Min => run::<T, Min>(out, stream),
            Folding::Max => run::<T, Max>(out, stream),
        }
    }
}

/// Folds one row into another of the same length.
pub fn fold_row<T: Scalar>(folding: Folding, out: &mut [T], row: &[T]) {
    assert!(out.len() == row.len() && !row.is_empty());
    // SAFETY: each has the one row that is named.
    unsafe { fold_rows(folding, out, &Stream { targets: &[0], x: Rows::new(row, row.len()), rows: None }) };
}
