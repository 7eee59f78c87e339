//! Folds sorted groups: runs of whole groups straight into the output, and the blocks of long ones into rows of their
//! own, which are then combined in order.

use super::pass::{Pass, Place, Room, Route, Totals};
use super::register::{self, Sorted};
use super::strategy::Plan;
use super::stream::fold_row;
use super::whole::FIRST_ROW;
use crate::block::Blank;
use crate::cpu::Cpu;
use crate::cpu::long_sums::sum_blocks;
use crate::cpu::memory::words;
use crate::cpu::messages::BATCH;
use crate::cpu::tasks::Tasks;
use crate::cpu::team::{Team, step_for};
use crate::cpu::touch::{touch_rows, touch_run};
use crate::cpu::view::{Input, Lent, Output, Rows};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::Grouped;
use crate::plan::label_members;
use crate::simd::Scalar;
use crate::slots::{self, Slots};
use std::mem::MaybeUninit;
use std::rc::Rc;

impl Cpu {
    /// Sorts the job's groups if they are not in order, and cuts them into tasks.
    #[inline(never)]
    pub(super) fn sort_for(&self, job: &Grouped, plan: Plan) -> Result<(Route, Tasks)> {
        let (groups, mut route) = (job.groups, Route::default());
        if let Some(order) = self.order(groups)? {
            let rows = job.sources.map(|sources| sources.in_order(self, groups, &order)).transpose()?;
            let edge = job.edge.filter(|_| plan.uses_registers);
            let weights = edge.map(|edge| edge.values.in_order(self, groups, &order)).transpose()?;
            route.elements = Some(Input::of(&order));
            (route.rows, route.weights) = (rows.as_ref().map(Input::of), weights.as_ref().map(Input::of));
        }
        let mut tasks = Tasks::new(&self.offsets(groups)?, plan.cost);
        if let Some(block) = plan.block.filter(|&block| groups.elements() > block) {
            if groups.is_whole_axis {
                tasks = tasks.cutting(&[0], block)?;
            } else if let Some(long) = self.long_groups(groups)? {
                tasks = tasks.cutting(words(&long), block)?;
            }
        }
        if plan.is_scheduled {
            route.schedule = Some(Input::of(&groups.schedule.get(|| Ok(self.hold(tasks.schedule()?)))?));
        }
        Ok((route, tasks))
    }
}

/// The pass's route and the tasks are those that `sort_for` gave. Gives whether a min or max may have met a NaN.
pub fn fold<T: Scalar>(pass: Pass<T>, tasks: Tasks, plan: Plan, team: Team) -> Result<bool> {
    let (outers, width, blocks) = (pass.outer, pass.width, tasks.blocks());
    let mut partials = (blocks > 0).then(|| Blank::new(outers * blocks, pass.row_bytes())).transpose()?;
    let partial_rows = Output::new(partials.as_mut().map_or(&mut [][..], Blank::slots::<T>), width);
    let scratch = pass.scratch(team, !plan.uses_registers)?;

    // Each outer slice has some tasks of blocks, and then one for each run. Where slices are small, a task does its share
    // of several.
    let together = plan.block.map_or(1, |block| plan.cost.div_ceil(block));
    let block_tasks = blocks.div_ceil(together);
    let each = block_tasks + tasks.runs();
    let slices = step_for((pass.rows_in + pass.groups).saturating_mul(pass.row_bytes()));
    let job = Rc::new((pass, tasks));
    let lent = Lent::new(&job);
    let met_nan = team.any(each * outers.div_ceil(slices), 1, move |numbers, seat| {
        let ((pass, tasks), mut scratch, mut met_nan) = (&*lent, scratch.of(seat), false);
        let (first, task) = (numbers.start / each * slices, numbers.start % each);
        let outers = first..outers.min(first + slices);
        let mut fold = |room, offsets: &[u32], schedule| {
            // SAFETY: the offsets are those of the route, and so is the schedule.
            let totals = unsafe {
                match T::DTYPE == DType::Float32 && plan.uses_registers {
                    true => in_registers(pass, room, offsets, schedule),
                    false => by_streaming(pass, room, offsets, &mut scratch),
                }
            };
            met_nan |= totals.met_nan;
            totals
        };
        if task < block_tasks {
            for number in task * together..blocks.min((task + 1) * together) {
                let piece = tasks.piece(number);
                for outer in outers.clone() {
                    // SAFETY: `partials` outlives the job, and this block is this task's.
                    let values = unsafe { partial_rows.rows(outer * blocks + number..outer * blocks + number + 1) };
                    let place = Place { outer, first: piece.group };
                    fold(Room { place, values, winners: None, takes_base: piece.is_first }, &piece.members, None);
                }
            }
            return met_nan;
        }
        for groups in tasks.run(task - block_tasks) {
            let offsets = &tasks.offsets[groups.start..=groups.end];
            let schedule = pass.route.schedule.as_ref().map(|schedule| &schedule[groups.clone()]);
            for outer in outers.clone() {
                // SAFETY: these groups are this task's.
                let mut totals = fold(unsafe { pass.room(outer, groups.clone()) }, offsets, schedule);
                if !plan.uses_registers {
                    pass.restore_empty(&mut totals, offsets);
                }
                pass.finish(totals.values, offsets);
            }
        }
        met_nan
    })?;

    let Some(partials) = partials else { return Ok(met_nan) };
    // SAFETY: the tasks have folded every block.
    let ((pass, tasks), partials) = (&*job, unsafe { partials.assume_filled() });
    for (group, numbers) in tasks.cut_groups() {
        for outer in 0..outers {
            let rows = Rows::new(partials.items::<T>(), width)
                .part(outer * blocks + numbers.start..outer * blocks + numbers.end);
            // SAFETY: every task has ended.
            let total = slots::copy(unsafe { pass.room(outer, group..group + 1) }.values, rows.row(0));
            if pass.is_float32_sum() {
                sum_blocks(bytemuck::cast_slice_mut(total), rows.cast());
            } else {
                (1..numbers.len()).for_each(|number| fold_row(pass.folding, total, rows.row(number)));
            }
            pass.finish(total, &tasks.offsets[group..]);
        }
    }
    Ok(met_nan)
}

