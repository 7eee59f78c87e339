//! Exact nearest neighbours.
//!
//! The points are laid out in *leaves* of 16, a coordinate at a time, so that vectors measure a whole leaf at once. In few
//! dimensions the leaves are those of a k-d tree, and a query visits only the ones near it. Otherwise every query visits
//! every leaf of its cloud, several queries to a visit.
//!
//! | File | Job |
//! |---|---|
//! | `tree` | Sorts the points into leaves, and boxes them |
//! | `search` | One query's walk through the tree, and the best points that it has found |

mod search;
mod tree;

use super::Cpu;
use super::memory::Ptr;
use super::order::radix::{Room, TALLY_BYTES};
use super::scratch::Scratch;
use super::team::step_for;
use crate::block::Block;
use crate::error::Result;
use crate::kernel::{Buffer, Nearest};
use search::{Goal, Search};
use tree::{Clouds, LEAF};

/// The most dimensions in which the tree is used.
pub const WIDEST_TREE: usize = 12;
/// How many queries share each leaf while it is in the cache, when there is no tree.
const TOGETHER: usize = 8;

impl Cpu {
    pub(super) fn find_nearest(&self, job: &Nearest) -> Result<[Buffer; 2]> {
        let (&Nearest { width, k, skips_self, limit, .. }, count) = (job, job.query_count());
        let (index, distance) = (Block::new(count * k, 4)?, Block::new(count * k, 4)?);
        let is_split = job.wants_tree(WIDEST_TREE);
        // Queries are sorted as the points are, so that one after another they visit much the same leaves.
        let (points, _blocks) = self.plant(job.points, width, is_split)?;
        let planted = job.queries.map(|queries| self.plant(queries, width, is_split)).transpose()?;
        let queries = planted.as_ref().map_or(points, |planted| planted.0);
        let ranges = Clouds::new(job.ranges, count, job.points.count);

        let capacity = Search::capacity(k);
        let cost = if is_split { 2048 + 128 * k } else { job.points.count.saturating_mul(width + 4) };
        let team = self.team(count, cost);
        let scratch = Scratch::new(team, TALLY_BYTES.max(8 * TOGETHER * capacity))?;
        let (goal, out) = (Goal { k, limit }, [Ptr::of(&index), Ptr::of(&distance)]);
        let step = if is_split { 256 } else { step_for(cost).next_multiple_of(TOGETHER) };
        team.each(if k > 0 { count } else { 0 }, step, move |places, seat| {
            let [items, spare, tally] = scratch.of(seat);
            // SAFETY: the seat's areas are its own, and have room for as many searches. Each query has one place, so its
            // rows of the results are this task's.
            unsafe {
                let room = Room::new(spare, capacity, tally);
                let begin = |place: usize, slot: usize| {
                    let query = queries.number_at(place);
                    let own = if skips_self { query } else { usize::MAX };
                    Search::new(goal, queries.point(query), own, items.at(8 * slot * capacity), &room)
                };
                let row = |place: usize| out.map(|out| out.at(4 * k * queries.number_at(place)));
                let (mut place, mut guess) = (places.start, limit);
                while place < places.end {
                    let cloud = ranges.of(place);
                    if is_split {
                        let mut search = begin(place, 0);
                        guess = search.walk_from_guess(&points, cloud, guess);
                        search.write(row(place));
                        place += 1;
                        continue;
                    }
                    let mut together = 1;
                    while together < TOGETHER.min(places.end - place) && ranges.of(place + together) == cloud {
                        together += 1;
                    }
                    let mut searches = [begin(place, 0); TOGETHER];
                    (1..together).for_each(|slot| searches[slot] = begin(place + slot, slot));
                    for start in (cloud[0]..cloud[1]).step_by(LEAF) {
                        for search in &mut searches[..together] {
                            search.visit(&points, start, LEAF.min(cloud[1] - start));
                        }
                    }
                    for search in &mut searches[..together] {
                        search.trim();
                        search.write(row(place));
                        place += 1;
                    }
                }
            }
        })?;
        Ok([self.hold(index), self.hold(distance)])
    }
}
