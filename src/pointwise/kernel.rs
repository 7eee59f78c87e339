//! Turns the SIMD body of a pointwise function into a loop over arrays.
//!
//! Each loop handles whole vectors only. The last few elements of a run are copied into a spare vector and put through
//! the same loop, so the body is compiled once and gives the same bits wherever an element stands.

use crate::dtype::DType;
use crate::simd::{I32x4, Lanes, Scalar};
use crate::slots::{Slots, assume_filled};
use bytemuck::Pod;

/// A function's loop for one dtype.
#[derive(Clone, Copy)]
pub struct Kernel {
    pub(crate) dtype: DType,
    pub(crate) result: DType,
    /// log2 of the elements in a vector.
    pub(crate) lane_bits: u8,
    pub(crate) slope: f32,
    /// `vectors(out, a, b, slope, count)`, for `count` whole vectors.
    pub(crate) vectors: unsafe fn(*mut u8, *const u8, *const u8, f32, usize),
}

impl Kernel {
    /// `out[i] = f(a[i], b[i])`. For a function of one value, pass its operand twice.
    ///
    /// `T` is the Rust type of the kernel's dtype, or `u8` where that is known only at run time.
    #[inline(always)]
    pub fn write<'a, T: Pod>(&self, out: Slots<'a, T>, a: &[T], b: &[T]) -> &'a mut [T] {
        assert!(a.len() == b.len());
        // SAFETY: the operands are equally long, `run` checks the size of the output and fills it, and a unique borrow
        // overlaps no other.
        unsafe {
            self.run(out.as_mut_ptr().cast(), a.as_ptr().cast(), b.as_ptr().cast(), [size_of_val(a), size_of_val(out)]);
            assume_filled(out)
        }
    }

    /// `values[i] = f(values[i], b[i])`, or without `b` a function of one value.
    #[inline(always)]
    pub fn update<T: Pod>(&self, values: &mut [T], b: Option<&[T]>) {
        assert!(b.is_none_or(|b| b.len() == values.len()));
        let (bytes, start) = (size_of_val(values), values.as_mut_ptr().cast::<u8>());
        // SAFETY: the operands are equally long, and the output is the first.
        unsafe { self.run(start, start, b.map_or(start, |b| b.as_ptr().cast()), [bytes; 2]) }
    }

    /// # Safety
    /// `a` and `b` have `bytes`, and `out` has `out_bytes`. It is one of the others or overlaps neither.
    #[inline(never)]
    unsafe fn run(&self, out: *mut u8, a: *const u8, b: *const u8, [bytes, out_bytes]: [usize; 2]) {
        let (size, result_size) = (self.dtype.size(), self.result.size());
        let count = bytes >> size.trailing_zeros();
        assert!(count * result_size == out_bytes);
        let vectors = count >> self.lane_bits;
        let done = vectors << self.lane_bits;
        // SAFETY: the caller's promise, and each spare holds a vector.
        unsafe {
            (self.vectors)(out, a, b, self.slope, vectors);
            if done < count {
                let mut spares = [[0u64; 2]; 2];
                let [left, right] = spares.each_mut().map(|spare| spare.as_mut_ptr().cast::<u8>());
                copy_few(left, a.add(done * size), (count - done) * size);
                copy_few(right, b.add(done * size), (count - done) * size);
                (self.vectors)(left, left, right, self.slope, 1);
                copy_few(out.add(done * result_size), left, (count - done) * result_size);
            }
        }
    }
}

/// Copies one to three bytes, or one to three words. `memory.copy` would be a call out of wasm.
///
/// # Safety
/// Both have `bytes` bytes, and do not overlap.
#[inline(always)]
unsafe fn copy_few(to: *mut u8, from: *const u8, bytes: usize) {
    // SAFETY: the first, middle and last units all lie within `bytes`.
    unsafe {
        if bytes < 4 {
            unroll!(k < 3 => *to.add(k * (bytes - 1) / 2) = *from.add(k * (bytes - 1) / 2));
        } else {
            unroll!(k < 3 => {
                let word = k * (bytes / 4 - 1) / 2;
                to.cast::<u32>().add(word).write_unaligned(from.cast::<u32>().add(word).read_unaligned());
            });
        }
    }
}

