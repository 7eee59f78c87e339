//! The ops that take no index, on seeded shapes and dtypes, against a model that works on one cell at a time.
//!
//! Values are small whole numbers, so sums are exact in any order and there are many ties.

use crate::args::read_bytes;
use crate::array::Array;
use crate::spec::runner;
use proptest::prelude::*;
use proptest::sample::select;
use strew::DType::{self, *};
use strew::*;

/// Lengths on both sides of a vector, a tile, a batch and a workgroup.
const LENGTHS: [usize; 22] = [0, 1, 1, 2, 3, 3, 4, 5, 7, 8, 15, 16, 17, 23, 24, 33, 64, 65, 130, 257, 513, 2049];
const KINDS: usize = 10;

#[derive(Clone, Debug)]
struct Case {
    kind: usize,
    shape: Vec<usize>,
    dtype: DType,
    /// Chooses everything else.
    seed: usize,
}

fn cases(elements: std::ops::Range<usize>) -> impl Strategy<Value = Case> {
    let shape = prop::collection::vec(select(&LENGTHS[..]), 1..5).prop_filter("size", move |shape| {
        elements.contains(&shape.iter().fold(1usize, |count, &size| count.saturating_mul(size.max(1))))
    });
    let dtype = select(&[Float32, Float32, Int32, Uint8, Int16, Int64][..]);
    (0..KINDS, shape, dtype, 0..1usize << 16).prop_map(|(kind, shape, dtype, seed)| Case { kind, shape, dtype, seed })
}

fn build(dtype: DType, shape: &[usize], value: impl Fn(&[usize]) -> f64) -> Array {
    let mut cell = vec![0; shape.len()];
    let values = (0..shape.iter().product()).map(|mut flat: usize| {
        for (place, size) in cell.iter_mut().zip(shape).rev() {
            (*place, flat) = (flat % size, flat / size);
        }
        value(&cell)
    });
    Array::floats(dtype, shape, values)
}

/// An axis of length 1 is broadcast.
fn at(x: &Array, cell: &[usize]) -> f64 {
    x.at(cell.iter().zip(&x.shape).fold(0, |flat, (place, size)| flat * size + place % size))
}

fn with(list: &[usize], axis: usize, value: usize) -> Vec<usize> {
    [&list[..axis], &[value], &list[axis + 1..]].concat()
}

impl Case {
    fn array(&self, dtype: DType, shape: &[usize], salt: usize) -> Array {
        let hash = |cell: &[usize]| {
            cell.iter().fold((self.seed + salt) as u32, |h, &k| (h ^ h >> 15 ^ k as u32).wrapping_mul(0x9e37_79b1))
        };
        build(dtype, shape, |cell| f64::from(hash(cell) >> if dtype == Bool { 31 } else { 29 }))
    }

