//! Turns an index of any form and integer dtype into flat u32 positions, checking it on the way.
//!
//! Each position is the sum of two parts: the index's own coordinates times their strides, and where in the index
//! they stand. A plain index has only the first part; the element forms and batched ND forms have both.

use super::{Fault, Integers};
use crate::block::Block;
use crate::dtype::DType;
use crate::error;
use crate::error::{Error, Result};
use crate::shape::Shape;
use std::borrow::Cow;
use std::rc::Rc;

/// What an entry outside [0, size) does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bounds {
    Error,
    Wrap,
    Skip,
    SkipMinusOne,
}

impl Bounds {
    pub fn may_skip(self) -> bool {
        matches!(self, Self::Skip | Self::SkipMinusOne)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub size: usize,
    pub stride: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The axes that the index's entries count along: one, or for an ND index one for each entry of its last axis.
    pub coordinates: Vec<Axis>,
    /// The shape of the list of positions, in row-major order. An axis's stride is what one step along it adds to a
    /// position, whatever the index holds.
    pub walk: Vec<Axis>,
    /// Positions are below this. A skipped one equals it.
    pub limit: usize,
    pub bounds: Bounds,
}

/// How an error speaks of an index.
#[derive(Clone, Debug)]
pub struct Subject {
    pub name: Cow<'static, str>,
    /// If present, the message says this instead of giving the entry's value and the valid range.
    pub complaint: Option<&'static str>,
}

impl<Name: Into<Cow<'static, str>>> From<Name> for Subject {
    fn from(name: Name) -> Self {
        Self { name: name.into(), complaint: None }
    }
}

impl Layout {
    /// `count` entries, each a position below `size`.
    pub fn plain(count: usize, size: usize, bounds: Bounds) -> Self {
        Self {
            coordinates: vec![Axis { size, stride: 1 }],
            walk: vec![Axis { size: count, stride: 0 }],
            limit: size,
            bounds,
        }
    }

    /// The elements of `target` that an element-wise index names.
    ///
    /// The entry at coordinates `[i, j, k]` of the index names the element at the same coordinates of `target`, except that
    /// its coordinate along `axis` is replaced by the entry's value. With axis 1, that is `target[i, index[i, j, k], k]`.
    /// With no axis nothing is replaced, which names the corner of `target` that has the index's shape.
    pub fn elements(index: &Shape, target: &Shape, axis: Option<usize>, bounds: Bounds) -> Self {
        let (index, target) = (index.at_least_1d(), target.at_least_1d());
        let walk = (0..index.len())
            .map(|k| Axis { size: index[k], stride: if Some(k) == axis { 0 } else { target.stride(k) } });
        let coordinates = axis.map(|axis| Axis { size: target[axis], stride: target.stride(axis) });
        Self { coordinates: coordinates.into_iter().collect(), walk: walk.collect(), limit: target.count(), bounds }
    }

    pub fn count(&self) -> usize {
        self.walk.iter().map(|axis| axis.size).product()
    }

    /// Whether an entry in range is its own position.
    pub fn is_plain(&self) -> bool {
        self.coordinates == [Axis { size: self.limit, stride: 1 }] && self.walk.iter().all(|axis| axis.stride == 0)
    }

    /// Whether no position can reach `limit`. Kernels index by positions without a check, so `resolve` insists.
    fn stays_below_limit(&self) -> bool {
        let axes = || self.coordinates.iter().chain(&self.walk);
        let last: u64 = axes().map(|axis| axis.size.saturating_sub(1) as u64 * axis.stride as u64).sum();
        last < self.limit as u64 || axes().any(|axis| axis.size == 0)
    }

    pub fn describe(&self, subject: &Subject, Fault { position, value }: Fault) -> Error {
        let Subject { name, complaint } = subject;
        let size = self.coordinates[position % self.coordinates.len()].size as i64;
        let low = match self.bounds {
            Bounds::Wrap => -size,
            Bounds::SkipMinusOne => -1,
            _ => 0,
        };
        match complaint {
            Some(complaint) => error!(IndexOutOfRange, "{name}[{position}] {complaint}"),
            None => error!(IndexOutOfRange, "{name}[{position}] is {value}, outside [{low}, {size})"),
        }
    }
}

/// u32 positions, each below `limit`, or equal to it if `skips`. Only `resolve` makes one.
#[derive(Clone)]
pub struct Checked {
    block: Rc<Block>,
    limit: usize,
    skips: bool,
}

