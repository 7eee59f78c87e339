//! Chooses how a fold is done, and runs its tasks.

use super::fold::{compares, identity};
use super::messages::{Messages, Operand, Partner, batch_rows};
use super::pass::{Pass, Route, VECTOR};
use super::stream::{Stream, streamer};
use super::tasks::{BLOCK, Tasks};
use crate::block::Block;
use crate::cpu::epilogue::Finisher;
use crate::cpu::lane::Lane;
use crate::cpu::memory::Ptr;
use crate::cpu::team::Team;
use crate::cpu::touch::{LINE, is_worth_touching};
use crate::cpu::zip::kernel_of;
use crate::cpu::{Cpu, task_words};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Background, Buffer, Grouped, Origin};
use crate::pointwise::{Binary, Kernel};
use crate::reduce::Folding;
use std::ops::Range;

/// About how many bytes of rows a task reads: few enough to stay in the second-level cache between passes.
const TASK_BYTES: usize = 64 << 10;
/// A task's cost is its members plus its groups. With a schedule it is the same at every width, so that the one
/// schedule that is kept with the groups serves them all.
const SCHEDULED_TASK: usize = 4096;
/// The most that a task costs.
const LONG_TASK: usize = 16_384;
/// The bytes in a row that the register kernel would need many passes for.
const WIDE_ROW: usize = 2048;

/// How one fold over a job's groups is done. The job's fill or base has been converted to `lane` already.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub lane: Lane,
    pub x_dtype: DType,
    pub folding: Folding,
    /// Whether each total is divided by its count.
    pub divides: bool,
    /// An earlier result, whose row for an element's group is paired with the element.
    pub center: Option<(&'a Block, Kernel)>,
    /// Whether to do without the working arrays that are only there for speed.
    pub is_frugal: bool,
}

impl Step<'_> {
    pub fn plain(lane: Lane, folding: Folding) -> Self {
        Self { lane, x_dtype: lane.dtype(), folding, divides: false, center: None, is_frugal: false }
    }
}

impl Cpu {
    /// The values, and the winners if the exact kernel ran. It runs if winners are wanted, if NaN is to be ignored, or
    /// if a quick min or max may have met a NaN.
    pub(in crate::cpu) fn fold_groups(&self, job: &Grouped, step: Step) -> Result<(Block, Option<Block>)> {
        let out = Block::new(job.count(), step.lane.size())?;
        let is_exact = job.winners || job.reducer.ignore_nan && step.lane.is_float();
        if !is_exact && !self.fold_into(job, step, &out, None)? {
            return Ok((out, None));
        }
        let winners = Block::new(job.count(), 4)?;
        self.fold_into(job, step, &out, Some(&winners))?;
        Ok((out, Some(winners)))
    }

