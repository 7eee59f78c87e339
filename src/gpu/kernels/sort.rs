//! `shaders/sort.wgsl`, `shaders/scan.wgsl` and `shaders/rank.wgsl`: a stable radix sort of keys of any width.

use super::Gpu;
use super::launch::{LONGEST_SUM, WORKGROUP, one_each};
use crate::error::Result;
use crate::gpu::runtime::Grid;
use crate::gpu::shaders;
use crate::kernel::Buffer;

/// A workgroup has an invocation for each digit.
const DIGIT_BITS: u32 = WORKGROUP.ilog2();
/// The fewest and the most keys that an invocation takes in a pass. Longer tiles have fewer counts to scan, so they grow
/// once there are `BUSY_TILES` of them, which fill a large GPU.
const ROUNDS: (usize, usize) = (8, 64);
const BUSY_TILES: usize = 512;
/// Up to this many tiles, adding up their counts in each workgroup is quicker than a dispatch to scan them.
const FEW_TILES: usize = 32;
/// Up to this many keys, comparing every pair in one dispatch is quicker than passes.
const FEW_KEYS: usize = 512;
/// Room for digits comes in two sizes. Less leaves more shared memory free, and keeps the pipelines few.
const FEW_DIGITS: usize = 64;
const SCAN_WORKGROUP: usize = 128;

pub struct Sorted {
    /// The elements' numbers, in order of their keys.
    pub order: Buffer,
    /// The first word of each key, in that order.
    pub first_words: Buffer,
}

impl Gpu {
    /// Sorts keys of `bits.len()` words each, the first word most significant. Word `k` uses only its low `bits[k]` bits.
    ///
    /// Each pass orders the keys by one digit and keeps the order of equals, so the least significant digit goes first.
    /// `ranges` are those of `shaders/sort_keys.wgsl`. With them, a pass whose digit is the same in all keys only copies.
    pub(super) fn sort(&self, keys: &Buffer, bits: &[u32], ranges: Option<&Buffer>) -> Result<Sorted> {
        let words = bits.len();
        let count = keys.size() / 4 / words;
        if count <= FEW_KEYS && count * words <= LONGEST_SUM {
            return self.rank_rows(keys, words, count);
        }
        let rounds = (count / (BUSY_TILES * WORKGROUP)).clamp(ROUNDS.0, ROUNDS.1);
        let tiles = count.div_ceil(rounds * WORKGROUP);
        let (stride, grid) = (tiles.next_multiple_of(4), Grid { size: WORKGROUP, count: tiles });
        let mut sorted: Option<Sorted> = None;
        for (word, &bits) in bits.iter().enumerate().rev() {
            let passes = bits.div_ceil(DIGIT_BITS).max(1);
            let digit_bits = bits.div_ceil(passes) as usize;
            for pass in 0..passes as usize {
                let digits = 1 << digit_bits;
                let counts = self.allocate(digits * stride, 4)?;
                let counting = shaders::Sort {
                    room: if digits <= FEW_DIGITS { FEW_DIGITS } else { WORKGROUP },
                    has_order: sorted.is_some().into(),
                    has_totals: (tiles > FEW_TILES).into(),
                    has_ranges: ranges.is_some().into(),
                    ranges: ranges.unwrap_or(keys),
                    count,
                    rounds,
                    tiles,
                    stride,
                    words,
                    word,
                    shift: pass * digit_bits,
                    digits,
                    keys: sorted.as_ref().filter(|_| pass > 0).map_or(keys, |sorted| &sorted.first_words),
                    order: sorted.as_ref().map_or(keys, |sorted| &sorted.order),
                    counts: &counts,
                    totals: None,
                    moved_keys: None,
                    moved_order: None,
                };
                counting.launch(&self.driver, grid);
                let totals = (tiles > FEW_TILES).then(|| self.scan_rows(&counts, digits, tiles)).transpose()?;
                let moved = self.room_for(count)?;
                let (moved_keys, moved_order) = (Some(&moved.first_words), Some(&moved.order));
                shaders::Sort { totals: totals.as_ref().or(Some(keys)), moved_keys, moved_order, ..counting }
                    .launch(&self.driver, grid);
                sorted = Some(moved);
            }
        }
        Ok(sorted.expect("a key has a word"))
    }

    /// Sorts each row of `length` keys by itself, in one dispatch.
    pub(super) fn rank_rows(&self, keys: &Buffer, words: usize, length: usize) -> Result<Sorted> {
        let visits = keys.size() / 4 / words;
        let moved = self.room_for(visits)?;
        shaders::Rank { visits, length, words, keys, moved_keys: &moved.first_words, moved_order: &moved.order }
            .launch(&self.driver, one_each(visits));
        Ok(moved)
    }

    fn room_for(&self, count: usize) -> Result<Sorted> {
        self.pair_of_lists(count).map(|[order, first_words]| Sorted { order, first_words })
    }

    /// Replaces each u32 of `rows` rows by the sum of those before it in its row, and gives the sums of the rows.
    /// A row has `length` numbers, and is padded to a multiple of four.
    fn scan_rows(&self, numbers: &Buffer, rows: usize, length: usize) -> Result<Buffer> {
        let totals = self.allocate(rows, 4)?;
        shaders::Scan { rows, length, stride: length.div_ceil(4), numbers, totals: &totals }
            .launch(&self.driver, Grid { size: SCAN_WORKGROUP, count: rows });
        Ok(totals)
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;
    use crate::gpu::Driver;
    use crate::kernel::{Backend, Source};
    use pollster::block_on;

    /// The counts take each way through: pairs, a few tiles, and a scan of more than one step.
    #[test]
    fn keys_of_any_width_are_sorted_stably() {
        let adapter = block_on(wgpu::Instance::default().request_adapter(&Default::default())).expect("an adapter");
        let (device, queue) = block_on(adapter.request_device(&Default::default())).unwrap();
        let gpu = Gpu::new(Driver::new(device, queue, 1 << 27, 1 << 27));
        for (count, bits) in [(150, &[2, 0, 32][..]), (4097, &[3, 32]), (70_001, &[1, 9, 4]), (1_100_000, &[5])] {
            let word = |at: usize| {
                (at as u64).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32 >> (32 - bits[at % bits.len()])
            };
            let keys: Vec<u32> = (0..count * bits.len()).map(|at| word(at) as u32).collect();
            let mut expected: Vec<u32> = (0..count as u32).collect();
            expected.sort_by_key(|&element| &keys[element as usize * bits.len()..][..bits.len()]);

            let sorted =
                gpu.sort(&gpu.upload(Source::Bytes(bytemuck::cast_slice(&keys))).unwrap(), bits, None).unwrap();
            let compare = move |order: Source| {
                assert!(order.to_block()?.items::<u32>() == expected, "{count} keys");
                Ok(())
            };
            block_on(gpu.read(&sorted.order, Box::new(compare))).unwrap();
        }
    }
}
