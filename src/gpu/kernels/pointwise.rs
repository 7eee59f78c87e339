//! `shaders/elementwise.wgsl`, `shaders/convert.wgsl` and `shaders/generate.wgsl`

use super::Gpu;
use super::launch::{activating, one_each, reading, walking};
use crate::dtype::DType::{self, *};
use crate::error::Result;
use crate::gpu::shaders::{self, Change, Form};
use crate::kernel::{Buffer, Elementwise, Function, Sequence, Term};

/// Four, if `count` elements of each of two dtypes can be handled in fours, else one.
fn lanes_for_both(dtypes: [DType; 2], count: usize) -> usize {
    if dtypes[0].size().max(dtypes[1].size()) <= 4 && count.is_multiple_of(4) { 4 } else { 1 }
}

impl Gpu {
    pub(super) fn broadcast(&self, job: &Elementwise) -> Result<Buffer> {
        let (mut walk, mut dtypes) = (*job.walk, [job.dtype, job.result()]);
        let (form, activation, operation) = match job.function {
            Function::Activation(activation) => (Form::Activation, Some(activation), "a"),
            Function::Formula(formula) => (Form::Formula, None, formula.wgsl_for(job.dtype)),
            Function::Choice => {
                // A choice moves bits, at most 64 at a time.
                let parts = job.dtype.size().div_ceil(8);
                for axis in walk.iter_mut() {
                    axis.strides = [parts * axis.strides[0], parts * axis.strides[1], axis.strides[2]];
                }
                walk.push(parts, [1, 1, 0]);
                dtypes = [[Uint8, Uint16, Uint32, Int64, Int64][job.dtype.size().ilog2() as usize]; 2];
                (Form::Choice, None, "a")
            }
        };
        let last = walk.last().copied().unwrap_or_default();
        let lanes = lanes_for_both(dtypes, last.size.max(1));
        // A term that is broadcast along the last axis gives one element to all the lanes.
        let units = last.strides.map(|stride| if stride == 0 { 1 } else { lanes });
        let (mut arrays, mut numbers) = ([None; 3], [shaders::Term::default(); 3]);
        for (k, term) in job.terms.iter().enumerate() {
            match term {
                Term::Array(values) => arrays[k] = Some(values),
                Term::Number(number) => {
                    let [low, high, ..]: [u32; 4] = bytemuck::cast(number.0);
                    numbers[k] = shaders::Term { low: low as usize, high: high as usize };
                }
            }
        }
        let out = self.output(dtypes[1], walk.count(), lanes)?;
        shaders::Elementwise {
            form,
            lanes,
            map: out.map,
            axes: walking(&walk, lanes, units),
            activation: activating(activation),
            operation,
            read_a: reading(dtypes[0], units[0]),
            read_b: reading(dtypes[0], units[1]),
            read_mask: reading(Bool, units[2]),
            term_a: numbers[0],
            term_b: numbers[1],
            term_mask: numbers[2],
            a: arrays[0],
            b: arrays[1],
            mask: arrays[2],
            out: &out.buffer,
        }
        .launch(&self.driver, out.grid);
        Ok(out.buffer)
    }

    pub(super) fn convert(&self, x: &Buffer, from: DType, to: DType) -> Result<Buffer> {
        let count = x.size() / from.size();
        let lanes = lanes_for_both([from, to], count);
        let out = self.output(to, count, lanes)?;
        let change = match (from.is_float(), to.is_float()) {
            _ if to == Bool => Change::ToBool,
            _ if from == Float64 => Change::DoubleToFloat,
            (false, true) => Change::IntegerToFloat,
            (true, false) => Change::FloatToInteger,
            _ => Change::Keep,
        };
        let size_bits = u32::MAX as usize >> usize::from(from.is_float());
        shaders::Convert { lanes, map: out.map, read_x: reading(from, lanes), change, size_bits, x, out: &out.buffer }
            .launch(&self.driver, out.grid);
        Ok(out.buffer)
    }

    pub(super) fn write_sequence(&self, sequence: Sequence, count: usize, size: usize) -> Result<Buffer> {
        let out = self.allocate(count, size)?;
        let (sequence, words) = match sequence {
            Sequence::Repeated(words) => (shaders::Sequence::Repeated, words),
            Sequence::Steps(step) => (shaders::Sequence::Steps, [step; 4]),
            Sequence::Uniform([first, second]) => (shaders::Sequence::Uniform, [first, second, 0, 0]),
        };
        let visits = out.size().div_ceil(4);
        shaders::Generate { lanes: 1, sequence, words, visits, out: &out }.launch(&self.driver, one_each(visits));
        self.pad(&out);
        Ok(out)
    }
}
