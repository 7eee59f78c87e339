//! Calls of the ops that count and scan, with the answers of plain loops.

use super::draw::{Draw, Grouped, compare, int32};
use crate::args::{Arg, number, object, text};
use crate::array::{Array, float};
use crate::calls::Call;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::iter::repeat;
use strew::DType::{Bool, Int32};
use strew::Number::{Float, Integer};

pub fn unique(draw: &Draw) -> Call {
    let (columns, dtype) = (draw.pick(&[1, 1, 1, 2, 3, 3, 7, 0]), draw.dtype(|dtype| !dtype.is_float()));
    let rows = draw.size(draw.budget / columns.max(1));
    let shape = if columns == 1 && draw.flip() { vec![rows] } else { vec![rows, columns] };
    let keys = draw.keys(dtype, &shape);
    let mut found = BTreeMap::<Vec<i64>, Vec<usize>>::new();
    for row in 0..rows {
        let key = keys.values[row * columns..][..columns].iter();
        let key = key.map(|&value| if let Integer(value) = value { value } else { unreachable!() });
        found.entry(key.collect()).or_default().push(row);
    }
    let mut inverse = vec![0; rows];
    found.values().enumerate().for_each(|(number, rows)| rows.iter().for_each(|&row| inverse[row] = number));
    let expected = vec![
        int32(&[], [found.len()]),
        Array::integers(dtype, &shape, found.keys().flatten().copied().chain(repeat(0)).take(rows * columns)),
        int32(&[rows], inverse),
        int32(&[rows], found.values().map(Vec::len).chain(repeat(0)).take(rows)),
    ];
    Call { op: "unique", args: vec![keys.into_arg()], expected, slack: [0.0; 2] }
}

pub fn nonzero(draw: &Draw) -> Call {
    let (shape, rarity) = (draw.shape(), draw.pick(&[1, 2, 100, 1 << 30]));
    let count = shape.iter().product();
    let mask = Array::integers(Bool, &shape, (0..count).map(|_| (draw.below(rarity) == 0).into()));
    let trues: Vec<_> = (0..count).filter(|&at| mask.at(at) == 1.0).collect();
    let expected =
        vec![int32(&[], [trues.len()]), int32(&[count], trues.into_iter().chain(repeat(usize::MAX)).take(count))];
    Call { op: "nonzero", args: vec![mask.into_arg()], expected, slack: [0.0; 2] }
}

pub fn bincount(draw: &Draw) -> Call {
    let Grouped { index, members, options } = draw.groups(draw.size(draw.budget), true);
    let expected = vec![int32(&[members.len()], members.iter().map(Vec::len))];
    Call { op: "bincount", args: vec![index, object(options)], expected, slack: [0.0; 2] }
}

/// Floats are summed only if they are short, so that their sums are exact in any order.
pub fn scan(draw: &Draw) -> Call {
    let (shape @ [_, length, inner], dtype) = (draw.shape(), draw.lane_dtype());
    let (reduce, exclusive) = draw.pick(&[("sum", false), ("sum", true), ("min", false), ("max", false)]);
    let x = match reduce == "sum" && dtype.is_float() {
        true => Array::floats(dtype, &shape, (0..shape.iter().product()).map(|_| draw.below(8) as f64 - 3.5)),
        false => draw.keys(dtype, &shape),
    };
    let mut offsets: Vec<_> = (0..draw.size(draw.pick(&[0, 4, 3000]))).map(|_| draw.below(length + 1)).collect();
    offsets.extend([0, length]);
    offsets.sort();

    let (mut running, mut results) = (x.values.clone(), x.values.clone());
    for at in 0..running.len() {
        let before = offsets.binary_search(&(at / inner % length)).is_err().then(|| running[at - inner]);
        running[at] = match (before, running[at]) {
            (None, value) => value,
            (Some(Integer(sum)), Integer(value)) if reduce == "sum" => Integer(sum.wrapping_add(value)),
            (Some(sum), value) if reduce == "sum" => Float(float(sum) + float(value)),
            (Some(best), _) if float(best).is_nan() => best,
            (Some(best), value) => {
                let wanted = if reduce == "min" { Ordering::Less } else { Ordering::Greater };
                if float(value).is_nan() || compare(value, best) == wanted { value } else { best }
            }
        };
        results[at] = if exclusive { before.unwrap_or(Integer(0)) } else { running[at] };
    }
    let mut options = vec![("axis", number(1)), ("reduce", text(reduce))];
    options.extend(exclusive.then_some(("exclusive", Arg::Flag(true))));
    options.extend((reduce == "sum" && !dtype.is_float()).then(|| ("dtype", text(dtype))));
    if offsets.len() > 2 {
        options.push((
            "offsets",
            Array::integers(Int32, &[offsets.len()], offsets.iter().map(|&at| at as i64)).into_arg(),
        ));
    }
    let expected = vec![Array::new(dtype, &shape, results)];
    Call { op: "scan", args: vec![x.into_arg(), object(options)], expected, slack: [0.0; 2] }
}
