//! Seeded sizes and values.

use crate::args::{Arg, number, text};
use crate::array::{Array, float};
use std::cell::Cell;
use std::cmp::Ordering;
use strew::DType::{self, *};
use strew::Number::{self, Float, Integer};

/// Each vector, leaf, small sort, workgroup, tile, piece and long run has one of these sizes.
const EDGES: [usize; 12] = [4, 8, 16, 64, 128, 256, 512, 1024, 2048, 4096, 65_536, 262_144];

pub struct Draw {
    state: Cell<u64>,
    pub budget: usize,
    is_gpu: bool,
}

/// An index, and what it means.
pub struct Grouped {
    pub index: Arg,
    /// The elements of each group, in input order.
    pub members: Vec<Vec<usize>>,
    pub options: Vec<(&'static str, Arg)>,
}

impl Draw {
    pub fn new(seed: u64, budget: usize, is_gpu: bool) -> Self {
        Self { state: Cell::new(seed), budget, is_gpu }
    }

    pub fn bits(&self) -> u64 {
        crate::spec::splitmix(&self.state)
    }

    pub fn below(&self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }

    pub fn flip(&self) -> bool {
        self.below(2) == 0
    }

    pub fn pick<T: Copy>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// At most `most`.
    pub fn size(&self, most: usize) -> usize {
        let size = match self.below(6) {
            0 => self.below(8),
            1 => self.below(700),
            2 => most - self.below(most / 16 + 1),
            _ => self.pick(&EDGES) - 1 + self.below(3),
        };
        if size <= most { size } else { self.below(most + 1) }
    }

    /// `[outer, length, inner]`.
    pub fn shape(&self) -> [usize; 3] {
        let length = self.size(self.budget);
        let inner = if self.flip() { 1 } else { self.size((self.budget / length.max(1)).min(700)) };
        [if self.flip() { 1 } else { self.size(self.budget / (length.max(1) * inner.max(1))) }, length, inner]
    }

    /// One that the engine computes with.
    pub fn dtype(&self, is_wanted: impl Fn(DType) -> bool) -> DType {
        let all = [DType::all(), &[Float32, Float32, Int32, Int64]].concat();
        let is_taken = |&dtype: &DType| is_wanted(dtype) && !dtype.is_complex() && !(self.is_gpu && dtype == Float64);
        self.pick(&all.into_iter().filter(is_taken).collect::<Vec<_>>())
    }

    pub fn lane_dtype(&self) -> DType {
        self.pick(&[Float32, Int32, Float64, Int64][..if self.is_gpu { 2 } else { 4 }])
    }

    /// Keys of every bit pattern, of a narrow range, of a few far-apart clumps, all equal, or in order already.
    pub fn keys(&self, dtype: DType, shape: &[usize]) -> Array {
        let (kind, count, range) = (self.below(7), shape.iter().product(), 1 << self.below(20));
        let clumps = [self.bits(), self.bits(), self.bits()];
        let special = |size| Float(self.pick(&[f64::NAN, -f64::NAN, f64::INFINITY, -f64::INFINITY, 0.0, -0.0, size]));
        if kind < 2 && dtype != Bool {
            let bits = |_| if kind == 0 { self.bits() } else { self.pick(&clumps) ^ self.below(range) as u64 };
            let bytes = (0..count).map(bits).flat_map(|bits| bits.to_le_bytes()[..dtype.size()].to_vec());
            return Array::from_bytes(dtype, shape, &bytes.collect::<Vec<_>>());
        }
        let key = |at: usize| match kind {
            _ if dtype == Bool => Integer(self.below(2) as i64),
            2 if dtype.is_float() => special(1e-40),
            3 => Integer(clumps[0] as i64 >> 50),
            4 => Integer(at as i64 / 3 * (clumps[0] as i64 >> 63 | 1)),
            _ => Integer(self.below(range) as i64 - range as i64 / 2),
        };
        Array::new(dtype, shape, (0..count).map(key))
    }

    /// An index of `count` entries. It may have a hub, and with `may_skip` entries out of range.
    pub fn groups(&self, count: usize, may_skip: bool) -> Grouped {
        let (size, hub, skips) = (self.size(5000).max(1), self.pick(&[0, 0, 95]), may_skip && self.flip());
        let entry = |_| match self.below(100) {
            chance if chance < hub => size as i64 / 2,
            99 if skips => self.pick(&[-1, size as i64]),
            _ => self.below(size) as i64,
        };
        let (entries, mut members): (Vec<_>, _) = ((0..count).map(entry).collect(), vec![Vec::new(); size]);
        for (element, &entry) in entries.iter().enumerate().filter(|(_, entry)| (0..size as i64).contains(entry)) {
            members[entry as usize].push(element);
        }
        let mut options = vec![("size", number(size))];
        options.extend(skips.then(|| ("bounds", text("skip"))));
        Grouped { index: Array::integers(self.pick(&[Int32, Int64]), &[count], entries).into_arg(), members, options }
    }
}

/// The contract's order: -0 equals +0, and NaN is above everything.
pub fn compare(a: Number, b: Number) -> Ordering {
    match (a, b) {
        (Integer(a), Integer(b)) => a.cmp(&b),
        _ => float(a).partial_cmp(&float(b)).unwrap_or(float(a).is_nan().cmp(&float(b).is_nan())),
    }
}

pub fn int32(shape: &[usize], values: impl IntoIterator<Item = usize>) -> Array {
    Array::integers(Int32, shape, values.into_iter().map(|value| (value as isize) as i64))
}