/// An element type that rows may name.
pub trait Input {
    type Vector: Lanes;
    const DTYPE: DType;

    /// # Safety
    /// `array` has vector number `number`.
    unsafe fn vector(array: *const u8, number: usize) -> Self::Vector;
}

impl<T: Scalar> Input for T {
    type Vector = T::Vector;
    const DTYPE: DType = T::DTYPE;

    #[inline(always)]
    unsafe fn vector(array: *const u8, number: usize) -> T::Vector {
        // SAFETY: the caller's promise.
        unsafe { T::Vector::load(array.cast::<T::Vector>().add(number).cast()) }
    }
}

/// Each bool is widened to an int32 lane of 0 or 1.
impl Input for bool {
    type Vector = I32x4;
    const DTYPE: DType = DType::Bool;

    #[inline(always)]
    unsafe fn vector(array: *const u8, number: usize) -> I32x4 {
        // SAFETY: the caller's promise.
        I32x4::of_bytes(unsafe { array.cast::<u32>().add(number).read_unaligned() })
    }
}

/// A result in the operands' dtype.
pub enum Same {}
/// A bool result.
pub enum Truth {}

impl Same {
    pub const fn dtype(operands: DType) -> DType {
        assert!(!matches!(operands, DType::Bool), "a function of bool gives a Truth");
        operands
    }

    /// # Safety
    /// `array` has room for vector number `number`.
    #[inline(always)]
    pub unsafe fn store<V: Lanes>(values: V, array: *mut u8, number: usize) {
        // SAFETY: the caller's promise.
        unsafe { values.store(array.cast::<V>().add(number).cast()) }
    }
}

impl Truth {
    pub const fn dtype(_: DType) -> DType {
        DType::Bool
    }

    /// # Safety
    /// `array` has a byte for each lane of vector number `number`.
    #[inline(always)]
    pub unsafe fn store<V: Lanes>(mask: V::Mask, array: *mut u8, number: usize) {
        // The product has copies of the bits, placed so that each byte starts with a different one.
        let bytes = ((u32::from(V::bits(mask)) * 0x0020_4081) & 0x0101_0101).to_le_bytes();
        // SAFETY: the caller's promise.
        unsafe { array.add(number * V::LANES).copy_from_nonoverlapping(bytes.as_ptr(), V::LANES) }
    }
}

/// `kernel!(f32, Same, (setting), (a, b), body)` is a constant `Kernel`. The setting and `b` may be left out.
macro_rules! kernel {
    ($type:ty, $result:ident, ($($setting:ident)?), ($a:ident $(, $b:ident)?), $body:expr) => {{
        use $crate::pointwise::Input;
        type V = <$type as Input>::Vector;

        unsafe fn vectors(out: *mut u8, a: *const u8, _b: *const u8, _slope: f32, count: usize) {
            if cfg!(all(feature = "js", feature = "gpu")) {
                unreachable!("the npm package's WebGPU build has no CPU engine");
            }
            $(let $setting = _slope;)?
            // Functions of two float32 are short, and what regions mostly run, so the loop's own steps would show.
            const IS_SHORT: bool =
                matches!(<$type as Input>::DTYPE, $crate::dtype::DType::Float32) && !stringify!($($b)?).is_empty();
            const UNROLLED: usize = if IS_SHORT { 4 } else { 1 };
            let (mut number, mut left) = (0, count);
            loop {
                unroll!(k < UNROLLED => {
                    if left == k {
                        return;
                    }
                    // SAFETY: `Kernel::run` passes arrays of `count` vectors.
                    let ($a, $($b)?) = unsafe {
                        (<$type>::vector(a, number + k), $({ let $b = <$type>::vector(_b, number + k); $b })?)
                    };
                    let result = $body;
                    // SAFETY: as above.
                    unsafe { $result::store::<V>(result, out, number + k) };
                });
                (number, left) = (number + UNROLLED, left - UNROLLED);
            }
        }

        let dtype = <$type as Input>::DTYPE;
        let lane_bits = <V as $crate::simd::Lanes>::LANES.ilog2() as u8;
        $crate::pointwise::Kernel { dtype, result: $result::dtype(dtype), lane_bits, slope: 0.0, vectors }
    }};
}
pub(crate) use kernel;
