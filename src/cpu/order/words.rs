//! Turns keys of any real dtype, or rows of them, into 32-bit words that compare as the keys do.
//!
//! First each key becomes a signed integer of 32 or 64 bits. That is all that a sort of 32-bit keys needs. Wider keys
//! and rows are then packed: each column less its least value, in only the bits that its range needs. So a narrow range
//! of int64, or the three coordinates of a voxel, fit in one word.

use crate::block::Block;
use crate::cpu::Cpu;
use crate::cpu::memory::block_of;
use crate::cpu::pool::retried;
use crate::cpu::team::step_for;
use crate::cpu::view::{Input, Rows};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Backend, Buffer, Keys};
use crate::simd::{I32x4, Lanes, Mask};
use crate::slots::assume_filled;

/// The first word of every key, then the second of every key, and so on. Words compare as i32, the first word first.
pub struct Words {
    pub buffer: Buffer,
    pub count: usize,
    pub each: usize,
    /// A key's last word, less `i32::MIN`, has only this many bits.
    pub last_bits: u32,
}

/// How the bits of a key become a signed integer of the same size. It is one formula, so that it needs no branch.
#[derive(Clone, Copy)]
struct Rule<T> {
    least: T,
    greatest: T,
    /// Bits below this are a negative float, whose magnitude is negated. That also makes -0 and +0 equal.
    negative_below: T,
    /// Added to all other bits, to move unsigned integers into the signed range.
    offset: T,
    /// Outside these, which are the two infinities, a key is NaN and becomes the greatest.
    numbers: [T; 2],
    /// -1 to turn the order around, else 0.
    flip: T,
    minus_one: T,
}

macro_rules! rule {
    ($type:ty, $dtype:expr, $descending:expr, $infinity:expr) => {{
        let (is_float, infinity) = ($dtype.is_float(), $infinity.to_bits() as $type);
        Rule {
            least: <$type>::MIN,
            greatest: <$type>::MAX,
            negative_below: if is_float { 0 } else { <$type>::MIN },
            offset: if $dtype == DType::Uint32 { <$type>::MIN } else { 0 },
            numbers: if is_float { [-infinity, infinity] } else { [<$type>::MIN, <$type>::MAX] },
            flip: -<$type>::from($descending),
            minus_one: -1,
        }
    }};
}

/// # Safety
/// Both have a vector's worth of elements from `at` on.
#[inline(always)]
unsafe fn encode<V: Lanes>(at: usize, out: *mut u8, x: *const u8, rule: Rule<V::Scalar>) {
    // SAFETY: the caller's promise.
    let (bits, all) = (unsafe { V::load(x.cast::<V::Scalar>().add(at)) }, V::splat);
    let negated = bits.mul(all(rule.minus_one)).add(all(rule.least));
    let key = V::select(bits.less(all(rule.negative_below)), negated, bits.add(all(rule.offset)));
    let is_nan = key.less(all(rule.numbers[0])).or(all(rule.numbers[1]).less(key));
    let (key, flip) = (V::select(is_nan, all(rule.greatest), key), all(rule.flip));
    // `flip` is 0 or -1, so this is `key` or `-key - 1`: its bits, all turned over for a descending order.
    // SAFETY: the caller's promise.
    unsafe { key.add(key.mul(flip.add(flip))).add(flip).store(out.cast::<V::Scalar>().add(at)) }
}

impl Cpu {
    pub(super) fn words_of(&self, keys: Keys) -> Result<Words> {
        if keys.dtype.size() > 4 {
            return self.packed_words(keys, keys.count(), 1);
        }
        Ok(Words { buffer: self.as_integers(keys)?, count: keys.count(), each: 1, last_bits: 32 })
    }

    /// `keys` has `count` rows of `columns`.
    pub(super) fn packed_words(&self, keys: Keys, count: usize, columns: usize) -> Result<Words> {
        let buffer = self.as_integers(keys)?;
        // No column takes more words than it has now.
        let mut words = Block::zeroed(count.max(buffer.size() / 4), 4)?;
        let (integers, out) = (block_of(&buffer), words.items_mut());
        let (each, last_bits) = match keys.dtype.size() {
            8 => pack::<i64>(integers.items(), count, columns, out),
            _ => pack::<i32>(integers.items(), count, columns, out),
        };
        Ok(Words { buffer: self.hold(words), count, each, last_bits })
    }

    /// i64 for keys of 64 bits, else i32.
    pub(super) fn as_integers(&self, Keys { values, mut dtype, descending }: Keys) -> Result<Buffer> {
        let mut values = values.clone();
        if dtype.size() < 4 {
            let wide = if dtype.is_float() { DType::Float32 } else { DType::Int32 };
            (values, dtype) = (self.cast(&values, dtype, wide)?, wide);
        }
        if dtype.is_signed_integer() && !descending {
            return Ok(values);
        }
        let (size, count) = (dtype.size(), values.size() / dtype.size());
        retried(|| {
            let x = Input::<u8>::of(&values);
            let out =
                self.team(count, 2 * size).build::<u8>([count, size], step_for(2 * size), move |run, out, _| {
                    let (to, x) = (out.as_mut_ptr().cast(), Rows::new(&x, size).part(run.clone()).items.as_ptr());
                    // SAFETY: both have every element of the run, and each is written.
                    unsafe {
                        if size == 4 {
                            let rule = rule!(i32, dtype, descending, f32::INFINITY);
                            each_column!(run.len(), encode::<I32x4 | i32>(to, x, rule));
                        } else {
                            let rule = rule!(i64, dtype, descending, f64::INFINITY);
                            (0..run.len()).for_each(|at| encode::<i64>(at, to, x, rule));
                        }
                        assume_filled(out)
                    }
                })?;
            Ok(self.hold(out))
        })
    }
}

/// Packs rows of `keys` into `out`, and gives how many words each row takes, and how many bits of the last.
#[inline(never)]
fn pack<T: Copy + Into<i64>>(keys: &[T], count: usize, columns: usize, out: &mut [i32]) -> (usize, u32) {
    assert!(keys.len() == count * columns);
    let (mut word, mut used) = (0, 0);
    out[..count].fill(i32::MIN);
    for column in 0..if count > 0 { columns } else { 0 } {
        // SAFETY: rows are below `count` and columns below `columns`.
        let key = |row: usize| unsafe { (*keys.get_unchecked(row * columns + column)).into() };
        let (mut least, mut most) = (i64::MAX, i64::MIN);
        for row in 0..count {
            (least, most) = (least.min(key(row)), most.max(key(row)));
        }
        let mut left = 64 - most.wrapping_sub(least).leading_zeros();
        while left > 0 {
            let bits = left.min(32);
            if used + bits > 32 {
                (word, used) = (word + 1, 0);
                out[word * count..][..count].fill(0);
            }
            (left, used) = (left - bits, used + bits);
            for (row, slot) in out[word * count..][..count].iter_mut().enumerate() {
                let field = (key(row).wrapping_sub(least) as u64 >> left) & ((1 << bits) - 1);
                *slot = ((*slot as u64) << bits | field) as i32 ^ i32::MIN;
            }
        }
    }
    (word + 1, used)
}
