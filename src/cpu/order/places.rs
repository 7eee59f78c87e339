//! Finds where values belong among sorted keys.
//!
//! Where the keys are evenly spaced, as the edges of a histogram are, arithmetic names the nearest key, and one comparison
//! with it tells the place. Otherwise many values take each step of a binary search together, with no branch, so that
//! their loads are under way at once.

use crate::block::Block;
use crate::cpu::Cpu;
use crate::cpu::memory::block_of;
use crate::cpu::pool::retried;
use crate::cpu::view::Input;
use crate::dtype::DType::{Float32, Float64, Int64};
use crate::error::Result;
use crate::kernel::{Backend, Buffer, Keys};
use crate::plan::describe_unsorted;
use crate::simd::{F32x4, F64x2, Lanes, Real};
use crate::slots::{self, Slots, assume_filled};
use bytemuck::Pod;

/// The values that take each step together.
const TOGETHER: usize = 2048;

impl Cpu {
    pub(super) fn find_places(&self, keys: Keys, values: &Buffer, counts_equals: bool) -> Result<Buffer> {
        if (2..=values.size() / keys.dtype.size()).contains(&keys.count()) && counts_equals {
            let even = if keys.dtype == Float32 { Self::among_even::<F32x4> } else { Self::among_even::<F64x2> };
            if let Some(places) = even(self, keys, values)? {
                return Ok(self.hold(places));
            }
        }
        let (sorted, values) = (self.as_integers(keys)?, self.as_integers(Keys { values, ..keys })?);
        let find = if keys.dtype.size() > 4 { Self::among_any::<i64> } else { Self::among_any::<i32> };
        retried(|| find(self, &sorted, &values, counts_equals)).map(|places| self.hold(places))
    }

    /// Counts the keys that are not greater than each value. It is `None` unless the keys are evenly spaced.
    fn among_even<V: Real + 'static>(&self, keys: Keys, values: &Buffer) -> Result<Option<Block>> {
        let dtype = if V::IS_DOUBLE { Float64 } else { Float32 };
        let as_floats = |x: &Buffer| if keys.dtype == dtype { Ok(x.clone()) } else { self.cast(x, keys.dtype, dtype) };
        let floats = as_floats(keys.values)?;
        let own: &[V::Scalar] = block_of(&floats).items();
        // A guess never falls as its value rises. So if it is right for each key, it is next to the place of any value.
        let (guesser, exact) = (Guesser::<V>::new(own), V::of(if keys.dtype == Int64 { 9e15 } else { f64::INFINITY }));
        let is_guessed = |at: usize| {
            let key = V::splat(own[at]);
            guesser.nearest(key)[0] as usize == at && V::bits(key.abs().less(exact)) != 0
        };
        if own.len() > 1 << 22 || !(0..own.len()).all(is_guessed) {
            return Ok(None);
        }
        let values = as_floats(values)?;
        let places = retried(|| {
            let (keys, values) = (Input::<V::Scalar>::of(&floats), Input::<V::Scalar>::of(&values));
            self.team(values.len(), 16).build([values.len(), 1], TOGETHER, move |run, out, _| {
                Guesser::<V>::new(&keys).place(&keys, &values[run], out)
            })
        });
        places.map(Some)
    }

    /// Both have been turned into signed integers.
    fn among_any<T: Pod + Ord + Sync>(&self, keys: &Buffer, values: &Buffer, counts_equals: bool) -> Result<Block> {
        let (keys, values) = (Input::<T>::of(keys), Input::<T>::of(values));
        if let Some(position) = (1..keys.len()).find(|&at| keys[at] < keys[at - 1]) {
            return Err(describe_unsorted(position));
        }
        self.team(values.len(), 64).build::<u32>([values.len(), 1], TOGETHER, move |run, out, _| {
            let (values, keys, places) = (&values[run], &*keys, slots::fill(out, 0));
            let mut step = keys.len().checked_ilog2().map_or(0, |bits| 1 << bits);
            while step > 0 {
                for (place, &value) in places.iter_mut().zip(values) {
                    let next = (*place + step).min(keys.len() as u32);
                    // SAFETY: `next` is from 1 to the number of keys.
                    let key = unsafe { *keys.get_unchecked(next as usize - 1) };
                    *place += (next - *place) * u32::from((key < value) | (counts_equals & (key == value)));
                }
                step /= 2;
            }
            places
        })
    }
}

/// Names the key that would be nearest to a value, if the keys were evenly spaced.
struct Guesser<V> {
    first: V,
    scale: V,
    last: V,
}

impl<V: Real> Guesser<V> {
    /// There are from 2 to 2²² keys.
    fn new(keys: &[V::Scalar]) -> Self {
        let (first, last) = (V::splat(keys[0]), V::of((keys.len() - 1) as f64));
        Self { first, scale: last.div(V::splat(keys[keys.len() - 1]).sub(first)).abs(), last }
    }

    /// Each lane's lowest word is the number of a key. NaN names the last.
    #[inline(always)]
    fn nearest(&self, values: V) -> [u32; 4] {
        // Adding it rounds a small number to an integer, which is left in the low bits.
        let rounder = V::of((1u64 << V::FRACTION_BITS) as f64);
        let guess = V::of(0.0).greater_of(self.last.lesser_of(values.sub(self.first).mul(self.scale)));
        // SAFETY: a vector has four words.
        unsafe { std::mem::transmute_copy(&guess.add(rounder).xor(rounder)) }
    }

    fn place<'a>(&self, keys: &[V::Scalar], values: &[V::Scalar], out: Slots<'a, u32>) -> &'a mut [u32] {
        let mut first = 0;
        // SAFETY: a guess is the number of a key, and only values and places of the run are touched. Each is written.
        unsafe {
            let mut place = |at: usize, nearest: u32| {
                let is_before = values.get_unchecked(at).less(*keys.get_unchecked(nearest as usize));
                out.get_unchecked_mut(at).write(nearest + u32::from(!is_before));
            };
            while first + V::LANES <= values.len() {
                let nearest = self.nearest(V::load(values.as_ptr().add(first)));
                unroll!(k < V::LANES => place(first + k, nearest[(k * 4 / V::LANES) % 4]));
                first += V::LANES;
            }
            (first..values.len()).for_each(|at| place(at, self.nearest(V::splat(values[at]))[0]));
            assume_filled(out)
        }
    }
}
