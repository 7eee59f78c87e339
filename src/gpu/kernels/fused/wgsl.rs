//! Writes the WGSL that works out terms of a region, for one row and one column, or four columns side by side.
//!
//! Every size and number is a parameter, so the text depends on the region's structure alone.
//! `shaders/shared/region.wgsl` has the functions that it calls.

use crate::dtype::DType::{self, Bool, Float32};
use crate::gpu::runtime::{Binding, FIRST_GENERATED_BINDING, GENERATED_WORDS};
use crate::kernel::{Function, Fused, InputId, RowOp, RowTerm, Sequence, TermId};
use crate::number::Element;
use crate::pointwise::{Binary, Formula};
use crate::reduce::Reduce;
use std::fmt::{self, Arguments, Display, Write};

/// Longer shaders take long to compile, and run out of registers.
const MOST_LINES: usize = 300;
/// The most rounds that loops, one inside another, make together. A longer fold is shared among invocations.
pub const MOST_ROUNDS: usize = 64;

/// An array that a shader binds.
#[derive(Clone, Copy, PartialEq)]
pub enum Array {
    Input(InputId),
    /// The groups by an index, in the order of the pass.
    Keys(InputId),
    /// The row at each place of a sorted pass.
    Order,
    /// A term, for the rows of the chunk.
    Chunk(TermId),
    /// A term, for all the rows.
    Whole(TermId),
}

/// A generated shader, but for its buffers.
#[derive(Default)]
pub struct Code {
    pub text: String,
    /// The first is the chunk's first row.
    pub words: Vec<u32>,
    pub bindings: Vec<Binding>,
    pub arrays: Vec<Array>,
    pub lanes: usize,
}

/// A WGSL variable. `reads` has a bit for each binding that its value comes from.
#[derive(Clone, Copy, PartialEq)]
pub struct Variable {
    number: usize,
    reads: u32,
}

impl Display for Variable {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        write!(to, "v{}", self.number)
    }
}

/// Where in a row. The lanes have four columns from this one on, which is then a multiple of 4, or all have this one.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    column: Variable,
    in_fours: bool,
}

/// `v0` is 0, and `v1` is the column of the result.
const FIRST: Place = Place { column: Variable { number: 0, reads: 0 }, in_fours: false };
const COLUMN: Variable = Variable { number: 1, reads: 0 };

/// What a pass goes through.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub job: &'a Fused<'a>,
    /// Whether they come in order of group, and not in their own.
    pub is_sorted: bool,
    /// By term, the array that has it already.
    pub held: &'a [Option<Array>],
}

/// Its methods give `None` if the terms do not fit in one shader. `to_store` is then the term to work out first.
pub struct Writer<'a> {
    rows: Rows<'a>,
    /// The index whose group the shader is told.
    by: Option<InputId>,
    most_bindings: usize,
    /// A term that must not be offered for storing, since this shader is the one that would do it.
    goal: Option<TermId>,
    code: Code,
    body: String,
    lines: usize,
    /// The WGSL type of each binding's elements.
    units: Vec<&'static str>,
    /// The expression of each function that has been declared.
    functions: Vec<&'static str>,
    /// The terms that the current block can see.
    known: Vec<(TermId, Place, Variable)>,
    rounds: usize,
    /// With the lines that it took.
    pub to_store: Option<(TermId, usize)>,
}

impl<'a> Writer<'a> {
    pub fn new(rows: Rows<'a>, lanes: usize, most_bindings: usize, by: Option<InputId>, goal: Option<TermId>) -> Self {
        let code = Code { words: vec![0], lanes, ..Code::default() };
        let (body, units, functions, known) = Default::default();
        Self { rows, by, most_bindings, goal, code, body, lines: 1, units, functions, known, rounds: 1, to_store: None }
    }

    /// Works out `term` at the result's column.
    pub fn root(&mut self, term: TermId, needs: &[TermId]) -> Option<Variable> {
        // A fold of a whole row is the same in every column. It is done here, so that no loop repeats it.
        for &id in needs {
            if matches!(self.kind(id), RowTerm { op: RowOp::Fold { .. }, width: 1, .. }) {
                self.term(id, FIRST)?;
            }
        }
        let in_fours = self.code.lanes == 4 && self.kind(term).width.is_multiple_of(4);
        self.term(term, Place { column: COLUMN, in_fours })
    }

