//! Runs a region as generated shaders: `shaders/rows.wgsl`, and `shaders/reduce.wgsl` with a message of the region's own.
//!
//! There is a pass over the rows, in order of group, for each index that the region reduces by, and a pass in their own
//! order for the other results. If a pass must store wide terms between its shaders, it takes the rows in *chunks*.
//! `shaders/carry.wgsl` then puts the chunks' reductions together.

mod stages;
mod wgsl;

use super::Gpu;
use super::groups::Ordered;
use super::launch::one_each;
use crate::dtype::DType::Float32;
use crate::error::Result;
use crate::gpu::runtime::{Generated, MOST_COST};
use crate::gpu::shaders;
use crate::kernel::*;
use crate::number::Element;
use crate::reduce::Reduce;
use stages::{Stage, Stages};
use std::ops::Range;
use wgsl::{Array, Code, merging};

/// More chunks hold less memory, and take more dispatches. Their number is the square root of the stored bytes over this.
const CHUNK_SCALE: u64 = 1 << 20;
/// Terms of no more bytes than this in a row are small to store for all the rows.
const NARROW_BYTES: usize = 32;
/// What a value of a term costs, in multiply-adds.
const VALUE_COST: u64 = 8;

/// One pass, as it runs.
struct Pass<'a> {
    gpu: &'a Gpu,
    job: &'a Fused<'a>,
    /// The groups that it reduces by.
    by: Option<(&'a Groups, Ordered)>,
    /// The rows of the current chunk, by their places in the pass.
    chunk: Range<usize>,
    arrays: Vec<(Array, Buffer)>,
}

impl Gpu {
    pub(super) fn run_region(&self, job: &Fused) -> Result<Vec<Buffer>> {
        let results = &job.region.results;
        let mut arrays = vec![None; results.len()];
        for at in 0..results.len() {
            if arrays[at].is_none() {
                self.pass(job, results[at].index(), &mut arrays)?;
            }
        }
        let each = |Reduced { values, winners }| [Some(values), winners].into_iter().flatten();
        Ok(arrays.into_iter().flatten().flat_map(each).collect())
    }

    /// Fills in the results that reduce by `index`, or those that have none.
    fn pass(&self, job: &Fused, index: Option<InputId>, results: &mut [Option<Reduced>]) -> Result<()> {
        let (region, groups) = (job.region, index.map(|index| job.index(index)));
        let by = groups.map(|groups| self.ordered(groups).map(|ordered| (groups, ordered))).transpose()?;
        let stages = Stages::of(job, index, by.as_ref().is_some_and(|(_, ordered)| ordered.order.is_some()));
        let row_cost = VALUE_COST * region.terms.iter().map(|term| term.width as u64).sum::<u64>();
        let height = self.chunk_height(region, &stages, groups.map_or(1, Groups::count), row_cost);

        let mut pass = Pass { gpu: self, job, by, chunk: 0..0, arrays: Vec::new() };
        for first in (0..region.rows).step_by(height) {
            pass.chunk = first..region.rows.min(first + height);
            pass.arrays.retain(|(array, _)| !matches!(array, Array::Chunk(_)));
            for stage in &stages.list {
                pass.run(stage, results)?;
            }
            self.driver.charge(pass.chunk.len() as u64 * row_cost);
        }
        for (made, result) in results.iter_mut().zip(&region.results) {
            if let (&RowResult::Rows(term), None) = (result, index) {
                *made = Some(Reduced { values: pass.array(Array::Whole(term))?, winners: None });
            }
        }
        Ok(())
    }

    /// The rows in a chunk.
    fn chunk_height(&self, region: &Region, stages: &Stages, groups: usize, row_cost: u64) -> usize {
        let stored = region.terms.iter().zip(&stages.held).filter(|(_, held)| matches!(held, Some(Array::Chunk(_))));
        let sizes = stored.map(|(term, _)| term.bytes());
        let wide = sizes.clone().filter(|&bytes| bytes > NARROW_BYTES).sum::<usize>() as u64;
        let chunks = (region.rows as u64 * wide / CHUNK_SCALE).isqrt().max(1) as usize;
        // Each chunk writes a row for every group, so fewer rows than that would save nothing.
        let wanted = region.rows.div_ceil(chunks).max(groups);
        wanted.min(self.max_bytes() / sizes.max().unwrap_or(1)).min((MOST_COST / row_cost) as usize).max(1)
    }
}

