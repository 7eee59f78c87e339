//! How the element and ND forms of index name positions in an array, for gathers and scatters alike.

use super::args::{IndexOperand, Operand};
use crate::error::Result;
use crate::plan::{Axis, Bounds, Layout};
use crate::shape::{Shape, product};

/// Fails unless `index` has the rank of `other` and is no larger, except along `axis`. 0-d acts as length 1.
pub fn check_within(index: &IndexOperand, other: &Operand, axis: Option<usize>) -> Result<()> {
    let (inner, outer) = (index.shape.at_least_1d(), other.shape.at_least_1d());
    // As in torch, an empty index may have any lengths.
    let fits = |k: usize| Some(k) == axis || inner[k] <= outer[k] || inner.count() == 0;
    if inner.len() == outer.len() && (0..inner.len()).all(fits) {
        return Ok(());
    }
    let except = if axis.is_some() { " off the axis" } else { "" };
    Err(index
        .misshapen(format_args!("must have the rank of {}, {}, and be no larger{except}", other.name, other.shape)))
}

/// The slices of `target` that an ND index names.
pub struct Slices {
    pub layout: Layout,
    /// The shape of all the slices together: the index's without its last axis, and then a slice's.
    pub shape: Shape,
    /// Elements in a slice.
    pub width: usize,
}

/// The last axis of `index` holds coordinates, and its first `batch` axes are shared with `target`.
pub fn slices(index: &IndexOperand, target: &Shape, batch: usize, bounds: Bounds) -> Result<Slices> {
    let fits = |(depth, list): &(&usize, &[usize])| {
        **depth > 0 && batch + **depth <= target.len() && list.get(..batch) == Some(&target[..batch])
    };
    let Some((&depth, list)) = index.shape.split_last().filter(fits) else {
        let most = target.len().saturating_sub(batch);
        return Err(index.misshapen(format_args!(
            "for shape {target} must share {batch} batch axes and end with 1 to {most} coordinates"
        )));
    };
    let (named, slice) = target.split_at(batch + depth);
    let stride = |k: usize| product(&named[k + 1..]);
    let coordinates = (batch..named.len()).map(|k| Axis { size: named[k], stride: stride(k) }).collect();
    let walk = (0..list.len()).map(|k| Axis { size: list[k], stride: if k < batch { stride(k) } else { 0 } }).collect();
    let layout = Layout { coordinates, walk, limit: product(named), bounds };
    Ok(Slices { layout, shape: Shape::join(&[list, slice])?, width: product(slice) })
}
