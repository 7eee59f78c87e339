//! The one way in: every op does its work by `apply`, which runs a primitive now or records it for later.

use super::padding::Padding;
use super::tape::ask_for_winners;
use super::tensor::{Id, Storage};
use super::{Engine, Index, Tensor};
use crate::dtype::DType;
use crate::error::Result;
use crate::ir::{Function, Primitive, Type};
use crate::kernel::Sequence;
use crate::number::Element;
use crate::pointwise::{Activation, Binary};
use crate::shape::Shape;
use std::rc::{Rc, Weak};

/// An operand of a primitive.
#[derive(Clone)]
pub(crate) enum Arg {
    Array(Tensor),
    Index(Index),
    Number(Element),
    Absent,
}

impl Arg {
    pub fn array(&self) -> Option<&Tensor> {
        if let Self::Array(tensor) = self { Some(tensor) } else { None }
    }

    pub(super) fn into_array(self) -> Option<Tensor> {
        if let Self::Array(tensor) = self { Some(tensor) } else { None }
    }

    pub fn index(&self) -> Option<&Index> {
        if let Self::Index(index) = self { Some(index) } else { None }
    }

    pub fn kind(&self) -> Type {
        match self {
            Self::Array(tensor) => tensor.kind(),
            Self::Index(index) => index.kind(),
            Self::Number(_) | Self::Absent => Type::NOTHING,
        }
    }

    pub fn padding(&self) -> Option<&Rc<Padding>> {
        match self {
            Self::Array(tensor) => tensor.padding.as_ref(),
            Self::Index(index) => index.padding.as_ref(),
            Self::Number(_) | Self::Absent => None,
        }
    }
}

macro_rules! arg_from {
    ($($variant:ident($type:ty)),+) => {$(
        impl From<$type> for Arg {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        }

        impl From<&$type> for Arg {
            fn from(value: &$type) -> Self {
                Self::$variant(Clone::clone(value))
            }
        }
    )+};
}

arg_from!(Array(Tensor), Index(Index), Number(Element));

impl<T: Into<Arg>> From<Option<T>> for Arg {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Into::into)
    }
}

/// A primitive with its operands, which has been put off or is on the tape.
pub(crate) struct Call {
    pub primitive: Primitive,
    pub args: Vec<Arg>,
    /// The caller's op that it is part of.
    pub op: &'static str,
    /// That of its first result, which tells the order of calls.
    pub(super) id: Id,
    pub(super) results: Vec<(Type, Weak<Storage>)>,
}

impl Engine {
    /// Runs a primitive, or inside a scope records it. The caller has checked that the operands fit it.
    pub(crate) fn apply_all(&self, mut primitive: Primitive, args: &[Arg]) -> Result<Vec<Tensor>> {
        let is_kept = self.is_recording() || self.is_taping();
        if is_kept
            && let (Some(activation), Some(bias)) = (primitive.activation_mut(), args.last())
            && (activation.is_some() || bias.array().is_some())
        {
            return self.apply_in_parts(activation.take(), primitive, args);
        }
        if self.is_taping() {
            ask_for_winners(&mut primitive, args);
        }
        let types = primitive.results(&args.iter().map(Arg::kind).collect::<Vec<_>>())?;
        if let [Arg::Array(x)] = args
            && changes_nothing(&primitive, x, &types[0])
        {
            return Ok(vec![x.clone().with_shape(types[0].shape)]);
        }
        let mut results = match self.is_recording() {
            true => types.iter().map(|&kind| self.blank(kind)).collect(),
            false => self.launch(&primitive, args, &types, &[self.0.op.get()])?,
        };
        results[0].padding = Padding::of_result(&primitive, args, &types[0].shape);
        if is_kept {
            let made = results.iter().map(|result| (result.kind(), Rc::downgrade(&result.storage))).collect();
            let call = Rc::new(Call {
                primitive,
                args: args.iter().map(|arg| arg.array().map_or_else(|| arg.clone(), |x| x.unshared().into())).collect(),
                op: self.0.op.get(),
                id: results[0].id,
                results: made,
            });
            self.tape_call(&call, &results);
            if self.is_recording() {
                self.record(call, &results);
            }
        }
        Ok(results)
    }

    /// Applies a bias and an activation as primitives of their own, so that gradients and passes need not know of the
    /// joined form. A pass joins them again where it can.
    fn apply_in_parts(
        &self,
        activation: Option<Activation>,
        primitive: Primitive,
        args: &[Arg],
    ) -> Result<Vec<Tensor>> {
        let mut args = args.to_vec();
        let bias = args.last_mut().and_then(|bias| std::mem::replace(bias, Arg::Absent).into_array());
        let mut result = self.apply(primitive, &args)?;
        let Type { shape, dtype, .. } = result.kind();
        if let Some(bias) = bias {
            let width = bias.shape.count();
            let rows = result.view(&[shape.count().checked_div(width).unwrap_or(0), width]);
            result = self.formula(Binary::Add, dtype, &[rows.into(), bias.view(&[width]).into()])?;
        }
        if let Some(activation) = activation {
            result = self.formula(activation, dtype, &[result.into()])?;
        }
        Ok(vec![result.with_shape(shape)])
    }

    /// As `apply_all`, for the first result.
    pub(crate) fn apply(&self, primitive: Primitive, args: &[Arg]) -> Result<Tensor> {
        Ok(self.apply_all(primitive, args)?.swap_remove(0))
    }

    /// As `apply_all`, for a known number of results.
    pub(crate) fn apply_each<const N: usize>(&self, primitive: Primitive, args: &[Arg]) -> Result<[Tensor; N]> {
        Ok(self.apply_all(primitive, args)?.try_into().expect("as many results as the primitive has"))
    }

    /// `dtype` is that of the first operand, which a plain number does not show.
    pub(crate) fn formula(&self, function: impl Into<Function>, dtype: DType, args: &[Arg]) -> Result<Tensor> {
        self.apply(Primitive::Formula { function: function.into(), dtype }, args)
    }

    pub(crate) fn filled(&self, shape: Shape, dtype: DType, value: Element) -> Result<Tensor> {
        let sequence = Sequence::Repeated(bytemuck::cast(value.repeated(dtype.size())));
        self.apply(Primitive::Generate { sequence, shape, dtype }, &[])
    }

    /// The int32 number of each element.
    pub(crate) fn numbered(&self, shape: Shape) -> Result<Tensor> {
        self.apply(Primitive::Generate { sequence: Sequence::Steps(1), shape, dtype: DType::Int32 }, &[])
    }
}

impl Tensor {
    /// The values in another dtype, as `Engine::cast` says.
    pub(crate) fn converted(&self, dtype: DType) -> Result<Self> {
        if dtype == self.dtype { Ok(self.clone()) } else { self.engine().apply(Primitive::Cast(dtype), &[self.into()]) }
    }
}

/// Whether the result is `x` in another shape, and so can share its storage.
fn changes_nothing(primitive: &Primitive, x: &Tensor, result: &Type) -> bool {
    match primitive {
        Primitive::Slice { .. } | Primitive::Broadcast(_) | Primitive::Concat => {
            x.shape.count() == result.shape.count()
        }
        Primitive::Transpose { axes } => axes.iter().filter(|&&axis| x.shape[axis] != 1).is_sorted(),
        _ => false,
    }
}
