//! Exact nearest neighbours. In up to three dimensions the points are sorted into Z order (`shaders/z_merge.wgsl`), a
//! tree of boxes is put over them (`boxes.wgsl`), and each query walks it (`search_tree.wgsl`). Otherwise each query
//! measures every point of its cloud (`search_all.wgsl`).

use super::Gpu;
use super::launch::{LONGEST_SUM, one_each, reading};
use super::order::{keeping, searching};
use crate::dtype::DType;
use crate::error;
use crate::error::Result;
use crate::gpu::runtime::Grid;
use crate::gpu::shaders::{self, Keeps};
use crate::kernel::{Batch, Buffer, Nearest, Points, Wanted};
use crate::plan;

/// The points in a leaf of the tree.
const LEAF: usize = 8;
/// A dispatch boxes nodes from at most this many below each.
const FAN: usize = 16;
/// Runs shorter than this are merged four at a time, which takes more comparisons but fewer dispatches.
const SHORT_RUN: usize = 256;
/// This many invocations fill a large GPU.
const BUSY: usize = 1 << 15;
/// The queries of a workgroup, and the points in a tile, where every point is measured.
const QUERIES: usize = 64;
const TILE: usize = 16;
/// What looking at a point or a box costs, besides its coordinates, in multiply-adds.
const LOOK_COST: usize = 16;

impl Gpu {
    pub(super) fn find_clouds(&self, batch: Batch, asking: Batch) -> Result<Buffer> {
        let count = |batch: Batch| batch.numbers.size() / batch.dtype.size();
        let (ranges, name) = (self.allocate(count(asking), 8)?, asking.name);
        let describe = Box::new(move |fault| plan::describe_fall(name, fault));
        self.check(asking.numbers, asking.dtype, &ranges, describe, &|ledger, record| {
            shaders::Clouds {
                lanes: 1,
                visits: count(asking),
                read_batch: reading(batch.dtype, 1),
                read_asking: reading(asking.dtype, 1),
                length: count(batch),
                record,
                batch: batch.numbers,
                asking: asking.numbers,
                ranges: &ranges,
                ledger,
            }
            .launch(&self.driver, one_each(count(asking)));
        });
        Ok(ranges)
    }

    pub(super) fn find_nearest(&self, job: &Nearest) -> Result<[Buffer; 2]> {
        let [keys, numbers] =
            if job.wants_tree(3) && job.k > 0 { self.search_tree(job)? } else { self.search_all(job)? };
        let visits = if job.wanted == Wanted::Table { job.result_count() } else { 0 };
        let clouds = job.points.clouds.unwrap_or(job.points.values);
        shaders::Distances { visits, limit: job.limit as usize, keys: &keys, numbers: &numbers, clouds }
            .launch(&self.driver, one_each(visits));
        Ok([numbers, keys])
    }

    fn search_tree(&self, job: &Nearest) -> Result<[Buffer; 2]> {
        let (count, visits, points) = (job.points.count, job.query_count(), &self.in_z_order(job.points, job.width)?);
        let queries = job.queries.map(|queries| self.in_z_order(queries, job.width)).transpose()?;
        let leaves = count.div_ceil(LEAF).next_power_of_two();
        let (boxes, bottom) = (&self.allocate(2 * leaves, 32)?, leaves * LEAF);
        let mut known = bottom;
        while known > 2 {
            let first = (known / FAN).max(1);
            let visits = known.min(2 * leaves) - first;
            shaders::Boxes { lanes: 4, visits, first, known, bottom, count, points, boxes }
                .launch(&self.driver, one_each(visits));
            known = first;
        }
        let [keys, numbers] = self.pair_of_lists(job.result_count())?;
        // A query goes down the tree about once for each neighbour, and looks at two boxes on each level.
        let looks = (usual_count(job) + LEAF) * (2 * leaves.ilog2() as usize + LEAF);
        self.search(job, &numbers, [visits, looks], &|search, visits, ledger| {
            shaders::SearchTree {
                lanes: 4,
                visits,
                best: best_for(job),
                search,
                leaves,
                leaf: LEAF,
                points,
                boxes,
                queries: queries.as_ref().unwrap_or(points),
                ranges: job.ranges,
                offsets: job.offsets,
                best_keys: &keys,
                best_numbers: &numbers,
                ledger,
            }
            .launch(&self.driver, searching(visits));
        });
        Ok([keys, numbers])
    }

