//! The kernels that rest on the sort and the scan: `shaders/sort_keys.wgsl` and the small shaders that finish each op.

use super::launch::{LONGEST_SUM, WORKGROUP, one_each, reading};
use super::{Gpu, positions};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::gpu::runtime::Grid;
use crate::gpu::shaders;
use crate::kernel::*;
use crate::plan::{Fault, describe_unsorted};
use crate::reduce::Reduce;

/// Up to this many words in a row, comparing every pair in it is quicker than a radix sort of all the rows.
const SHORT_ROW: usize = 256;
/// Up to this `k`, keeping the least of a long row is quicker than sorting it.
const SHORT_LIST: usize = 32;
/// Fewer keys than this are not worth a look at their range.
const RANGED: usize = 4096;
/// The keys that a workgroup tallies.
const TALLY_TILE: usize = 16 * WORKGROUP;

/// Keys as the sort takes them.
struct Words {
    keys: Buffer,
    /// How many bits each word of a key uses.
    bits: Vec<u32>,
    ranges: Option<Buffer>,
}

impl Ordering for Gpu {
    fn members(&self, groups: &Groups, by: Option<Keys>) -> Result<Members> {
        let Some(keys) = by else {
            let ordered = self.ordered(groups)?;
            return Ok(Members { order: ordered.order.expect("groups made by keys"), offsets: ordered.offsets });
        };
        let words = self.words_of(keys, [keys.count(), 1], Some(Runs::Groups(groups)))?;
        let sorted = self.sort(&words.keys, &words.bits, words.ranges.as_ref())?;
        // These offsets are not kept with the groups, since a fault in `keys` spoils them too.
        let offsets = self.allocate(groups.count() + 1, 4)?;
        self.owners(groups, &sorted.first_words, Some(&offsets), groups.elements().max(1))?;
        Ok(Members { order: positions(sorted.order, groups.elements(), false), offsets })
    }

    fn first(&self, keys: Keys, runs: Runs, k: usize) -> Result<First> {
        let elements = keys.count();
        let (order, offsets, [count, stride, length]) = match runs {
            Runs::Groups(groups) => {
                let Members { order, offsets } = self.members(groups, Some(keys))?;
                (order.buffer().clone(), Some(offsets), [groups.count(), 0, elements])
            }
            Runs::Rows(length) => {
                let (rows, each) = (elements / length, keys.dtype.size().div_ceil(4));
                let (is_short, has_list) = (length * each <= SHORT_ROW, each == 1 && k <= SHORT_LIST.min(length / 4));
                let words = self.words_of(keys, [elements, 1], (rows > 1 && !is_short && !has_list).then_some(runs))?;
                let order = if has_list {
                    let [_, numbers] = self.shortlist(words.keys, None, [rows, length], k)?;
                    numbers
                } else if is_short {
                    self.rank_rows(&words.keys, each, length)?.order
                } else {
                    self.sort(&words.keys, &words.bits, words.ranges.as_ref())?.order
                };
                (order, None, [rows, if has_list { k } else { length }, length])
            }
        };
        let (visits, offsets) = (count * k, offsets.as_ref());
        let [taken, arg] = self.pair_of_lists(visits)?;
        shaders::First { visits, k, stride, length, order: &order, offsets, positions: &taken, arg: &arg }
            .launch(&self.driver, one_each(visits));
        Ok(First { positions: positions(taken, elements, offsets.is_some()), arg })
    }

    fn quantile(&self, job: &Quantile) -> Result<Buffer> {
        let (visits, units) = (job.members.offsets.size() / 4 - 1, job.q * (1u64 << 32) as f64);
        let out = self.allocate(visits, 4)?;
        shaders::Quantile {
            lanes: 1,
            visits,
            q: units as u32 as usize,
            q_rest: (units - f64::from(units as u32)) as f32,
            ignores_nan: job.ignore_nan.into(),
            fill: u128::from_le_bytes(job.fill.0) as u32 as usize,
            x: job.x,
            order: job.members.order.buffer(),
            offsets: &job.members.offsets,
            out: &out,
        }
        .launch(&self.driver, one_each(visits));
        Ok(out)
    }

