//! Divides one pass over a region's rows into stages. A stage is one shader, or one use of another kernel.
//!
//! Most results take a single stage. A term is stored for later stages only where a shader cannot go on: a product and its
//! operand, a long fold, and whatever would take too many bindings or lines.

use super::wgsl::{Array, Code, MOST_ROUNDS, Rows, Writer};
use crate::kernel::{Fused, InputId, RowOp, RowResult, TermId};

/// WebGPU's default limit on storage bindings, and those that `shaders/reduce.wgsl` has without and with winners.
const BINDINGS: usize = 8;
const REDUCE_BINDINGS: [usize; 2] = [3, 5];

pub enum Stage {
    /// Writes the arrays of terms of this width.
    Rows(Code, usize),
    /// Stores this product or fold.
    Product(TermId),
    Fold(TermId, Code),
    /// Gives the result at this place among the region's. `Outer` has no code: both its terms are stored.
    Result(usize, Option<Code>),
}

pub struct Stages<'a> {
    job: &'a Fused<'a>,
    is_sorted: bool,
    /// By term, the array that an earlier stage writes.
    pub held: Vec<Option<Array>>,
    pub list: Vec<Stage>,
}

impl<'a> Stages<'a> {
    /// For the results that reduce by the index `by`, or for those that have none.
    pub fn of(job: &'a Fused<'a>, by: Option<InputId>, is_sorted: bool) -> Self {
        let mut stages = Self { job, is_sorted, held: vec![None; job.region.terms.len()], list: Vec::new() };
        let results = Vec::from_iter(job.region.results.iter().enumerate().filter(|(_, result)| result.index() == by));
        let mut pending = Vec::new();
        for (_, result) in &results {
            match **result {
                RowResult::Rows(term) if !pending.contains(&term) => pending.push(term),
                _ => {}
            }
        }
        while let Some(&first) = pending.first() {
            let width = job.region.terms[first].width;
            let alike = Vec::from_iter(pending.iter().copied().filter(|&term| job.region.terms[term].width == width));
            let done = stages.write(&alike, Array::Whole);
            pending.retain(|term| !alike[..done].contains(term));
        }
        for (at, &result) in results {
            let code = match result {
                RowResult::Rows(_) => continue,
                RowResult::Groups { term, winners, .. } => {
                    Some(stages.messages(term, [0, job.region.terms[term].width], winners, by))
                }
                RowResult::Total { term, width, .. } => Some(stages.messages(term, [0, width], false, None)),
                RowResult::Outer(terms) => {
                    terms.into_iter().for_each(|term| stages.store(term));
                    None
                }
            };
            stages.list.push(Stage::Result(at, code));
        }
        stages
    }

    fn rows(&self) -> Rows<'_> {
        Rows { job: self.job, is_sorted: self.is_sorted, held: &self.held }
    }

    /// Whether a term has a kernel of its own.
    fn is_apart(&self, term: TermId) -> bool {
        let op = &self.job.region.terms[term].op;
        matches!(op, RowOp::Product { .. }) || matches!(op, RowOp::Fold { length, .. } if *length > MOST_ROUNDS)
    }

    /// The terms that a shader for `root` works out, in order. Those that it cannot are stored first.
    fn needs(&mut self, root: TermId) -> Vec<TermId> {
        let (mut is_needed, mut needs) = (vec![false; root + 1], Vec::new());
        is_needed[root] = true;
        for id in (0..=root).rev() {
            if is_needed[id] && self.held[id].is_none() {
                if self.is_apart(id) {
                    self.store(id);
                    return self.needs(root);
                }
                needs.push(id);
                self.job.region.terms[id].of.iter().for_each(|&earlier| is_needed[earlier] = true);
            }
        }
        needs.reverse();
        needs
    }

    /// Sees to it that the chunk's rows of a term are an array.
    fn store(&mut self, id: TermId) {
        let term = &self.job.region.terms[id];
        match term.op {
            _ if self.held[id] == Some(Array::Chunk(id)) => return,
            RowOp::Product { .. } if self.held[id].is_none() => {
                self.store(term.of[0]);
                self.list.push(Stage::Product(id));
            }
            RowOp::Fold { length, inner, .. } if self.held[id].is_none() && self.is_apart(id) => {
                let code = self.messages(term.of[0], [length, inner], false, None);
                self.list.push(Stage::Fold(id, code));
            }
            _ => _ = self.write(&[id], Array::Chunk),
        }
        self.held[id] = Some(Array::Chunk(id));
    }

    /// Adds a shader that writes as many of these terms as fit, from the first on, and gives their number.
    fn write(&mut self, mut terms: &[TermId], array: fn(TermId) -> Array) -> usize {
        let (all, width) = (&self.job.region.terms, self.job.region.terms[terms[0]].width);
        loop {
            let needs = Vec::from_iter(terms.iter().map(|&term| self.needs(term)));
            let folds_fours =
                |&id: &TermId| matches!(all[id].op, RowOp::Fold { length, inner: 1, .. } if length.is_multiple_of(4));
            let lanes = if width.is_multiple_of(4) || needs[0].iter().any(folds_fours) { 4 } else { 1 };
            let mut writer = Writer::new(self.rows(), lanes, BINDINGS, None, Some(terms[0]));
            let fits = |&(&term, needs): &(&TermId, &Vec<TermId>)| {
                writer.root(term, needs).and_then(|value| writer.store(value, term, array(term))).is_some()
            };
            match (terms.iter().zip(&needs).take_while(fits).count(), writer.to_store) {
                (done, _) if done == terms.len() => {
                    let code = writer.finish(None);
                    self.list.push(Stage::Rows(code, width));
                    terms.iter().for_each(|&term| _ = self.held[term].get_or_insert(array(term)));
                    return done;
                }
                (0, to_store) => self.store(to_store.expect("a term of loads fits").0),
                (done, _) => terms = &terms[..done],
            }
        }
    }

    /// The members of a reduction, in rows of `width`. Each `length` of them are an outer slice, or with 0 all are one.
    fn messages(&mut self, term: TermId, [length, width]: [usize; 2], winners: bool, by: Option<InputId>) -> Code {
        let (lanes, lines) = (if width.is_multiple_of(4) { 4 } else { 1 }, self.job.region.terms[term].width / width);
        loop {
            let (needs, most) = (self.needs(term), BINDINGS - REDUCE_BINDINGS[usize::from(winners)]);
            let mut writer = Writer::new(self.rows(), lanes, most, by, None);
            match (writer.root(term, &needs), writer.to_store) {
                (Some(value), _) => return writer.finish(Some((value, [length, lines, width]))),
                (None, to_store) => self.store(to_store.expect("a load fits").0),
            }
        }
    }
}
