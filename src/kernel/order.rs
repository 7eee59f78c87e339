//! The kernels that put values in order, or rest on that: sorts, distinct keys, scans and nearest neighbours.

use super::{Buffer, Groups, Positions};
use crate::dtype::DType;
use crate::error::Result;
use crate::number::Element;
use crate::reduce::Reduce;

/// Values of a real dtype to sort by. -0 equals +0, NaN is above everything, and equals stay in input order.
#[derive(Clone, Copy)]
pub struct Keys<'a> {
    pub values: &'a Buffer,
    pub dtype: DType,
    pub descending: bool,
}

impl Keys<'_> {
    pub fn count(&self) -> usize {
        self.values.size() / self.dtype.size()
    }
}

/// The sets of elements that are each sorted by themselves.
#[derive(Clone, Copy)]
pub enum Runs<'a> {
    /// Rows of this length, which is not 0.
    Rows(usize),
    Groups(&'a Groups),
}

/// Group `g` is the elements `order[offsets[g]..offsets[g + 1]]`. Entries of `order` past the last group mean nothing.
pub struct Members {
    pub order: Positions,
    pub offsets: Buffer,
}

/// The first `k` elements of each run.
pub struct First {
    /// Their numbers among all the elements. Where a group runs out they are skipped.
    pub positions: Positions,
    /// The same in int32, but with -1 for a skip, and for rows counted from the start of the row.
    pub arg: Buffer,
}

/// The quantile `q` of each group of float32 or float64 values, by linear interpolation.
pub struct Quantile<'a> {
    pub x: &'a Buffer,
    pub dtype: DType,
    /// In ascending order of `x`.
    pub members: &'a Members,
    pub q: f64,
    pub ignore_nan: bool,
    pub fill: Element,
}

/// The distinct rows of keys, in ascending order. Each list has an entry for each row of the input.
pub struct Distinct {
    /// One int32.
    pub count: Buffer,
    /// For each distinct row, an input row that equals it. Those past the count are skipped.
    pub examples: Positions,
    /// int32: how often each distinct row occurs, and then zeros.
    pub counts: Buffer,
    /// int32: which distinct row each input row is.
    pub inverse: Buffer,
}

/// A running sum, min or max down the middle axis of `[outer, length, width]`, in a 32-bit or 64-bit lane type.
pub struct Scan<'a> {
    pub x: &'a Buffer,
    pub dtype: DType,
    pub reduce: Reduce,
    pub exclusive: bool,
    pub outer: usize,
    pub length: usize,
    pub width: usize,
    /// Segments of the middle axis, at each of which the scan starts again.
    pub segments: Option<&'a Groups>,
}

/// A 1-d array of integers that numbers clouds of points, and must never fall.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub numbers: &'a Buffer,
    pub dtype: DType,
    pub name: &'static str,
}

/// float32 `[count, width]`.
#[derive(Clone, Copy)]
pub struct Points<'a> {
    pub values: &'a Buffer,
    pub count: usize,
    /// For each point, where its cloud starts and ends, as two u32. Without it there is one cloud.
    pub clouds: Option<&'a Buffer>,
}

/// The `k` nearest points to each query.
///
/// Both back ends compare a *distance key*: the float32 square of the distance, with a ninth exponent bit in place of
/// the sign, so that it neither overflows nor vanishes. It is the square's bits plus [`Nearest::KEY_BIAS`]. A square
/// that is outside 2⁻⁸⁰ to 2¹⁰⁰ is worked out again from differences that are scaled by 2⁸⁰ or 2⁻⁸⁰.
pub struct Nearest<'a> {
    pub points: Points<'a>,
    /// Without them, the points are the queries.
    pub queries: Option<Points<'a>>,
    /// For each query, where the points that it may find start and end, as two u32. Without it they are all the points.
    pub ranges: Option<&'a Buffer>,
    pub width: usize,
    pub k: usize,
    /// Whether query `i` must not find point `i`.
    pub skips_self: bool,
    /// Only keys below this count.
    pub limit: u32,
    pub wanted: Wanted,
    /// For `Wanted::Lists`: where each query's list starts, and then where the last ends.
    pub offsets: Option<&'a Buffer>,
}

