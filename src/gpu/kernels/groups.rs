//! What the GPU works out about a set of groups, and how it cuts the long ones. `shaders/shared/groups.wgsl` has the
//! algorithm and the words used here.

use super::launch::{WORKGROUP, one_each};
use super::{Gpu, positions};
use crate::error::Result;
use crate::gpu::runtime::Grid;
use crate::gpu::shaders;
use crate::kernel::{Backend, Buffer, Groups, Origin, Positions};
use std::ops::Range;

/// The most items that an invocation folds at a level: eight rounds of four.
const SHORT: usize = 32;
/// The members in a window, for wide rows and for narrow ones. Narrow rows need more windows to fill a GPU.
const WINDOW: usize = 32;
const NARROW_WINDOW: usize = 8;
const _: () =
    assert!(SHORT <= 8 * 4 && WINDOW <= SHORT && NARROW_WINDOW <= SHORT, "a level takes at most eight rounds");
/// Rows of fewer columns than this are narrow.
const NARROW: usize = 4;
/// Every window starts at a multiple of this, and those members' groups are kept in a table.
const GRAIN: usize = NARROW_WINDOW;
/// The most columns that a workgroup takes of a window, unless it would run out of windows.
const ACROSS: usize = 16;
/// Longer windows need fewer partial results, so they grow when those would not fit in a buffer, up to this.
const LONGEST_WINDOW: usize = 4096;
/// The size of a workgroup in the last dispatch. It ends with its longest group, so a small one wastes less.
pub const LAST_WORKGROUP: usize = 64;

/// Sorted groups.
pub struct Ordered {
    /// Where each group starts, and then the end of the last.
    pub offsets: Buffer,
    /// The element that each member is. Absent for segments, whose members are in order already.
    pub order: Option<Positions>,
}

/// How the groups of one job are cut.
pub struct Cuts {
    shape: shaders::Groups,
    /// The grid of each dispatch before the last.
    grids: Vec<Grid>,
    /// Both are absent if no group is long.
    pub owners: Option<Buffer>,
    pub partials: Option<Buffer>,
}

impl Cuts {
    /// Has `launch` make each dispatch in turn. The last has no grid of its own here.
    pub fn each(&self, launch: &dyn Fn(shaders::Groups, Option<Grid>)) {
        for level in 0..=self.grids.len() {
            let grid = self.grids.get(level).copied();
            let level = if grid.is_some() { level } else { 0 };
            launch(shaders::Groups { level, reads_members: level == 0, ..self.shape }, grid);
        }
    }
}

impl Gpu {
    pub(super) fn ordered(&self, groups: &Groups) -> Result<Ordered> {
        let keys = match groups.origin() {
            Origin::Offsets(offsets) => return Ok(Ordered { offsets: offsets.clone(), order: None }),
            Origin::Keys(keys) => keys,
        };
        if let (Some(offsets), order @ Some(_)) = (groups.offsets.known(), groups.order.known()) {
            return Ok(Ordered { offsets, order });
        }
        let sorted = self.sort(keys.buffer(), &[usize::BITS - keys.greatest().leading_zeros()], None)?;
        let offsets = self.allocate(groups.count() + 1, 4)?;
        groups.schedule.set(self.owners(groups, &sorted.first_words, Some(&offsets), GRAIN)?);
        let order = groups.order.set(positions(sorted.order, groups.elements(), false));
        Ok(Ordered { offsets: groups.offsets.set(offsets), order: Some(order) })
    }

    /// The group of every `grain`-th member. `known` is the offsets, or else the sorted keys and `offsets` is filled too.
    pub(super) fn owners(
        &self,
        groups: &Groups,
        known: &Buffer,
        offsets: Option<&Buffer>,
        grain: usize,
    ) -> Result<Buffer> {
        let (starts, grains) = (offsets.map_or(0, |offsets| offsets.size() / 4), groups.elements().div_ceil(grain));
        let (owners, visits) = (self.allocate(grains, 4)?, starts.max(grains));
        shaders::Bounds { visits, length: known.size() / 4, starts, grains, grain, known, offsets, owners: &owners }
            .launch(&self.driver, one_each(visits));
        Ok(owners)
    }

