//! One block of a matrix product, as the two kernels are given it.

use crate::cpu::view::Output;
use std::mem::MaybeUninit;

/// Some of the lines of an operand, as `kernel::Lines` has them.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    /// From the first value of the first line on.
    pub values: &'a [f32],
    pub count: usize,
    /// What a step to the next line adds, and a step along a line, in elements.
    pub across: usize,
    pub along: usize,
}

impl Side<'_> {
    /// The same lines of the matrix that starts `offset` values later. Lines of no values may start past the end.
    #[inline(always)]
    pub fn moved(self, offset: usize) -> Self {
        Self { values: &self.values[offset.min(self.values.len())..], ..self }
    }

    /// At most `most` lines from `line` on, without their first `skipped` values.
    #[inline(never)]
    pub fn part(&self, line: usize, most: usize, skipped: usize) -> Self {
        Self { count: most.min(self.count - line), ..self.moved(line * self.across + skipped * self.along) }
    }
}

/// `out[row + i][column + j] = bias[j] + line i of a · line j of b`
#[derive(Clone, Copy)]
pub struct Sums<'a> {
    /// Whole rows of the result, each `pitch` long.
    pub out: Output<MaybeUninit<f32>>,
    pub pitch: usize,
    pub row: usize,
    pub column: usize,
    pub a: Side<'a>,
    pub b: Side<'a>,
    pub depth: usize,
    pub bias: Option<&'a [f32]>,
}

impl Sums<'_> {
    /// Where the block's first result goes.
    #[inline(always)]
    pub fn corner(&self) -> *mut f32 {
        self.out.row_start(self.row).wrapping_add(self.column).cast()
    }
}
