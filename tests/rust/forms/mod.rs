//! Turns a spec into a call and its right answer.

mod dense;
mod moving;
mod reducing;

use crate::args::{Arg, number, object};
use crate::array::Array;
use crate::calls::Call;
use crate::spec::{Form, Spec};
use strew::DType;

pub fn build(spec: &Spec) -> Call {
    let spec = &spec.clone();
    match spec.form {
        Form::Scatter | Form::Segment | Form::Elements | Form::Nd => reducing::scatter(spec),
        Form::Aggregate | Form::Hetero => reducing::aggregate(spec),
        Form::Gather | Form::Expand => moving::gather(spec),
        Form::Softmax => moving::softmax(spec),
        Form::EdgeApply => moving::edge_apply(spec),
        Form::Linear => dense::linear(spec),
        Form::Elementwise => dense::elementwise(spec),
        Form::Activate => dense::activate(spec),
        Form::Cast => dense::cast(spec),
    }
}

/// In one of the integer dtypes that hold it.
fn index(spec: &Spec, shape: &[usize], entries: impl IntoIterator<Item = i64>) -> Arg {
    let entries: Vec<_> = entries.into_iter().collect();
    let dtypes = [DType::Uint8, DType::Int8, DType::Uint16, DType::Int16, DType::Uint32, DType::Int32, DType::Int64];
    let arrays =
        dtypes[spec.below(dtypes.len())..].iter().map(|&dtype| Array::integers(dtype, shape, entries.iter().copied()));
    let holds = |array: &Array| {
        array.values.iter().zip(&entries).all(|(value, entry)| *value == strew::Number::Integer(*entry))
    };
    Array::into_arg(arrays.into_iter().find(holds).unwrap())
}

fn plain_index(spec: &Spec, keys: &[usize]) -> Arg {
    index(spec, &[keys.len()], keys.iter().map(|&key| key as i64))
}

/// Sorts `keys`, and gives their offsets.
fn offsets(spec: &Spec, keys: &mut [usize]) -> Arg {
    keys.sort_unstable();
    index(spec, &[spec.groups + 1], (0..=spec.groups).map(|group| keys.partition_point(|&key| key < group) as i64))
}

/// A key as `bounds` lets it be written, and whether it is then skipped.
fn disguise(spec: &Spec, key: usize, bounds: &str) -> (i64, bool) {
    match bounds {
        "wrap" if spec.below(3) == 0 => (key as i64 - spec.groups as i64, false),
        "skip" if spec.below(3) == 0 => ([-1, spec.groups as i64][spec.below(2)], true),
        _ => (key as i64, false),
    }
}

fn graph(spec: &Spec, src: &[usize], dst: &[usize], sources: usize) -> Arg {
    object(vec![
        ("src", plain_index(spec, src)),
        ("dst", plain_index(spec, dst)),
        ("numSrc", number(sources)),
        ("numDst", number(spec.groups)),
    ])
}

/// The coordinates of each element of a 3-d shape, in order.
fn cells([outer, rows, width]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..outer * rows * width).map(move |i| [i / (rows * width), i / width % rows, i % width])
}

const BOUNDS: [&str; 3] = ["error", "wrap", "skip"];
const BINARY: [&str; 4] = ["add", "sub", "mul", "div"];
