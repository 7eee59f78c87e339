//! The shapes and dtypes of each primitive's results. Ops have checked the operands, so only a size can be wrong here.

use super::{Primitive, Reducing};
use crate::dtype::DType::{self, Bool, Float32, Int32};
use crate::error::Result;
use crate::kernel::Wanted;
use crate::shape::{MAX_RANK, Shape};

/// An array, or an index. An index has one entry for each element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    pub shape: Shape,
    pub dtype: DType,
    /// For an index, the number of groups.
    pub groups: Option<usize>,
    /// For an index, whether it lists each element's group, and is not the offsets of segments.
    pub is_keys: bool,
    /// For an index that may skip elements. Those that skip the same ones, as a graph's two ends do, have the same.
    pub skips: Option<usize>,
}

impl Type {
    /// What stands for a plain number, or for an operand that is absent.
    pub const NOTHING: Self = Self::array(Shape::SCALAR, Bool);

    pub const fn array(shape: Shape, dtype: DType) -> Self {
        Self { shape, dtype, groups: None, is_keys: false, skips: None }
    }

    pub fn bytes(&self) -> usize {
        self.shape.count().saturating_mul(self.dtype.size())
    }
}

/// The shape that two others broadcast to, given that they do.
fn broadcast(a: &[usize], b: &[usize]) -> Result<Shape> {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    let mut dims = [1; MAX_RANK];
    for (axis, &size) in long.iter().enumerate() {
        let other = (axis + short.len()).checked_sub(long.len()).map_or(1, |axis| short[axis]);
        dims[axis] = if size == 1 { other } else { size };
    }
    Shape::new(&dims[..long.len()])
}

impl Primitive {
    pub fn results(&self, operands: &[Type]) -> Result<Vec<Type>> {
        let [first, second] = [0, 1].map(|at| operands.get(at).unwrap_or(&Type::NOTHING));
        let (x, dtype, groups) = (&first.shape, first.dtype, second.groups.unwrap_or(1));
        let array = |dims: &[usize], dtype| Ok(Type::array(Shape::new(dims)?, dtype));
        let one = |dims: &[usize], dtype| Ok(vec![array(dims, dtype)?]);
        let reduced = |dims: &[usize], how: &Reducing| {
            let values = array(dims, how.exact.map_or(dtype, |exact| exact.result))?;
            Ok(if how.winners { vec![values, Type { dtype: Int32, ..values }] } else { vec![values] })
        };
        match self {
            Self::Generate { shape, dtype, .. } => one(shape, *dtype),
            Self::Formula { function, dtype } => {
                let shape = operands[1..].iter().try_fold(*x, |shape, other| broadcast(&shape, &other.shape))?;
                Ok(vec![Type::array(shape, function.result(*dtype).expect("a dtype that the function takes"))])
            }
            Self::Cast(dtype) => one(x, *dtype),
            Self::Guard(_) | Self::Softmax { .. } | Self::LayerNorm { .. } | Self::Scan { .. } => Ok(vec![*first]),
            Self::Vet(_) => Ok([&[array(&[], Bool)?, *first], operands].concat()),

            Self::Slice { count, .. } => one(&[x[0], *count, x[2]], dtype),
            Self::Concat => {
                let length = operands.iter().fold(0usize, |length, part| length.saturating_add(part.shape[1]));
                one(&[x[0], length, x[2]], dtype)
            }
            Self::Transpose { axes } => one(&axes.iter().map(|&axis| x[axis]).collect::<Vec<_>>(), dtype),
            Self::Broadcast(shape) => one(shape, dtype),

            Self::Gather { .. } => one(&[x[0], second.shape[0], x[2]], dtype),
            Self::Pick { .. } => one(&second.shape, dtype),
            Self::Place { length } => one(&[x[0], *length, x[2]], dtype),

            Self::Reduce(how) => reduced(&[x[0], groups, x[2]], how),
            Self::Aggregate { reducing, .. } => reduced(&[groups, x[1]], reducing),
            Self::Pair(_) => one(&[operands[2].shape[0], x[1]], dtype),
            Self::Attend { .. } => one(&[groups, x[1], x[2]], dtype),

            Self::Product { turned, .. } => {
                let ((a_batch, a), (b_batch, b)) = (x.matrices(), second.shape.matrices());
                let sides = [a[usize::from(turned[0])], b[usize::from(!turned[1])]];
                Ok(vec![Type::array(Shape::join(&[&broadcast(a_batch, b_batch)?, &sides])?, dtype)])
            }

            Self::First { k, .. } => {
                let dims = [second.groups.unwrap_or(x[0]), *k];
                Ok(vec![array(&dims, dtype)?, array(&dims, Int32)?])
            }
            Self::Members { .. } => Ok(vec![array(x, Int32)?, array(&[first.groups.unwrap_or(0) + 1], Int32)?]),
            Self::Quantile { .. } => one(&[groups], dtype),
            Self::Tally => one(first.groups.as_slice(), Int32),
            Self::Distinct => Ok(vec![array(&[], Int32)?, *first, array(&x[..1], Int32)?, array(&x[..1], Int32)?]),
            Self::Nonzero => Ok(vec![array(&[], Int32)?, array(&[x.count()], Int32)?]),
            Self::Search { .. } => one(&second.shape, Int32),
            Self::Nearest { k, wanted, .. } => {
                let dims = [*operands[2].shape.first().unwrap_or(&x[0]), *k];
                match *wanted {
                    Wanted::Table => Ok(vec![array(&dims, Int32)?, array(&dims, Float32)?]),
                    Wanted::Counts => one(&dims[..1], Int32),
                    Wanted::Lists(total) => one(&[total], Int32),
                }
            }
            Self::Farthest { count } => one(&[operands[2].shape.first().map_or(1, |ends| ends / 2), *count], Int32),
            Self::Fused(_) => unreachable!("its results keep the types that they had"),
        }
    }
}
