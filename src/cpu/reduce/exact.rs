//! The true sums, products and means of integers.
//!
//! A fold in int64 gives a total's low 64 bits. Where the total may need more, a second fold in float64 gives an
//! estimate of it. For a sum the estimate is off by less than 2⁵⁹, so it tells how many times 2⁶⁴ the first fold has
//! lost. For a product it tells whether anything was lost.

use super::run::Step;
use crate::block::Block;
use crate::cpu::Cpu;
use crate::cpu::cast::widen;
use crate::cpu::lane::Lane;
use crate::cpu::memory::words;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Background, Exact, Grouped};
use crate::number::Element;
use crate::reduce::{Folding, Reduce};

/// What an int64 wraps by.
const WRAP: f64 = (1u128 << 64) as f64;

/// Whether every total of the job fits in `lane`, whatever its values are.
fn always_fits(job: &Grouped, lane: Lane) -> bool {
    let value_bits = if job.dtype == DType::Bool { 0 } else { 8 * job.dtype.size() as u32 };
    let count_bits = usize::BITS - job.groups.elements().leading_zeros();
    job.reducer.reduce != Reduce::Prod && job.edge.is_none() && value_bits + count_bits < 8 * lane.size() as u32
}

/// One total.
#[derive(Clone, Copy)]
struct Total {
    low_bits: i64,
    /// The true total less `low_bits`, in units of `WRAP`.
    wraps: f64,
}

impl Total {
    #[inline(always)]
    fn new(low_bits: i64, estimate: Option<f64>) -> Self {
        // Only a product that overflowed float64 and then met a 0 is NaN, and its low bits are 0.
        let estimate = estimate.filter(|estimate| !estimate.is_nan());
        Self { low_bits, wraps: estimate.map_or(0.0, |total| ((total - low_bits as f64) / WRAP).round_ties_even()) }
    }

    /// The total divided by `count`: as the bits of a float64 if `result` is a float, and otherwise rounded down.
    /// `None` if `result` cannot hold it.
    #[inline(always)]
    fn over(self, count: u32, result: DType) -> Option<i64> {
        if result.is_float() {
            return Some(((self.wraps * WRAP + self.low_bits as f64) / f64::from(count)).to_bits() as i64);
        }
        if count > 1 {
            // A mean lies among its members, so it fits.
            let sum = (i128::from(self.wraps as i64) << 64) + i128::from(self.low_bits);
            return Some(sum.div_euclid(count.into()) as i64);
        }
        let fits = result == DType::Int64
            || result == DType::Int32 && i32::try_from(self.low_bits).is_ok()
            || result == DType::Uint32 && u32::try_from(self.low_bits).is_ok();
        (fits && self.wraps == 0.0).then_some(self.low_bits)
    }
}

impl Cpu {
    /// A base is allowed only where the input and the result are both int64.
    pub(super) fn exact_totals(&self, job: &Grouped, Exact { result, wider }: Exact, is_frugal: bool) -> Result<Block> {
        let reduce = job.reducer.reduce;
        let folding = if reduce == Reduce::Prod { Folding::Prod } else { Folding::Sum };
        let step = |lane| Step { x_dtype: job.dtype, is_frugal, ..Step::plain(lane, folding) };
        let roomy =
            [Lane::Int32, Lane::Int64].into_iter().find(|&lane| lane.dtype() == result && always_fits(job, lane));
        if let Some(lane) = roomy.filter(|_| reduce == Reduce::Sum) {
            return Ok(self.fold_groups(job, step(lane))?.0);
        }

        // Totals are finished in place, as int64 or float64, and then narrowed.
        let wide = if result.is_float() { DType::Float64 } else { DType::Int64 };
        let (mut unfilled, mut fill) = (*job, None);
        if let Background::Fill(given, _) = job.background {
            let identity = |dtype| Element::of(reduce.default_fill(), dtype);
            unfilled.background = Background::Fill(identity(job.dtype), job.dtype.size());
            fill = Some(given).filter(|&given| given != identity(result)).map(|given| widen(given, result, wide));
        }
        let (mut totals, _) = self.fold_widened(&unfilled, step(Lane::Int64))?;
        let estimates = (!always_fits(job, Lane::Int64)).then(|| self.fold_widened(&unfilled, step(Lane::FLOAT64)));
        let estimates = estimates.transpose()?;
        let mut estimates = estimates.as_ref().map_or(&[][..], |(block, _)| block.items::<f64>()).iter().copied();
        let offsets = (reduce == Reduce::Mean || fill.is_some()).then(|| self.offsets(job.groups)).transpose()?;
        let (offsets, mut group) = (offsets.as_ref().map(words), 0);

        for row in totals.items_mut::<i64>().chunks_mut(job.width.max(1)) {
            let count = offsets.map_or(1, |offsets| offsets[group + 1] - offsets[group]);
            group = if group + 1 == job.groups.count() { 0 } else { group + 1 };
            let divisor = if reduce == Reduce::Mean && count > 0 { count + u32::from(job.include_self) } else { 1 };
            for slot in row {
                let total = Total::new(*slot, estimates.next());
                *slot = match fill {
                    Some(fill) if count == 0 => bytemuck::pod_read_unaligned(&fill.0[..8]),
                    _ => total.over(divisor, result).ok_or_else(|| Exact { result, wider }.overflow())?,
                };
            }
        }
        if wide == result { Ok(totals) } else { self.narrow(totals, wide, result) }
    }
}
