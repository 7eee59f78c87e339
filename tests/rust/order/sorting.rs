//! Calls of the ops that sort, with the answers of the standard library's stable sort.

use super::draw::{Draw, Grouped, compare, int32};
use crate::args::{Arg, number, object, text};
use crate::array::Array;
use crate::calls::Call;
use strew::DType;
use strew::Number::{Float, Integer};

fn sorted(x: &Array, mut elements: Vec<usize>, descending: bool) -> Vec<usize> {
    elements.sort_by(
        |&a, &b| if descending { compare(x.values[b], x.values[a]) } else { compare(x.values[a], x.values[b]) },
    );
    elements
}

/// `sort` or `topK`.
pub fn along(draw: &Draw) -> Call {
    let ([outer, length, inner], descending, is_whole) = (draw.shape(), draw.flip(), draw.flip());
    let x = draw.keys(draw.dtype(|_| true), &[outer, length, inner]);
    let k = if is_whole { length } else { draw.size(length.min(draw.pick(&[3, 33, usize::MAX]))) };
    let mut taken = vec![0; outer * k * inner];
    for (slice, column) in (0..outer).flat_map(|slice| (0..inner).map(move |column| (slice, column))) {
        let line = (0..length).map(|at| (slice * length + at) * inner + column).collect();
        for (rank, &element) in sorted(&x, line, descending)[..k].iter().enumerate() {
            taken[(slice * k + rank) * inner + column] = element;
        }
    }
    let shape = [outer, k, inner];
    let values = Array::new(x.dtype, &shape, taken.iter().map(|&element| x.values[element]));
    let expected = vec![values, int32(&shape, taken.iter().map(|element| element / inner % length))];
    let (op, options) = match is_whole {
        true => ("sort", object([("axis", number(1)), ("descending", Arg::Flag(descending))])),
        false => ("topK", object([("axis", number(1)), ("largest", Arg::Flag(descending)), ("k", number(k))])),
    };
    Call { op, args: vec![x.into_arg(), options], expected, slack: [0.0; 2] }
}

pub fn group_by(draw: &Draw) -> Call {
    let (count, descending) = (draw.size(draw.budget), draw.flip());
    let Grouped { index, mut members, mut options } = draw.groups(count, false);
    if draw.below(4) > 0 {
        let by = draw.keys(draw.dtype(|_| true), &[count]);
        members = members.into_iter().map(|group| sorted(&by, group, descending)).collect();
        options.extend([("by", by.into_arg()), ("descending", Arg::Flag(descending))]);
    }
    let mut offsets = vec![0];
    members.iter().for_each(|group| offsets.push(offsets[offsets.len() - 1] + group.len()));
    let expected = vec![int32(&[count], members.concat()), int32(&[offsets.len()], offsets)];
    Call { op: "groupBy", args: vec![index, object(options)], expected, slack: [0.0; 2] }
}

pub fn top_of_groups(draw: &Draw) -> Call {
    let (count, largest) = (draw.size(draw.budget), draw.flip());
    let (x, Grouped { index, members, mut options }) =
        (draw.keys(draw.dtype(|_| true), &[count]), draw.groups(count, true));
    let shape = [members.len(), draw.size(draw.pick(&[5, draw.budget / members.len()]))];
    let first = |group| sorted(&x, group, largest).into_iter().chain(std::iter::repeat(usize::MAX)).take(shape[1]);
    let taken: Vec<_> = members.into_iter().flat_map(first).collect();
    let values = taken.iter().map(|&element| x.values.get(element).copied().unwrap_or(Integer(1)));
    let expected = vec![Array::new(x.dtype, &shape, values), int32(&shape, taken)];
    options.extend([("k", number(shape[1])), ("largest", Arg::Flag(largest)), ("fill", number(1))]);
    Call { op: "scatterTopK", args: vec![x.into_arg(), index, object(options)], expected, slack: [0.0; 2] }
}

pub fn quantiles(draw: &Draw) -> Call {
    let (count, dtype, ignores_nan) = (draw.size(draw.budget), draw.dtype(DType::is_float), draw.flip());
    let q = draw.pick(&[0.0, 0.1, 0.5, 0.5, 1.0 / 3.0, 0.999, 1.0]);
    let (Grouped { index, members, mut options }, rarity) = (draw.groups(count, true), draw.pick(&[3, 1000, 1 << 30]));
    let value = |_| if draw.below(rarity) == 0 { f64::NAN } else { draw.below(4096) as f64 / 512.0 - 4.0 };
    let x = Array::floats(dtype, &[count], (0..count).map(value));
    let quantile = |group| {
        let mut values: Vec<_> = sorted(&x, group, false).into_iter().map(|element| x.at(element)).collect();
        values.retain(|value| !(ignores_nan && value.is_nan()));
        let Some(last) = values.last() else { return 7.0 };
        let position = q * (values.len() - 1) as f64;
        let (low, high) = (values[position as usize], values[position.ceil() as usize]);
        if last.is_nan() { f64::NAN } else { low + (high - low) * position.fract() }
    };
    let expected = vec![Array::floats(dtype, &[members.len()], members.into_iter().map(quantile))];
    options.extend([("q", Arg::Number(Float(q))), ("fill", number(7))]);
    options.extend(ignores_nan.then(|| ("nan", text("ignore"))));
    // One rounding to the dtype.
    let slack = match dtype {
        DType::Bfloat16 => 8e-3,
        DType::Float16 => 1e-3,
        DType::Float32 => 1e-6,
        _ => 1e-15,
    };
    Call { op: "scatterQuantile", args: vec![x.into_arg(), index, object(options)], expected, slack: [slack; 2] }
}