    /// Gives whether a min or max may have met a NaN.
    fn fold_into(&self, job: &Grouped, step: Step, out: &Block, winners: Option<&Block>) -> Result<bool> {
        if out.size() == 0 {
            return Ok(false);
        }
        let (groups, mut pass) = (job.groups, describe(job, step, out, winners));
        let row_bytes = pass.row_bytes();
        let team =
            self.team((groups.elements() + groups.count()).saturating_mul(job.outer), row_bytes).for_rows(row_bytes);
        let rounds = step.lane.is_float() && !compares(step.folding);
        let is_long = || Ok(groups.elements() > BLOCK && self.longest(groups)? > BLOCK);

        // SAFETY: each buffer is the job's or a local of this function, so it outlives the tasks.
        let words = |buffer: &Buffer| unsafe { task_words(buffer) };
        let is_new = !groups.used.replace(true);
        if let Origin::Keys(keys) = groups.origin() {
            // Folding unsorted elements saves the sort, but writes to scattered rows of the output. That is faster for
            // narrow rows, and for wider ones only the first time: groups that are used twice are likely to be used
            // often.
            // A float sum with a long group is always sorted, because it must be added up in blocks.
            let is_faster = match job.sources {
                Some(_) => is_new && row_bytes < VECTOR,
                None => row_bytes < LINE || is_new && (row_bytes == LINE || team.size() == 1),
            };
            // So is a graph with padding, whose edges have no source row to read.
            let is_padded = job.sources.is_some() && keys.skips();
            if (is_faster || step.is_frugal) && !is_padded && !(rounds && is_long()?) {
                pass.route.rows = job.sources.map(|sources| words(sources.rows().buffer()));
                pass.touches[1] = is_worth_touching(groups.count(), row_bytes);
                return self.fold_directly(job, pass, words(keys.buffer()), keys.skips(), step.is_frugal);
            }
        }

        let order = self.order(groups)?;
        let (mut rows, mut weights) = (None, None);
        // The streaming kernel is the quicker for very wide rows that lie in order, and for a whole axis of narrow ones.
        let streams = order.is_none() && row_bytes >= WIDE_ROW || pass.is_whole_axis;
        let uses_registers = suits_registers(job, step) && winners.is_none() && !step.is_frugal && !streams;
        if let Some(order) = &order {
            rows = job.sources.map(|sources| sources.in_order(self, groups, order)).transpose()?;
            weights = job
                .edge
                .filter(|_| uses_registers)
                .map(|edge| edge.values.in_order(self, groups, order))
                .transpose()?;
        }
        let heads = job.edge.map_or(1, |edge| edge.width);
        let weights_at =
            weights.as_ref().map_or(Ptr::NULL, |weights| Ptr::input(weights, groups.elements() * heads * 4));
        let offsets = self.offsets(groups)?;

        // Visiting groups in order of length saves a mispredicted branch on each. That shows only where rows are
        // narrower than a vector and side by side; elsewhere memory sets the pace.
        let is_scheduled = uses_registers && order.is_none() && row_bytes < VECTOR && !is_new && groups.count() > 1;
        // Rows that are read once, by one thread, need not be cut to fit a cache.
        let is_read_once = team.size() == 1 && !pass.touches[0] && row_bytes <= LINE && uses_registers && !step.divides;
        let cost = if groups.is_whole_axis {
            (TASK_BYTES / row_bytes).clamp(64, LONG_TASK)
        } else if is_scheduled {
            SCHEDULED_TASK
        } else if is_read_once {
            LONG_TASK
        } else {
            (TASK_BYTES / row_bytes).clamp(16, LONG_TASK)
        };
        // A whole axis is cut into short pieces, which suit threads and caches, and lose fewer digits than long ones.
        let piece = if groups.is_whole_axis { Some(cost) } else { is_long()?.then_some(BLOCK) };
        let tasks = Tasks::new(words(&offsets), cost, piece.filter(|_| winners.is_none()));
        let schedule = is_scheduled.then(|| groups.schedule.get(|| Ok(self.hold(tasks.schedule()?)))).transpose()?;
        pass.route = Route {
            elements: order.as_ref().map(|order| words(order.buffer())),
            rows: rows.as_ref().map(|rows| words(rows.buffer())),
            weights: uses_registers.then_some((weights_at, heads)),
            schedule: schedule.as_ref().map(words),
        };
        fold_sorted(job, pass, words(&offsets), tasks, team)
    }
}

/// Checks the sizes of the job's arrays, and gathers what tasks need to know about it.
fn describe<'a>(job: &Grouped, step: Step, out: &Block, winners: Option<&Block>) -> Pass<'a> {
    let Step { lane, x_dtype, folding, .. } = step;
    let operand = |buffer, rows: usize, width: usize, dtype: DType| {
        Operand::new(Ptr::input(buffer, rows * width * dtype.size()), width, dtype, lane)
    };
    let partner = match (job.edge, step.center) {
        (Some(_), Some(_)) => unreachable!(),
        (Some(edge), None) => {
            assert!(job.outer == 1 && job.width.is_multiple_of(edge.width));
            let operand = operand(edge.values.buffer(), job.groups.elements(), edge.width, job.dtype);
            let wraps = (job.dtype, lane.dtype()) == (DType::Int32, DType::Int64) && job.exact.is_none();
            Some(Partner { operand, kernel: kernel_of(edge.combine, lane.dtype()), by_group: false, wraps })
        }
        (None, Some((center, kernel))) => {
            assert!(center.size() == out.size());
            Some(Partner {
                operand: Operand::new(Ptr::of(center), job.width, lane.dtype(), lane),
                kernel,
                by_group: true,
                wraps: false,
            })
        }
        (None, None) => None,
    };
    if let Some(sources) = job.sources {
        assert!(sources.rows().count() == job.groups.elements());
    }
    let identity = identity(folding, lane);
    let (base, fill) = match job.background {
        Background::Base(base) => (Ptr::input(base, out.size()), identity),
        Background::Fill(fill, _) => (Ptr::NULL, fill),
    };
    let x = operand(job.x, job.outer * job.rows_in(), job.width, x_dtype);
    Pass {
        lane,
        folding,
        messages: Messages { x, partner, lane_size: lane.size() },
        route: Route::default(),
        out: Ptr::of(out),
        winners: winners.map_or(Ptr::NULL, Ptr::of),
        ignore_nan: job.reducer.ignore_nan && lane.is_float(),
        base,
        include_self: job.include_self && !base.is_null(),
        fill,
        identity,
        divides: step.divides,
        is_whole_axis: job.groups.is_whole_axis && super::whole::suits(job.groups.elements(), job.width * lane.size()),
        epilogue: Finisher::new(job.epilogue, job.width),
        batch: batch_rows(job.width * lane.size()),
        touches: [is_worth_touching(job.rows_in(), job.width * x_dtype.size()), false],
    }
}

