//! Exact nearest neighbours. In up to three dimensions the points are sorted into Z order (`shaders/z_merge.wgsl`), a
//! tree of boxes is put over them (`boxes.wgsl`), and each query walks it (`search_tree.wgsl`). Otherwise each query
//! measures every point of its cloud (`search_all.wgsl`).

use super::Gpu;
use super::launch::{LONGEST_SUM, lanes_for, one_each, reading};
use super::order::{keeping, searching};
use crate::dtype::DType;
use crate::error;
use crate::error::Result;
use crate::gpu::shaders;
use crate::kernel::{Batch, Buffer, Nearest, Points};
use crate::plan;

/// The points in a leaf of the tree.
const LEAF: usize = 8;
/// A dispatch boxes nodes from at most this many below each.
const FAN: usize = 16;
/// Runs shorter than this are merged four at a time, which takes more comparisons but fewer dispatches.
const SHORT_RUN: usize = 256;
/// This many invocations fill a large GPU.
const BUSY: usize = 1 << 15;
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
        let (visits, clouds) = (keys.size() / 4, job.points.clouds.unwrap_or(job.points.values));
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
        let [keys, numbers] = self.pair_of_lists(visits * job.k)?;
        // A query goes down the tree about once for each neighbour, and looks at two boxes on each level.
        let looks = (job.k + LEAF) * (2 * leaves.ilog2() as usize + LEAF);
        self.search(job, &numbers, [visits, looks], &|search, visits, ledger| {
            shaders::SearchTree {
                lanes: 4,
                visits,
                best: keeping(job.k),
                search,
                leaves,
                leaf: LEAF,
                points,
                boxes,
                queries: queries.as_ref().unwrap_or(points),
                ranges: job.ranges,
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
        let lanes = lanes_for(DType::Float32, job.width);
        // A share has enough points for its list to be much shorter than they are.
        let shares = (BUSY / queries.max(1)).min(points.count / (8 * k.max(4))).max(1);
        let (visits, width, [keys, numbers]) =
            (queries * shares, job.width / lanes, self.pair_of_lists(queries * shares * k)?);
        // A step goes along its points twice at most, and may sink four entries.
        let (steps, mut done) = ((2 * LONGEST_SUM / (2 * width + 40)).max(1), 0);
        loop {
            let looks = (4 * steps).min(points.count.div_ceil(shares));
            self.search(job, &numbers, [if k > 0 { visits } else { 0 }, looks], &|search, visits, ledger| {
                shaders::SearchAll {
                    lanes,
                    visits,
                    best: keeping(k),
                    search,
                    width,
                    query_count: queries,
                    shares,
                    steps,
                    done,
                    points: points.values,
                    queries: job.queries.unwrap_or(points).values,
                    ranges: job.ranges,
                    best_keys: &keys,
                    best_numbers: &numbers,
                    ledger,
                }
                .launch(&self.driver, searching(visits));
            });
            done += steps;
            if done >= points.count.div_ceil(4 * shares) {
                break;
            }
        }
        if shares == 1 { Ok([keys, numbers]) } else { self.shortlist(keys, Some(numbers), [queries, shares * k], k) }
    }

    /// Runs `visits` invocations of a search, which each look at about `looks` points or boxes. `launch` makes a dispatch
    /// of some of them. `result` fails if the device cuts one short.
    #[inline(never)]
    fn search(
        &self,
        job: &Nearest,
        result: &Buffer,
        [visits, looks]: [usize; 2],
        launch: &dyn Fn(shaders::Search, usize, &Buffer),
    ) {
        let (limit, count, skips_self) = (job.limit as usize, job.points.count, job.skips_self.into());
        self.driver.in_runs(visits, looks as u64 * (job.width + LOOK_COST) as u64, &|run| {
            let describe =
                Box::new(|_| error!(TooLarge, "this device ends long loops early, and a search was too long"));
            self.check(job.points.values, DType::Int32, result, describe, &|ledger, record| {
                launch(shaders::Search { limit, count, skips_self, start: run.start, record }, run.len(), ledger);
            });
        });
    }
}
