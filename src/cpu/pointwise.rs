//! Functions of one value, and broadcast arithmetic on two.

use super::Cpu;
use super::copy::fill;
use super::lanes::{F32x4, F64x2, Float, Lanes, Single};
use super::math::{exp, exp_minus_one};
use super::memory::Ptr;
use super::scratch::Scratch;
use super::zip::{Pairing, zipper};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Buffer, Elementwise};
use crate::number::Element;
use crate::reduce::{Activation, Unary};

/// The longest run of a broadcast value that is spelled out at once.
const RUN: usize = 1024;

#[inline(always)]
unsafe fn activate_at<V: Single>(i: usize, out: Ptr, x: Ptr, Activation { function, slope }: Activation) {
    // SAFETY: `activate` passes only columns that a whole `V` fits after.
    let x = unsafe { V::load(x.cast::<f32>().add(i)) };
    let (zero, one) = (V::of(0.0), V::of(1.0));
    let negative = x.less(zero);
    let below = V::select(negative, x, zero.sub(x));
    let y = match function {
        Unary::Relu => x.greater_of(zero),
        Unary::LeakyRelu => V::select(negative, x.mul(V::splat(slope)), x),
        Unary::Elu => V::select(negative, exp_minus_one(below), x),
        Unary::Sigmoid => {
            let small = exp(below);
            V::select(negative, small, one).div(one.add(small))
        }
        Unary::Tanh => {
            let gap = exp_minus_one(below.add(below));
            V::select(negative, gap, zero.sub(gap)).div(gap.add(V::of(2.0)))
        }
        Unary::Sqrt => x.sqrt(),
    };
    // SAFETY: as above.
    unsafe { y.store(out.cast::<f32>().add(i)) }
}

/// # Safety
/// Both have `count` float32 elements. They may be the same.
#[inline(never)]
pub unsafe fn activate(out: Ptr, x: Ptr, count: usize, activation: Activation) {
    // SAFETY: the caller's promise.
    unsafe { each_column!(count, activate_at::<F32x4 | f32>(out, x, activation)) }
}

#[inline(always)]
unsafe fn root_at<V: Float<Scalar = f64>>(i: usize, out: Ptr, x: Ptr) {
    // SAFETY: the caller passes only columns that a whole `V` fits after.
    unsafe { V::load(x.cast::<f64>().add(i)).sqrt().store(out.cast::<f64>().add(i)) }
}

impl Cpu {
    pub(super) fn map_values(&self, x: &Buffer, dtype: DType, activation: Activation) -> Result<Buffer> {
        let (count, size) = (x.size() / dtype.size(), dtype.size());
        let out = Block::new(count, size)?;
        let (to, from) = (Ptr::of(&out), Ptr::input(x, out.size()));
        self.team(count, 2 * size).split(count, 2 * size, &|start, count, _| {
            let (to, from) = (to.at(start * size), from.at(start * size));
            // SAFETY: both have every element of the run.
            unsafe {
                match dtype {
                    DType::Float64 => each_column!(count, root_at::<F64x2 | f64>(to, from)),
                    _ => activate(to, from, count, activation),
                }
            }
        });
        Ok(self.hold(out))
    }

    pub(super) fn broadcast(&self, job: &Elementwise) -> Result<Buffer> {
        let (count, axes) = (job.count(), job.axes);
        let out = Block::new(count, 4)?;
        if count == 0 {
            return Ok(self.hold(out));
        }
        let reach = |k: usize| 1 + axes.iter().map(|axis| (axis.size - 1) * axis.strides[k]).sum::<usize>();
        let operands = [0, 1].map(|k| Ptr::input(job.operands[k], 4 * reach(k)));
        let (to, last, zip) = (Ptr::of(&out), axes[axes.len() - 1], zipper(DType::Float32, Pairing::Binary(job.op)));
        let team = self.team(count, 8);
        let scratch = Scratch::new(team, 4 * RUN)?;
        team.split(count, 8, &|mut at, count, seat| {
            let (end, scratch) = (at + count, scratch.of(seat));
            while at < end {
                let (mut starts, mut rest) = (operands, at);
                for axis in axes.iter().rev() {
                    let step = 4 * (rest % axis.size);
                    starts = [starts[0].at(step * axis.strides[0]), starts[1].at(step * axis.strides[1])];
                    rest /= axis.size;
                }
                let run = RUN.min(end - at).min(last.size - at % last.size);
                // SAFETY: the run stays within the last axis, each operand reaches that far, and scratch holds a run.
                unsafe {
                    for k in (0..2).filter(|&k| last.strides[k] == 0) {
                        fill(scratch[k], &Element::of_bits(starts[k].cast::<u32>().read().into()), 4, run);
                        starts[k] = scratch[k];
                    }
                    zip(to.at(4 * at), starts[0], starts[1], run);
                }
                at += run;
            }
        });
        Ok(self.hold(out))
    }
}
