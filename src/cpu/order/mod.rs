//! Sorts, and the kernels that rest on them.
//!
//! | File | Job |
//! |---|---|
//! | `words` | Turns keys of any dtype into 32-bit words that compare as they do |
//! | `radix` | Sorts one array of (word, number) items |
//! | `ranks` | Sorts short rows, four at a time |
//! | `runs` | Sorts each row or group, or finds its first few, and shares that among threads |
//! | `distinct` | Distinct rows, counts, and the positions of trues |
//! | `places` | Finds where values belong among sorted keys |
//! | `quantile` | Interpolates between sorted members |

mod distinct;
mod places;
mod quantile;
pub(super) mod radix;
mod ranks;
mod runs;
mod words;

use super::Cpu;
use super::memory::{block_of, words as u32s};
use super::pool::retried;
use crate::block::Block;
use crate::error::Result;
use crate::kernel::*;
use crate::plan::{self, Integers};
use runs::{Cuts, Sorted};

impl Ordering for Cpu {
    fn members(&self, groups: &Groups, by: Option<Keys>) -> Result<Members> {
        let mut members = self.in_input_order(groups)?;
        if let Some(keys) = by {
            let places = self.sort_members(keys, &members, usize::MAX)?.into_whole();
            // SAFETY: a whole sort fills every place with a place.
            let places = unsafe { Positions::new(self.hold(places), groups.elements(), false) };
            let order = self.gather(&Gather::rows(members.order.buffer(), &places, 4))?;
            // SAFETY: each is an entry of the order that was there.
            members.order = unsafe { Positions::new(order, groups.elements(), false) };
        }
        Ok(members)
    }

    fn first(&self, keys: Keys, runs: Runs, k: usize) -> Result<First> {
        let (elements, members) = (keys.count(), &mut None);
        let (places, count, order) = match runs {
            Runs::Rows(length) => {
                let count = elements / length;
                (self.sort_runs(&self.words_of(keys)?, Cuts::Even { count, length }, k, false)?, count, None)
            }
            Runs::Groups(groups) => {
                let members = members.insert(self.in_input_order(groups)?);
                (self.sort_members(keys, members, k)?, groups.count(), Some(u32s(&members.order)))
            }
        };
        let (positions, arg) = if order.is_none() && k == elements {
            let whole = self.hold(places.into_whole());
            (whole.clone(), whole)
        } else {
            let [positions, arg] = take_first(places, [count, k], order, elements)?;
            (self.hold(positions), self.hold(arg))
        };
        // SAFETY: each is an element's number, or for a group that has run out the count of them.
        Ok(First { positions: unsafe { Positions::new(positions, elements, order.is_some()) }, arg })
    }

    fn quantile(&self, job: &Quantile) -> Result<Buffer> {
        Ok(self.hold(quantile::interpolate(job)?))
    }

    fn distinct(&self, keys: Keys, rows: usize, columns: usize) -> Result<Distinct> {
        self.distinct_rows(&self.packed_words(keys, rows, columns)?)
    }

    fn nonzero(&self, mask: &Buffer) -> Result<[Buffer; 2]> {
        self.true_positions(block_of(mask).items())
    }

    fn tally(&self, keys: &Positions) -> Result<Buffer> {
        Ok(self.hold(distinct::tally(u32s(keys), keys.limit())?))
    }

    fn scan(&self, job: &Scan) -> Result<Buffer> {
        retried(|| self.scan_segments(job))
    }

    fn clouds(&self, batch: Batch, asking: Batch) -> Result<Buffer> {
        let check =
            |Batch { numbers, dtype, name }| plan::check_rising(Integers { block: block_of(numbers), dtype }, name);
        Ok(self.hold(plan::cloud_ranges(check(batch)?.items(), check(asking)?.items())?))
    }

    fn nearest(&self, job: &Nearest) -> Result<[Buffer; 2]> {
        retried(|| self.find_nearest(job))
    }

    fn farthest(&self, job: &Farthest) -> Result<Buffer> {
        retried(|| self.find_farthest(job))
    }

    fn places(&self, keys: Keys, values: &Buffer, counts_equals: bool) -> Result<Buffer> {
        self.find_places(keys, values, counts_equals)
    }
}

impl Cpu {
    #[inline(never)]
    fn in_input_order(&self, groups: &Groups) -> Result<Members> {
        Ok(Members { order: self.order(groups)?.expect("groups made by keys"), offsets: self.offsets(groups)? })
    }

    /// Sorts the first `keep` of each group, and gives their places in `members.order`.
    fn sort_members(&self, keys: Keys, members: &Members, keep: usize) -> Result<Sorted> {
        let values = &self.gather(&Gather::rows(keys.values, &members.order, keys.dtype.size()))?;
        let words = self.words_of(Keys { values, ..keys })?;
        self.sort_runs(&words, Cuts::At(&members.offsets), keep, false)
    }
}

/// The two arrays of a [`First`], for `count` runs. Without `order`, which gives the element at each place, those are rows.
fn take_first(
    mut sorted: Sorted,
    [count, k]: [usize; 2],
    order: Option<&[u32]>,
    elements: usize,
) -> Result<[Block; 2]> {
    let [mut positions, mut arg] = [Block::zeroed(count * k, 4)?, Block::zeroed(count * k, 4)?];
    let mut slots = positions.items_mut::<u32>().iter_mut().zip(arg.items_mut::<u32>());
    for (start, kept) in sorted.runs() {
        for (&place, (position, arg)) in kept.iter().zip(&mut slots) {
            *position = order.map_or(place, |order| order[place as usize]);
            *arg = *position - if order.is_some() { 0 } else { start as u32 };
        }
        for (_, (position, arg)) in (kept.len()..k).zip(&mut slots) {
            (*position, *arg) = (elements as u32, u32::MAX);
        }
    }
    Ok([positions, arg])
}