    fn distinct(&self, keys: Keys, rows: usize, columns: usize) -> Result<Distinct> {
        const WIDEST: usize = LONGEST_SUM / 2;
        ensure!(columns <= WIDEST, TooLarge, "keys has {columns} columns; the most on WebGPU is {WIDEST}");
        // Rows with no columns are all equal, as their places in one long row are.
        let words = self.words_of(keys, [rows, columns], (columns == 0).then_some(Runs::Rows(rows.max(1))))?;
        let order = &self.sort(&words.keys, &words.bits, words.ranges.as_ref())?.order;
        let marks = self.allocate(rows, 4)?;
        shaders::NewKeys { visits: rows, words: words.bits.len(), keys: &words.keys, order, out: &marks }
            .launch(&self.driver, one_each(rows));
        let [counts, inverse] = self.pair_of_lists(rows)?;
        let [count, examples] = self.compact(&marks, DType::Int32, rows, [order, &counts, &inverse].map(Some))?;
        Ok(Distinct { count, examples: positions(examples, rows, true), counts, inverse })
    }

    fn nonzero(&self, mask: &Buffer) -> Result<[Buffer; 2]> {
        self.compact(mask, DType::Bool, u32::MAX as usize, [None; 3])
    }

    fn tally(&self, keys: &Positions) -> Result<Buffer> {
        let (count, limit, counts) = (keys.count(), keys.limit(), self.zeros(keys.limit())?);
        shaders::Tally { count, limit, tile: TALLY_TILE, keys: keys.buffer(), counts: &counts }
            .launch(&self.driver, Grid { size: WORKGROUP, count: count.div_ceil(TALLY_TILE) });
        Ok(counts)
    }

    fn scan(&self, job: &Scan) -> Result<Buffer> {
        self.scan_items(job, job.x, job.dtype, 1)
    }

    fn clouds(&self, batch: Batch, asking: Batch) -> Result<Buffer> {
        self.find_clouds(batch, asking)
    }

    fn nearest(&self, job: &Nearest) -> Result<[Buffer; 2]> {
        self.find_nearest(job)
    }

    fn farthest(&self, job: &Farthest) -> Result<Buffer> {
        self.find_farthest(job)
    }

    fn places(&self, keys: Keys, values: &Buffer, counts_equals: bool) -> Result<Buffer> {
        let (length, count) = (keys.count(), values.size() / keys.dtype.size());
        let (places, visits) = (self.allocate(count, 4)?, length.max(count));
        let describe = Box::new(|fault: Fault| describe_unsorted(fault.position));
        self.check(keys.values, DType::Int32, &places, describe, &|ledger, record| {
            shaders::Places {
                lanes: 1,
                visits,
                read_keys: reading(keys.dtype, 1),
                read_values: reading(keys.dtype, 1),
                is_float: keys.dtype.is_float().into(),
                counts_equals: counts_equals.into(),
                length,
                count,
                record,
                keys: keys.values,
                values,
                places: &places,
                ledger,
            }
            .launch(&self.driver, one_each(visits));
        });
        Ok(places)
    }
}

impl Gpu {
    /// Room for two lists of `count` words.
    #[inline(never)]
    pub(super) fn pair_of_lists(&self, count: usize) -> Result<[Buffer; 2]> {
        Ok([self.allocate(count, 4)?, self.allocate(count, 4)?])
    }

    fn zeros(&self, count: usize) -> Result<Buffer> {
        self.write_sequence(Sequence::Steps(0), count, 4)
    }