    /// Each point as three coordinates and its number. Clouds stay where they are.
    fn in_z_order(&self, Points { values, count, clouds }: Points, width: usize) -> Result<Buffer> {
        let (mut sorted, mut run) = (None, 1);
        loop {
            let (merged, ways) = (self.allocate(count, 16)?, if run < SHORT_RUN { 4 } else { 2 });
            let (x, points) = ((run == 1).then_some(values), sorted.as_ref());
            shaders::ZMerge { lanes: 4, visits: count, run, ways, width, x, points, clouds, merged: &merged }
                .launch(&self.driver, one_each(count));
            run *= ways;
            if run >= count {
                return Ok(merged);
            }
            sorted = Some(merged);
        }
    }

    fn search_all(&self, job: &Nearest) -> Result<[Buffer; 2]> {
        let (&Nearest { points, k, .. }, queries) = (job, job.query_count());
        let blocks = queries.div_ceil(QUERIES);
        // A share has enough points for its list to be much shorter than they are.
        let most_shares = if job.wanted == Wanted::Table { points.count / (8 * k.max(4)) } else { 1 };
        let shares = (BUSY / QUERIES / blocks.max(1)).min(most_shares).max(1);
        let [keys, numbers] = self.pair_of_lists(job.result_count() * shares)?;
        // A step goes along its points six times at most, and may sink an entry for each.
        let (steps, mut done) = ((2 * LONGEST_SUM / (6 * job.width + 10 * TILE)).max(1), 0);
        loop {
            let looks = QUERIES * (TILE * steps).min(points.count.div_ceil(shares));
            self.search(job, &numbers, [if k > 0 { blocks * shares } else { 0 }, looks], &|search, groups, ledger| {
                shaders::SearchAll {
                    lanes: 4,
                    best: best_for(job),
                    search,
                    width: job.width,
                    query_count: queries,
                    groups,
                    shares,
                    steps,
                    done,
                    points: points.values,
                    queries: job.queries.unwrap_or(points).values,
                    ranges: job.ranges,
                    offsets: job.offsets,
                    best_keys: &keys,
                    best_numbers: &numbers,
                    ledger,
                }
                .launch(&self.driver, Grid { size: QUERIES, count: groups });
            });
            done += steps;
            if done >= points.count.div_ceil(TILE * shares) {
                break;
            }
        }
        if shares == 1 { Ok([keys, numbers]) } else { self.shortlist(keys, Some(numbers), [queries, shares * k], k) }
    }

    /// Runs `visits` invocations or workgroups of a search, which each look at about `looks` points or boxes. `launch` makes a dispatch
    /// of some of them. `result` fails if the device cuts one short.
    #[inline(never)]
    fn search(
        &self,
        job: &Nearest,
        result: &Buffer,
        [visits, looks]: [usize; 2],
        launch: &dyn Fn(shaders::Search, usize, &Buffer),
    ) {
        // Lists have their lengths already. They look a little further, in case this shader rounds otherwise.
        let limit = job.limit.saturating_add(if job.offsets.is_some() { 256 } else { 0 });
        let (limit, count, skips_self) = (limit as usize, job.points.count, job.skips_self.into());
        self.driver.in_runs(visits, looks as u64 * (job.width + LOOK_COST) as u64, &|run| {
            let describe =
                Box::new(|_| error!(TooLarge, "this device ends long loops early, and a search was too long"));
            self.check(job.points.values, DType::Int32, result, describe, &|ledger, record| {
                launch(shaders::Search { limit, count, skips_self, start: run.start, record }, run.len(), ledger);
            });
        });
    }
}

fn best_for(job: &Nearest) -> shaders::Best {
    match job.wanted {
        Wanted::Table => keeping(job.k),
        Wanted::Counts => shaders::Best { keeps: Keeps::Counts, room: 1, k: job.k },
        Wanted::Lists(_) => shaders::Best { keeps: Keeps::Lists, room: 1, k: job.k },
    }
}

/// About how many neighbours a query has. Before they are counted, that is a generous guess.
fn usual_count(job: &Nearest) -> usize {
    if job.wanted == Wanted::Counts { job.k.min(1024) } else { job.result_count() / job.query_count() }
}