    /// Gives the engine's result, the model's, and how far apart they may be.
    fn run(&self, engine: &Engine) -> Result<(Array, Array, f64)> {
        let Self { kind, ref shape, seed, .. } = *self;
        let dtype = if kind >= 7 || kind == 0 && self.dtype != Int32 { Float32 } else { self.dtype };
        let (x, rank, axis) = (self.array(dtype, shape, 0), shape.len(), seed % shape.len());
        let upload = |array: &Array| engine.upload(array.clone().into_arg().input().unwrap());
        let (tensor, length, k) = (upload(&x)?, shape[axis], axis as i64);
        // The shape with some axes broadcast.
        let thin = |bits: usize| (0..rank).map(|k| if bits >> k & 1 == 0 { shape[k] } else { 1 }).collect::<Vec<_>>();
        let line = |cell: &[usize]| (0..length).map(|j| at(&x, &with(cell, axis, j))).collect::<Vec<_>>();
        let (result, expected) = match kind {
            0 => {
                let y = self.array(dtype, &thin(seed >> 2), 1);
                (upload(&y)?.sub(&tensor)?, build(dtype, shape, |cell| at(&y, cell) - at(&x, cell)))
            }
            1 => {
                let (mask, y) = (self.array(Bool, &thin(seed >> 2), 1), self.array(dtype, &thin(seed >> 6), 2));
                let expected = build(dtype, shape, |cell| at(if at(&mask, cell) > 0.0 { &x } else { &y }, cell));
                (engine.choose(upload(&mask)?, &tensor, upload(&y)?)?, expected)
            }
            2 => {
                let mut axes: Vec<_> = (0..rank).map(|k| (k + seed / 4) % rank).collect();
                axes.swap(0, axis);
                let source = |cell: &[usize]| {
                    (0..rank).map(|k| cell[axes.iter().position(|&a| a == k).unwrap()]).collect::<Vec<_>>()
                };
                let (order, turned): (Vec<_>, Vec<_>) = axes.iter().map(|&k| (k as i64, shape[k])).unzip();
                (
                    tensor.transpose(TransposeOptions::default().axes(&order))?,
                    build(dtype, &turned, |cell| at(&x, &source(cell))),
                )
            }
            3 => {
                let (start, step) = (length.min(seed / 4 % 3), 1 + seed / 16 % 3);
                let part = tensor.slice(SliceOptions::default().axis(k).start(start as i64).step(step as i64))?;
                let source = |j: usize| if j < length { j } else { start + (j - length) * step };
                let joined = with(shape, axis, length + (length - start).div_ceil(step));
                let expected = build(dtype, &joined, |cell| at(&x, &with(cell, axis, source(cell[axis]))));
                (engine.concat([&tensor, &part], ConcatOptions::default().axis(k))?, expected)
            }
            4 => {
                let (y, to) = (self.array(dtype, &thin(seed >> 2), 1), [Int8, Uint32, Float16, Float32][seed / 64 % 4]);
                (upload(&y)?.broadcast_to(shape)?.cast(to)?, build(to, shape, |cell| at(&y, cell)))
            }
            5 => {
                let expected =
                    build(dtype, &with(shape, axis, 1), |cell| line(cell).iter().fold(0.0, |sum, value| sum + value));
                let along = ReduceOptions::default().axis(k).keep_dims(true);
                (tensor.sum(if dtype.is_float() { along } else { along.dtype(dtype) })?, expected)
            }
            6 => {
                let winner =
                    |line: Vec<f64>| (0..length).rev().max_by_key(|&j| line[j] as i64).map_or(-1.0, |j| j as f64);
                let expected = build(Int32, &with(shape, axis, 1), |cell| winner(line(cell)));
                (tensor.argmax(ReduceArgOptions::default().axis(k).keep_dims(true))?, expected)
            }
            7 => {
                let sums =
                    build(Float64, &with(shape, axis, 1), |cell| line(cell).iter().map(|value| value.exp()).sum());
                let expected = build(dtype, shape, |cell| at(&x, cell) - at(&sums, cell).ln());
                (tensor.softmax(SoftmaxOptions::default().axis(k).log(true))?, expected)
            }
            8 => {
                let (last, width) = (rank - 1, shape[rank - 1]);
                let moment = |power: i32| {
                    let term = |cell: &[usize], j| at(&x, &with(cell, last, j)).powi(power) / width as f64;
                    build(Float64, &with(shape, last, 1), |cell| (0..width).map(|j| term(cell, j)).sum())
                };
                let (means, squares) = (moment(1), moment(2));
                let root = |cell: &[usize]| (at(&squares, cell) - at(&means, cell).powi(2) + 0.25).sqrt();
                let expected = build(dtype, shape, |cell| (at(&x, cell) - at(&means, cell)) / root(cell));
                (engine.layer_norm(&tensor, LayerNormOptions::default().eps(0.25))?, expected)
            }
            _ => return self.product(engine),
        };
        Ok((read(&result)?, expected, if kind >= 7 { 2e-5 } else { 0.0 }))
    }

    /// The shape's last lengths are the rows, the depth and the columns. Any before them is a batch.
    fn product(&self, engine: &Engine) -> Result<(Array, Array, f64)> {
        let [.., batch, rows, depth, columns] = *[&[1; 3], &self.shape[..]].concat() else { unreachable!() };
        let turns = [self.seed & 1 == 1, self.seed & 2 == 2];
        let stored = |batch, [i, j]: [usize; 2], is_turned: bool| if is_turned { [batch, j, i] } else { [batch, i, j] };
        let a = self.array(Float32, &stored(if self.seed & 4 == 0 { batch } else { 1 }, [rows, depth], turns[0]), 0);
        let b = self.array(Float32, &stored(batch, [depth, columns], turns[1]), 1);
        let expected = build(Float32, &[batch, rows, columns], |cell| {
            let term =
                |k| at(&a, &stored(cell[0], [cell[1], k], turns[0])) * at(&b, &stored(cell[0], [k, cell[2]], turns[1]));
            (0..depth).fold(0.0, |sum, k| sum + term(k))
        });
        let (a, b) = (a.into_arg(), b.into_arg());
        let options = MatmulOptions::default().transpose_a(turns[0]).transpose_b(turns[1]);
        Ok((read(&engine.matmul(a.input().unwrap(), b.input().unwrap(), options)?)?, expected, 0.0))
    }
}

fn read(tensor: &Tensor) -> Result<Array> {
    Ok(Array::from_bytes(tensor.dtype(), tensor.shape(), &read_bytes(tensor)?))
}

/// Tries `count` cases, each with a number of elements in the range.
pub fn agree_with_the_model(engine: &Engine, count: u32, elements: std::ops::Range<usize>) {
    let outcome = runner(count).run(&cases(elements), |case| {
        let (result, expected, slack) = case.run(engine).unwrap();
        result.check(&expected, slack).map_err(TestCaseError::fail)
    });
    outcome.unwrap();
    pollster::block_on(engine.sync()).unwrap();
    assert_eq!(engine.memory().bytes, 0);
}

tests! {
    fn formulas_agree_with_the_model() {
        agree_with_the_model(&Engine::cpu(), 800, 1..30_000);
    }
}

#[cfg(not(target_arch = "wasm32"))]
#[test]
fn formulas_agree_with_the_model_on_threads() {
    agree_with_the_model(&Engine::cpu_with_threads(3), 12, 530_000..700_000);
}
