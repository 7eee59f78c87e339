//! Exact nearest neighbours.
//!
//! The points are laid out in *leaves* of 16, a coordinate at a time, so that vectors measure a whole leaf at once. In few
//! dimensions the leaves are those of a k-d tree, and a query visits only the ones near it. Otherwise every query visits
//! every leaf of its cloud, several queries to a visit. So do the queries from one whose walk rules out few leaves,
//! as at the centre of a shell.
//!
//! | File | Job |
//! |---|---|
//! | `tree` | Sorts the points into leaves, and boxes them |
//! | `search` | One query's walk through the tree, and the best points that it has found |
//! | `single` | The one nearest of a few points, for several queries at once |
//! | `farthest` | Farthest-point sampling, on the same tree |

mod farthest;
mod search;
mod single;
mod tree;

use super::Cpu;
use super::order::radix::{Room, TALLY};
use super::scratch::Scratch;
use super::team::step_for;
use super::view::{Input, Output};
use crate::block::Blank;
use crate::error::Result;
use crate::kernel::{Buffer, Nearest, Wanted};
use search::{Goal, Search};
use tree::{Clouds, LEAF};

/// The most dimensions in which the tree is used.
pub const WIDEST_TREE: usize = 12;
/// How many queries share each leaf while it is in the cache, when there is no tree.
const TOGETHER: usize = 8;
/// How many queries do without the tree, from one for which it was of no use.
const WITHOUT_TREE: usize = 8 * TOGETHER;

impl Cpu {
    pub(super) fn find_nearest(&self, job: &Nearest) -> Result<[Buffer; 2]> {
        let (&Nearest { width, skips_self, limit, wanted, .. }, count) = (job, job.query_count());
        let (offsets, most_counted) =
            (job.offsets.map(Input::<u32>::of), if wanted == Wanted::Counts { job.k } else { 0 });
        // The longest list, and how many numbers and distances each query has if there are no offsets.
        let (k, each, measured) = match &offsets {
            Some(offsets) => (offsets.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0) as usize, 0, 0),
            None if wanted == Wanted::Counts => (job.k.min(LEAF), 1, 0),
            None => (job.k, job.k, job.k),
        };
        let (mut index, mut distance) = (Blank::new(job.result_count(), 4)?, Blank::new(count * measured, 4)?);
        assert!(offsets.as_ref().map_or(count * each, |offsets| offsets[count] as usize) == job.result_count());
        assert!(k > 0 || job.result_count() == 0);
        let is_split = job.wants_tree(WIDEST_TREE);
        // Queries are sorted as the points are, so that one after another they visit much the same leaves.
        let points = self.build_tree(job.points, width, is_split, true)?;
        let others = job.queries.map(|queries| self.build_tree(queries, width, is_split, false)).transpose()?;
        let ranges = Clouds::new(job.ranges, job.points.count);

        let is_single = measured == 1 && !skips_self && !is_split && width <= single::WIDEST;
        let capacity = Search::capacity(k);
        let cost = if is_split { 2048 + 128 * k } else { job.points.count.saturating_mul(width + 4) };
        let team = self.team(count, cost).for_rows(3 * 8 * TOGETHER * capacity);
        let scratch = Scratch::<i64, 3>::new(team, TALLY.max(TOGETHER * capacity))?;
        let (goal, numbers, distances) =
            (Goal { k, limit, most_counted }, Output::new(index.slots(), 1), Output::new(distance.slots(), measured));
        let step = if is_split { 256 } else { step_for(cost).next_multiple_of(TOGETHER) };
        team.each(if k > 0 { count } else { 0 }, step, move |places, seat| {
            let (queries, [items, spare, tally]) = (others.as_ref().unwrap_or(&points), scratch.of(seat));
            let room = Room::new(spare, tally);
            let query_at = |place: usize| {
                let query = queries.number_at(place);
                (queries.point(query), if skips_self { query } else { usize::MAX })
            };
            let write = |search: &Search, place: usize| {
                let query = queries.number_at(place);
                let [start, end] =
                    [query, query + 1].map(|at| offsets.as_ref().map_or(at * each, |ends| ends[at] as usize));
                // SAFETY: each query has one place, so its rows of the results are this task's.
                let (numbers, distances) = unsafe { (numbers.rows(start..end), distances.rows(query..query + 1)) };
                match wanted {
                    Wanted::Counts => _ = numbers[0].write(search.counted as u32),
                    Wanted::Table | Wanted::Lists(_) => search.write(numbers, distances),
                }
            };
            let (mut place, mut guess, mut next_walk) = (places.start, limit, 0);
            while place < places.end {
                let cloud = ranges.of(place);
                if is_split && place >= next_walk {
                    let (query, own) = query_at(place);
                    let mut search = Search::new(goal, query, own, items, &room);
                    // SAFETY: the tree is split, and has every cloud that `ranges` names.
                    if let Some(next) = unsafe { search.walk_from_guess(&points, cloud, guess) } {
                        write(&search, place);
                        (place, guess) = (place + 1, next);
                        continue;
                    }
                    next_walk = place + WITHOUT_TREE;
                }
                let end = places.end.min(place + TOGETHER);
                let batch = place..(place..end).find(|&other| ranges.of(other) != cloud).unwrap_or(end);
                if is_single && let Some(found) = single::nearest_of_each(&points, cloud, queries, batch.clone()) {
                    for ((key, number), query) in found.into_iter().zip(batch.clone()) {
                        let (number, distance) =
                            if key < limit { (number, Nearest::distance_of(key)) } else { (u32::MAX, f32::INFINITY) };
                        // SAFETY: as in `write`, and with no tree a query's place is its number.
                        unsafe {
                            numbers.rows(query..query + 1)[0].write(number);
                            distances.rows(query..query + 1)[0].write(distance);
                        }
                    }
                    place = batch.end;
                    continue;
                }
                let mut searches = [const { None }; TOGETHER];
                for ((search, (query, own)), items) in
                    searches.iter_mut().zip(batch.map(query_at)).zip(items.chunks_mut(capacity))
                {
                    *search = Some(Search::new(goal, query, own, items, &room));
                }
                // A tree's leaves are in order of place, so each may be nearer than all before it. A sample of them comes
                // first, to find a good bound early.
                for is_sample in [true, false] {
                    for (leaf, start) in (cloud[0]..cloud[1]).step_by(LEAF).enumerate() {
                        if (leaf % 32 == 0) == is_sample {
                            for search in searches.iter_mut().map_while(Option::as_mut) {
                                // SAFETY: a cloud's leaves start at every `LEAF`-th of its places.
                                unsafe { search.visit(&points, start, LEAF.min(cloud[1] - start)) };
                            }
                        }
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
