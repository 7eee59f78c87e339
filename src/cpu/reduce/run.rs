//! Runs one fold over a job's groups: describes it, asks `strategy` how to do it, and hands it on.

use super::fold::{compares, identity};
use super::pass::{Pass, Route};
use super::strategy::{Facts, HUGE_GROUP, Layout, Strategy, choose};
use super::whole;
use crate::block::{Blank, Block};
use crate::cpu::Cpu;
use crate::cpu::cast::widen;
use crate::cpu::epilogue::Finisher;
use crate::cpu::formulas::kernel_of;
use crate::cpu::lane::Lane;
use crate::cpu::memory::block_of;
use crate::cpu::messages::{Messages, Operand, Partner, batch_rows};
use crate::cpu::team::Team;
use crate::cpu::touch::is_worth_touching;
use crate::cpu::view::{Input, Output};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Background, Buffer, Edge, Grouped, Origin};
use crate::number::Element;
use crate::pointwise::{Binary, Kernel};
use crate::reduce::Folding;
use crate::simd::Scalar;

/// What one fold over a job's groups computes.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub lane: Lane,
    pub x_dtype: DType,
    pub folding: Folding,
    /// Whether each total is divided by its count.
    pub divides: bool,
    /// An earlier result, whose row for an element's group is paired with the element.
    pub center: Option<(&'a Buffer, Kernel)>,
    /// Whether to do without the working arrays that are only there for speed.
    pub is_frugal: bool,
}

impl Step<'_> {
    pub fn plain(lane: Lane, folding: Folding) -> Self {
        Self { lane, x_dtype: lane.dtype(), folding, divides: false, center: None, is_frugal: false }
    }
}

impl Cpu {
    /// As `fold_groups`, for a job whose fill or base is still in its own dtype.
    pub(super) fn fold_widened(&self, job: &Grouped, mut step: Step) -> Result<(Block, Option<Block>)> {
        let (dtype, lane) = (job.dtype, step.lane);
        let (mut wide, wide_x, wide_base);
        wide = *job;
        if lane.widens(dtype) {
            // Rows that many edges read are widened once. All others are widened as they are read.
            if !step.is_frugal && job.sources.is_some_and(|sources| sources.rows().limit() <= job.groups.elements()) {
                wide_x = self.hold(self.convert(block_of(job.x), dtype, lane.dtype())?);
                (wide.x, step.x_dtype) = (&wide_x, lane.dtype());
            }
            wide.background = match job.background {
                Background::Fill(fill, _) => Background::Fill(widen(fill, dtype, lane.dtype()), lane.size()),
                Background::Base(base) => {
                    wide_base = self.hold(self.convert(block_of(base), dtype, lane.dtype())?);
                    Background::Base(&wide_base)
                }
            };
        }
        self.fold_groups(&wide, step)
    }

    /// The values, and the winners if the exact kernel ran. It runs if winners are wanted, if NaN is to be ignored, or
    /// if a quick min or max may have met a NaN. The job's fill or base is in the dtype of the lane.
    pub(in crate::cpu) fn fold_groups(&self, job: &Grouped, step: Step) -> Result<(Block, Option<Block>)> {
        let fold_into = match step.lane {
            Lane::FLOAT32 => Self::fold_into::<f32>,
            Lane::FLOAT64 => Self::fold_into::<f64>,
            Lane::Int32 => Self::fold_into::<i32>,
            Lane::Int64 => Self::fold_into::<i64>,
        };
        let (mut out, mut winners) = (Blank::new(job.count(), step.lane.size())?, None);
        let is_exact = job.winners || job.reducer.ignore_nan && step.lane.is_float();
        if is_exact || fold_into(self, job, step, &mut out, None)? {
            fold_into(self, job, step, &mut out, Some(winners.insert(Blank::new(job.count(), 4)?)))?;
        }
        // SAFETY: every strategy writes each row of each array that it is given.
        Ok(unsafe { (out.assume_filled(), winners.map(|winners| winners.assume_filled())) })
    }

    /// Gives whether a min or max may have met a NaN.
    fn fold_into<T: Scalar>(
        &self,
        job: &Grouped,
        step: Step,
        out: &mut Blank,
        winners: Option<&mut Blank>,
    ) -> Result<bool> {
        if out.size() == 0 {
            return Ok(false);
        }
        let (facts, team) = self.facts_of(job, step, winners.is_some())?;
        let mut pass = describe::<T>(job, step, &facts, out, winners);
        match choose(&facts) {
            Strategy::Direct { parts } => self.fold_directly(job, pass, parts, team),
            Strategy::DirectInCopies { parts } => self.fold_in_copies(job, pass, parts, team),
            Strategy::Sorted(plan) => {
                let tasks;
                (pass.route, tasks) = self.sort_for(job, plan)?;
                super::sorted::fold(pass, tasks, plan, team)
            }
        }
    }