    /// `keys` has `count` rows of `columns`. With `runs`, each key starts with the number of its run.
    fn words_of(&self, keys: Keys, [count, columns]: [usize; 2], runs: Option<Runs>) -> Result<Words> {
        let (dtype, halves, leading) = (keys.dtype, keys.dtype.size() / 8, usize::from(runs.is_some()));
        let read_x = shaders::Read { kind: 0, bits: 8 * dtype.size().min(4), lanes: 1 };
        let mut bits = vec![read_x.bits as u32; leading + (columns << halves)];
        let (groups, length, last_run) = match runs {
            Some(Runs::Groups(groups)) => (Some(groups.positions().buffer()), 1, groups.positions().greatest()),
            Some(Runs::Rows(length)) => (None, length, count.saturating_sub(1) / length),
            None => (None, 1, 0),
        };
        bits[..leading].fill(usize::BITS - last_run.leading_zeros());
        let (words, out) = (bits.len(), self.allocate(count, 4 * bits.len())?);
        let is_ranged = dtype.is_integer() && dtype.size() > 1 && count >= RANGED;
        let ranges = is_ranged.then(|| self.zeros(2 * words)).transpose()?;
        shaders::SortKeys {
            lanes: 1,
            visits: count * words,
            read_x,
            words,
            leading,
            length,
            halves,
            sign: usize::from(dtype.is_signed_integer()) << 31,
            infinity: if dtype == DType::Float16 { 0x7c00_0000 } else { 0x7f80_0000 * usize::from(dtype.is_float()) },
            flip: u32::MAX as usize * usize::from(keys.descending),
            x: keys.values,
            groups,
            keys: &out,
            ranges: ranges.as_ref(),
        }
        .launch(&self.driver, one_each(count * words));
        Ok(Words { keys: out, bits, ranges })
    }

    /// The `k` least entries of each row in ascending order, as their keys and their numbers. `k` is at most 128.
    pub(super) fn shortlist(
        &self,
        mut keys: Buffer,
        mut numbers: Option<Buffer>,
        [rows, mut length]: [usize; 2],
        k: usize,
    ) -> Result<[Buffer; 2]> {
        loop {
            // Each dispatch shortens the rows to an eighth or less.
            let shares = length.div_ceil(8 * k.max(4)).max(1);
            let (visits, [best_keys, best_numbers]) = (rows * shares, self.pair_of_lists(rows * shares * k)?);
            shaders::Shortlist {
                visits,
                best: keeping(k),
                length,
                shares,
                keys: &keys,
                numbers: numbers.as_ref(),
                best_keys: &best_keys,
                best_numbers: &best_numbers,
            }
            .launch(&self.driver, searching(if k > 0 { visits } else { 0 }));
            if shares == 1 {
                return Ok([best_keys, best_numbers]);
            }
            (keys, numbers, length) = (best_keys, Some(best_numbers), shares * k);
        }
    }

    /// How many of `marks` are 1, and the list of them. `shaders/compact.wgsl` tells what the other three are.
    fn compact(
        &self,
        marks: &Buffer,
        dtype: DType,
        padding: usize,
        [order, counts, inverse]: [Option<&Buffer>; 3],
    ) -> Result<[Buffer; 2]> {
        let (length, reduce) = (marks.size() / dtype.size(), Reduce::Sum);
        let job = Scan { x: marks, dtype, reduce, exclusive: false, outer: 1, length, width: 1, segments: None };
        let (sums, count, list) = (&self.scan(&job)?, self.allocate(1, 4)?, self.allocate(length, 4)?);
        let visits = length.max(1);
        shaders::Compact { visits, length, padding, sums, count: &count, list: &list, order, counts, inverse }
            .launch(&self.driver, one_each(visits));
        Ok([count, list])
    }
}

/// A heap of `k` entries. Its room comes in three sizes, to keep the pipelines few.
pub fn keeping(k: usize) -> shaders::Best {
    shaders::Best {
        keeps: shaders::Keeps::Table,
        room: if k <= 8 {
            8
        } else if k <= 32 {
            32
        } else {
            128
        },
        k,
    }
}

/// An invocation for each of `count` heaps. A workgroup ends with its slowest, so a small one wastes less.
pub fn searching(count: usize) -> Grid {
    Grid { size: 64, count: count.div_ceil(64) }
}
