//! What gradient rules, and ops that are formulas, are written in: `g * (y - y * y)` applies three primitives.
//!
//! A failure does not stop a rule. It is noted, nothing more is applied, and `Sheet::finish` reports it.

use super::padding::keeps_rows;
use super::{Arg, Engine, Index, Padding, Tensor};
use crate::dtype::DType::{self, Float32};
use crate::error::{Error, Result};
use crate::ir::{Function, Primitive, Reducing};
use crate::number::Element;
use crate::pointwise::{Binary, Helper, Unary};
use crate::reduce::Reduce;
use crate::shape::{Shape, product};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// Holds the terms of one rule.
pub struct Sheet {
    engine: Engine,
    is_gradient: bool,
    args: RefCell<Vec<Arg>>,
    failure: OnceCell<Error>,
}

/// An array, an index or a plain number on a sheet.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub sheet: &'a Sheet,
    at: usize,
}

/// An operand of a formula. A number takes the dtype of the others.
#[derive(Clone, Copy)]
pub enum Side<'a> {
    Term(Term<'a>),
    Number(f64),
}

impl<'a> From<Term<'a>> for Side<'a> {
    fn from(term: Term<'a>) -> Self {
        Self::Term(term)
    }
}

impl From<f64> for Side<'_> {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl Engine {
    /// The term that `write` gives. It is a scope of its own, so that its primitives fuse wherever the op is called.
    #[inline(never)]
    pub(crate) fn compose(&self, write: &dyn Fn(&Sheet) -> Result<Term>) -> Result<Tensor> {
        self.scope(|| {
            let sheet = Sheet { is_gradient: false, ..Sheet::for_gradient(self) };
            sheet.finish(write(&sheet)?)
        })
    }
}

impl Sheet {
    pub fn for_gradient(engine: &Engine) -> Self {
        let args = RefCell::new(vec![Arg::Absent]);
        Self { engine: engine.clone(), is_gradient: true, args, failure: OnceCell::new() }
    }

    pub fn absent(&self) -> Term<'_> {
        Term { sheet: self, at: 0 }
    }

    #[inline(never)]
    pub fn put(&self, arg: Arg) -> Term<'_> {
        let mut args = self.args.borrow_mut();
        args.push(arg);
        Term { sheet: self, at: args.len() - 1 }
    }

    /// What `make` gives, unless something has failed.
    #[inline(never)]
    fn attempt(&self, make: &dyn Fn() -> Result<Arg>) -> Term<'_> {
        match self.failure.get().map_or_else(make, |error| Err(error.clone())) {
            Ok(arg) => self.put(arg),
            Err(error) => {
                self.failure.get_or_init(|| error);
                self.absent()
            }
        }
    }

    pub fn finish(&self, term: Term) -> Result<Tensor> {
        self.failure.get().map_or_else(|| Ok(term.tensor()), |error| Err(error.clone()))
    }

    /// Result number `which` of a primitive.
    ///
    /// A gradient may hold NaN in rows of padding. Those are cleared before they can reach any other row.
    pub fn apply_for(&self, which: usize, primitive: Primitive, terms: &[Term]) -> Term<'_> {
        self.attempt(&|| {
            let mut args: Vec<_> = terms.iter().map(|term| term.arg()).collect();
            let skips_padding =
                args.iter().filter_map(Arg::index).any(|index| index.skips() && index.padding.is_some());
            if self.is_gradient && !skips_padding && args.iter().any(|arg| arg.padding().is_some()) {
                let shape = primitive.results(&Vec::from_iter(args.iter().map(Arg::kind)))?[0].shape;
                for at in 0..args.len() {
                    if let (Arg::Array(x), false) = (&args[at], keeps_rows(&primitive, &args, at, &shape)) {
                        args[at] = cleared(x)?.into();
                    }
                }
            }
            Ok(self.engine.apply_all(primitive.clone(), &args)?.swap_remove(which).into())
        })
    }

    #[inline(never)]
    pub fn apply(&self, primitive: Primitive, terms: &[Term]) -> Term<'_> {
        self.apply_for(0, primitive, terms)
    }

    #[inline(never)]
    pub fn formula(&self, function: Function, sides: &[Side]) -> Term<'_> {
        let dtype_of =
            |side: &Side| if let Side::Term(term) = side { term.arg().array().map(Tensor::dtype) } else { None };
        let dtype = sides.iter().take(2).find_map(dtype_of).unwrap_or(Float32);
        let term = |side: &Side| match *side {
            Side::Term(term) => Term { sheet: self, at: term.at },
            Side::Number(number) => self.put(Element::of(number, dtype).into()),
        };
        self.apply(Primitive::Formula { function, dtype }, &Vec::from_iter(sides.iter().map(term)))
    }

    #[inline(never)]
    pub fn full(&self, dims: &[usize], dtype: DType, value: f64) -> Term<'_> {
        self.attempt(&|| Ok(self.engine.filled(Shape::new(dims)?, dtype, Element::of(value, dtype))?.into()))
    }

    pub fn zeros(&self, dims: &[usize]) -> Term<'_> {
        self.full(dims, Float32, 0.0)
    }

    /// int32 `[1, count, 1]`: each position along a middle axis.
    #[inline(never)]
    pub fn positions(&self, count: usize) -> Term<'_> {
        self.attempt(&|| Ok(self.engine.numbered(Shape::new(&[1, count, 1])?)?.into()))
    }
}