    /// Has the shader write `value`, which is that of `term`, to `array`.
    pub fn store(&mut self, value: Variable, term: TermId, array: Array) -> Option<()> {
        let (RowTerm { width, dtype, .. }, rows) = (self.kind(term), self.rows.job.region.rows);
        let in_fours = self.code.lanes == 4 && width.is_multiple_of(4);
        let unit = if *dtype == Bool && !in_fours { "atomic<u32>" } else { unit_of(*dtype, in_fours) };
        let out = self.bind(array, unit, Some(value.reads)).number;
        let (row, size) = (if array == Array::Whole(term) { "row" } else { "own_row" }, self.size(*width));
        let at = self.index(format_args!("{row} * {size} + v1"));
        match (*dtype == Bool, in_fours) {
            (false, true) => self.line(format_args!("a{out}[{at} / 4u] = {value};")),
            (false, false) => self.line(format_args!("a{out}[{at}] = vec4u({value}).x;")),
            (true, true) => self.line(format_args!("a{out}[{at} / 4u] = packed({value});")),
            (true, false) => {
                // Four invocations share a word. The last of all also clears the bytes after its own.
                let last = self.size(rows.wrapping_mul(*width).wrapping_sub(1));
                self.line(format_args!(
                    "atomicAnd(&a{out}[{at} / 4u], ~(select(0xffu, ~0u, {at} == {last}) << ({at} % 4u * 8u)));
                     atomicOr(&a{out}[{at} / 4u], vec4u({value}).x << ({at} % 4u * 8u));"
                ));
            }
        }
        self.has_room().then_some(())
    }

    /// Ends the function that `shaders/rows.wgsl` calls, or with a `message` the one that `shaders/reduce.wgsl` does.
    /// The terms' rows are seen as `lines` lines each, of which every `length` make an outer slice.
    pub fn finish(mut self, message: Option<(Variable, [usize; 3])>) -> Code {
        let (first, text) = (self.code.words.len(), &mut self.code.text);
        _ = match message {
            None => writeln!(text, "fn write_results(own_row: u32, v1: u32) {{"),
            Some((_, sizes)) => {
                self.code.words.extend(sizes.map(|size| size as u32));
                write!(
                    text,
                    "fn message_of(j: u32, outer: u32, column: u32, group: u32) -> U {{
                     let line = outer * word({first}) + j;
                     let own_row = line / word({first} + 1);
                     let v1 = line % word({first} + 1) * word({first} + 2) + column * LANES;\n"
                )
            }
        };
        _ = write!(text, "let v0 = 0u;\nlet row = word(0) + own_row;\n{}", self.body);
        message.iter().for_each(|(value, _)| _ = write!(text, "return {value};"));
        *text += "}\n";
        self.code
    }

