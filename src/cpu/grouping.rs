//! What the CPU back end works out about a set of groups, each piece once and only when a kernel needs it.

use super::memory::block_of;
use super::{Cpu, words};
use crate::error::Result;
use crate::kernel::{Buffer, Groups, Origin, Positions};
use crate::plan;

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
