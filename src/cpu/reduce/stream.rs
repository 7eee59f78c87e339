//! The streaming kernel: folds rows, in the order given, into rows of the output in memory.
//!
//! It needs no sort and takes no branch that depends on the data, and one copy of it serves every width.

use super::fold::{Fold, Max, Min, Prod, Sum};
use crate::cpu::lane::Lane;
use crate::cpu::memory::Ptr;
use crate::dtype::DType;
use crate::reduce::Folding;
use crate::simd::{Lanes, Mask, Scalar};

/// For each `j`, row `rows[j]` of `x` goes to row `targets[j]` of `out`. Without `rows` it is row `j`.
pub struct Stream<'a> {
    pub out: Ptr,
    pub targets: &'a [u32],
    pub x: Ptr,
    pub rows: Option<&'a [u32]>,
    pub width: usize,
}

/// Gives whether a min or max may have met a NaN. Unsafe: every row named must exist, and `rows` is as long as
/// `targets`.
pub type Streamer = unsafe fn(&Stream) -> bool;

impl Stream<'_> {
    /// # Safety
    /// `j` is an index of `targets`, and the rows exist.
    #[inline(always)]
    pub unsafe fn pair<T>(&self, j: usize) -> (usize, *const T) {
        // SAFETY: the caller's promise.
        unsafe {
            let row = self.rows.map_or(j, |rows| *rows.get_unchecked(j) as usize);
            (*self.targets.get_unchecked(j) as usize * self.width, self.x.cast::<T>().add(row * self.width))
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

unsafe fn run<T: Scalar, F: Fold>(stream: &Stream) -> bool {
    let (out, width, lanes) = (stream.out.cast::<T>(), stream.width, T::Vector::LANES);
    let (mut seen, mut seen_alone) = (T::Vector::splat(T::ZERO), T::ZERO);
    // SAFETY: the caller promises each row, and no step passes the end of one.
    unsafe {
        if width == 1 && stream.rows.is_none() {
            let (quads, rest) = stream.targets.as_chunks::<4>();
            let mut x = stream.x.cast::<T>();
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
                    stream.x.cast::<T>().add(row * lanes),
                    &mut seen,
                );
            };
            match stream.rows {
                Some(rows) => stream.targets.iter().zip(rows).for_each(|(&target, &row)| fold(target, row as usize)),
                None => stream.targets.iter().enumerate().for_each(|(row, &target)| fold(target, row)),
            }
        } else if width.is_multiple_of(4 * lanes) {
            for j in 0..stream.targets.len() {
                let (target, mut x) = stream.pair::<T>(j);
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
                let (target, x) = stream.pair::<T>(j);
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

fn pick<T: Scalar>(folding: Folding) -> Streamer {
    match folding {
        Folding::Sum => run::<T, Sum>,
        Folding::Prod => run::<T, Prod>,
        Folding::Min => run::<T, Min>,
        Folding::Max => run::<T, Max>,
    }
}

pub fn streamer(lane: Lane, folding: Folding) -> Streamer {
    match lane {
        Lane::FLOAT32 => pick::<f32>(folding),
        Lane::FLOAT64 => pick::<f64>(folding),
        Lane::Int32 => pick::<i32>(folding),
        Lane::Int64 => pick::<i64>(folding),
    }
}
