//! Works out a region's terms for one tile.
//!
//! A term has a slot in the thread's scratch space, which a later term takes over once nothing needs it. A term that is
//! the same in every row is worked out once, for all tiles.

use super::along::fold_along;
use crate::block::{Blank, Block};
use crate::cpu::Cpu;
use crate::cpu::cast::Conversion;
use crate::cpu::formulas::kernel_of;
use crate::cpu::gather::{gather_rows, gather_rows_or};
use crate::cpu::generate;
use crate::cpu::pointwise::choose;
use crate::cpu::product::sums::Side;
use crate::cpu::product::tiles::Packed;
use crate::cpu::strided::copy_strided;
use crate::cpu::touch::{is_worth_touching, touch_rows};
use crate::cpu::view::{Input, Output, Rows};
use crate::error::Result;
use crate::kernel::{Fused, InputId, Positions, Region, RowOp, RowResult, RowTerm, Sequence, TermId, Walk};
use crate::pointwise::Kernel;
use crate::reduce::Reduce;
use crate::slots::{self, Slots};
use bytemuck::{Pod, cast_slice};
use std::mem::MaybeUninit;

/// About how many values the widest term of a tile has: few enough for several terms to fit in the first-level cache.
const TILE_VALUES: usize = 1024;
/// The most rows in a tile.
pub const TALLEST: usize = 512;

/// The rows in a tile. A product needs more, to repay reading its matrix.
pub fn height(region: &Region) -> usize {
    let widest = region.terms.iter().map(|term| term.width).max().unwrap_or(1);
    let has_product = region.terms.iter().any(|term| matches!(term.op, RowOp::Product { .. }));
    let has_outer = region.results.iter().any(|result| matches!(result, RowResult::Outer(_)));
    let least = if has_outer {
        64
    } else if has_product {
        32
    } else {
        1
    };
    let rows = (TILE_VALUES / widest).clamp(least, TALLEST);
    (if rows > 4 { rows & !3 } else { rows }).min(region.rows)
}

/// A `RowOp`, ready to run.
enum Instruction {
    /// Its values are in place, or nothing needs them.
    Skip,
    /// The rows that `keys` name, which are in the order of the pass. See `touch` for `touches`.
    Gather {
        array: Input<u8>,
        keys: Input<u32>,
        fill: Option<Block>,
        touches: bool,
    },
    Shared(Input<u8>),
    Number([u8; 16]),
    Sequence(Sequence),
    /// `None` for a choice.
    Formula(Option<Kernel>),
    Cast(Conversion),
    /// The walk's first axis is that of the rows, and has the size of a full tile.
    Columns {
        start: usize,
        walk: Box<Walk>,
    },
    Concat {
        outer: usize,
    },
    Fold {
        reduce: Reduce,
        length: usize,
        inner: usize,
    },
    Product(Packed),
}

/// Where a term's values are.
enum Home {
    /// At this offset in the thread's scratch space, or among the constants.
    Slot(usize),
    Constant(usize),
    /// In an array that has a row for each row.
    Input(Input<u8>),
    Output(Output<MaybeUninit<u8>>),
}

struct Term {
    instruction: Instruction,
    of: Vec<TermId>,
    home: Home,
    /// The size of a row and of a value.
    bytes: usize,
    size: usize,
}

pub struct Terms {
    terms: Vec<Term>,
    /// The terms that each tile works out.
    varying: Vec<TermId>,
    constants: Output<MaybeUninit<u8>>,
    _memory: Constants,
    pub height: usize,
    /// The bytes of scratch space that a tile needs.
    pub room: usize,
    /// About how many bytes are moved for a row.
    pub work: usize,
}

struct Constants(#[expect(dead_code, reason = "it keeps the memory alive")] Blank);

// SAFETY: a shared borrow reaches nothing.
unsafe impl Sync for Constants {}

/// Some rows, and their terms.
pub struct Tile<'a> {
    terms: &'a Terms,
    /// The place of the first row in the order of the pass.
    pub first: usize,
    pub count: usize,
    /// The element that each row is, unless that is its place.
    pub order: Option<&'a [u32]>,
    room: *mut MaybeUninit<u8>,
}

