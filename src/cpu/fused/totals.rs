//! The results that sum over all the rows.
//!
//! A tile is summed in float32, and tiles in float64. The tasks are divided into a few *shares*, each with totals of its
//! own, and those are added up in order. So the bits do not depend on the number of threads.

use super::along::fold_along;
use super::terms::Tile;
use crate::block::Block;
use crate::cpu::long_sums::{BLOCK, add_block};
use crate::cpu::product::sums::{Side, Sums};
use crate::cpu::product::tiles;
use crate::cpu::view::Output;
use crate::error::Result;
use crate::kernel::{Region, RowResult};
use crate::reduce::Reduce;
use crate::slots::{Slots, assume_filled};

const MOST_SHARES: usize = 64;
/// About the most values that the shares have together.
const ROOM: usize = 1 << 18;

/// The number of values in a result, if it is a total.
fn width_of(region: &Region, result: &RowResult) -> Option<usize> {
    match *result {
        RowResult::Total { width, .. } => Some(width),
        RowResult::Outer([a, b]) => Some(region.terms[a].width * region.terms[b].width),
        RowResult::Rows(_) | RowResult::Groups { .. } => None,
    }
}

pub fn tasks_in_a_share(region: &Region, results: &[RowResult], tasks: usize) -> usize {
    match results.iter().filter_map(|result| width_of(region, result)).sum::<usize>() {
        0 => 1,
        values => tasks.div_ceil((ROOM / values).clamp(4, MOST_SHARES)),
    }
}

/// One result, as tasks see it.
#[derive(Clone, Copy)]
pub struct Adder {
    result: RowResult,
    width: usize,
    /// The width of its first term.
    across: usize,
    /// What the sums are divided by.
    count: f64,
    shares: Output<f64>,
}

/// The columns of some rows, as the lines of a product over those rows.
fn columns(values: &[f32], width: usize) -> Side<'_> {
    Side { values, count: width, across: 1, along: width }
}

impl Adder {
    /// Also gives the array of the shares' totals.
    pub fn new(region: &Region, result: RowResult, shares: usize) -> Result<(Self, Block)> {
        let (width, across) = (width_of(region, &result).expect("a total"), region.terms[result.terms()[0]].width);
        let count = if let RowResult::Total { is_mean: true, .. } = result { region.rows * across / width } else { 1 };
        let mut block = Block::zeroed(shares, 8 * width)?;
        Ok((Self { result, width, across, count: count as f64, shares: Output::new(block.items_mut(), width) }, block))
    }

    /// The size of each of a product's two areas of scratch space.
    fn area(&self, height: usize) -> usize {
        let is_outer = matches!(self.result, RowResult::Outer(_));
        if is_outer { tiles::scratch_size(&columns(&[], self.across), self.width / self.across, height) } else { 0 }
    }

    /// The floats of scratch space that `add` needs, for tiles of this height.
    pub fn room(&self, height: usize) -> usize {
        self.width + 2 * self.area(height)
    }

    /// # Safety
    /// The share is the caller's, and its array is alive.
    pub unsafe fn add(&self, tile: &Tile, share: usize, spare: Slots<f32>) {
        // SAFETY: the caller's promise.
        let totals = unsafe { self.shares.rows(share..share + 1) };
        let ((sums, spare), x) = (spare.split_at_mut(self.width), tile.values::<f32>(self.result.terms()[0]).items);
        if let RowResult::Outer([_, b]) = self.result {
            let (b, half) = (tile.values::<f32>(b), spare.len() / 2);
            let (out, a, pitch) = (Output::new(sums, b.width), columns(x, self.across), b.width);
            let block =
                Sums { out, pitch, row: 0, column: 0, a, b: columns(b.items, pitch), depth: tile.count, bias: None };
            // SAFETY: both terms have the tile's rows, the scratch space is as `room` says, and the product fills `sums`.
            unsafe {
                tiles::multiply(&block, spare.split_at_mut(half).into());
                return add_block(totals, assume_filled(sums));
            }
        }
        for run in x.chunks(BLOCK * if self.width == 1 { 16 } else { self.width }) {
            fold_along(Reduce::Sum, sums, run, [run.len() / self.width, self.width]);
            // SAFETY: the fold writes them all.
            add_block(totals, unsafe { assume_filled(sums) });
        }
    }

    pub fn finish(&self, shares: &Block) -> Result<Block> {
        let total = |column: usize| shares.items::<f64>()[column..].iter().step_by(self.width).sum::<f64>();
        Block::collect(self.width, (0..self.width).map(|column| (total(column) / self.count) as f32))
    }
}