    /// It also notes that the groups have been used.
    #[inline(never)]
    fn facts_of(&self, job: &Grouped, step: Step, has_winners: bool) -> Result<(Facts, Team)> {
        let (groups, elements, row_bytes) = (job.groups, job.groups.elements(), job.width * step.lane.size());
        let team = self.team((elements + groups.count()).saturating_mul(job.outer), row_bytes).for_rows(row_bytes);
        let is_float32_sum = (step.lane, step.folding) == (Lane::FLOAT32, Folding::Sum);
        let rounds = step.lane.is_float() && !compares(step.folding) && !is_float32_sum;
        let facts = Facts {
            layout: match groups.origin() {
                Origin::Keys(keys) if keys.skips() => Layout::KeysWithSkips,
                Origin::Keys(_) => Layout::Keys,
                Origin::Offsets(_) if groups.is_whole_axis => Layout::WholeAxis,
                Origin::Offsets(_) => Layout::Segments,
            },
            elements,
            groups: groups.count(),
            outer: job.outer,
            row_bytes,
            threads: team.size(),
            has_sources: job.sources.is_some(),
            is_first_use: !groups.used.replace(true),
            is_frugal: step.is_frugal,
            is_far: is_worth_touching(job.rows_in(), job.width * step.x_dtype.size()),
            suits_registers: suits_registers(job, step),
            folds_wide: groups.is_whole_axis && whole::suits(elements, row_bytes),
            divides: step.divides,
            has_winners,
            is_plain_extreme: compares(step.folding) && !has_winners && job.edge.is_none() && step.center.is_none(),
            is_float32_sum,
            rounds_huge_group: rounds && elements > HUGE_GROUP && self.longest(groups)? > HUGE_GROUP,
        };
        Ok((facts, team))
    }
}

/// Gathers what tasks need to know about a fold.
fn describe<T: Scalar>(
    job: &Grouped,
    step: Step,
    facts: &Facts,
    out: &mut Blank,
    winners: Option<&mut Blank>,
) -> Pass<T> {
    let value = |element: Element| bytemuck::pod_read_unaligned(&element.0[..size_of::<T>()]);
    let identity = value(identity(step.folding, step.lane));
    let (base, fill) = match job.background {
        Background::Base(base) => (Some(Input::checked(base, job.count())), identity),
        Background::Fill(fill, _) => (None, value(fill)),
    };
    Pass {
        folding: step.folding,
        outer: job.outer,
        groups: job.groups.count(),
        rows_in: job.rows_in(),
        width: job.width,
        messages: messages_of(job, step),
        route: Route::default(),
        out: Output::new(out.slots(), job.width),
        winners: winners.map(|winners| Output::new(winners.slots(), job.width)),
        ignore_nan: job.reducer.ignore_nan && T::IS_FLOAT,
        include_self: job.include_self && base.is_some(),
        base,
        fill,
        identity,
        divides: step.divides,
        folds_wide: facts.folds_wide,
        epilogue: Finisher::new(job.epilogue),
        batch: batch_rows(facts.row_bytes),
        touches_x: facts.is_far,
        touches_out: false,
    }
}

/// Checks the sizes of the arrays that messages are made of.
#[inline(never)]
fn messages_of(job: &Grouped, Step { lane, x_dtype, center, .. }: Step) -> Messages {
    assert!(job.sources.is_none_or(|sources| sources.rows().count() == job.groups.elements()));
    let partner = match (job.edge, center) {
        (Some(_), Some(_)) => unreachable!(),
        (Some(edge), None) => {
            assert!(job.outer == 1 && job.width.is_multiple_of(edge.width));
            let operand = Operand::new(edge.values.buffer(), [job.groups.elements(), edge.width], job.dtype, lane);
            let wraps = (job.dtype, lane) == (DType::Int32, Lane::Int64) && job.exact.is_none();
            Some(Partner { operand, kernel: kernel_of(edge.combine, lane.dtype()), by_group: false, wraps })
        }
        (None, Some((center, kernel))) => {
            let operand = Operand::new(center, [job.outer * job.groups.count(), job.width], lane.dtype(), lane);
            Some(Partner { operand, kernel, by_group: true, wraps: false })
        }
        (None, None) => None,
    };
    Messages { x: Operand::new(job.x, [job.outer * job.rows_in(), job.width], x_dtype, lane), partner, lane }
}

/// Whether the register kernel can do the fold: a float32 sum, min or max with no base, whose messages are rows of `x`
/// times at most a weight for each head.
fn suits_registers(job: &Grouped, step: Step) -> bool {
    let is_weight = |edge: Edge| {
        let is_wide = edge.width == 1 || job.width / edge.width >= 4;
        job.dtype == DType::Float32 && job.sources.is_some() && edge.combine == Binary::Mul && is_wide
    };
    (step.x_dtype, step.lane) == (DType::Float32, Lane::FLOAT32)
        && step.folding != Folding::Prod
        && step.center.is_none()
        && matches!(job.background, Background::Fill(..))
        && job.edge.is_none_or(is_weight)
}