/// A float32 array with 0 for whatever is not finite in its rows of padding.
///
/// What is finite stays. It is 0 if the result does not depend on the padding, and the true gradient if it does.
pub fn cleared(x: &Tensor) -> Result<Tensor> {
    let Some(padding) = x.padding.as_ref().filter(|_| x.dtype == Float32) else { return Ok(x.clone()) };
    let (rows, is_real) =
        (x.view(&padding.dims(x.shape.count()).expect("its own padding")), padding.real_rows()?.converted(Float32)?);
    let mut cleared = x.engine().formula(Helper::FiniteUnless, Float32, &[rows.into(), is_real.into()])?;
    cleared.padding = None;
    Ok(cleared.with_shape(x.shape))
}

macro_rules! formulas {
    ($($name:ident = $function:expr),+; $($pair:ident = $of_two:expr),+) => {
        impl<'a> Term<'a> {
            $(pub fn $name(self) -> Self {
                self.map($function)
            })+
            $(pub fn $pair(self, other: impl Into<Side<'a>>) -> Self {
                self.with($of_two.into(), other.into())
            })+
        }
    };
}

formulas! {
    abs = Unary::Abs, exp = Unary::Exp, sqrt = Unary::Sqrt, is_nan = Unary::IsNan, is_finite = Unary::IsFinite;
    eq = Binary::Eq, ne = Binary::Ne, lt = Binary::Lt, le = Binary::Le, gt = Binary::Gt, ge = Binary::Ge,
    and = Binary::And, or = Binary::Or, min = Binary::Minimum, max = Binary::Maximum, pow = Binary::Pow,
    over_or_zero = Helper::DivOrZero, times_or_zero = Helper::TimesOrZero
}

macro_rules! operators {
    ($($trait:ident $method:ident),+) => {$(
        impl<'a, Other: Into<Side<'a>>> std::ops::$trait<Other> for Term<'a> {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                self.with(Binary::$trait.into(), other.into())
            }
        }
    )+};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl std::ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(Unary::Neg)
    }
}

impl std::ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.map(Unary::Not)
    }
}

impl<'a> Term<'a> {
    #[inline(never)]
    fn arg(self) -> Arg {
        self.sheet.args.borrow()[self.at].clone()
    }

    fn tensor(self) -> Tensor {
        self.arg().array().expect("an array").clone()
    }

    pub fn index(self) -> Option<Index> {
        self.arg().index().cloned()
    }

    #[inline(never)]
    pub fn is_absent(self) -> bool {
        matches!(self.arg(), Arg::Absent)
    }

    #[inline(never)]
    pub fn dtype(self) -> DType {
        self.arg().kind().dtype
    }

    /// A rule asks this only of what it was given, since a term that has failed has no shape.
    #[inline(never)]
    pub fn shape(self) -> Shape {
        self.arg().kind().shape
    }

    /// What `make` makes of this array.
    pub fn then<T: Into<Arg>>(self, make: impl Fn(Tensor) -> Result<T>) -> Self {
        self.sheet.attempt(&|| make(self.tensor()).map(Into::into))
    }

