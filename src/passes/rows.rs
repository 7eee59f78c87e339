//! Says what a step does to one row, if it works row by row: it turns steps into the terms of a region.

use crate::dtype::DType::{self, Bool, Float32, Int32};
use crate::ir::{Function, Operand, Pairing, Primitive, Program, Reducing, Step, Type, Value};
use crate::kernel::{InputId, Region, RowOp, RowResult, RowTerm, Sequence, TermId, Walk};
use crate::number::Element;
use crate::pointwise::{Activation, Binary, Helper, Unary};
use crate::reduce::Reduce;
use crate::shape::{Shape, product};
use rustc_hash::FxHashMap;

/// The longest sum along a row that is added up term by term. See `cpu::long_sums`.
const LONGEST_FOLD: usize = 256;

/// The passes leave a concatenation of more parts as it is, so that planning takes linear time.
pub const MOST_OPERANDS: usize = 64;

#[derive(Clone, Copy)]
pub enum Made {
    /// The step's result has a row for each row.
    Term(TermId),
    /// The step reduces the rows.
    Result(RowResult),
}

/// A region that is being written.
#[derive(Default)]
pub struct Sheet {
    pub region: Region,
    pub inputs: Vec<Operand>,
    /// The arrays that the region loads row by row, and those that it needs whole.
    pub by_row: Vec<Value>,
    pub whole: Vec<Value>,
    /// The term of each value that has one.
    terms: FxHashMap<Value, TermId>,
}

/// Whether a reduction is one that a region can do.
pub fn is_plain(how: &Reducing) -> bool {
    let is_known = matches!(how.reduce, Reduce::Sum | Reduce::Mean | Reduce::Min | Reduce::Max);
    is_known && !how.ignore_nan && how.exact.is_none() && how.activation.is_none()
}

impl Sheet {
    pub fn new(rows: usize) -> Self {
        Self { region: Region { rows, ..Region::default() }, ..Self::default() }
    }

    /// Adds a step's terms. If it does not work on these rows, the answer is `None` and the sheet is of no more use.
    pub fn translate(&mut self, program: &Program, step: &Step) -> Option<Made> {
        (step.operands.len() <= MOST_OPERANDS).then_some(())?;
        let arrays = step.values().chain(step.results.iter().copied()).map(|value| &program.types[value]);
        let fits = |kind: &Type| kind.groups.is_some() || matches!(kind.dtype, Float32 | Int32 | Bool);
        arrays.into_iter().all(|kind| kind.shape.count() > 0 && fits(kind)).then_some(())?;
        let made = Translation { sheet: self, program, step, result: program.types[step.results[0]] }.run()?;
        if let Made::Term(term) = made {
            self.terms.insert(step.results[0], term);
        }
        Some(made)
    }
}

struct Translation<'a> {
    sheet: &'a mut Sheet,
    program: &'a Program,
    step: &'a Step,
    result: Type,
}

