//! The contract's reductions, one scalar at a time.

use crate::array::float;
use crate::spec::Spec;
use strew::DType;
use strew::Number::{self, Float, Integer};
use strew::Reduce::{self, *};

/// What arithmetic in `dtype` rounds to. One operation on float32 values is exact enough in f64 to round once.
pub fn round(value: f64, dtype: DType) -> f64 {
    if dtype == DType::Float64 { value } else { f64::from(value as f32) }
}

pub fn binary(op: &str, a: f64, b: f64, dtype: DType) -> f64 {
    let exact = match op {
        "add" => a + b,
        "sub" => a - b,
        "mul" => a * b,
        _ => a / b,
    };
    round(exact, dtype)
}

pub fn default_fill(reduce: Reduce) -> f64 {
    match reduce {
        Prod => 1.0,
        Logsumexp => f64::NEG_INFINITY,
        _ => 0.0,
    }
}

fn integer(number: Number) -> i64 {
    if let Integer(value) = number { value } else { float(number) as i64 }
}

/// In input order, and in blocks: of 256 for a sum in float32, which are added up in float64, and otherwise of 65,536.
fn fold(op: &str, identity: f64, base: Option<f64>, values: &[f64], dtype: DType) -> f64 {
    let (length, between) =
        if op == "add" && dtype != DType::Float64 { (256, DType::Float64) } else { (1 << 16, dtype) };
    let block = |(number, block): (usize, &[f64])| {
        let start = base.filter(|_| number == 0).unwrap_or(identity);
        block.iter().fold(start, |total, &value| binary(op, total, value, dtype))
    };
    round(values.chunks(length).enumerate().map(block).reduce(|a, b| binary(op, a, b, between)).unwrap(), dtype)
}

pub fn logsumexp(values: &[f64]) -> f64 {
    let largest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if largest.is_infinite() { largest } else { largest + values.iter().map(|x| (x - largest).exp()).sum::<f64>().ln() }
}

/// The value of a group with these numbered members, and its winner. `None` if it counts as empty.
pub fn reduce(spec: &Spec, base: Option<Number>, members: &[(usize, Number)]) -> Option<(Number, i64)> {
    let &(_, last) = members.last()?;
    let all = base.map(|base| (0, base)).into_iter().chain(members.iter().copied());
    let floats: Vec<_> = members.iter().map(|(_, value)| float(*value)).collect();
    let integers = || all.clone().map(|(_, value)| integer(value));
    let (count, dtype, start) = (all.clone().count(), spec.dtype, base.map(float));
    let value = match spec.reduce {
        Replace => last,
        Min | Max => {
            let is_nan = |value: Number| float(value).is_nan();
            let beats = |new: Number, old: Number| match (new, old) {
                (Integer(new), Integer(old)) => new != old && (new > old) == (spec.reduce == Max),
                _ if is_nan(new) || is_nan(old) => !is_nan(old),
                _ => new != old && (float(new) > float(old)) == (spec.reduce == Max),
            };
            let counted = all.filter(|(_, value)| !(spec.ignores_nan && is_nan(*value)));
            return counted
                .reduce(|old, new| if beats(new.1, old.1) { new } else { old })
                .map(|(number, value)| (value, number as i64));
        }
        Sum if dtype == DType::Bool => Integer(integers().any(|value| value == 1).into()),
        Sum if !dtype.is_float() => Integer(integers().fold(0, i64::wrapping_add)),
        Prod if !dtype.is_float() => Integer(integers().fold(1, i64::wrapping_mul)),
        Mean if !dtype.is_float() => Integer(integers().map(i128::from).sum::<i128>().div_euclid(count as i128) as i64),
        Sum => Float(fold("add", 0.0, start, &floats, dtype)),
        Prod => Float(fold("mul", 1.0, start, &floats, dtype)),
        Mean => Float(binary("div", fold("add", 0.0, start, &floats, dtype), count as f64, dtype)),
        Logsumexp => Float(logsumexp(&floats)),
        Var | Std => {
            let mean = floats.iter().sum::<f64>() / count as f64;
            let variance = if count > 1 {
                floats.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (count - 1) as f64
            } else {
                0.0
            };
            Float(if spec.reduce == Var { variance } else { variance.sqrt() })
        }
        unknown => panic!("the model has no rule for {unknown}"),
    };
    Some((value, -1))
}
