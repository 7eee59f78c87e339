//! Fills in what shaders have in common: the imports in `shaders/shared`, and the grids that go with them.

use super::Gpu;
use crate::dtype::DType;
use crate::error::Result;
use crate::gpu::runtime::Grid;
use crate::gpu::shaders::{Activation, Axes, Map, Read};
use crate::kernel::{Buffer, Walk};
use crate::pointwise::{self, Formula};

pub const WORKGROUP: usize = 256;
/// The results for each invocation of a kernel that does little but load and store.
const EACH: usize = 2;
/// llvmpipe silently ends an invocation's loops after 65,535 rounds in all, so no invocation adds more terms than this.
pub const LONGEST_SUM: usize = 1 << 14;

/// Four, if rows of `width` elements can be handled in fours, else one.
pub fn lanes_for(dtype: DType, width: usize) -> usize {
    if matches!(dtype.size(), 2 | 4) && width.is_multiple_of(4) { 4 } else { 1 }
}

/// How to read elements of `dtype`, `lanes` at a time. The kinds are those of `shaders/shared/dtype.wgsl`.
pub fn reading(dtype: DType, lanes: usize) -> Read {
    let kinds = [dtype.is_signed_integer(), dtype == DType::Float16, dtype == DType::Bfloat16];
    Read { kind: kinds.iter().position(|&is| is).map_or(0, |at| at + 1), bits: 8 * dtype.size(), lanes }
}

/// An invocation for each of `count` things.
pub fn one_each(count: usize) -> Grid {
    Grid { size: WORKGROUP, count: count.div_ceil(WORKGROUP) }
}

impl From<Formula> for Activation {
    fn from(formula: Formula) -> Self {
        Self { function: formula.wgsl(), slope: formula.slope() }
    }
}

/// With none, values stay as they are.
pub fn activating(activation: Option<pointwise::Activation>) -> Activation {
    activation.map_or(Activation { function: "x", slope: 0.0 }, |activation| Formula::from(activation).into())
}

/// Counts along the last axis are divided by `lanes`, and each array's strides along the others by its `units`.
pub fn walking(walk: &Walk, lanes: usize, units: [usize; 3]) -> Axes {
    let mut axes = Axes { rank: walk.len().max(1), ..Axes::default() };
    for (k, (step, axis)) in axes.steps.iter_mut().zip(walk.iter().rev()).enumerate() {
        step[0] = (axis.size / if k == 0 { lanes } else { 1 }) as u32;
        for side in 0..3 {
            step[side + 1] = (axis.strides[side] / if k == 0 { 1 } else { units[side] }) as u32;
        }
    }
    axes
}

/// A new buffer, and how a shader that imports `map` fills it.
pub struct Output {
    pub buffer: Buffer,
    pub map: Map,
    pub grid: Grid,
}

impl Output {
    /// Has each invocation make `each` units, in workgroups of `size`.
    pub fn spread(mut self, size: usize, each: usize) -> Self {
        (self.map.each, self.grid) = (each, Grid { size, count: self.map.units.div_ceil(size * each) });
        self
    }
}

impl Gpu {
    /// For `count` elements of `dtype`, computed `lanes` at a time.
    #[inline(never)]
    pub(super) fn output(&self, dtype: DType, count: usize, lanes: usize) -> Result<Output> {
        let (buffer, Read { kind, bits, .. }) = (self.allocate(count, dtype.size())?, reading(dtype, lanes));
        let units = count.div_ceil(lanes.max(4 / dtype.size()));
        let map = Map { out_kind: kind, out_bits: bits, each: 1, results: count / lanes, units };
        Ok(Output { buffer, map, grid: one_each(0) }.spread(WORKGROUP, EACH))
    }
}
