//! Programs as text: a line for each step, as in `%2: float32 [3, 4] = mul %0, %1 as [3, 1]`.

use super::{Operand, Pairing, Primitive, Program, Reducing, Step, Value};
use crate::dtype::DType;
use crate::number::Element;
use std::fmt::{self, Display, Formatter};

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for step in &self.steps {
            let typed = |&value: &Value| format!("%{value}: {} {}", self.types[value].dtype, self.types[value].shape);
            let results: Vec<_> = step.results.iter().map(typed).collect();
            writeln!(f, "{} = {}", results.join(", "), self.call(step))?;
        }
        let outputs: Vec<_> = self.outputs.iter().map(|value| format!("%{value}")).collect();
        write!(f, "give {}", outputs.join(", "))
    }
}

impl Program {
    fn call(&self, Step { primitive, operands, ops, .. }: &Step) -> String {
        let operand = |operand: &Operand| match (operand, primitive) {
            (Operand::Array(value, shape), _) if *shape != self.types[*value].shape => format!("%{value} as {shape}"),
            (Operand::Array(value, _), _) => format!("%{value}"),
            (Operand::Index(value), _) => format!("by %{value}"),
            (Operand::Number(number), Primitive::Formula { dtype, .. }) => spell(number, *dtype),
            (Operand::Number(_) | Operand::Parameter(_), _) => "#".into(),
            (Operand::Absent, _) => "_".into(),
        };
        let given = operands.iter().rposition(|operand| *operand != Operand::Absent).map_or(0, |last| last + 1);
        let operands: Vec<_> = operands[..given].iter().map(operand).collect();
        if let Primitive::Fused(_) = primitive {
            return format!("fused({}) {}", ops.join(" "), operands.join(", "));
        }
        format!("{primitive} {}", operands.join(", ")).trim_end().into()
    }
}

fn spell(number: &Element, dtype: DType) -> String {
    let bytes = &number.0[..dtype.size().min(8)];
    match dtype {
        DType::Float32 => bytemuck::pod_read_unaligned::<f32>(bytes).to_string(),
        DType::Float64 => bytemuck::pod_read_unaligned::<f64>(bytes).to_string(),
        DType::Int32 => bytemuck::pod_read_unaligned::<i32>(bytes).to_string(),
        _ => bytemuck::pod_read_unaligned::<i64>(&number.0[..8]).to_string(),
    }
}

/// Its name, and the settings that the shapes do not show.
impl Display for Primitive {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let name = self.name();
        match self {
            Self::Formula { function, .. } => f.write_str(function.name()),
            Self::Slice { start, step, .. } => write!(f, "{name}({start}::{step})"),
            Self::Transpose { axes } => write!(f, "{name}{axes:?}"),
            Self::Reduce(Reducing { reduce, .. }) | Self::Scan { reduce, .. } => write!(f, "{name}({reduce})"),
            Self::Aggregate { reducing, combine } => write!(f, "{name}({}, {combine})", reducing.reduce),
            Self::Pair(Pairing::Each(function)) => write!(f, "{name}({})", function.name()),
            Self::Pair(Pairing::Dot) => write!(f, "{name}(dot)"),
            Self::Softmax { log: true } => write!(f, "{name}(log)"),
            Self::Product { turned, .. } => {
                let [a, b] = turned.map(|is_turned| if is_turned { "ᵀ" } else { "" });
                write!(f, "{name}(a{a}·b{b})")
            }
            _ => f.write_str(name),
        }?;
        match self.clone().activation_mut() {
            Some(Some(activation)) => write!(f, "+{activation}"),
            _ => Ok(()),
        }
    }
}