impl Translation<'_> {
    fn run(&mut self) -> Option<Made> {
        let (Type { shape, dtype, .. }, rows, operands) = (self.result, self.sheet.region.rows, &self.step.operands);
        let (width, is_absent) = (shape.count() / rows, |at: usize| operands[at] == Operand::Absent);
        Some(Made::Term(match self.step.primitive {
            Primitive::Generate { sequence, .. } if width * rows == shape.count() => match sequence {
                Sequence::Repeated([word, ..]) => {
                    let bits = if dtype == Bool { word & 1 } else { word };
                    self.number(Operand::Number(Element::of_bits(bits.into())), width, dtype)
                }
                _ => self.term(RowOp::Sequence(sequence), &[], width, dtype),
            },
            Primitive::Formula { function, dtype } => {
                let terms = (0..operands.len()).map(|at| self.broadcast(at, if at < 2 { dtype } else { Bool }));
                let terms = terms.collect::<Option<Vec<_>>>()?;
                self.formula(function, &terms)
            }
            Primitive::Broadcast(_) => self.broadcast(0, dtype)?,
            Primitive::Cast(Float32 | Int32) => {
                let x = self.row(0)?;
                self.term(RowOp::Cast, &[x], width, dtype)
            }

            Primitive::Slice { start, step, count } => {
                let (x, [outer, length, inner]) = self.around(0)?;
                self.columns(x, start * inner, &[[outer, length * inner], [count, step * inner], [inner, 1]])
            }
            Primitive::Concat => {
                let mut parts = (0..operands.len()).map(|at| Some(self.around(at)?.0)).collect::<Option<Vec<_>>>()?;
                while parts.len() > 1 {
                    let join = |parts: &[TermId]| {
                        let width = parts.iter().map(|&part| self.width(part)).sum();
                        self.term(RowOp::Concat { outer: shape[0] / rows }, parts, width, dtype)
                    };
                    parts = parts.chunks(RowOp::MOST_PARTS).map(join).collect();
                }
                parts[0]
            }
            Primitive::Transpose { ref axes } => {
                let (own, kept) =
                    (self.kind(0).shape, (0..).zip(axes).take_while(|(place, axis)| place == *axis).count());
                let mut walk = vec![[exact_share(product(&own[..kept]), rows)?, product(&own[kept..])]];
                walk.extend(axes[kept..].iter().map(|&axis| [own[axis], own.stride(axis)]));
                let x = self.row(0)?;
                self.columns(x, 0, &walk)
            }

            Primitive::Gather { fill } if shape[..2] == [1, rows] => self.gather(0, 1, fill)?,
            Primitive::Pair(Pairing::Each(function)) if shape[0] == rows => self.pair(function)?,

            Primitive::Reduce(how) if is_plain(&how) && dtype == Float32 && is_absent(2) && is_absent(3) => {
                let [outer, length, inner] = self.kind(0).shape.dims();
                if !is_absent(1) {
                    let term = self.row(0).filter(|_| outer == 1)?;
                    return self.groups(term, &how);
                }
                if how.winners {
                    return None;
                }
                if outer == 1 && rows > 1 {
                    let (term, is_mean) = (self.row(0)?, how.reduce == Reduce::Mean);
                    let is_total = how.reduce.is_total() && length.is_multiple_of(rows);
                    return is_total.then_some(Made::Result(RowResult::Total { term, width: inner, is_mean }));
                }
                let (x, dims) = self.around(0)?;
                self.fold(how.reduce, x, dims)?
            }
            Primitive::Aggregate { reducing, combine } if is_plain(&reducing) && dtype == Float32 && is_absent(4) => {
                (self.kind(3).shape[..] == [rows, shape[1]]).then_some(())?;
                let messages = [self.gather(0, 2, Element::default())?, self.row(3)?];
                let term = self.formula(combine, &messages);
                return self.groups(term, &reducing);
            }
            Primitive::Softmax { log } if is_absent(1) => self.softmax(log)?,
            Primitive::LayerNorm { eps } => self.layer_norm(eps.0)?,
            Primitive::Product { turned: [false, is_turned], activation } => self.product(is_turned, activation)?,
            Primitive::Product { turned: [true, false], activation: None } if is_absent(2) && shape.len() == 2 => {
                (self.kind(0).shape[0] == rows).then_some(())?;
                return Some(Made::Result(RowResult::Outer([self.row(0)?, self.row(1)?])));
            }
            _ => return None,
        }))
    }

    fn kind(&self, at: usize) -> Type {
        self.program.kind(&self.step.operands[at])
    }

    fn width(&self, term: TermId) -> usize {
        self.sheet.region.terms[term].width
    }

    fn term(&mut self, op: RowOp, of: &[TermId], width: usize, dtype: DType) -> TermId {
        self.sheet.region.terms.push(RowTerm { op, of: of.into(), width, dtype });
        self.sheet.region.terms.len() - 1
    }

    /// Each use of a number is an input of its own, so that a region is the same whichever numbers happen to be equal.
    fn input(&mut self, operand: Operand) -> InputId {
        let inputs = &mut self.sheet.inputs;
        inputs.iter().position(|known| known.value().is_some() && known.value() == operand.value()).unwrap_or_else(
            || {
                inputs.push(operand);
                inputs.len() - 1
            },
        )
    }

    fn whole(&mut self, at: usize) -> Option<InputId> {
        self.sheet.whole.push(self.step.operands[at].value()?);
        Some(self.input(self.step.operands[at]))
    }

    fn number(&mut self, number: Operand, width: usize, dtype: DType) -> TermId {
        let op = RowOp::Number(self.input(number));
        self.term(op, &[], width, dtype)
    }

    fn constant(&mut self, value: f64, width: usize) -> TermId {
        self.number(Operand::Number(Element::of(value, Float32)), width, Float32)
    }

    /// The current row of an operand.
    fn row(&mut self, at: usize) -> Option<TermId> {
        let (operand, kind) = (self.step.operands[at], self.kind(at));
        let (value, width) = (operand.value()?, exact_share(kind.shape.count(), self.sheet.region.rows)?);
        if let Some(&term) = self.sheet.terms.get(&value) {
            return Some(term);
        }
        let op = RowOp::Own(self.input(operand));
        let term = self.term(op, &[], width, kind.dtype);
        self.sheet.by_row.push(value);
        self.sheet.terms.insert(value, term);
        Some(term)
    }

    /// The current row of an operand `[outer, length, inner]`, and the row's own three sizes.
    fn around(&mut self, at: usize) -> Option<(TermId, [usize; 3])> {
        let [outer, length, inner] = self.kind(at).shape.dims();
        Some((self.row(at)?, [exact_share(outer, self.sheet.region.rows)?, length, inner]))
    }

    /// An operand, broadcast to the result's row. A number takes `dtype`.
    fn broadcast(&mut self, at: usize, dtype: DType) -> Option<TermId> {
        let (rows, shape, operand) = (self.sheet.region.rows, self.result.shape.at_least_1d(), self.step.operands[at]);
        // The rows take the axes before this one, and a part of it.
        let axis = (0..shape.len()).find(|&axis| product(&shape[..=axis]).is_multiple_of(rows))?;
        let part = exact_share(rows, product(&shape[..axis]))?;
        if operand.value().is_none() {
            return Some(self.number(operand, shape.count() / rows, dtype));
        }
        let given = self.kind(at).shape;
        let own = Shape::join(&[&[1; 8][..shape.len() - given.len()], &given]).ok()?;
        let row_of = |dims: &Shape| [&[dims[axis].div_ceil(part)], &dims[axis + 1..]].concat();
        let (own_row, row) = (row_of(&own), row_of(&shape));
        let x = match own.count() / product(&own_row) {
            own_rows if own_rows == rows => self.row(at)?,
            1 => {
                let op = RowOp::Shared(self.whole(at)?);
                self.term(op, &[], own.count(), dtype)
            }
            _ => return None,
        };
        Some(self.repeat(x, &own_row, &row))
    }

    /// Broadcasts a row from one shape to another.
    fn repeat(&mut self, x: TermId, from: &[usize], to: &[usize]) -> TermId {
        let axes = Vec::from_iter(Walk::of_broadcast(&[from], to).iter().map(|axis| [axis.size, axis.strides[0]]));
        if product(from) == product(to) { x } else { self.columns(x, 0, &axes) }
    }

    fn columns(&mut self, x: TermId, start: usize, axes: &[[usize; 2]]) -> TermId {
        let axes = Vec::from_iter(axes.iter().copied().filter(|&[size, _]| size > 1));
        let (width, dtype) = (axes.iter().map(|[size, _]| size).product(), self.sheet.region.terms[x].dtype);
        self.term(RowOp::Columns { start, axes }, &[x], width, dtype)
    }

    fn formula(&mut self, function: impl Into<Function>, terms: &[TermId]) -> TermId {
        let (function, RowTerm { width, dtype, .. }) = (function.into(), &self.sheet.region.terms[terms[0]]);
        self.term(RowOp::Formula(function.lowered()), terms, *width, function.result(*dtype).expect("its dtype"))
    }

    fn gather(&mut self, array: usize, index: usize, fill: Element) -> Option<TermId> {
        let (kind, groups) = (self.kind(array), self.kind(index).groups?);
        let op = RowOp::Gather { array: self.whole(array)?, index: self.input(self.step.operands[index]), fill };
        Some(self.term(op, &[], kind.shape.count() / groups, kind.dtype))
    }

    /// A skipped edge must give 0, so its rows are filled with values that do.
    fn pair(&mut self, function: Function) -> Option<TermId> {
        let (zero, has_source) = (Element::default(), self.step.operands[3] != Operand::Absent);
        let fill = match function {
            Function::Binary(Binary::Add | Binary::Sub | Binary::Mul) if has_source => zero,
            Function::Binary(Binary::Div) if has_source => Element::of(1.0, Float32),
            Function::Helper(Helper::DivOrZero) => zero,
            _ => self.kind(2).skips.is_none().then_some(zero)?,
        };
        let ends = [if has_source { self.gather(0, 3, zero) } else { self.row(0) }?, self.gather(1, 2, fill)?];
        Some(self.formula(function, &ends))
    }

    /// The index is the second operand.
    fn groups(&mut self, term: TermId, &Reducing { reduce, fill, winners, .. }: &Reducing) -> Option<Made> {
        (self.kind(1).shape[0] == self.sheet.region.rows).then_some(())?;
        let index = self.input(self.step.operands[1]);
        Some(Made::Result(RowResult::Groups { term, index, reduce, fill, winners }))
    }

    fn fold(&mut self, reduce: Reduce, x: TermId, [outer, length, inner]: [usize; 3]) -> Option<TermId> {
        // Values that lie side by side are added up in 16 lanes.
        (length <= LONGEST_FOLD * if inner == 1 { 16 } else { 1 }).then_some(())?;
        let op = RowOp::Fold { reduce: if reduce == Reduce::Mean { Reduce::Sum } else { reduce }, length, inner };
        let folded = self.term(op, &[x], outer * inner, Float32);
        if reduce != Reduce::Mean {
            return Some(folded);
        }
        let count = self.constant(length as f64, outer * inner);
        Some(self.formula(Binary::Div, &[folded, count]))
    }

    /// `x op y`, where `y` has been folded from a row like `x`.
    fn against(&mut self, function: impl Into<Function>, [x, y]: [TermId; 2], dims: [usize; 3]) -> TermId {
        let y = self.repeat(y, &[dims[0], 1, dims[2]], &dims);
        self.formula(function, &[x, y])
    }

    fn at_least(&mut self, x: TermId, least: f64) -> TermId {
        let least = self.constant(least, self.width(x));
        self.formula(Binary::Maximum, &[x, least])
    }

    /// A row of only minus infinity has no shares at all.
    fn softmax(&mut self, log: bool) -> Option<TermId> {
        let (x, dims) = self.around(0)?;
        let largest = self.fold(Reduce::Max, x, dims)?;
        let largest = self.at_least(largest, f32::MIN.into());
        let gaps = self.against(Binary::Sub, [x, largest], dims);
        let parts = self.formula(Unary::Exp, &[gaps]);
        let sums = self.fold(Reduce::Sum, parts, dims)?;
        if !log {
            return Some(self.against(Helper::DivOrZero, [parts, sums], dims));
        }
        let sums = self.at_least(sums, 1.0);
        let logs = self.formula(Unary::Log, &[sums]);
        Some(self.against(Binary::Sub, [gaps, logs], dims))
    }

    fn layer_norm(&mut self, eps: f64) -> Option<TermId> {
        let ([lines, width], mut x) = (self.result.shape.dims(), self.row(0)?);
        let dims = [exact_share(lines, self.sheet.region.rows)?, width, 1];
        // Far from zero, the first mean is off by enough to matter.
        for _ in 0..2 {
            let mean = self.fold(Reduce::Mean, x, dims)?;
            x = self.against(Binary::Sub, [x, mean], dims);
        }
        let squares = self.formula(Binary::Mul, &[x, x]);
        let terms = [self.fold(Reduce::Mean, squares, dims)?, self.constant(eps, dims[0])];
        let variance = self.formula(Binary::Add, &terms);
        let scale = self.formula(Unary::Rsqrt, &[variance]);
        x = self.against(Binary::Mul, [x, scale], dims);
        for (at, function) in [(1, Binary::Mul), (2, Binary::Add)] {
            if let Some(array) = self.whole(at) {
                let row = self.term(RowOp::Shared(array), &[], width, Float32);
                let row = self.repeat(row, &[width], &[dims[0], width]);
                x = self.formula(function, &[x, row]);
            }
        }
        Some(x)
    }

    fn product(&mut self, is_turned: bool, activation: Option<Activation>) -> Option<TermId> {
        let (shape, rows) = (self.kind(1).shape, self.sheet.region.rows);
        let (batch, sides) = shape.matrices();
        let [depth, columns] = if is_turned { [sides[1], sides[0]] } else { sides };
        let (x, lines) = (self.row(0)?, exact_share(self.kind(0).shape.count() / depth, rows)?);
        if product(batch) > 1 {
            // Each row has a matrix of its own.
            (product(batch) == rows && self.kind(0).shape.matrices().0 == batch).then_some(())?;
            (activation.is_none() && self.step.operands[2] == Operand::Absent).then_some(())?;
            let (matrix, strides) = (self.row(1)?, if is_turned { [depth, 1] } else { [1, columns] });
            let factors = [
                self.repeat(x, &[lines, 1, depth], &[lines, columns, depth]),
                self.columns(matrix, 0, &[[lines, 0], [columns, strides[0]], [depth, strides[1]]]),
            ];
            let products = self.formula(Binary::Mul, &factors);
            return self.fold(Reduce::Sum, products, [lines * columns, depth, 1]);
        }
        let op = RowOp::Product { matrix: self.whole(1)?, bias: self.whole(2), depth, columns, is_turned };
        let products = self.term(op, &[x], lines * columns, Float32);
        Some(activation.map_or(products, |activation| self.formula(activation, &[products])))
    }
}

/// `total / parts`, if nothing is left over.
fn exact_share(total: usize, parts: usize) -> Option<usize> {
    total.is_multiple_of(parts).then(|| total / parts)
}
