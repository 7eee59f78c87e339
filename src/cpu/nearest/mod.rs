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
use super::order::radix::{Room, TALLY};
use super::scratch::Scratch;
use super::team::step_for;
use super::view::Output;
use crate::block::Blank;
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
        let (mut index, mut distance) = (Blank::new(count * k, 4)?, Blank::new(count * k, 4)?);
        let is_split = job.wants_tree(WIDEST_TREE);
        // Queries are sorted as the points are, so that one after another they visit much the same leaves.
        let points = self.build_tree(job.points, width, is_split)?;
        let others = job.queries.map(|queries| self.build_tree(queries, width, is_split)).transpose()?;
        let ranges = Clouds::new(job.ranges, job.points.count);

        let capacity = Search::capacity(k);
        let cost = if is_split { 2048 + 128 * k } else { job.points.count.saturating_mul(width + 4) };
        let team = self.team(count, cost);
        let scratch = Scratch::<i64, 3>::new(team, TALLY.max(TOGETHER * capacity))?;
        let (goal, numbers, distances) =
            (Goal { k, limit }, Output::new(index.slots(), k), Output::new(distance.slots(), k));
        let step = if is_split { 256 } else { step_for(cost).next_multiple_of(TOGETHER) };
        team.each(if k > 0 { count } else { 0 }, step, move |places, seat| {
            let (queries, [items, spare, tally]) = (others.as_ref().unwrap_or(&points), scratch.of(seat));
            let room = Room::new(spare, tally);
            let query_at = |place: usize| {
                let query = queries.number_at(place);
                (queries.point(query), if skips_self { query } else { usize::MAX })
            };
            let write = |search: &Search, place: usize| {
                let row = queries.number_at(place)..queries.number_at(place) + 1;
                // SAFETY: each query has one place, so its rows of the results are this task's.
                unsafe { search.write(numbers.rows(row.clone()), distances.rows(row)) }
            };
            let (mut place, mut guess) = (places.start, limit);
            while place < places.end {
                let cloud = ranges.of(place);
                if is_split {
                    let (query, own) = query_at(place);
                    let mut search = Search::new(goal, query, own, items, &room);
                    // SAFETY: the tree is split, and has every cloud that `ranges` names.
                    guess = unsafe { search.walk_from_guess(&points, cloud, guess) };
                    write(&search, place);
                    place += 1;
                    continue;
                }
                let together = (place..places.end).take(TOGETHER).take_while(|&other| ranges.of(other) == cloud);
                let mut searches = [const { None }; TOGETHER];
                for ((search, (query, own)), items) in
                    searches.iter_mut().zip(together.map(query_at)).zip(items.chunks_mut(capacity))
                {
                    *search = Some(Search::new(goal, query, own, items, &room));
                }
                for start in (cloud[0]..cloud[1]).step_by(LEAF) {
                    for search in searches.iter_mut().map_while(Option::as_mut) {
                        // SAFETY: a cloud's leaves start at every `LEAF`-th of its places.
                        unsafe { search.visit(&points, start, LEAF.min(cloud[1] - start)) };
                    }
                }
                for search in searches.iter_mut().flatten() {
                    search.trim();
                    write(search, place);
                    place += 1;
                }
            }
        })?;
        // SAFETY: every query has written its rows.
        Ok([index, distance].map(|blank| self.hold(unsafe { blank.assume_filled() })))
    }
}
