//! Calls of the dense ops.

use super::{BINARY, cells};
use crate::args::{object, text};
use crate::array::{Array, float};
use crate::calls::Call;
use crate::model;
use crate::spec::Spec;
use strew::DType::{self, Float32};

type Function = fn(f64) -> f64;

const ACTIVATIONS: [(&str, Function); 5] = [
    ("relu", |x| x.max(0.0)),
    ("elu", |x| if x < 0.0 { x.exp_m1() } else { x }),
    ("leakyRelu", |x| if x < 0.0 { 0.01 * x } else { x }),
    ("sigmoid", |x| 1.0 / (1.0 + (-x).exp())),
    ("tanh", f64::tanh),
];
/// What WGSL allows its `tanh`.
const GPU_SLACK: f64 = 1e-5;

pub fn linear(spec: &Spec) -> Call {
    // Factors multiply and add exactly, so only an activation rounds.
    let (rows, inputs, outputs) = (spec.elements.min(400_000 / spec.groups.max(1)), spec.groups, spec.width);
    let (x, weight, bias) = (spec.factors(&[rows, inputs]), spec.factors(&[outputs, inputs]), spec.factors(&[outputs]));
    let (activation, has_bias) = (ACTIVATIONS.get(spec.variant % 6), spec.variant % 12 < 6);
    let output = |[_, row, column]: [usize; 3]| {
        let products = (0..inputs).map(|k| x.at(row * inputs + k) * weight.at(column * inputs + k));
        let sum = products.sum::<f64>() + if has_bias { bias.at(column) } else { 0.0 };
        activation.map_or(sum, |(_, function)| function(sum))
    };
    let expected = vec![Array::floats(Float32, &[rows, outputs], cells([1, rows, outputs]).map(output))];
    let options = activation
        .map(|(name, _)| ("activation", text(name)))
        .into_iter()
        .chain(has_bias.then_some(("bias", Array::into_arg(bias))));
    Call {
        op: "linear",
        args: vec![Array::into_arg(x), Array::into_arg(weight), object(options)],
        expected,
        slack: [spec.slack(2), GPU_SLACK],
    }
}

pub fn elementwise(spec: &Spec) -> Call {
    let (op, full) = (BINARY[spec.variant % 4], [spec.outer, spec.elements, spec.width]);
    // Each axis is in both operands or in one. The last is chosen by the variant, and the others by the seed.
    let holders = [spec.below(3), spec.below(3), spec.variant / 4 % 3];
    let shape = |absent: usize| -> [usize; 3] {
        std::array::from_fn(|axis| if holders[axis] == absent { 1 } else { full[axis] })
    };
    let (a, b) = (spec.values(&shape(1)), spec.factors(&shape(2)));
    let pick = |array: &Array, cell: [usize; 3]| {
        array.at((0..3).fold(0, |at, axis| at * array.shape[axis] + cell[axis] % array.shape[axis]))
    };
    let expected = vec![Array::floats(
        Float32,
        &full,
        cells(full).map(|cell| model::binary(op, pick(&a, cell), pick(&b, cell), Float32)),
    )];
    Call {
        op: "elementwise",
        args: vec![Array::into_arg(a), Array::into_arg(b), object(vec![("op", text(op))])],
        expected,
        slack: [0.0, spec.slack(3)],
    }
}

pub fn activate(spec: &Spec) -> Call {
    let ((name, function), shape) = (ACTIVATIONS[spec.variant % 5], [spec.elements, spec.width]);
    let values = spec.values(&shape);
    let x =
        Array::floats(Float32, &shape, values.values.iter().map(|x| float(*x) * [1e-4, 1.0, 1.0, 50.0][spec.below(4)]));
    let expected = vec![Array::floats(Float32, &shape, x.values.iter().map(|x| function(float(*x))))];
    Call {
        op: "activate",
        args: vec![Array::into_arg(x), object(vec![("activation", text(name))])],
        expected,
        slack: [spec.slack(2), GPU_SLACK],
    }
}

pub fn cast(spec: &Spec) -> Call {
    let shape = [spec.elements, spec.width];
    let to = if spec.dtype == Float32 { [DType::Float16, DType::Bfloat16][spec.variant % 2] } else { Float32 };
    let bytes: Vec<_> = (0..spec.elements * spec.width * spec.dtype.size())
        .map(|_| spec.bits() as u8 & if spec.dtype == DType::Bool { 1 } else { 255 })
        .collect();
    let x = Array::from_bytes(spec.dtype, &shape, &bytes);
    let expected = vec![Array::floats(to, &shape, x.values.iter().map(|x| float(*x)))];
    let rounds = if spec.dtype.is_integer() { spec.slack(1) } else { 0.0 };
    Call {
        op: "cast",
        args: vec![Array::into_arg(x), text(to)],
        expected,
        slack: [if spec.dtype == DType::Int64 { rounds } else { 0.0 }, rounds],
    }
}
