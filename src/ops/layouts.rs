//! How the element and ND forms of index name positions in an array, for gathers and scatters alike.

use super::args::{Index, Operand};
use crate::error::Result;
use crate::plan::{Axis, Bounds, Layout};
use crate::shape::{Shape, product};

/// Fails unless `index` has the rank of `other` and is no larger, except along `axis`. 0-d acts as length 1.
pub fn check_within(index: &Index, other: &Operand, axis: Option<usize>) -> Result<()> {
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

/// The elements of `target` that an element-wise index names.
///
/// The entry at coordinates `[i, j, k]` of the index names the element at the same coordinates of `target`, except that
/// its coordinate along `axis` is replaced by the entry's value. With axis 1, that is `target[i, index[i, j, k], k]`.
/// With no axis nothing is replaced, which names the corner of `target` that has the index's shape.
pub fn elements(index: &Shape, target: &Shape, axis: Option<usize>, bounds: Bounds) -> Layout {
    let (index, target) = (index.at_least_1d(), target.at_least_1d());
    let walk =
        (0..index.len()).map(|k| Axis { size: index[k], stride: if Some(k) == axis { 0 } else { target.stride(k) } });
    let coordinates = axis.map(|axis| Axis { size: target[axis], stride: target.stride(axis) });
    Layout { coordinates: coordinates.into_iter().collect(), walk: walk.collect(), limit: target.count(), bounds }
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
pub fn slices(index: &Index, target: &Shape, batch: usize, bounds: Bounds) -> Result<Slices> {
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
