//! Calls of `nearest`, with the answers of measuring every pair.

use super::draw::{Draw, int32};
use crate::args::{Arg, number, object};
use crate::array::Array;
use crate::calls::Call;
use std::iter::repeat;
use strew::DType::{Float32, Int16, Int32, Int64};
use strew::Number::Float;

/// To float32's 24 bits, but with float64's range.
fn rounded(value: f64) -> f64 {
    let power = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
    if value == 0.0 { 0.0 } else { f64::from((value / power) as f32) * power }
}

/// Whole numbers times `scale`, so that many distances are equal: spread out, repeated, or on a line. With `clumps`, at
/// very different scales. A few may not be finite.
fn cloud(draw: &Draw, shape: [usize; 2], scale: f64, clumps: bool) -> Array {
    let (kind, rarity, mut values) = (draw.below(4), draw.pick(&[40, 1 << 20]), Vec::new());
    for _ in 0..shape[0] {
        let (along, zoom) = (draw.below(200), if clumps { draw.pick(&[1e-9, 1.0, 1.0, 1.0, 1e4, 1e9]) } else { 1.0 });
        values.extend((0..shape[1]).map(|_| match [draw.below(200), draw.below(200), draw.below(2), along][kind] {
            _ if draw.below(rarity * shape[1]) == 0 => draw.pick(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY]),
            whole => (whole as f64 - 100.0) * scale * zoom,
        }));
    }
    Array::floats(Float32, &shape, values)
}

fn batch(draw: &Draw, count: usize, clouds: usize) -> Array {
    let mut numbers: Vec<_> = (0..count).map(|_| 3 * draw.below(clouds) as i64 - 4).collect();
    numbers.sort();
    Array::integers(draw.pick(&[Int16, Int32, Int64]), &[count], numbers)
}

pub fn nearest(draw: &Draw) -> Call {
    let (width, count) = (draw.pick(&[0, 1, 2, 2, 3, 3, 3, 3, 4, 7, 12, 13, 32]), draw.size(draw.budget));
    let (k, has_queries, includes_self) = (draw.pick(&[0, 1, 3, 8, 9, 16, 33, 128]), draw.flip(), draw.flip());
    let asking = if has_queries { draw.size(draw.budget / 2) } else { count };
    // The squares of the smallest and the largest scale are beyond float32.
    let scale = 2f64.powi(draw.pick(&[0, 0, 0, -47, 43, -80, 80]));
    // Only the trees promise the order in which inexact squares are added.
    let clumps = width <= 3 && asking > 64 && draw.flip();
    let points = cloud(draw, [count, width], scale, clumps);
    let queries = if has_queries { cloud(draw, [asking, width], scale, clumps) } else { points.clone() };
    let (clouds, radius) =
        (draw.pick(&[1, 1, 3, 100]), draw.pick(&[f64::INFINITY, f64::INFINITY, 1.0, 25.0, 0.0]) * scale);
    let numbers = batch(draw, count, clouds);
    let query_numbers = if has_queries { batch(draw, asking, clouds) } else { numbers.clone() };

    let neighbors = |query: usize| {
        let square = |point: usize| {
            let gaps =
                (0..width).map(|axis| rounded(points.at(point * width + axis) - queries.at(query * width + axis)));
            (gaps.fold(0.0, |sum, gap| rounded(sum + rounded(gap * gap))), point)
        };
        let may_find = |&point: &usize| {
            numbers.at(point) == query_numbers.at(query) && (has_queries || includes_self || point != query)
        };
        let mut found: Vec<_> =
            (0..count).filter(may_find).map(square).filter(|pair| pair.0 < radius * radius).collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.into_iter().chain(repeat((f64::INFINITY, usize::MAX))).take(k)
    };
    let (squares, index): (Vec<_>, Vec<_>) = (0..asking).flat_map(neighbors).unzip();
    let distance = Array::floats(Float32, &[asking, k], squares.into_iter().map(f64::sqrt));

    let mut options = vec![("k", number(k)), ("radius", Arg::Number(Float(radius)))];
    options.push(if has_queries { ("queries", queries.into_arg()) } else { ("includeSelf", Arg::Flag(includes_self)) });
    if clouds > 1 {
        options.push(("batch", numbers.into_arg()));
        options.extend(has_queries.then(|| ("queryBatch", query_numbers.into_arg())));
    }
    let expected = vec![int32(&[asking, k], index), distance];
    Call { op: "nearest", args: vec![points.into_arg(), object(options)], expected, slack: [0.0, 1e-6] }
}