    /// The list that this index was made of. See `Index::list`.
    pub fn list(self) -> Self {
        self.sheet.attempt(&|| Ok(self.index().expect("an index").list(&self.sheet.engine)?.into()))
    }

    pub fn padding(self) -> Option<Rc<Padding>> {
        self.arg().padding().cloned()
    }

    /// The same values, whose padding is `padding`.
    pub fn padded(self, padding: Option<Rc<Padding>>) -> Self {
        self.then(|mut x| {
            x.padding = padding.clone();
            Ok(x)
        })
    }

    #[inline(never)]
    pub fn view(self, dims: &[usize]) -> Self {
        self.then(|x| Ok(x.view(dims)))
    }

    pub fn detach(self) -> Self {
        self.then(|x| Ok(x.detach()))
    }

    #[inline(never)]
    pub fn cast(self, dtype: DType) -> Self {
        self.then(|x| x.converted(dtype))
    }

    pub fn map(self, function: impl Into<Function>) -> Self {
        self.sheet.formula(function.into(), &[self.into()])
    }

    #[inline(never)]
    fn with(self, function: Function, other: Side) -> Self {
        self.sheet.formula(function, &[self.into(), other])
    }

    /// `a` where this mask is true, and `b` elsewhere.
    pub fn choose(self, a: impl Into<Side<'a>>, b: impl Into<Side<'a>>) -> Self {
        self.sheet.formula(Function::Choice, &[a.into(), b.into(), self.into()])
    }

    pub fn broadcast(self, shape: Shape) -> Self {
        self.sheet.apply(Primitive::Broadcast(shape), &[self])
    }

    /// One value for each group of the middle axis, or with an absent index for the whole axis.
    #[inline(never)]
    pub fn fold(self, index: Self, reduce: Reduce, fill: f64) -> Self {
        let how = Reducing { fill: Element::of(fill, self.dtype()), ..reduce.into() };
        self.sheet.apply(Primitive::Reduce(how), &[self, index, self.sheet.absent(), self.sheet.absent()])
    }

    pub fn sum(self, index: Self) -> Self {
        self.fold(index, Reduce::Sum, 0.0)
    }

    /// Each element's group's value, or `fill` for one that is skipped. With an absent index it only has to broadcast.
    #[inline(never)]
    pub fn spread(self, index: Self, fill: f64) -> Self {
        let fill = Element::of(fill, self.dtype());
        if index.is_absent() { self } else { self.sheet.apply(Primitive::Gather { fill }, &[self, index]) }
    }

    /// The values at `places` along the middle axis.
    #[inline(never)]
    pub fn pick(self, places: Self, fill: f64) -> Self {
        self.sheet.apply(Primitive::Pick { fill: Element::of(fill, self.dtype()) }, &[self, places])
    }

    /// Adds each value to its place along the middle axis.
    #[inline(never)]
    pub fn place(self, places: Self, length: usize) -> Self {
        self.sheet.apply(Primitive::Place { length }, &[self, places])
    }

    #[inline(never)]
    pub fn slice(self, start: usize, count: usize) -> Self {
        self.sheet.apply(Primitive::Slice { start, step: 1, count }, &[self])
    }

    /// The square root of what is not negative. Its gradient at 0 is 0, and not infinite.
    pub fn root(self) -> Self {
        if !self.sheet.engine.is_taping() {
            return self.sqrt();
        }
        let is_zero = self.eq(0.0);
        is_zero.choose(0.0, is_zero.choose(1.0, self).sqrt())
    }

    /// Undoes a broadcast from `shape`. Neighbouring axes are summed together.
    pub fn sum_to(self, shape: &[usize]) -> Self {
        let (own, mut sums) = (self.shape(), self);
        let is_summed = |axis: usize| (axis + shape.len()).checked_sub(own.len()).is_none_or(|axis| shape[axis] == 1);
        let (mut outer, mut start) = (1, 0);
        for run in Vec::from_iter(0..own.len()).chunk_by(|&a, &b| is_summed(a) == is_summed(b)) {
            let (length, end) = (product(&own[start..][..run.len()]), start + run.len());
            if !is_summed(start) {
                outer *= length;
            } else if length != 1 {
                sums = sums.view(&[outer, length, product(&own[end..])]).sum(self.sheet.absent());
            }
            start = end;
        }
        sums.view(shape)
    }
}
