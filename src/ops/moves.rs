//! The ops that put the elements of any dtype in another order or shape.

use super::args::{Input, Operand, share_dtype};
use super::options::*;
use crate::error::Result;
use crate::exec::{Engine, Tensor};
use crate::ir::Primitive;
use crate::plan::{Bounds, Layout};
use crate::shape::{Shape, Split};
use crate::{ensure, error};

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
            let parts = operands_of(self, &mut xs.into_iter().map(Into::into))?;
            let first = &parts[0].shape;
            let (axis, mut length) = (options.axis_of(first, "xs[0]")?, 0usize);
            for part in &parts {
                let own = &part.shape;
                if own.len() != first.len() || (0..own.len()).any(|k| k != axis && own[k] != first[k]) {
                    return Err(part.misshapen(format_args!("may differ from xs[0], {first}, only along axis {axis}")));
                }
                length = length.saturating_add(own[axis]);
            }
            join(self, &parts, axis, first.replace(axis, &[length])?)
        })
    }

    /// Lays arrays of one shape side by side, along a new axis.
    pub fn stack<'a>(
        &self,
        xs: impl IntoIterator<Item: Into<Input<'a>>>,
        StackOptions(options): StackOptions,
    ) -> Result<Tensor> {
        self.op("stack", || {
            let parts = operands_of(self, &mut xs.into_iter().map(Into::into))?;
            let first = &parts[0].shape;
            let axis = new_axis_in(options.axis.unwrap_or(0), first, "xs[0]")?;
            parts.iter().try_for_each(|part| part.expect_shape(first))?;
            join(self, &parts, axis, first.insert(axis, parts.len())?)
        })
    }

    /// Cuts an axis into `parts` equal pieces, or into pieces of `sizes`.
    ///
    /// ```
    /// let pieces = strew::Engine::cpu().split(&[1i32, 2, 3], strew::SplitOptions::default().sizes(&[1, 2]))?;
    /// assert_eq!(pollster::block_on(pieces[1].read::<i32>())?, [2, 3]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn split<'a>(&self, x: impl Into<Input<'a>>, SplitOptions(options): SplitOptions) -> Result<Vec<Tensor>> {
        self.op("split", || {
            let x = Operand::new(self, x, "x")?;
            let axis = options.axis_of(&x.shape, "x")?;
            let sizes = match (options.parts, &options.sizes) {
                (Some(parts @ 1..), None) => &vec![x.shape[axis] / parts; parts.min(MOST_PIECES + 1)],
                (None, Some(List(sizes))) => sizes,
                _ => return Err(error!(BadArgument, "give either parts, which is 1 or more, or sizes")),
            };
            ensure!(sizes.len() <= MOST_PIECES, TooLarge, "there would be more than 65536 pieces");
            let total = sizes.iter().fold(0usize, |total, &size| total.saturating_add(size));
            if total != x.shape[axis] {
                return Err(x.misshapen(format_args!("the pieces cover {total} places of axis {axis}")));
            }

            let (values, mut pieces, mut start) = (x.load(self)?, Vec::new(), 0);
            for &count in sizes {
                pieces.push(cut(&values, axis, start, 1, count)?);
                start += count;
            }
            Ok(pieces)
        })
    }

    /// Python's `x[start:end:step]` along an axis. Both ends are clamped to it.
    pub fn slice<'a>(&self, x: impl Into<Input<'a>>, SliceOptions(options): SliceOptions) -> Result<Tensor> {
        self.op("slice", || {
            let x = Operand::new(self, x, "x")?;
            let (axis, step) = (options.axis_of(&x.shape, "x")?, options.step.unwrap_or(1));
            ensure!(step != 0, BadArgument, "step is 0");
            let (len, back) = (x.shape[axis] as i64, i64::from(step < 0));
            // Going back, an end may lie just before the first element, and not just after the last.
            let place = |at: i64| (if at < 0 { at + len } else { at }).max(-back).min(len - back);
            let [first, last] = if step < 0 { [len - 1, -1] } else { [0, len] };
            let (start, end) = (options.start.map_or(first, place), options.end.map_or(last, place));
            // A step past the end takes the first element alone, as any longer one does.
            let stride = step.saturating_abs().min(len.max(1)) as usize;
            let count = (((end - start) * step.signum()).max(0) as usize).div_ceil(stride);
            let x = x.load(self)?;
            if step > 0 || count <= 1 {
                return cut(&x, axis, start.max(0) as usize, stride, count);
            }
            self.compose(&|sheet| {
                let places = (sheet.positions(count) * -(stride as f64) + start as f64)
                    .then(|places| places.as_index(Layout::plain(count, len as usize, Bounds::Error), &"".into()));
                Ok(sheet.put(x.around(axis).into()).spread(places, 0.0).view(&x.shape.replace(axis, &[count])?))
            })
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

/// The arrays of the argument `xs`: at least one, and all of one dtype.
pub fn operands_of<'a>(engine: &Engine, xs: &mut dyn Iterator<Item = Input<'a>>) -> Result<Vec<Operand<'a>>> {
    let mut parts = Vec::new();
    for x in xs {
        parts.push(Operand::named(engine, x, format!("xs[{}]", parts.len()).into())?);
    }
    ensure!(!parts.is_empty(), BadArgument, "xs is empty, but must have at least one array");
    share_dtype(&mut parts.iter_mut().map(Some).collect::<Vec<_>>())?;
    Ok(parts)
}

/// Lays the parts along an axis of `shape`, which they have too unless they are stacked.
fn join(engine: &Engine, parts: &[Operand], axis: usize, shape: Shape) -> Result<Tensor> {
    engine.check_size(&shape, parts[0].dtype())?;
    let (Split { outer, inner, .. }, mut args) = (shape.split(axis), Vec::new());
    for part in parts {
        let length = if part.shape.len() == shape.len() { part.shape[axis] } else { 1 };
        args.push(part.load(engine)?.view(&[outer, length, inner]).into());
    }
    Ok(engine.apply(Primitive::Concat, &args)?.with_shape(shape))
}

fn cut(x: &Tensor, axis: usize, start: usize, step: usize, count: usize) -> Result<Tensor> {
    let piece = x.engine().apply(Primitive::Slice { start, step, count }, &[x.around(axis).into()])?;
    Ok(piece.with_shape(x.shape.replace(axis, &[count])?))
}