    fn kind(&self, id: TermId) -> &'a RowTerm {
        &self.rows.job.region.terms[id]
    }

    /// `finish` may need three more words.
    fn has_room(&self) -> bool {
        self.lines <= MOST_LINES
            && self.units.len() <= self.most_bindings
            && self.code.words.len() + 3 <= GENERATED_WORDS
    }

    fn line(&mut self, line: Arguments) {
        self.lines += 1;
        _ = writeln!(self.body, "{line}");
    }

    fn declare(&mut self, how: &str, reads: u32, expression: Arguments) -> Variable {
        let variable = Variable { number: self.lines + 1, reads };
        self.line(format_args!("{how} {variable} = {expression};"));
        variable
    }

    fn value(&mut self, reads: u32, expression: Arguments) -> Variable {
        self.declare("let", reads, expression)
    }

    fn index(&mut self, expression: Arguments) -> Variable {
        self.value(0, expression)
    }

    /// An expression that gives `word`.
    fn word(&mut self, word: u32) -> String {
        self.code.words.push(word);
        format!("word({})", self.code.words.len() - 1)
    }

    fn size(&mut self, size: usize) -> String {
        self.word(size as u32)
    }

    fn element(&mut self, element: Element) -> String {
        self.word(bytemuck::cast::<_, [u32; 4]>(element.0)[0])
    }

    /// With `written_from`, the shader writes the array, from those bindings.
    fn bind(&mut self, array: Array, unit: &'static str, written_from: Option<u32>) -> Variable {
        let Code { text, bindings, arrays, .. } = &mut self.code;
        let known = (0..arrays.len()).find(|&at| (arrays[at], self.units[at]) == (array, unit));
        let number = FIRST_GENERATED_BINDING + known.unwrap_or(arrays.len());
        if known.is_none() {
            let access = if written_from.is_some() { "read_write" } else { "read" };
            _ = writeln!(text, "@group(0) @binding({number}) var<storage, {access}> a{number}: array<{unit}>;");
            let (is_written, reads) = (written_from.is_some(), written_from.unwrap_or(0));
            bindings.push(Binding { number: number as u8, is_written, reads });
            arrays.push(array);
            self.units.push(unit);
        }
        // A shader with so many bindings that they have no bit is not used.
        Variable { number, reads: 1u32.wrapping_shl(number as u32) }
    }

    /// The entry of a list that has one for each row of the pass.
    fn entry(&mut self, list: Array) -> Variable {
        let list = self.bind(list, "u32", None);
        self.value(list.reads, format_args!("a{}[row]", list.number))
    }

    /// The row's own number.
    fn element_row(&mut self) -> Variable {
        if self.rows.is_sorted { self.entry(Array::Order) } else { self.index(format_args!("row")) }
    }

    fn load(&mut self, array: Array, row: Variable, term: &RowTerm, Place { column, in_fours }: Place) -> Variable {
        let (array, width) = (self.bind(array, unit_of(term.dtype, in_fours), None), self.size(term.width));
        let (reads, array, at) = (array.reads | row.reads, array.number, format!("({row} * {width} + {column})"));
        match (term.dtype == Bool, in_fours) {
            (false, true) => self.value(reads, format_args!("a{array}[{at} / 4u]")),
            (false, false) => self.value(reads, format_args!("U(a{array}[{at}])")),
            (true, true) => self.value(reads, format_args!("unpacked(a{array}[{at} / 4u])")),
            (true, false) => self.value(reads, format_args!("U((a{array}[{at} / 4u] >> ({at} % 4u * 8u)) & 0xffu)")),
        }
    }

    /// A term is worked out once for each place at which a block needs it.
    fn term(&mut self, id: TermId, place: Place) -> Option<Variable> {
        let (term, before) = (self.kind(id), self.lines);
        let place = if term.width == 1 { FIRST } else { place };
        if let Some(&(.., known)) = self.known.iter().find(|known| (known.0, known.1) == (id, place)) {
            return Some(known);
        }
        let value = self.work_out(id, place).filter(|_| self.has_room());
        // The largest term that fitted spares the most. Failing that, it is the innermost one that did not.
        let is_loaded = term.of.is_empty() && !matches!(term.op, RowOp::Gather { .. }) || self.rows.held[id].is_some();
        let lines = if value.is_some() { self.lines - before } else { 0 };
        if !is_loaded && self.goal != Some(id) && self.to_store.is_none_or(|(_, most)| lines > most) {
            self.to_store = Some((id, lines));
        }
        self.known.push((id, place, value?));
        value
    }

    fn work_out(&mut self, id: TermId, place: Place) -> Option<Variable> {
        let (term, column) = (self.kind(id), place.column);
        if let Some(array) = self.rows.held[id] {
            let row = self.index(format_args!("{}", if array == Array::Whole(id) { "row" } else { "own_row" }));
            return Some(self.load(array, row, term, place));
        }
        if place.in_fours && !self.goes_in_fours(term) {
            let mut lanes = [column; 4];
            for (k, lane) in lanes.iter_mut().enumerate() {
                let column = self.index(format_args!("{column} + {k}"));
                *lane = self.term(id, Place { column, in_fours: false })?;
            }
            let [a, b, c, d] = lanes;
            return Some(self.value(a.reads, format_args!("U({a}.x, {b}.x, {c}.x, {d}.x)")));
        }
        Some(match term.op {
            RowOp::Own(array) => {
                let row = self.element_row();
                self.load(Array::Input(array), row, term, place)
            }
            RowOp::Shared(array) => self.load(Array::Input(array), FIRST.column, term, place),
            RowOp::Gather { array, index, .. } if self.by == Some(index) => {
                let group = self.index(format_args!("group"));
                self.load(Array::Input(array), group, term, place)
            }
            RowOp::Gather { array, index, fill } => {
                let (key, groups) = (self.entry(Array::Keys(index)), self.rows.job.index(index));
                let row = self.load(Array::Input(array), key, term, place);
                let (fill, count) = (self.element(fill), self.size(groups.count()));
                self.value(row.reads, format_args!("select(U({fill}), {row}, {key} < {count})"))
            }
            RowOp::Number(number) => {
                let number = self.element(self.rows.job.number(number));
                self.value(0, format_args!("U({number})"))
            }
            RowOp::Sequence(sequence) => {
                let (row, width) = (self.element_row(), self.size(term.width));
                let lanes = if place.in_fours { "U(0, 1, 2, 3)" } else { "ZERO" };
                let at = self.value(row.reads, format_args!("{row} * {width} + {column} + {lanes}"));
                match sequence {
                    Sequence::Uniform(keys) => {
                        let [first, second] = keys.map(|key| self.word(key));
                        self.value(row.reads, format_args!("uniform_at({at}, {first}, {second})"))
                    }
                    Sequence::Steps(step) => {
                        let step = self.word(step);
                        self.value(row.reads, format_args!("{at} * {step}"))
                    }
                    Sequence::Repeated(_) => unreachable!("it is a number"),
                }
            }
            RowOp::Formula(function) => {
                let mut of = [FIRST.column; 3];
                for (value, &earlier) in of.iter_mut().zip(&term.of) {
                    *value = self.term(earlier, place)?;
                }
                let ([a, b, mask], dtype) = (of, self.kind(term.of[0]).dtype);
                match function {
                    Function::Choice => {
                        self.value(a.reads | b.reads | mask.reads, format_args!("select({b}, {a}, {mask} != ZERO)"))
                    }
                    Function::Formula(formula) => self.formula(formula, dtype, [a, b]),
                    Function::Activation(activation) => self.activation(activation.into(), a),
                }
            }
            RowOp::Cast => {
                let x = self.term(term.of[0], place)?;
                let function = match (self.kind(term.of[0]).dtype, term.dtype) {
                    (Float32, _) => "to_int32",
                    (_, Float32) => "to_float32",
                    _ => "",
                };
                self.value(x.reads, format_args!("{function}({x})"))
            }
            RowOp::Columns { start, ref axes } => {
                let (mut sum, mut rest) = (self.size(start), column.to_string());
                for (at, &[size, stride]) in axes.iter().enumerate().rev() {
                    // The outermost axis takes all that is left.
                    let size = if at > 0 { self.size(size) } else { "~0u".into() };
                    if stride > 0 {
                        let stride = self.size(stride);
                        _ = write!(sum, " + {rest} % {size} * {stride}");
                    }
                    _ = write!(rest, " / {size}");
                }
                let in_fours = place.in_fours && axes.last().is_some_and(|&[_, stride]| stride == 1);
                let column = self.index(format_args!("{sum}"));
                self.term(term.of[0], Place { column, in_fours })?
            }
            RowOp::Concat { outer } => self.concat(term, outer, place)?,
            RowOp::Fold { reduce, length, inner } => self.fold(id, reduce, [length, inner], place)?,
            RowOp::Product { .. } => unreachable!("a product is held"),
        })
    }

    /// Whether each four columns of a term come from four columns of what it is made of, or from one.
    fn goes_in_fours(&self, term: &RowTerm) -> bool {
        let are_fours = |sizes: &mut dyn Iterator<Item = usize>| sizes.fold(0, |bits, size| bits | size) % 4 == 0;
        match term.op {
            RowOp::Columns { start, ref axes } => match axes[..] {
                [.., [size, 0]] => size.is_multiple_of(4),
                [ref others @ .., [size, 1]] => {
                    let strides = others.iter().map(|&[_, stride]| stride);
                    are_fours(&mut strides.chain([start, size, self.kind(term.of[0]).width]))
                }
                _ => false,
            },
            RowOp::Concat { outer } => are_fours(&mut term.of.iter().map(|&part| self.kind(part).width / outer)),
            RowOp::Fold { inner, .. } => inner.is_multiple_of(4),
            _ => true,
        }
    }

    /// Declares a function of an expression from the table, unless that has been done, and gives its number.
    fn function(&mut self, expression: &'static str, before: &str, after: &str) -> usize {
        self.functions.iter().position(|&known| known == expression).unwrap_or_else(|| {
            _ = writeln!(self.code.text, "fn f{}{before}({expression}){after}", self.functions.len());
            self.functions.push(expression);
            self.functions.len() - 1
        })
    }

    /// As `shaders/shared/binary.wgsl`. The result is fenced, so that it is rounded as a stored one would be.
    fn formula(&mut self, formula: Formula, dtype: DType, [a, b]: [Variable; 2]) -> Variable {
        const BEFORE: &str = "(left: U, right: U) -> U { let a = float(left); let b = float(right); \
                              let i = bitcast<I>(left); let j = bitcast<I>(right); return bitcast<U>";
        let function = self.function(formula.wgsl_for(dtype), BEFORE, "; }");
        self.value(a.reads | b.reads, format_args!("f{function}({a}, U({b})) ^ U(hidden_zero)"))
    }

    /// As `shaders/shared/activation.wgsl`.
    fn activation(&mut self, formula: Formula, x: Variable) -> Variable {
        const BEFORE: &str = "(bits: U, slope: f32) -> U { let x = float(bits); let ramp = ramp_of(bits); let y: F = ";
        let function = self.function(formula.wgsl(), BEFORE, "; return select(bitcast<U>(y), bits, is_nan(bits)); }");
        let slope = self.word(formula.slope().to_bits());
        self.value(x.reads, format_args!("f{function}({x}, bitcast<f32>({slope})) ^ U(hidden_zero)"))
    }

    fn concat(&mut self, term: &RowTerm, outer: usize, Place { column, in_fours }: Place) -> Option<Variable> {
        let (width, seen) = (self.size(term.width / outer), self.known.len());
        let mut result = self.declare("var", 0, format_args!("ZERO"));
        // It wraps once it is past the column's part, and so is too large for every later one.
        let at = self.declare("var", 0, format_args!("{column} % {width}"));
        for &part in &term.of {
            let run = self.size(self.kind(part).width / outer);
            self.line(format_args!("if {at} < {run} {{"));
            let column = self.index(format_args!("{column} / {width} * {run} + {at}"));
            let value = self.term(part, Place { column, in_fours })?;
            self.line(format_args!("{result} = {value}; }} {at} -= {run};"));
            result.reads |= value.reads;
            self.known.truncate(seen);
        }
        Some(result)
    }

    fn fold(&mut self, id: TermId, reduce: Reduce, [length, inner]: [usize; 2], place: Place) -> Option<Variable> {
        let (rounds, seen, column) = (self.rounds, self.known.len(), place.column);
        if rounds * length > MOST_ROUNDS {
            self.to_store = Some((id, usize::MAX));
            return None;
        }
        // Values that lie side by side are taken in fours, and the lanes are folded at the end.
        let is_along = self.code.lanes == 4 && inner == 1 && length.is_multiple_of(4);
        let (start, merge) = (if reduce == Reduce::Min { "INFINITY" } else { "MINUS_INFINITY" }, merging(reduce));
        let mut result = self.declare("var", 0, format_args!("{}", if reduce == Reduce::Sum { "ZERO" } else { start }));
        let (k, step) = (self.declare("var", 0, format_args!("0u")), if is_along { 4 } else { 1 });
        let (count, inner) = (self.size(length), self.size(inner));
        self.line(format_args!("for (; {k} < {count}; {k} += {step}) {{"));
        let column = self.index(format_args!("({column} / {inner} * {count} + {k}) * {inner} + {column} % {inner}"));
        self.rounds *= length;
        let value = self.term(self.kind(id).of[0], Place { column, in_fours: place.in_fours || is_along })?;
        let merged = self.formula(merge, Float32, [result, value]);
        self.line(format_args!("{result} = {merged}; }}"));
        (self.rounds, result.reads) = (rounds, value.reads);
        self.known.truncate(seen);
        for lanes in ["yxwz", "zwxy"].into_iter().filter(|_| is_along) {
            let other = self.value(0, format_args!("{result}.{lanes}"));
            result = self.formula(merge, Float32, [result, other]);
        }
        Some(result)
    }
}

/// The function that joins two parts of a sum, mean, min or max.
pub fn merging(reduce: Reduce) -> Formula {
    Formula::from(match reduce {
        Reduce::Min => Binary::Minimum,
        Reduce::Max => Binary::Maximum,
        _ => Binary::Add,
    })
}

/// A word holds four bools.
fn unit_of(dtype: DType, in_fours: bool) -> &'static str {
    if in_fours && dtype != Bool { "vec4u" } else { "u32" }
}