impl Terms {
    /// `sorted` is the index by which the rows are sorted, and their order. Without it, terms are written straight into
    /// the arrays of `copies`, which then leave the list.
    pub fn new(
        cpu: &Cpu,
        job: &Fused,
        results: &[RowResult],
        sorted: Option<(InputId, &Positions)>,
        copies: &mut Vec<(TermId, Output<MaybeUninit<u8>>)>,
    ) -> Result<Self> {
        let (all, height, is_needed) = (&job.region.terms, height(job.region), job.region.needed_by(results));
        let in_order = sorted.is_none();
        let mut reads = vec![0usize; all.len()];
        let needed = all.iter().zip(&is_needed).filter(|(_, is_needed)| **is_needed).flat_map(|(term, _)| &term.of);
        needed.chain(results.iter().flat_map(RowResult::terms)).for_each(|&term| reads[term] += 1);
        // The extra lines keep the slots from competing for the same places in the cache.
        let slot_for = |term: &RowTerm| (height * term.bytes()).next_multiple_of(64) + 192;
        let slot = all.iter().map(slot_for).max().unwrap_or(0);

        let (mut terms, mut varying, mut free) = (Vec::<Term>::with_capacity(all.len()), Vec::new(), Vec::new());
        let (mut room, mut constants, mut work) = (0, 0, 0);
        for (id, term) in all.iter().enumerate() {
            let is_constant = matches!(term.op, RowOp::Shared(_) | RowOp::Number(_))
                || !term.of.is_empty() && term.of.iter().all(|&of| matches!(terms[of].home, Home::Constant(_)));
            let in_place = if let RowOp::Own(array) = term.op { in_order.then_some(array) } else { None };
            let (instruction, home) = match in_place {
                _ if !is_needed[id] => (Instruction::Skip, Home::Slot(0)),
                Some(array) => (Instruction::Skip, Home::Input(Input::of(job.array(array)))),
                None if is_constant => {
                    constants += slot_for(term);
                    (Instruction::new(cpu, job, term, height, sorted)?, Home::Constant(constants - slot_for(term)))
                }
                None => {
                    varying.push(id);
                    work +=
                        term.bytes() * if let RowOp::Product { depth, .. } = term.op { depth.div_ceil(4) } else { 1 };
                    let home = match copies.iter().position(|&(copied, _)| in_order && copied == id) {
                        Some(at) => Home::Output(copies.swap_remove(at).1),
                        None => Home::Slot(free.pop().unwrap_or_else(|| {
                            room += slot;
                            room - slot
                        })),
                    };
                    for &of in &term.of {
                        reads[of] -= 1;
                        if let (0, Home::Slot(offset)) = (reads[of], &terms[of].home) {
                            free.push(*offset);
                        }
                    }
                    (Instruction::new(cpu, job, term, height, sorted)?, home)
                }
            };
            terms.push(Term { instruction, of: term.of.clone(), home, bytes: term.bytes(), size: term.dtype.size() });
        }
        let mut memory = Blank::new(constants, 1)?;
        let constants = Output::new(memory.slots(), 1);
        let terms = Self { terms, varying, constants, _memory: Constants(memory), height, room, work };
        let tile = Tile { terms: &terms, first: 0, count: height, order: None, room: std::ptr::null_mut() };
        for id in (0..all.len()).filter(|&id| matches!(terms.terms[id].home, Home::Constant(_))) {
            // SAFETY: a constant is made of earlier constants, and no task has begun.
            unsafe { tile.write(id) };
        }
        Ok(terms)
    }

    /// `order` has `count` elements, if the rows are not taken in order.
    ///
    /// # Safety
    /// The rows exist, there are at most `height`, and those of the results are the caller's.
    pub unsafe fn compute<'a>(
        &'a self,
        first: usize,
        count: usize,
        order: Option<&'a [u32]>,
        room: Slots<'a, u8>,
    ) -> Tile<'a> {
        let tile = Tile { terms: self, first, count, order, room: room[..self.room].as_mut_ptr() };
        // SAFETY: the caller's promise, and each term comes after those that it is made of.
        self.varying.iter().for_each(|&id| unsafe { tile.write(id) });
        tile
    }
}

impl Instruction {
    fn new(
        cpu: &Cpu,
        job: &Fused,
        term: &RowTerm,
        height: usize,
        sorted: Option<(InputId, &Positions)>,
    ) -> Result<Self> {
        let first = term.of.first().map_or(term, |&of| &job.region.terms[of]);
        Ok(match term.op {
            RowOp::Own(array) => {
                let array = Input::checked(job.array(array), job.region.rows * term.bytes());
                let (_, order) = sorted.expect("rows in order are read in place");
                Self::Gather {
                    array,
                    keys: Input::of(order),
                    fill: None,
                    touches: is_worth_touching(job.region.rows, term.bytes()),
                }
            }
            RowOp::Gather { array, index, fill } => {
                let keys = job.keys(cpu, index, sorted.map(|(by, order)| (job.index(by), order)))?;
                let (array, pattern) = (Input::<u8>::of(job.array(array)), fill.repeated(term.dtype.size()));
                assert!(array.len() == keys.limit() * term.bytes());
                let fill =
                    keys.skips().then(|| Block::build(term.bytes(), |row| slots::repeat(row, pattern))).transpose()?;
                // The processor fetches rows that come in order by itself.
                let touches = sorted.is_none_or(|(by, _)| by != index) && is_worth_touching(keys.limit(), term.bytes());
                Self::Gather { array, keys: Input::of(&keys), fill, touches }
            }
            RowOp::Shared(array) => Self::Shared(Input::of(job.array(array))),
            RowOp::Number(number) => Self::Number(job.number(number).repeated(term.dtype.size())),
            RowOp::Sequence(sequence) => Self::Sequence(sequence),
            RowOp::Formula(function) => {
                Self::Formula(function.formula().map(|formula| kernel_of(formula, first.dtype)))
            }
            RowOp::Cast => Self::Cast(Conversion::new(first.dtype, term.dtype)),
            RowOp::Columns { start, ref axes } => {
                let (mut within, mut rest) = (Walk::default(), term.width);
                for &[size, stride] in axes {
                    rest /= size;
                    within.push(size, [stride, rest, 0]);
                }
                Self::Columns { start, walk: Box::new(within.under(height, [first.width, term.width, 0])) }
            }
            RowOp::Concat { outer } => Self::Concat { outer },
            RowOp::Fold { reduce, length, inner } => Self::Fold { reduce, length, inner },
            RowOp::Product { matrix, bias, depth, columns, is_turned } => {
                let (matrix, bias) = (Input::of(job.array(matrix)), bias.map(|bias| Input::of(job.array(bias))));
                let [across, along] = if is_turned { [depth, 1] } else { [1, columns] };
                Self::Product(Packed::new(
                    &Side { values: &matrix, count: columns, across, along },
                    depth,
                    bias.as_deref(),
                )?)
            }
        })
    }
}

