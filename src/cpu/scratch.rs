//! Working space for tasks. The caller allocates it, because workers never allocate.

use super::memory::Ptr;
use super::team::Team;
use crate::block::{Block, MAX_BYTES, checked_bytes};
use crate::error::Result;

/// Three areas for each seat of a team.
pub struct Scratch {
    _block: Option<Block>,
    start: Ptr,
    area: usize,
}

// SAFETY: tasks only ask it for pointers, and each seat's are its own.
unsafe impl Sync for Scratch {}

impl Scratch {
    pub fn new(team: Team, bytes: usize) -> Result<Self> {
        let area = checked_bytes(bytes, 1, MAX_BYTES)?.next_multiple_of(64);
        let block = if area > 0 { Some(Block::new(3 * team.size(), area)?) } else { None };
        Ok(Self { start: block.as_ref().map_or(Ptr::NULL, Ptr::of), _block: block, area })
    }

    pub fn of(&self, seat: usize) -> [Ptr; 3] {
        let first = self.start.at(3 * seat * self.area);
        [first, first.at(self.area), first.at(2 * self.area)]
    }
}
