//! Shapes that are known to be of a workable size.

use crate::ensure;
use crate::error::Result;
use std::fmt;
use std::ops::Deref;

pub const MAX_RANK: usize = 8;
/// Positions are int32, and kernels count in 32 bits.
pub const MAX_ELEMENTS: usize = i32::MAX as usize;

/// The product of the non-zero dimensions is at most `MAX_ELEMENTS`, so no product of some of them overflows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    dims: [usize; MAX_RANK],
    rank: usize,
}

/// A shape seen as three dimensions around one axis.
#[derive(Clone, Copy)]
pub struct Split {
    pub outer: usize,
    pub len: usize,
    pub inner: usize,
}

impl Shape {
    pub const SCALAR: Self = Self { dims: [0; MAX_RANK], rank: 0 };

    #[inline(never)]
    pub fn new(dims: &[usize]) -> Result<Self> {
        ensure!(dims.len() <= MAX_RANK, TooLarge, "a shape would have {} dimensions; the most is 8", dims.len());
        let shape =
            || Self { dims: std::array::from_fn(|axis| dims.get(axis).copied().unwrap_or(0)), rank: dims.len() };
        let volume = dims.iter().fold(1usize, |volume, &dim| volume.saturating_mul(dim.max(1)));
        ensure!(volume <= MAX_ELEMENTS, TooLarge, "shape {} has more than 2147483647 elements", shape());
        Ok(shape())
    }

    /// The dimensions of all the parts, in order.
    pub fn join(parts: &[&[usize]]) -> Result<Self> {
        let (mut dims, mut rank) = ([0; MAX_RANK], 0);
        for &dim in parts.iter().copied().flatten() {
            let Some(slot) = dims.get_mut(rank) else { return Self::new(&parts.concat()) };
            (*slot, rank) = (dim, rank + 1);
        }
        Self::new(&dims[..rank])
    }

    #[inline(never)]
    pub fn count(&self) -> usize {
        product(self)
    }

    #[inline(never)]
    pub fn split(&self, axis: usize) -> Split {
        Split { outer: product(&self[..axis]), len: self[axis], inner: product(&self[axis + 1..]) }
    }

    /// With `dims` in place of one axis.
    #[inline(never)]
    pub fn replace(&self, axis: usize, dims: &[usize]) -> Result<Self> {
        Self::join(&[&self[..axis], dims, &self[axis + 1..]])
    }

    /// With a new axis, before the one that has this number now.
    pub fn insert(&self, axis: usize, length: usize) -> Result<Self> {
        Self::join(&[&self[..axis], &[length], &self[axis..]])
    }

    /// In elements, row-major.
    pub fn stride(&self, axis: usize) -> usize {
        product(&self[axis + 1..])
    }

    /// The dimensions of a shape whose rank is known.
    pub fn dims<const RANK: usize>(&self) -> [usize; RANK] {
        self[..].try_into().expect("a shape of that rank")
    }

    /// The leading axes, and the last two.
    pub fn matrices(&self) -> (&[usize], [usize; 2]) {
        let (batch, matrix) = self.split_last_chunk().expect("at least two axes");
        (batch, *matrix)
    }

    /// A 0-d shape as [1].
    pub fn at_least_1d(mut self) -> Self {
        if self.rank == 0 {
            (self.dims[0], self.rank) = (1, 1);
        }
        self
    }
}

#[inline(never)]
pub fn product(dims: &[usize]) -> usize {
    dims.iter().product()
}

impl Deref for Shape {
    type Target = [usize];

    fn deref(&self) -> &[usize] {
        &self.dims[..self.rank]
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("[")?;
        for (axis, dim) in self.iter().enumerate() {
            write!(f, "{}{dim}", if axis == 0 { "" } else { ", " })?;
        }
        f.write_str("]")
    }
}