impl Pass<'_> {
    fn is_all_rows(&self) -> bool {
        self.chunk.len() == self.job.region.rows
    }

    fn known(&self, array: Array) -> Option<Buffer> {
        self.arrays.iter().find(|(known, _)| *known == array).map(|(_, buffer)| buffer.clone())
    }

    /// The array of a term is made when it is first asked for, by the stage that writes it.
    fn array(&mut self, array: Array) -> Result<Buffer> {
        if let Some(known) = self.known(array) {
            return Ok(known);
        }
        let Self { gpu, job, .. } = *self;
        let sorted = self.by.as_ref().and_then(|(groups, ordered)| Some((*groups, ordered.order.as_ref()?)));
        let buffer = match array {
            Array::Input(id) => job.array(id).clone(),
            Array::Keys(id) => job.keys(gpu, id, sorted)?.buffer().clone(),
            Array::Order => sorted.expect("a sorted pass").1.buffer().clone(),
            Array::Chunk(term) => gpu.allocate(self.chunk.len(), job.region.terms[term].bytes())?,
            Array::Whole(term) => gpu.allocate(job.region.rows, job.region.terms[term].bytes())?,
        };
        self.arrays.push((array, buffer.clone()));
        Ok(buffer)
    }

    fn bind<'c>(&mut self, code: &'c Code) -> Result<Generated<'c>> {
        let buffers = code.arrays.iter().map(|&array| self.array(array)).collect::<Result<_>>()?;
        let mut words = code.words.clone();
        words[0] = self.chunk.start as u32;
        Ok(Generated { text: &code.text, words, bindings: &code.bindings, buffers })
    }

    /// If a stage would only copy an array, as it does where one chunk has all the rows, this stands in for it.
    fn skip_copy(&mut self, code: &Code) -> Result<bool> {
        let terms = &self.job.region.terms;
        let is_copy = match code.arrays[..] {
            [Array::Input(from), Array::Chunk(to)] => matches!(terms[to].op, RowOp::Own(own) if own == from),
            [Array::Chunk(from), Array::Whole(to)] | [Array::Whole(from), Array::Chunk(to)] => from == to,
            _ => false,
        } && self.is_all_rows();
        if is_copy {
            let same = self.array(code.arrays[0])?;
            self.arrays.push((code.arrays[1], same));
        }
        Ok(is_copy)
    }

    fn run(&mut self, stage: &Stage, results: &mut [Option<Reduced>]) -> Result<()> {
        let (gpu, job, rows) = (self.gpu, self.job, self.chunk.len());
        let terms = &job.region.terms;
        match *stage {
            Stage::Rows(ref code, _) if self.skip_copy(code)? => {}
            Stage::Rows(ref code, width) => {
                let (generated, step) = (self.bind(code)?, if width.is_multiple_of(4) { code.lanes } else { 1 });
                let (lanes, visits) = (code.lanes, rows * (width / step));
                let shader = shaders::Rows { lanes, visits, width: width / step, step };
                shader.launch_with(&gpu.driver, one_each(visits), Some(&generated));
            }
            Stage::Product(id) => {
                let RowOp::Product { matrix, bias, depth, columns, is_turned } = terms[id].op else { unreachable!() };
                let values = &self.array(Array::Chunk(terms[id].of[0]))?;
                let a = Lines { values, count: rows * (terms[id].width / columns), is_turned: false };
                let b = Lines { values: job.array(matrix), count: columns, is_turned: !is_turned };
                let epilogue = Epilogue { bias: bias.map(|bias| job.array(bias)), activation: None };
                let products = gpu.multiply(&Product { a, b, depth, batches: &Walk::default(), epilogue })?;
                self.arrays.push((Array::Chunk(id), products));
            }
            Stage::Fold(id, ref code) => {
                let RowOp::Fold { reduce, length, inner } = terms[id].op else { unreachable!() };
                let (how, outer) = (How::plain(reduce, inner), rows * (terms[id].width / inner));
                let folded = self.reduce(code, how, &Groups::whole_axis(gpu, length)?, outer)?;
                self.arrays.push((Array::Chunk(id), folded.values));
            }
            Stage::Result(at, ref code) => self.result(job.region.results[at], code.as_ref(), &mut results[at])?,
        }
        Ok(())
    }

    fn reduce(&mut self, code: &Code, how: How, groups: &Groups, outer: usize) -> Result<Reduced> {
        let (generated, background) = (self.bind(code)?, Background::Fill(how.fill, 4));
        let job = Grouped::rows(groups.as_ref(), Float32, how.reduce.into(), groups, how.width);
        self.gpu.reduce_members(&Grouped { outer, background, ..job }, how.winners, Some(&generated))
    }

    /// Takes the chunk's rows into a result that reduces them.
    fn result(&mut self, result: RowResult, code: Option<&Code>, so_far: &mut Option<Reduced>) -> Result<()> {
        let (gpu, rows, width_of) = (self.gpu, self.chunk.len(), |term: TermId| self.job.region.terms[term].width);
        // A row is so many members.
        let (how, lines) = match result {
            RowResult::Groups { term, reduce, fill, winners, .. } => {
                (How { reduce, width: width_of(term), fill, winners }, 1)
            }
            RowResult::Total { term, width, is_mean } => {
                (How::plain(if is_mean { Reduce::Mean } else { Reduce::Sum }, width), width_of(term) / width)
            }
            RowResult::Outer([a, b]) => (How::plain(Reduce::Sum, width_of(a) * width_of(b)), 1),
            RowResult::Rows(_) => unreachable!("it reduces nothing"),
        };
        let whole;
        let (groups, offsets) = match &self.by {
            Some((groups, ordered)) => (*groups, ordered.offsets.clone()),
            None => {
                whole = Groups::whole_axis(gpu, self.job.region.rows * lines)?;
                (&whole, whole.as_ref().clone())
            }
        };
        let members = self.chunk.start * lines..self.chunk.end * lines;
        let part = match (result, code) {
            (RowResult::Outer(terms), _) => {
                let [a, b] = [self.array(Array::Chunk(terms[0]))?, self.array(Array::Chunk(terms[1]))?];
                let count = |values: &Buffer| values.size() / 4 / rows;
                let [a, b] = [&a, &b].map(|values| Lines { values, count: count(values), is_turned: true });
                let (batches, epilogue) = (&Walk::default(), Epilogue::default());
                Reduced { values: gpu.multiply(&Product { a, b, depth: rows, batches, epilogue })?, winners: None }
            }
            (_, code) if self.is_all_rows() => self.reduce(code.expect("its messages"), how, groups, 1)?,
            (_, code) => {
                let reduce = if how.reduce == Reduce::Mean { Reduce::Sum } else { how.reduce };
                let groups = gpu.groups_within(groups, &offsets, &members)?;
                self.reduce(code.expect("its messages"), How { reduce, ..how }, &groups, 1)?
            }
        };
        if self.is_all_rows() {
            *so_far = Some(part);
            return Ok(());
        }

        let like = |array: &Buffer| gpu.allocate(array.size(), 1);
        let out = match so_far {
            Some(out) => out,
            None => so_far
                .insert(Reduced { values: like(&part.values)?, winners: part.winners.as_ref().map(like).transpose()? }),
        };
        let order = self.by.as_ref().and_then(|(_, ordered)| ordered.order.as_ref()).filter(|_| how.winners);
        let visits = part.values.size() / 4;
        shaders::Carry {
            lanes: 1,
            visits,
            operation: merging(how.reduce).wgsl(),
            divides: how.reduce == Reduce::Mean,
            width: how.width,
            first: members.start,
            end: members.end,
            fill: bytemuck::cast::<_, [u32; 4]>(how.fill.0)[0] as usize,
            offsets: &offsets,
            order: order.map(Positions::buffer),
            part: &part.values,
            part_winners: part.winners.as_ref(),
            out: &out.values,
            winners: out.winners.as_ref(),
        }
        .launch(&gpu.driver, one_each(visits));
        Ok(())
    }
}

/// A reduction of rows of `width`.
#[derive(Clone, Copy)]
struct How {
    reduce: Reduce,
    width: usize,
    fill: Element,
    winners: bool,
}

impl How {
    fn plain(reduce: Reduce, width: usize) -> Self {
        Self { reduce, width, fill: Element::default(), winners: false }
    }
}
