//! `shaders/sort.wgsl` and its companions: from keys to sorted groups and back, all on the GPU.

use super::launch::Launch;
use super::{Gpu, positions};
use crate::error::Result;
use crate::kernel::{Buffer, Groups, Origin, Positions};

/// Keys or counts for each invocation.
const TILE: usize = 64;
const DIGIT_BITS: usize = 4;

impl Gpu {
    /// The groups' offsets, and the order of their elements unless that is their own.
    pub(super) fn sorted(&self, groups: &Groups) -> Result<(Buffer, Option<Positions>)> {
        let keys = match groups.origin() {
            Origin::Offsets(offsets) => return Ok((offsets.clone(), None)),
            Origin::Keys(keys) => keys,
        };
        if let (Some(offsets), Some(order)) = (groups.offsets.known(), groups.order.known()) {
            return Ok((offsets, Some(order)));
        }
        let largest = keys.limit().saturating_sub(usize::from(!keys.skips()));
        let (mut keys, mut order) = self.sort_digit(keys.buffer(), None, 0)?;
        for shift in (DIGIT_BITS..32).step_by(DIGIT_BITS).take_while(|shift| largest >> shift > 0) {
            (keys, order) = self.sort_digit(&keys, Some(&order), shift)?;
        }
        let offsets = self.invert(&keys, 0, groups.count() + 1)?;
        Ok((groups.offsets.set(offsets), Some(groups.order.set(positions(order, groups.elements(), false)))))
    }

    fn sort_digit(&self, keys: &Buffer, order: Option<&Buffer>, shift: usize) -> Result<(Buffer, Buffer)> {
        let (count, digits) = (keys.size() / 4, 1 << DIGIT_BITS);
        let tiles = count.div_ceil(TILE);
        let pass = |starts: Option<&Buffer>, moved_keys: Option<&Buffer>, results: usize| {
            let mut launch = Launch::new(wgsl!("sort"), 1);
            launch.constant("TILE", TILE).constant("DIGITS", digits).flag("MOVES", starts.is_some());
            launch.parameter("count", count).parameter("shift", shift).words("keys", Some(keys)).words("order", order);
            self.produce_words(
                launch.words("starts", starts).bind("moved_keys", "u32", moved_keys, true),
                results,
                tiles,
            )
        };
        let starts = self.scan(&pass(None, None, tiles * digits)?)?;
        let moved_keys = self.allocate(count, 4)?;
        let order = pass(Some(&starts), Some(&moved_keys), count)?;
        Ok((moved_keys, order))
    }

    fn scan(&self, x: &Buffer) -> Result<Buffer> {
        let count = x.size() / 4;
        let tiles = count.div_ceil(TILE);
        let pass = |scans: bool, starts: Option<&Buffer>| {
            let mut launch = Launch::new(wgsl!("scan"), 1);
            launch.constant("TILE", TILE).flag("SCANS", scans).parameter("count", count).words("x", Some(x));
            self.produce_words(launch.words("starts", starts), if scans { count } else { tiles }, tiles)
        };
        let starts = if tiles > 1 { Some(self.scan(&pass(false, None)?)?) } else { None };
        pass(true, starts.as_ref())
    }

    /// For each `i` below `count`, the number of entries below `i + step`, less `step`.
    fn invert(&self, sorted: &Buffer, step: usize, count: usize) -> Result<Buffer> {
        let mut launch = Launch::new(wgsl!("invert"), 1);
        launch.template(wgsl!("shared/search"), "sorted").parameter("step", step).parameter("count", sorted.size() / 4);
        self.produce_words(launch.words("sorted", Some(sorted)), count, count)
    }

    pub(super) fn keys_of(&self, groups: &Groups) -> Result<Positions> {
        match groups.origin() {
            Origin::Keys(keys) => Ok(keys.clone()),
            Origin::Offsets(offsets) => {
                groups.keys.get(|| Ok(positions(self.invert(offsets, 1, groups.elements())?, groups.count(), false)))
            }
        }
    }

    pub(super) fn last_of(&self, groups: &Groups) -> Result<Positions> {
        let (offsets, order) = self.sorted(groups)?;
        let mut launch = Launch::new(wgsl!("last"), 1);
        launch.flag("SORTED", order.is_some()).parameter("elements", groups.elements());
        launch.words("offsets", Some(&offsets)).words("order", order.as_ref().map(Positions::buffer));
        Ok(positions(self.produce_words(&mut launch, groups.count(), groups.count())?, groups.elements(), true))
    }
}
