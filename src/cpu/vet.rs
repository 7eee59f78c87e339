//! The test that a training step has to pass. Every other fault has stopped the step already, at its own op.

use super::Cpu;
use super::memory::block_of;
use crate::block::Block;
use crate::error::Result;
use crate::kernel::{Vet, Vetted};
use crate::simd::{F32x4, Float, Lanes};

/// `x - x` is 0, or NaN if `x` is not finite.
fn are_finite(values: &[f32]) -> bool {
    let (fours, rest) = values.as_chunks::<4>();
    // SAFETY: each has four values.
    let vectors = fours.iter().map(|four| unsafe { F32x4::load(four.as_ptr()) });
    vectors.fold(F32x4::of(0.0), |sum, x| sum.add(x.sub(x))).total() == 0.0 && rest.iter().all(|x| x.is_finite())
}

impl Cpu {
    pub(super) fn vet_values(&self, job: &Vet) -> Result<Vetted> {
        let is_ok = job.values.iter().all(|&(value, is_float)| !is_float || are_finite(block_of(value).items()));
        if let Some(error) = job.error.filter(|_| !is_ok) {
            return Err(error.clone());
        }
        let values: Vec<_> = job.values.iter().map(|&(value, _)| value.clone()).collect();
        Ok(Vetted { ok: self.hold(Block::copy_of(&[is_ok.into()])?), witness: values[0].clone(), values })
    }
}
