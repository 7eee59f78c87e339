//! What the CPU back end works out about a set of groups, each piece once and only when a kernel needs it.

use super::Cpu;
use super::long_sums::{BLOCK, find_blocks, long_groups};
use super::memory::{block_of, words};
use crate::error::Result;
use crate::kernel::{Buffer, Groups, Origin, Positions};
use crate::plan;

fn may_be_long(groups: &Groups) -> bool {
    groups.longest.get().unwrap_or(groups.elements()) > BLOCK
}

impl Cpu {
    pub(super) fn offsets(&self, groups: &Groups) -> Result<Buffer> {
        match groups.origin() {
            Origin::Offsets(offsets) => Ok(offsets.clone()),
            Origin::Keys(keys) => {
                groups.offsets.get(|| Ok(self.hold(plan::count_groups(words(keys), groups.count())?)))
            }
        }
    }

    pub(super) fn longest(&self, groups: &Groups) -> Result<usize> {
        if groups.longest.get().is_none() {
            groups.longest.set(Some(plan::longest_group(words(&self.offsets(groups)?))));
        }
        Ok(groups.longest.get().unwrap_or(0))
    }

    /// The groups that have more than one of the blocks of `long_sums`. `None` if none can have.
    pub(super) fn long_groups(&self, groups: &Groups) -> Result<Option<Buffer>> {
        let find = || Ok(self.hold(long_groups(words(&self.offsets(groups)?))?));
        may_be_long(groups).then(|| groups.long.get(find)).transpose()
    }

    /// For groups that were made by keys, the two lists of `find_blocks`. `None` if no group is long.
    pub(super) fn unsorted_blocks(&self, groups: &Groups) -> Result<Option<[Buffer; 2]>> {
        if !may_be_long(groups) {
            return Ok(None);
        }
        let starts = groups.block_starts.get(|| {
            let [long, starts] = find_blocks(words(groups.positions()), groups.count())?;
            groups.long.set(self.hold(long));
            Ok(self.hold(starts))
        })?;
        Ok(groups.long.known().filter(|long| long.size() > 0).map(|long| [long, starts]))
    }

    /// `None` for segments, whose elements are in order already.
    pub(super) fn order(&self, groups: &Groups) -> Result<Option<Positions>> {
        let Origin::Keys(keys) = groups.origin() else { return Ok(None) };
        let sort = || {
            let order = plan::order_by_key(words(keys), block_of(&self.offsets(groups)?))?;
            // SAFETY: a sort gives each element's number once.
            Ok(unsafe { Positions::new(self.hold(order), groups.elements(), false) })
        };
        groups.order.get(sort).map(Some)
    }

    pub(super) fn keys_of(&self, groups: &Groups) -> Result<Positions> {
        match groups.origin() {
            Origin::Keys(keys) => Ok(keys.clone()),
            Origin::Offsets(offsets) => groups.keys.get(|| {
                let keys = plan::keys_of(words(offsets), groups.elements())?;
                // SAFETY: the last offset is the number of elements, so each is in some segment.
                Ok(unsafe { Positions::new(self.hold(keys), groups.count(), false) })
            }),
        }
    }

    pub(super) fn last_of(&self, groups: &Groups) -> Result<Positions> {
        let last = plan::last_members(words(&self.keys_of(groups)?), groups.count())?;
        // SAFETY: each is an element's number, or the count of them.
        Ok(unsafe { Positions::new(self.hold(last), groups.elements(), true) })
    }
}