/// Folds the steps between these offsets, a group into each row of the room. It also fills the empty ones.
///
/// # Safety
/// `T` is f32. The offsets never fall, and lie among the steps of the route that are in a group. A schedule has each
/// row's number once.
unsafe fn in_registers<'a, T: Scalar>(
    pass: &Pass<T>,
    Room { place, values, .. }: Room<'a, T>,
    offsets: &[u32],
    schedule: Option<&[u32]>,
) -> Totals<'a, T> {
    let (x, route) = (pass.messages.x.rows(place.outer * pass.rows_in), &pass.route);
    let rows = route.rows.as_deref().or(route.elements.as_deref());
    let heads = pass.messages.partner.as_ref().map_or(1, |partner| partner.operand.width);
    let steps = offsets[0] as usize..offsets[offsets.len() - 1] as usize;
    let weights = route.weights.as_ref().map(|weights| Rows::new(weights, heads).part(steps.clone()));
    let starts = [pass.identity, pass.fill].map(|value| bytemuck::cast_slice(&[value])[0]);
    // SAFETY: the caller's promise, and the arrays were checked when the pass was made.
    let (values, met_nan) = unsafe {
        match rows {
            Some(rows) if pass.touches_x => touch_rows(x, &rows[steps]),
            // The processor's own prefetcher follows one stream slowly, and the kernel's passes over wide rows hardly
            // at all.
            None if pass.touches_x => touch_run(x.part(steps).items),
            Some(_) | None => {}
        }
        register::reduce(
            slots::cast(values),
            &Sorted { offsets, schedule, x: x.cast(), rows, weights, starts },
            pass.folding,
        )
    };
    Totals { place, values: bytemuck::cast_slice_mut(values), winners: None, met_nan }
}

/// As `in_registers`, for any fold, but it leaves empty groups as they start.
///
/// # Safety
/// The offsets never fall, and lie among the steps of the route that are in a group.
unsafe fn by_streaming<'a, T: Scalar>(
    pass: &Pass<T>,
    room: Room<'a, T>,
    offsets: &[u32],
    scratch: &mut [Slots<u8>; 3],
) -> Totals<'a, T> {
    assert!(room.values.len() == (offsets.len() - 1) * pass.width);
    let (mut first, end) = (offsets[0] as usize, offsets[offsets.len() - 1] as usize);
    let (mut totals, mut labels, mut ended) = (pass.start(room), [const { MaybeUninit::uninit() }; BATCH], 0);
    while first < end {
        let mut targets = &FIRST_ROW[..pass.batch.min(end - first)];
        if offsets.len() > 2 {
            let (labels, passed) =
                label_members(&mut labels[..targets.len()], first, &offsets[ended + 1..], ended as u32);
            (targets, ended) = (labels, ended + passed);
        }
        // SAFETY: the caller's promise, and the room has a row for each group.
        unsafe { pass.stream(&mut totals, pass.route.members(first, targets), scratch) };
        first += targets.len();
    }
    totals
}