/// Whether the register kernel can do the fold: a float32 sum, min or max with no base, whose messages are rows of `x`
/// times at most a weight for each head.
fn suits_registers(job: &Grouped, step: Step) -> bool {
    let is_weight = |edge: crate::kernel::Edge| {
        let is_wide = edge.width == 1 || job.width / edge.width >= 4;
        job.dtype == DType::Float32 && job.sources.is_some() && edge.combine == Binary::Mul && is_wide
    };
    (step.x_dtype, step.lane) == (DType::Float32, Lane::FLOAT32)
        && step.folding != Folding::Prod
        && step.center.is_none()
        && matches!(job.background, Background::Fill(..))
        && job.edge.is_none_or(is_weight)
}

/// Runs the tasks, and gives whether a min or max may have met a NaN.
fn fold_sorted(
    job: &Grouped,
    pass: Pass<'static>,
    offsets: &'static [u32],
    tasks: Tasks<'static>,
    team: Team,
) -> Result<bool> {
    let (count, rows_in, outers, row_bytes) = (job.groups.count(), job.rows_in(), job.outer, pass.row_bytes());
    let (pieces, scratch) = (tasks.pieces.clone(), pass.scratch(team)?);
    let cuts = pieces.len();
    let partials = if pieces.is_empty() { None } else { Some(Block::new(outers * pieces.len(), row_bytes)?) };
    let partials_at = partials.as_ref().map_or(Ptr::NULL, Ptr::of);
    let partial = move |outer: usize, piece: usize| partials_at.at((outer * cuts + piece) * row_bytes);

    // Each outer slice has a task for each piece and each run. Where slices are small, a task does its share of
    // several.
    let each = pieces.len() + tasks.runs();
    let slices = (TASK_BYTES / (rows_in + count).saturating_mul(row_bytes)).max(1);
    let task = move |numbers: Range<usize>, seat| {
        let (first, task, scratch) = (numbers.start / each * slices, numbers.start % each, scratch.of(seat));
        let mut met_nan = false;
        let groups = task.checked_sub(cuts).map_or(0..0, |run| tasks.run(run));
        for outer in first..outers.min(first + slices) {
            let mut pass = pass.moved(outer * rows_in, outer * count);
            // SAFETY: `describe` checked the arrays, the route is of these offsets, and tasks share no output row.
            met_nan |= unsafe {
                if let Some(piece) = tasks.pieces.get(task) {
                    pass.route.schedule = None;
                    if !piece.is_first {
                        // A later piece is folded into a row of its own. `out` is moved so that the group's row is
                        // there.
                        (pass.out, pass.include_self) = (partial(outer, task).before(piece.group * row_bytes), false);
                    }
                    pass.fold(piece.group, &piece.members, scratch)
                } else if groups.is_empty() {
                    false
                } else {
                    let offsets = &offsets[groups.start..=groups.end];
                    let met = pass.fold(groups.start, offsets, scratch);
                    if pass.route.weights.is_none() {
                        pass.restore_empty(groups.clone(), offsets);
                    }
                    pass.finish(groups.clone(), offsets);
                    met
                }
            };
        }
        met_nan
    };
    let met_nan = team.any(each * outers.div_ceil(slices), 1, Box::new(task))?;

    // Each long group holds its first piece's result. The later pieces are folded into that, in order.
    for (number, piece) in pieces.iter().enumerate().filter(|(_, piece)| !piece.is_first) {
        for outer in 0..outers {
            let (pass, group) = (pass.moved(0, outer * count), piece.group);
            let stream = Stream {
                out: pass.out.at(group * row_bytes),
                targets: &[0],
                x: partial(outer, number),
                rows: None,
                width: job.width,
            };
            // SAFETY: both rows exist, and every task has ended.
            unsafe {
                streamer(pass.lane, pass.folding)(&stream);
                if piece.members[1] == offsets[group + 1] {
                    pass.finish(group..group + 1, &offsets[group..]);
                }
            }
        }
    }
    Ok(met_nan)
}
