//! Copies tensors to and from a caller's buffers: whole, or row by row with a stride.

use super::Gpu;
use super::strided::Strided;
use crate::block::checked_bytes;
use crate::ensure;
use crate::error::Result;
use crate::kernel::{Backend, Buffer, Walk};
use wgpu::BufferUsages;

/// A shader can be given part of a buffer only from a multiple of this.
const ALIGNMENT: u64 = 256;

/// Where `rows` rows of `row_bytes` lie in a caller's buffer. With no stride they lie end to end.
#[derive(Clone, Copy)]
pub struct Placement<'a> {
    pub buffer: &'a wgpu::Buffer,
    pub offset: u64,
    pub stride: Option<u64>,
    pub rows: usize,
    pub row_bytes: usize,
}

impl Gpu {
    pub fn copy_out(&self, values: &Buffer, place: Placement) -> Result<()> {
        let (theirs, start) = self.borrow(place, BufferUsages::COPY_DST, "COPY_DST")?;
        self.driver.apart(values, &|| self.copy_rows([values, &theirs], place, start, 1))
    }

    pub fn copy_in(&self, place: Placement) -> Result<Buffer> {
        let (theirs, start) = self.borrow(place, BufferUsages::COPY_SRC, "COPY_SRC")?;
        let values = self.allocate(place.rows, place.row_bytes)?;
        self.driver.apart(&theirs, &|| self.copy_rows([&theirs, &values], place, start, 0))?;
        self.pad(&values);
        Ok(values)
    }

    /// `theirs` says which of the two is the caller's, and `start` is where its first row lies.
    fn copy_rows(&self, [from, to]: [&Buffer; 2], place: Placement, start: usize, theirs: usize) {
        let Some(stride) = place.stride else { return self.driver.copy(from, to, place.rows * place.row_bytes) };
        let (mut starts, mut strides) = ([0; 2], [place.row_bytes; 2]);
        (starts[theirs], strides[theirs]) = (start, stride as usize);
        let walk = Walk::of_copy(&[[place.rows, strides[0], strides[1]], [place.row_bytes, 1, 1]]);
        self.copy_strided(&Strided { x: Some(from), out: to, starts, walk, size: 1 });
    }

    /// Checks the caller's buffer. Gives the part of it that the rows lie in, and where in that they start.
    fn borrow(&self, place: Placement, usage: BufferUsages, name: &str) -> Result<(Buffer, usize)> {
        let Placement { buffer, offset, stride, rows, row_bytes } = place;
        ensure!(offset % 4 == 0, BadArgument, "byteOffset is {offset}, but must be a multiple of 4");
        let step = stride.unwrap_or(row_bytes as u64);
        let is_sound = stride.is_none() || step % 4 == 0 && step >= row_bytes as u64;
        ensure!(
            is_sound,
            BadArgument,
            "byteStride is {step}, but must be a multiple of 4 and hold a row of {row_bytes}"
        );
        let (usage, name) = if stride.is_some() { (BufferUsages::STORAGE, "STORAGE") } else { (usage, name) };
        ensure!(buffer.usage().contains(usage), BadArgument, "buffer lacks the {name} usage");

        let last_row = (rows as u64).saturating_sub(1).saturating_mul(step);
        let needed = if rows * row_bytes == 0 { 0 } else { last_row.saturating_add(row_bytes as u64 + 3) & !3 };
        let size = buffer.size();
        ensure!(
            offset.saturating_add(needed) <= size,
            BadArgument,
            "buffer has {size} bytes, and {needed} are needed from byte {offset}"
        );
        let start = if stride.is_some() { offset % ALIGNMENT } else { 0 };
        let bytes = checked_bytes(usize::try_from(start + needed).unwrap_or(usize::MAX), 1, self.max_bytes())?;
        Ok((self.driver.borrow(buffer, offset - start, bytes), start as usize))
    }
}