/// What a search for neighbours gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wanted {
    /// `[queries, k]` int32 numbers and float32 distances, padded with -1 and infinity.
    Table,
    /// int32: how many neighbours each query has. `k` may be of any size.
    Counts,
    /// The int32 numbers of those neighbours, query by query and nearest first. There are this many in all.
    Lists(usize),
}

/// Farthest-point sampling of each cloud. Squares of distances are compared in float32.
pub struct Farthest<'a> {
    pub points: Points<'a>,
    /// For each cloud, where its points start and end, as two u32. Without it there is one cloud.
    pub ranges: Option<&'a Buffer>,
    pub width: usize,
    /// How many to take from each cloud.
    pub count: usize,
}

impl Farthest<'_> {
    pub fn clouds(&self) -> usize {
        self.ranges.map_or(1, |ranges| ranges.size() / 8)
    }
}

impl Nearest<'_> {
    /// It makes the exponent field of a key 0 at 2⁻²⁵², the square of the least normal float32.
    pub const KEY_BIAS: u32 = 125 << 23;
    /// What turns the bits of a key, moved to their place in a float64, into the square itself.
    const TO_FLOAT64: u64 = (1023 - 252) << 52;

    /// The limit that keeps out the points at `radius` and beyond. `radius` is not negative.
    pub fn limit_of(radius: f64) -> u32 {
        let rounded = ((radius * radius).to_bits() + (1 << 28)).saturating_sub(Self::TO_FLOAT64) >> 29;
        rounded.clamp((radius > 0.0).into(), u32::MAX.into()) as u32
    }

    pub fn distance_of(key: u32) -> f32 {
        if key == 0 { 0.0 } else { f64::from_bits((u64::from(key) << 29) + Self::TO_FLOAT64).sqrt() as f32 }
    }

    pub fn query_count(&self) -> usize {
        self.queries.unwrap_or(self.points).count
    }

    /// How many numbers it gives.
    pub fn result_count(&self) -> usize {
        match self.wanted {
            Wanted::Table => self.query_count() * self.k,
            Wanted::Counts => self.query_count(),
            Wanted::Lists(total) => total,
        }
    }

    /// Whether a tree over the points repays its making. Past `widest` dimensions, a back end's tree prunes too little.
    pub fn wants_tree(&self, widest: usize) -> bool {
        const FEW_QUERIES: usize = 64;
        const FEW_POINTS: usize = 128;
        (1..=widest).contains(&self.width) && self.points.count > FEW_POINTS && self.query_count() > FEW_QUERIES
    }
}

/// Part of `Backend`.
pub trait Ordering {
    /// The members of groups that were made by keys: in input order, or sorted.
    fn members(&self, groups: &Groups, by: Option<Keys>) -> Result<Members>;
    /// For rows, `k` is at most their length.
    fn first(&self, keys: Keys, runs: Runs, k: usize) -> Result<First>;
    fn quantile(&self, job: &Quantile) -> Result<Buffer>;
    /// `keys` are integers or bool, in `rows` rows of `columns`.
    fn distinct(&self, keys: Keys, rows: usize, columns: usize) -> Result<Distinct>;
    /// int32: the number of true elements, and their positions followed by -1s.
    fn nonzero(&self, mask: &Buffer) -> Result<[Buffer; 2]>;
    /// int32: how many of `keys` name each position.
    fn tally(&self, keys: &Positions) -> Result<Buffer>;
    fn scan(&self, job: &Scan) -> Result<Buffer>;
    /// For each entry of `asking`, where the entries of `batch` that equal it start and end, as two u32. It checks that
    /// `asking` never falls, and may report that later.
    fn clouds(&self, batch: Batch, asking: Batch) -> Result<Buffer>;
    /// The second result means nothing unless a table is wanted.
    fn nearest(&self, job: &Nearest) -> Result<[Buffer; 2]>;
    /// int32 `[clouds, count]`: the points in the order chosen, padded with -1.
    fn farthest(&self, job: &Farthest) -> Result<Buffer>;
    /// int32: for each of `values`, how many of the ascending `keys` are less, or with `counts_equals` not greater. Both
    /// have one dtype. It checks that the keys never fall, and may report that later.
    fn places(&self, keys: Keys, values: &Buffer, counts_equals: bool) -> Result<Buffer>;
}
