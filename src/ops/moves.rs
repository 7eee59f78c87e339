//! The ops that put the elements of any dtype in another order or shape. Each is a strided copy.

use super::args::{Input, Operand, share_dtype};
use super::options::{ConcatOptions, SliceOptions, TransposeOptions};
use crate::ensure;
use crate::error::Result;
use crate::exec::{Engine, Tensor};
use crate::ir::Primitive;
use crate::shape::Shape;

impl Engine {
    /// Lays arrays end to end along an axis. Their other axes have the same lengths.
    ///
    /// ```
    /// let engine = strew::Engine::cpu();
    /// let joined = engine.concat([&engine.arange(2)?, &engine.arange(3)?], Default::default())?;
    /// assert_eq!(pollster::block_on(joined.read::<i32>())?, [0, 1, 0, 1, 2]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn concat<'a>(
        &self,
        xs: impl IntoIterator<Item: Into<Input<'a>>>,
        ConcatOptions(options): ConcatOptions,
    ) -> Result<Tensor> {
        self.op("concat", || {
            let mut parts = Vec::new();
            for x in xs {
                parts.push(Operand::named(self, x.into(), format!("xs[{}]", parts.len()).into())?);
            }
            ensure!(!parts.is_empty(), BadArgument, "xs is empty, but must have at least one array");
            share_dtype(&mut parts.iter_mut().map(Some).collect::<Vec<_>>())?;
            let (first, dtype) = (&parts[0].shape, parts[0].dtype());
            let (axis, mut length) = (options.axis_of(first, "xs[0]")?, 0usize);
            for part in &parts {
                let own = &part.shape;
                if own.len() != first.len() || (0..own.len()).any(|k| k != axis && own[k] != first[k]) {
                    return Err(part.misshapen(format_args!("may differ from xs[0], {first}, only along axis {axis}")));
                }
                length = length.saturating_add(own[axis]);
            }
            let shape = first.replace(axis, &[length])?;
            self.check_size(&shape, dtype)?;

            let parts =
                parts.iter().map(|part| Ok(part.load(self)?.around(axis).into())).collect::<Result<Vec<_>>>()?;
            Ok(self.apply(Primitive::Concat, &parts)?.with_shape(shape))
        })
    }

    /// Python's `x[start:end:step]` along an axis. Both ends are clamped to it.
    pub fn slice<'a>(&self, x: impl Into<Input<'a>>, SliceOptions(options): SliceOptions) -> Result<Tensor> {
        self.op("slice", || {
            let x = Operand::new(self, x, "x")?;
            let (axis, step) = (options.axis_of(&x.shape, "x")?, options.step.unwrap_or(1));
            ensure!(step >= 1, BadArgument, "step is {step}, but must be 1 or more");
            let len = x.shape[axis];
            let place = |at: i64| (if at < 0 { (at + len as i64).max(0) } else { at.min(len as i64) }) as usize;
            let (start, end) = (options.start.map_or(0, place), options.end.map_or(len, place));
            // A step past the end takes the first element alone, as any longer one does.
            let step = step.min(len.max(1) as i64) as usize;
            let count = end.saturating_sub(start).div_ceil(step);
            let (slice, shape) = (Primitive::Slice { start, step, count }, x.shape.replace(axis, &[count])?);
            Ok(self.apply(slice, &[x.load(self)?.around(axis).into()])?.with_shape(shape))
        })
    }

    /// Puts the axes in another order, by default the reverse.
    pub fn transpose<'a>(
        &self,
        x: impl Into<Input<'a>>,
        TransposeOptions(options): TransposeOptions,
    ) -> Result<Tensor> {
        self.op("transpose", || {
            let x = Operand::new(self, x, "x")?;
            let (rank, mut axes) = (x.shape.len(), Vec::new());
            let is_complete = options.axes.as_ref().is_none_or(|axes| axes.len() == rank);
            ensure!(is_complete, BadArgument, "axes must have one entry for each axis of x, {}", x.shape);
            for k in 0..rank {
                let given = options.axes.as_ref().map_or(-1 - k as i64, |axes| axes[k]);
                let axis = if given < 0 { given + rank as i64 } else { given };
                let is_new = (0..rank as i64).contains(&axis) && !axes.contains(&(axis as usize));
                ensure!(is_new, BadArgument, "axes[{k}] is {given}, which is repeated or no axis of x, {}", x.shape);
                axes.push(axis as usize);
            }
            self.apply(Primitive::Transpose { axes }, &[x.load(self)?.into()])
        })
    }

    /// Repeats `x` along its axes of length 1, and along new ones in front, until it has this shape.
    pub fn broadcast_to<'a>(&self, x: impl Into<Input<'a>>, shape: &[usize]) -> Result<Tensor> {
        self.op("broadcastTo", || {
            let (x, shape) = (Operand::new(self, x, "x")?, Shape::new(shape)?);
            let mut pairs = x.shape.iter().rev().zip(shape.iter().rev());
            if x.shape.len() > shape.len() || pairs.any(|(&own, &wanted)| own != 1 && own != wanted) {
                return Err(x.misshapen(format_args!("does not broadcast to {shape}")));
            }
            self.check_size(&shape, x.dtype())?;
            self.apply(Primitive::Broadcast(shape), &[x.load(self)?.into()])
        })
    }
}
