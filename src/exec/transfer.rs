//! Values on their way between the host and an engine.

use super::{Engine, Tensor};
use crate::block::{Block, out_of_memory};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::kernel::{Pending, Source, Take};
use crate::shape::Shape;
use std::cell::Cell;
use std::rc::Rc;

/// A Rust type that holds the values of a dtype: `bool`, the integers that strew has, `f32` and `f64`.
///
/// Three kinds of dtype have no Rust type of their own. As in JavaScript, each is carried by another:
///
/// | dtype | Type | Form |
/// |---|---|---|
/// | `Float16`, `Bfloat16` | `u16` | Bit patterns |
/// | `Complex64`, `Complex128` | `f32`, `f64` | Pairs of a real and an imaginary part |
/// | `Bool` | `bool` or `u8` | Any byte but 0 is true |
///
/// To pass such a slice in, name its dtype with [`Input::dtype`](crate::Input::dtype).
pub trait Primitive: sealed::Bits {
    /// The dtype of a slice of this type, unless another is named.
    const DTYPE: DType;
}

mod sealed {
    /// Keeps other crates from adding types, and says how to make values from bytes.
    pub trait Bits: bytemuck::NoUninit {
        /// A type of the same size, of which any bits are a value.
        type Raw: bytemuck::Pod;
        fn from_raw(raw: Self::Raw) -> Self;
    }
}

macro_rules! primitives {
    ($($type:ty = $dtype:ident, $raw:ty, $from_raw:expr;)+) => {$(
        impl Primitive for $type {
            const DTYPE: DType = DType::$dtype;
        }

        impl sealed::Bits for $type {
            type Raw = $raw;

            fn from_raw(raw: $raw) -> Self {
                $from_raw(raw)
            }
        }
    )+};
}

primitives! {
    bool = Bool, u8, |byte| byte != 0;
    u8 = Uint8, u8, Self::from;
    i8 = Int8, i8, Self::from;
    u16 = Uint16, u16, Self::from;
    i16 = Int16, i16, Self::from;
    u32 = Uint32, u32, Self::from;
    i32 = Int32, i32, Self::from;
    i64 = Int64, i64, Self::from;
    f32 = Float32, f32, Self::from;
    f64 = Float64, f64, Self::from;
}

impl Engine {
    /// Copies a caller's bytes, which are as many as the shape needs.
    pub(crate) fn copy_in(&self, bytes: Source, shape: Shape, dtype: DType) -> Result<Tensor> {
        self.hold_foreign(self.backend().upload(bytes)?, shape, dtype)
    }

    /// As `copy_in`, but on the CPU the block is shared and not copied.
    pub(crate) fn adopt(&self, block: &Rc<Block>, shape: Shape, dtype: DType) -> Result<Tensor> {
        self.hold_foreign(self.backend().adopt(block)?, shape, dtype)
    }
}

impl Tensor {
    /// Begins a read, which shows the bytes to `take`. On the CPU it has done so when it returns.
    pub(crate) fn read_with(&self, take: Take) -> Result<Pending> {
        Ok(self.engine().backend().read(self.buffer()?, take))
    }

    /// The bytes of a tensor of a CPU engine.
    pub(crate) fn block(&self) -> Result<&Rc<Block>> {
        self.buffer().map(crate::cpu::block_of)
    }

    /// Copies the values out, row by row. `T` must be the type that holds the dtype: nothing is converted.
    ///
    /// The copy begins at the call, and the future does not borrow the tensor. On a GPU it fails if any of the work
    /// that the tensor depends on has.
    pub fn read<T: Primitive>(&self) -> impl Future<Output = Result<Vec<T>>> + use<T> {
        let values = Rc::new(Cell::new(Vec::new()));
        let slot = values.clone();
        let take = Box::new(move |bytes: Source| copy_of::<T>(bytes).map(|values| slot.set(values)));
        let reading = self.engine().op("read", || {
            self.dtype.check_held_by(T::DTYPE, "the result")?;
            self.read_with(take)
        });
        async move { reading?.await.map(|()| values.take()) }
    }

    /// As [`read`](Self::read), for the value of a real tensor that has one element.
    pub fn item<T: Primitive>(&self) -> impl Future<Output = Result<T>> + use<T> {
        let reading = self.engine().op("item", || {
            ensure!(
                self.shape.count() == 1,
                ShapeMismatch,
                "the tensor has shape {}, but must have one element",
                self.shape
            );
            ensure!(!self.dtype.is_complex(), UnsupportedDtype, "the tensor is {}, but must be real", self.dtype);
            Ok(self.read::<T>())
        });
        async move { Ok(reading?.await?[0]) }
    }
}

fn copy_of<T: Primitive>(bytes: Source) -> Result<Vec<T>> {
    let (mut raw, count) = (Vec::<T::Raw>::new(), bytes.size() / size_of::<T>());
    raw.try_reserve_exact(count).map_err(|_| out_of_memory(bytes.size()))?;
    raw.resize(count, bytemuck::Zeroable::zeroed());
    bytes.copy_to(bytemuck::cast_slice_mut(&mut raw));
    Ok(raw.into_iter().map(T::from_raw).collect())
}
