//! `gather`, `gatherElements` and `gatherND`.

use super::args::{Index, Input, Options};
use super::{Args, Output, layouts};
use crate::dtype::DType;
use crate::engine::{Engine, Tensor};
use crate::ensure;
use crate::error::Result;
use crate::kernel::{Background, Buffer, Gather};
use crate::number::Element;
use crate::plan::{Bounds, Layout};
use crate::shape::Shape;

struct Call {
    x: Input,
    index: Index,
    options: Options,
    bounds: Bounds,
    fill: Element,
}

impl Call {
    fn read([x, index, options, _]: &Args) -> Result<Self> {
        let (x, index, mut options) = (Input::new(x, "x")?, Index::new(index, "index")?, Options::new(options)?);
        let bounds = options.bounds()?;
        if bounds != Bounds::Skip {
            options.refuse("fill", "unless bounds is \"skip\"")?;
        }
        Ok(Self { fill: options.fill(x.dtype(), 0.0)?, x, index, options, bounds })
    }

    /// Gathers rows of `width` elements, for `outer` slices of `x`.
    fn run(&self, engine: &Engine, layout: Layout, outer: usize, width: usize, shape: Shape) -> Result<Output> {
        let dtype = self.x.dtype();
        self.options.finish()?;
        engine.check_size(&shape, dtype)?;
        let (positions, x) = (self.index.positions(engine, layout)?, self.x.load(engine)?);
        let background = Background::Fill(self.fill, dtype.size());
        let job = Gather {
            x: x.buffer(),
            positions: &positions,
            outer,
            row_bytes: width.saturating_mul(dtype.size()),
            background,
        };
        Ok(Output::Tensor(Tensor::new(engine.backend().gather(&job)?, shape, dtype)))
    }
}

pub fn gather(engine: &Engine, args: &Args) -> Result<Output> {
    let mut call = Call::read(args)?;
    let axis = call.options.axis(&call.x.shape, "x")?;
    let (split, shape) = (call.x.shape.split(axis), call.x.shape.replace(axis, &call.index.shape)?);
    call.run(engine, Layout::plain(call.index.shape.count(), split.len, call.bounds), split.outer, split.inner, shape)
}

pub fn gather_elements(engine: &Engine, args: &Args) -> Result<Output> {
    let mut call = Call::read(args)?;
    let axis = Some(call.options.axis(&call.x.shape.at_least_1d(), "x")?);
    layouts::check_within(&call.index, &call.x, axis)?;
    call.run(engine, layouts::elements(&call.index.shape, &call.x.shape, axis, call.bounds), 1, 1, call.index.shape)
}

pub fn gather_nd(engine: &Engine, args: &Args) -> Result<Output> {
    let mut call = Call::read(args)?;
    let (batch, rank) = (call.options.size("batchDims")?.unwrap_or(0), call.x.shape.len().min(call.index.shape.len()));
    ensure!(
        batch == 0 || batch < rank,
        BadArgument,
        "batchDims is {batch}, but must be less than the ranks of x and index"
    );
    let slices = layouts::slices(&call.index, &call.x.shape, batch, call.bounds)?;
    call.run(engine, slices.layout, 1, slices.width, slices.shape)
}

/// `table[winners]` in int32, where -1 gives -1.
pub fn look_up(engine: &Engine, table: &Buffer, winners: &Tensor) -> Result<Output> {
    let (backend, layout) = (engine.backend(), Layout::plain(winners.shape.count(), table.size() / 4, Bounds::Skip));
    let positions = backend.resolve(winners.buffer(), DType::Int32, &layout, &"".into())?;
    let job = Gather {
        background: Background::Fill(Element::of_bits(u32::MAX.into()), 4),
        ..Gather::rows(table, &positions, 4)
    };
    Ok(Output::Tensor(Tensor::new(backend.gather(&job)?, winners.shape, DType::Int32)))
}
