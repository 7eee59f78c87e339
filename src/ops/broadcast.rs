//! NumPy's broadcasting: shapes are lined up at their ends, and an axis of length 1, or a missing one, is repeated.

use super::args::Operand;
use crate::error::Result;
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