    pub(super) fn keys_of(&self, groups: &Groups) -> Result<Positions> {
        match groups.origin() {
            Origin::Keys(keys) => Ok(keys.clone()),
            Origin::Offsets(offsets) => {
                groups.keys.get(|| Ok(positions(self.owners(groups, offsets, None, 1)?, groups.count(), false)))
            }
        }
    }

    pub(super) fn last_of(&self, groups: &Groups) -> Result<Positions> {
        let (Ordered { offsets, order }, visits, elements) = (self.ordered(groups)?, groups.count(), groups.elements());
        let (out, order) = (self.allocate(visits, 4)?, order.as_ref().map(Positions::buffer));
        shaders::Last { visits, elements, offsets: &offsets, order, out: &out }.launch(&self.driver, one_each(visits));
        Ok(positions(out, elements, true))
    }

    /// The groups, as segments of a run of their sorted members.
    pub(super) fn groups_within(&self, groups: &Groups, offsets: &Buffer, members: &Range<usize>) -> Result<Groups> {
        let (visits, first, end) = (groups.count() + 1, members.start, members.end);
        let out = self.allocate(visits, 4)?;
        shaders::Within { visits, first, end, offsets, out: &out }.launch(&self.driver, one_each(visits));
        // SAFETY: the buffer is on the GPU, so no CPU kernel can index by it.
        let within = unsafe { Groups::by_offsets(out, members.len()) };
        within.longest.set(groups.longest.get().map(|longest| longest.min(members.len())));
        Ok(within)
    }

    /// For `outer` slices of rows of `width` columns, where a column's partial result takes `state_bytes`.
    pub(super) fn cut(
        &self,
        groups: &Groups,
        offsets: &Buffer,
        [outer, width]: [usize; 2],
        state_bytes: usize,
    ) -> Result<Cuts> {
        let window = if width < NARROW { NARROW_WINDOW } else { WINDOW };
        // Where all the members make only a few windows, a workgroup takes more columns, and so several outer slices.
        let room = WORKGROUP / groups.elements().div_ceil(window).clamp(2, WORKGROUP);
        let across = width.div_ceil(width.div_ceil(ACROSS).max(1)).max(room.min(outer * width)).max(1);
        let tiles = (outer * width).div_ceil(across);
        let mut shape = shaders::Groups {
            grain: GRAIN,
            groups: groups.count(),
            width,
            columns: outer * width,
            short: SHORT,
            window,
            windows: WORKGROUP / across,
            across,
            ..Default::default()
        };
        let slot_bytes = shape.columns.saturating_mul(state_bytes);
        loop {
            // A block of one level is an item of the next.
            let (mut items, mut most, mut span) =
                (groups.elements(), groups.longest.get().unwrap_or(groups.elements()), 1usize);
            let (block, mut slots, mut grids) = (shape.window * shape.windows, 0, Vec::new());
            while most > shape.short && slot_bytes > 0 && groups.count() > 0 {
                let (windows, blocks) = (items.div_ceil(shape.window), items.div_ceil(block));
                shape.levels[grids.len()] = [slots, span, items, 0].map(|number| number as u32);
                grids.push(Grid { size: WORKGROUP, count: blocks.saturating_mul(tiles) });
                (items, most, span) = (blocks, most.div_ceil(block), span.saturating_mul(block));
                slots += windows;
            }
            if slots.saturating_mul(slot_bytes) <= self.max_bytes() || shape.window >= LONGEST_WINDOW {
                // One group needs no table of owners, but something has to be bound in its place.
                let owners = || match groups.count() {
                    1 => Ok(offsets.clone()),
                    _ => groups.schedule.get(|| self.owners(groups, offsets, None, GRAIN)),
                };
                let partials = (slots > 0).then(|| self.allocate(slots, slot_bytes)).transpose()?;
                return Ok(Cuts { shape, grids, owners: (slots > 0).then(owners).transpose()?, partials });
            }
            (shape.short, shape.window) = (2 * shape.short, 2 * shape.window);
        }
    }
}
