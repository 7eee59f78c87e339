//! NumPy's broadcasting: shapes are lined up at their ends, and an axis of length 1, or a missing one, is repeated.

use super::args::Operand;
use crate::error::Result;
use crate::kernel::Walk;
use crate::shape::{MAX_RANK, Shape};

/// The shape that operands broadcast to, leaving out the last `kept` axes of each.
pub fn common_shape(operands: &[&Operand], kept: usize) -> Result<Shape> {
    let (mut dims, mut first) = ([1; MAX_RANK], MAX_RANK);
    // The operand that each length came from.
    let mut owners = [0; MAX_RANK];
    for (number, operand) in operands.iter().enumerate() {
        let own = &operand.shape[..operand.shape.len().saturating_sub(kept)];
        first = first.min(MAX_RANK - own.len());
        for (axis, &size) in (MAX_RANK - own.len()..MAX_RANK).zip(own) {
            if dims[axis] == 1 {
                (dims[axis], owners[axis]) = (size, number);
            } else if size != 1 && size != dims[axis] {
                let other = operands[owners[axis]];
                return Err(operand.misshapen(format_args!("does not broadcast with {}, {}", other.name, other.shape)));
            }
        }
    }
    Shape::new(&dims[first..])
}

/// The walk over `shape` through arrays that broadcast to it, each without its last `kept` axes.
pub fn spread(arrays: &[&Shape], kept: usize, shape: &Shape) -> Walk {
    let mut walk = Walk::default();
    for (axis, &size) in shape.iter().enumerate() {
        let mut strides = [0; 3];
        for (stride, own) in strides.iter_mut().zip(arrays) {
            let own_axis = (own.len() + axis).checked_sub(shape.len() + kept).filter(|&axis| own[axis] != 1);
            *stride = own_axis.map_or(0, |axis| own.stride(axis));
        }
        walk.push(size, strides);
    }
    walk
}
