//! The ops that pick values by an index.

use super::args::{IndexOperand, Input, Operand};
use super::choices;
use super::layouts;
use super::options::{GatherNdOptions, GatherOptions, Settings, refuse};
use crate::ensure;
use crate::error::Result;
use crate::exec::{Engine, Index, Tensor};
use crate::ir::Primitive;
use crate::number::Element;
use crate::plan::{Bounds, Layout};
use crate::shape::Shape;

impl Engine {
    /// Picks whole slices of `x` along an axis. The result has the index's shape in place of that axis.
    ///
    /// ```
    /// use strew::{Bounds, Engine, GatherOptions};
    ///
    /// let options = GatherOptions::default().bounds(Bounds::Skip).fill(-1);
    /// let picked = Engine::cpu().gather(&[10i32, 20, 30], &[2, 7, 0], options)?;
    /// assert_eq!(pollster::block_on(picked.read::<i32>())?, [30, -1, 10]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn gather<'a>(
        &self,
        x: impl Into<Input<'a>>,
        index: impl Into<Input<'a>>,
        GatherOptions(options): GatherOptions,
    ) -> Result<Tensor> {
        self.op("gather", || {
            let call = Call::new(self, x.into(), index.into(), &options)?;
            let axis = options.axis_of(&call.x.shape, "x")?;
            let (split, shape) = (call.x.shape.split(axis), call.x.shape.replace(axis, &call.index.shape)?);
            let layout = Layout::plain(call.index.shape.count(), split.len, call.bounds);
            call.run(self, layout, split.outer, split.inner, shape)
        })
    }

    /// Picks single elements, as `torch.gather`: along axis 0, `out[i][j] = x[index[i][j]][j]`.
    pub fn gather_elements<'a>(
        &self,
        x: impl Into<Input<'a>>,
        index: impl Into<Input<'a>>,
        GatherOptions(options): GatherOptions,
    ) -> Result<Tensor> {
        self.op("gatherElements", || {
            let call = Call::new(self, x.into(), index.into(), &options)?;
            let axis = Some(options.axis_of(&call.x.shape.at_least_1d(), "x")?);
            layouts::check_within(&call.index, &call.x, axis)?;
            let layout = Layout::elements(&call.index.shape, &call.x.shape, axis, call.bounds);
            call.run(self, layout, 1, 1, call.index.shape)
        })
    }

    /// Picks slices by the coordinates in the last axis of `index`, as ONNX's GatherND.
    pub fn gather_nd<'a>(
        &self,
        x: impl Into<Input<'a>>,
        index: impl Into<Input<'a>>,
        GatherNdOptions(options): GatherNdOptions,
    ) -> Result<Tensor> {
        self.op("gatherND", || {
            let call = Call::new(self, x.into(), index.into(), &options)?;
            let (batch, rank) = (options.batch_dims.unwrap_or(0), call.x.shape.len().min(call.index.shape.len()));
            ensure!(
                batch == 0 || batch < rank,
                BadArgument,
                "batchDims is {batch}, but must be less than the ranks of x and index"
            );
            let slices = layouts::slices(&call.index, &call.x.shape, batch, call.bounds)?;
            call.run(self, slices.layout, 1, slices.width, slices.shape)
        })
    }
}

/// What the three gathers share.
struct Call<'a> {
    x: Operand<'a>,
    index: IndexOperand<'a>,
    bounds: Bounds,
    fill: Element,
}

impl<'a> Call<'a> {
    fn new(engine: &Engine, x: Input<'a>, index: Input<'a>, options: &Settings) -> Result<Self> {
        let (x, index) = (Operand::new(engine, x, "x")?, IndexOperand::new(engine, index, "index")?);
        if options.bounds != Some(choices::Bounds::Skip) {
            refuse("fill", options.fill, "unless bounds is \"skip\"")?;
        }
        Ok(Self { fill: options.fill_or(0.0, x.dtype())?, x, index, bounds: options.bounds_rule() })
    }

    /// Gathers rows of `width` elements, for `outer` slices of `x`.
    fn run(&self, engine: &Engine, layout: Layout, outer: usize, width: usize, shape: Shape) -> Result<Tensor> {
        engine.check_size(&shape, self.x.dtype())?;
        let index = self.index.resolve(engine, layout)?;
        let x = self.x.load(engine)?.view(&[outer, index.count(), width]);
        Ok(engine.apply(Primitive::Gather { fill: self.fill }, &[x.into(), index.into()])?.with_shape(shape))
    }
}

/// The row of `x` for each element of `index`, or zeros for one that is skipped.
pub fn gather_rows(x: &Tensor, index: &Index) -> Result<Tensor> {
    let rows = x.engine().apply(Primitive::Gather { fill: Element::default() }, &[x.around(0).into(), index.into()])?;
    Ok(rows.with_shape(x.shape.replace(0, &[index.elements()])?))
}

/// `table[winners]` in int32, where -1 gives -1.
pub fn look_up(table: &Tensor, winners: &Tensor) -> Result<Tensor> {
    let args = [table, winners].map(|list| list.view(&[1, list.shape.count(), 1]).into());
    let pick = Primitive::Pick { fill: Element::of_bits(u32::MAX.into()) };
    Ok(winners.engine().apply(pick, &args)?.with_shape(winners.shape))
}