impl Tile<'_> {
    /// The element that a row of the tile is.
    pub fn element(&self, row: usize) -> usize {
        self.order.map_or(self.first + row, |order| order[row] as usize)
    }

    /// The values of a term that a result needs.
    pub fn values<T: Pod>(&self, id: TermId) -> Rows<'_, T> {
        // SAFETY: only `compute` gives out a tile. It has written the term, whose slot no other has taken over.
        Rows::new(unsafe { self.read(id) }, self.terms.terms[id].bytes).cast()
    }

    #[inline(always)]
    fn start(&self, term: &Term) -> *mut MaybeUninit<u8> {
        match &term.home {
            Home::Slot(offset) => self.room.wrapping_add(*offset),
            Home::Constant(offset) => self.terms.constants.row_start(*offset),
            Home::Input(array) => {
                array[self.first * term.bytes..][..self.count * term.bytes].as_ptr().cast_mut().cast()
            }
            Home::Output(array) => array.row_start(self.first),
        }
    }

    /// # Safety
    /// The term has been written, and its slot has not been taken over since.
    #[inline(always)]
    unsafe fn read(&self, id: TermId) -> &[u8] {
        let term = &self.terms.terms[id];
        // SAFETY: the caller's promise, and every home has room for the tile's rows.
        unsafe { std::slice::from_raw_parts(self.start(term).cast(), self.count * term.bytes) }
    }

    /// # Safety
    /// The terms that it is made of can be read, and its own home is the caller's to write.
    unsafe fn write(&self, id: TermId) {
        let (term @ &Term { bytes, size, .. }, count) = (&self.terms.terms[id], self.count);
        // SAFETY: the caller's promise. A term never has the slot of one that it is made of.
        let out = unsafe { std::slice::from_raw_parts_mut(self.start(term), count * bytes) };
        // SAFETY: the caller's promise.
        let of = |at: usize| unsafe { self.read(term.of[at]) };
        match &term.instruction {
            Instruction::Skip => {}
            Instruction::Formula(Some(kernel)) => _ = kernel.write(out, of(0), of(term.of.len() - 1)),
            Instruction::Formula(None) => choose(out, [of(0), of(1)], of(2)),
            Instruction::Gather { array, keys, fill, touches } => {
                let (x, positions) = (Rows::new(array, bytes), &keys[self.first..][..count]);
                // SAFETY: `Instruction::new` has checked that the array has each row, and gave a fill if a key may skip.
                unsafe {
                    match fill {
                        Some(fill) => gather_rows_or(out, x, positions, fill.items()),
                        None => {
                            if *touches {
                                touch_rows(x, positions);
                            }
                            gather_rows(out, x, positions);
                        }
                    }
                }
            }
            Instruction::Shared(row) => copy_strided(out, row, &Walk::of_copy(&[[count, 0, 1]]), bytes),
            Instruction::Number(pattern) => _ = slots::repeat(out, *pattern),
            Instruction::Sequence(sequence) => {
                for (row, out) in out.chunks_mut(if self.order.is_some() { bytes } else { count * bytes }).enumerate() {
                    generate::write(out, *sequence, self.element(row) * (bytes / 4));
                }
            }
            Instruction::Cast(conversion) => _ = conversion.write(out, of(0)),
            Instruction::Columns { start, walk } => {
                let mut walk = **walk;
                walk[0].size = walk[0].size / self.terms.height * count;
                copy_strided(out, &of(0)[start * size..], &walk, size);
            }
            Instruction::Concat { outer } => {
                let (runs, mut start) = (count * outer, 0);
                for part in (0..term.of.len()).map(of) {
                    let run = part.len() / runs;
                    let walk = Walk::of_copy(&[[runs, run / size, bytes / outer / size], [run / size, 1, 1]]);
                    copy_strided(&mut out[start..], part, &walk, size);
                    start += run;
                }
            }
            Instruction::Fold { reduce, length, inner } => {
                fold_along(*reduce, slots::cast(out), cast_slice(of(0)), [*length, *inner]);
            }
            Instruction::Product(matrix) => matrix.multiply(slots::cast(out), cast_slice(of(0))),
        }
    }
}
