//! Reads an array of any integer dtype as i64, a batch at a time.

use crate::block::Block;
use crate::dtype::DType;

const BATCH: usize = 256;

#[derive(Clone, Copy)]
pub struct Integers<'a> {
    pub block: &'a Block,
    pub dtype: DType,
}

impl Integers<'_> {
    pub fn count(self) -> usize {
        self.block.size() / self.dtype.size()
    }

    /// Fills `out` from entry `start` on.
    pub fn read(self, start: usize, out: &mut [i64]) {
        fn widen<T: bytemuck::Pod + Into<i64>>(block: &Block, start: usize, out: &mut [i64]) {
            for (wide, &value) in out.iter_mut().zip(&block.items::<T>()[start..]) {
                *wide = value.into();
            }
        }
        let widen = match self.dtype {
            DType::Int8 => widen::<i8>,
            DType::Uint16 => widen::<u16>,
            DType::Int16 => widen::<i16>,
            DType::Uint32 => widen::<u32>,
            DType::Int32 => widen::<i32>,
            DType::Int64 => widen::<i64>,
            DType::Bool | DType::Uint8 => widen::<u8>,
            DType::Float16
            | DType::Bfloat16
            | DType::Float32
            | DType::Float64
            | DType::Complex64
            | DType::Complex128 => unreachable!(),
        };
        widen(self.block, start, out);
    }

    /// Visits every entry in batches of a multiple of `multiple`, each with its start, until `visit` fails.
    pub fn batches<E>(self, multiple: usize, mut visit: impl FnMut(usize, &[i64]) -> Result<(), E>) -> Result<(), E> {
        let (mut batch, count) = ([0; BATCH], self.count());
        let mut start = 0;
        while start < count {
            let batch = &mut batch[..(BATCH - BATCH % multiple).min(count - start)];
            self.read(start, batch);
            visit(start, batch)?;
            start += batch.len();
        }
        Ok(())
    }

    /// The largest entry, or -1 if none is larger.
    pub fn largest(self) -> i64 {
        let mut largest = -1;
        let Ok(()) = self.batches::<std::convert::Infallible>(1, |_, batch| {
            largest = batch.iter().fold(largest, |most, &value| most.max(value));
            Ok(())
        });
        largest
    }
}