impl Checked {
    pub fn block(&self) -> &Rc<Block> {
        &self.block
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn skips(&self) -> bool {
        self.skips
    }
}

/// A valid 32-bit index that needs no arithmetic is shared, not copied.
pub fn resolve(block: &Rc<Block>, dtype: DType, layout: &Layout, subject: &Subject) -> Result<Checked> {
    let (index, limit, depth) = (Integers { block, dtype }, layout.limit, layout.coordinates.len());
    assert!(layout.stays_below_limit() && (depth == 0 || index.count() == layout.count() * depth));
    if dtype.size() == 4 && layout.is_plain() && all_below(block.items(), limit as u32) {
        return Ok(Checked { block: block.clone(), limit, skips: false });
    }

    let mut out = Block::zeroed(layout.count(), 4)?;
    let positions = out.items_mut::<u32>();
    if !positions.is_empty() && layout.walk.iter().any(|axis| axis.stride > 0) {
        walk(&layout.walk, 0, positions);
    }
    let mut skips = false;
    if depth > 0 {
        let added = index.batches(depth, |start, batch| {
            for (k, axis) in layout.coordinates.iter().enumerate() {
                skips |= add_coordinate(&mut positions[start / depth..], batch, k, *axis, layout)
                    .map_err(|at| Fault { position: start + at, value: batch[at] })?;
            }
            Ok(())
        });
        added.map_err(|fault| layout.describe(subject, first_fault(index, layout, fault)))?;
    }
    Ok(Checked { block: Rc::new(out), limit, skips })
}

fn all_below(entries: &[u32], limit: u32) -> bool {
    // An entry is valid if neither it nor `last - entry` is negative as an int32. So all of those are ORed together,
    // and only the sign bit of the total is tested.
    let last = limit.wrapping_sub(1);
    let (quads, rest) = entries.as_chunks::<4>();
    let test = |signs: u32, &entry: &u32| signs | entry | last.wrapping_sub(entry);
    let signs = quads.iter().fold(0, |signs, [a, b, c, d]| signs | test(test(0, a), b) | test(test(0, c), d));
    rest.iter().fold(signs, test) >> 31 == 0
}

/// Fills `out` with the part of each position that depends only on where it stands in the list.
fn walk(axes: &[Axis], start: usize, out: &mut [u32]) {
    match axes {
        [] => out[0] = start as u32,
        [axis] => out.iter_mut().enumerate().for_each(|(i, slot)| *slot = (start + i * axis.stride) as u32),
        [axis, rest @ ..] => {
            for (i, part) in out.chunks_mut(out.len() / axis.size).enumerate() {
                walk(rest, start + i * axis.stride, part);
            }
        }
    }
}

/// What becomes of an entry that is outside [0, size).
enum Stray {
    Wraps,
    Skipped,
    Bad,
}

fn stray(value: i64, size: usize, bounds: Bounds) -> Stray {
    match bounds {
        Bounds::Wrap if (-(size as i64)..0).contains(&value) => Stray::Wraps,
        Bounds::Skip => Stray::Skipped,
        Bounds::SkipMinusOne if value == -1 => Stray::Skipped,
        _ => Stray::Bad,
    }
}

/// Adds coordinate `k` of each position in the batch. Gives whether any was skipped, or where a bad one stands.
fn add_coordinate(
    positions: &mut [u32],
    batch: &[i64],
    k: usize,
    Axis { size, stride }: Axis,
    layout: &Layout,
) -> std::result::Result<bool, usize> {
    let (limit, depth) = (layout.limit as u32, layout.coordinates.len());
    let (mut skips, mut at) = (false, k);
    for position in &mut positions[..batch.len() / depth] {
        let value = batch[at];
        let step = if (value as u64) < size as u64 {
            value as u32 * stride as u32
        } else {
            match stray(value, size, layout.bounds) {
                Stray::Wraps => (value + size as i64) as u32 * stride as u32,
                Stray::Skipped => {
                    skips = true;
                    limit
                }
                Stray::Bad => return Err(at),
            }
        };
        *position = position.saturating_add(step).min(limit);
        at += depth;
    }
    Ok(skips)
}

/// A batch is checked one coordinate at a time, so an earlier entry than the one found may be bad too.
#[cold]
fn first_fault(index: Integers, layout: &Layout, found: Fault) -> Fault {
    let earlier = index.batches(1, |start, batch| {
        for (position, &value) in (start..).zip(batch) {
            let size = layout.coordinates[position % layout.coordinates.len()].size;
            if value as u64 >= size as u64 && matches!(stray(value, size, layout.bounds), Stray::Bad) {
                return Err(Fault { position, value });
            }
        }
        Ok(())
    });
    earlier.err().unwrap_or(found)
}
