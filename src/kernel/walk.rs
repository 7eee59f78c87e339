//! Steps through up to three arrays at once. Broadcasts, slices and transposes are all such walks.

use crate::shape::{MAX_RANK, product};
use std::ops::{Deref, DerefMut};

/// Those of a shape, and two that a back end may add by dividing an element or an axis.
const MOST_AXES: usize = MAX_RANK + 2;

/// One axis of a walk, with what a step along it adds in each array.
#[derive(Clone, Copy, Default)]
pub struct Axis {
    pub size: usize,
    pub strides: [usize; 3],
}

/// Axes, outermost first. It visits their places in row-major order. With no axes it visits one place.
#[derive(Clone, Copy, Default)]
pub struct Walk {
    axes: [Axis; MOST_AXES],
    rank: usize,
}

impl Walk {
    /// From the size of each axis of a copy, its stride in the source, and its stride in the destination.
    #[inline(never)]
    pub fn of_copy(axes: &[[usize; 3]]) -> Self {
        let mut walk = Self::default();
        for &[size, from, to] in axes {
            walk.push(size, [from, to, 0]);
        }
        walk
    }

    /// The walk over `shape` through up to three arrays that broadcast to it.
    pub fn of_broadcast(arrays: &[&[usize]], shape: &[usize]) -> Self {
        let mut walk = Self::default();
        for (axis, &size) in shape.iter().enumerate() {
            let mut strides = [0; 3];
            for (stride, own) in strides.iter_mut().zip(arrays) {
                let own_axis = (own.len() + axis).checked_sub(shape.len()).filter(|&axis| own[axis] != 1);
                *stride = own_axis.map_or(0, |axis| product(&own[axis + 1..]));
            }
            walk.push(size, strides);
        }
        walk
    }

    /// Adds an innermost axis. It is joined to the one before it if every array steps through the two as through one.
    #[inline(never)]
    pub fn push(&mut self, size: usize, strides: [usize; 3]) {
        match self.last_mut() {
            _ if size == 1 => {}
            Some(outer) if (0..3).all(|k| outer.strides[k] == strides[k].wrapping_mul(size)) => {
                *outer = Axis { size: outer.size * size, strides }
            }
            _ => (self.axes[self.rank], self.rank) = (Axis { size, strides }, self.rank + 1),
        }
    }

    /// This walk, `size` times over. The new axis is the first, and is there even if its size is 1.
    pub fn under(&self, size: usize, strides: [usize; 3]) -> Self {
        let mut walk = Self { rank: 1, ..Self::default() };
        walk.axes[0] = Axis { size, strides };
        self.iter().for_each(|axis| walk.push(axis.size, axis.strides));
        walk
    }

    /// Takes off the innermost axis of a copy if it has these two strides, and gives its size.
    pub fn pop(&mut self, from: usize, to: usize) -> Option<usize> {
        let size = self.last().filter(|last| last.strides[0] == from && last.strides[1] == to)?.size;
        self.rank -= 1;
        Some(size)
    }

    /// The number of places.
    #[inline(never)]
    pub fn count(&self) -> usize {
        self.iter().map(|axis| axis.size).product()
    }

    /// Where the place with this number lies in each array.
    #[inline(never)]
    pub fn offsets(&self, mut place: usize) -> [usize; 3] {
        let mut offsets = [0; 3];
        for axis in self.iter().rev() {
            unroll!(k < 3 => offsets[k] += place % axis.size * axis.strides[k]);
            place /= axis.size;
        }
        offsets
    }

    /// Where the last place lies in each array, which is the farthest. There is at least one place.
    pub fn farthest(&self) -> [usize; 3] {
        self.offsets(self.count() - 1)
    }
}

impl Deref for Walk {
    type Target = [Axis];

    fn deref(&self) -> &[Axis] {
        &self.axes[..self.rank]
    }
}

impl DerefMut for Walk {
    fn deref_mut(&mut self) -> &mut [Axis] {
        &mut self.axes[..self.rank]
    }
}
