//! Runs one primitive, by describing it to the back end's kernels.

use super::{Arg, Engine, Index, Tensor};
use crate::dtype::DType;
use crate::error::Result;
use crate::ir::{Pairing, Primitive, Reducing, SharedRegion, Type};
use crate::kernel::*;
use crate::number::Element;
use crate::plan::{Bounds, Layout};
use crate::pointwise::Activation;
use crate::reduce::Reduce;
use crate::shape::Shape;

impl Engine {
    /// `types` are those of the results, and `ops` are the caller's ops that it does the work of.
    pub(super) fn launch(
        &self,
        primitive: &Primitive,
        args: &[Arg],
        types: &[Type],
        ops: &[&'static str],
    ) -> Result<Vec<Tensor>> {
        for kind in types {
            self.check_fits(&kind.shape, kind.dtype)?;
        }
        let buffers = Launch { engine: self, backend: self.backend(), args, result: &types[0] }.run(primitive)?;
        self.0.log.note(primitive, ops, types);
        Ok(buffers.into_iter().zip(types).map(|(buffer, kind)| self.hold(buffer, kind.shape, kind.dtype)).collect())
    }
}

struct Launch<'a> {
    engine: &'a Engine,
    backend: &'a dyn Backend,
    args: &'a [Arg],
    /// The type of the first result.
    result: &'a Type,
}

impl<'a> Launch<'a> {
    fn run(&self, primitive: &Primitive) -> Result<Vec<Buffer>> {
        let (&Self { engine, backend, .. }, Type { shape, dtype, .. }) = (self, self.result);
        let buffer = match *primitive {
            Primitive::Generate { sequence, .. } => backend.generate(sequence, shape.count(), dtype.size()),
            Primitive::Formula { function, dtype } => self.formula(function.lowered(), dtype),
            Primitive::Cast(to) => self.cast(to),
            Primitive::Guard(ref error) => backend.guard(self.buffer(0)?, self.buffer(1)?, error.clone()),
            Primitive::Vet(ref error) => {
                let given =
                    (0..self.args.len()).map(|at| Ok((self.buffer(at)?, self.array(at).dtype == DType::Float32)));
                let job = Vet { values: &given.collect::<Result<Vec<_>>>()?, error: error.as_ref() };
                let Vetted { ok, values, witness } = backend.vet(&job)?;
                return Ok([ok, witness].into_iter().chain(values).collect());
            }

            Primitive::Slice { start, step, count } => {
                let [outer, length, inner] = self.dims(0);
                let axes = [[outer, length * inner, count * inner], [count, step * inner, inner], [inner, 1, 1]];
                self.copy(start * inner, Walk::of_copy(&axes))
            }
            Primitive::Concat => self.concat(),
            Primitive::Transpose { ref axes } => {
                let (x, mut walk) = (&self.array(0).shape, Walk::default());
                (0..).zip(axes).for_each(|(at, &axis)| walk.push(x[axis], [x.stride(axis), shape.stride(at), 0]));
                self.copy(0, walk)
            }
            Primitive::Broadcast(_) => self.copy(0, Walk::of_broadcast(&[&self.array(0).shape, shape], shape)),

            Primitive::Gather { fill } => self.gather(&self.index(1).keys(engine)?, self.dims(0), self.fill(fill)),
            Primitive::Pick { fill } => {
                self.gather(self.places(&self.array(0).shape)?.positions(), [1; 3], self.fill(fill))
            }
            Primitive::Place { .. } => {
                let (places, sum) = (self.places(shape)?, Reduce::Sum.on(*dtype).into());
                Ok(backend.reduce(&Grouped::rows(self.buffer(0)?, *dtype, sum, places.groups(engine), 1))?.values)
            }

            Primitive::Reduce(ref how) => return self.reduce(how),
            Primitive::Aggregate { ref reducing, combine } => {
                let edge =
                    self.optional(3).map(|edge| Ok(Edge { values: edge.column()?, width: edge.shape[1], combine }));
                let job = self.grouped(
                    reducing,
                    self.index(1).groups(engine),
                    1,
                    shape[1],
                    Background::Fill(reducing.fill, dtype.size()),
                )?;
                return self.fold(&Grouped { sources: Some(self.index(2).sources()), edge: edge.transpose()?, ..job });
            }
            Primitive::Pair(pairing) => self.pair(pairing),
            Primitive::Softmax { log } => self.with_groups(|groups| {
                let ([outer, _, width], x) = (self.dims(0), self.buffer(0)?);
                backend.softmax(&Softmax { dtype: *dtype, groups, outer, width, x, log })
            }),
            Primitive::Attend { slope, activation } => backend.attend(&Attention {
                groups: self.index(1).groups(engine),
                sources: self.index(2).sources(),
                x: self.buffer(0)?,
                heads: shape[1],
                channels: shape[2],
                source_scores: self.optional_buffer(3)?,
                target_scores: self.optional_buffer(4)?,
                edge_scores: self.optional_buffer(5)?,
                negative_slope: slope.0 as f32,
                epilogue: self.epilogue(activation)?,
            }),

            Primitive::Product { turned, activation } => self.product(turned, activation),
            Primitive::LayerNorm { eps } => {
                let (x, weight, bias) = (self.buffer(0)?, self.optional_buffer(1)?, self.optional_buffer(2)?);
                backend.layer_norm(&LayerNorm { x, width: shape[1], weight, bias, eps: eps.0 as f32 })
            }

            Primitive::Scan { reduce, exclusive } => {
                let (x, [outer, length, width]) = (self.buffer(0)?, self.dims(0));
                let segments = self.args[1].index().map(|segments| segments.groups(engine));
                backend.scan(&Scan { x, dtype: *dtype, reduce, exclusive, outer, length, width, segments })
            }
            Primitive::First { k, descending, fill } => {
                let rows = Runs::Rows(self.array(0).shape[1].max(1));
                let runs = self.args[1].index().map_or(rows, |index| Runs::Groups(index.groups(engine)));
                let First { positions, arg } = backend.first(self.keys(0, descending)?, runs, k)?;
                return Ok(vec![self.gather(&positions, [1; 3], self.fill(fill))?, arg]);
            }
            Primitive::Members { descending } => {
                let by = self.optional(1).map(|_| self.keys(1, descending)).transpose()?;
                let Members { order, offsets } = backend.members(self.index(0).groups(engine), by)?;
                return Ok(vec![order.buffer().clone(), offsets]);
            }
            Primitive::Quantile { q, ignore_nan, fill } => {
                let members = &backend.members(self.index(1).groups(engine), Some(self.keys(0, false)?))?;
                backend.quantile(&Quantile { x: self.buffer(0)?, dtype: *dtype, members, q: q.0, ignore_nan, fill })
            }
            Primitive::Tally => self.index(0).sizes(engine),
            Primitive::Distinct => {
                let (x, [rows, columns]) = (self.array(0), self.dims(0));
                let Distinct { count, examples, counts, inverse } =
                    backend.distinct(self.keys(0, false)?, rows, columns)?;
                let row_bytes = columns.saturating_mul(x.dtype.size());
                return Ok(vec![
                    count,
                    backend.gather(&Gather::rows(x.buffer()?, &examples, row_bytes))?,
                    inverse,
                    counts,
                ]);
            }
            Primitive::Nonzero => return backend.nonzero(self.buffer(0)?).map(Vec::from),
            Primitive::Search { counts_equals } => backend.places(self.keys(0, false)?, self.buffer(1)?, counts_equals),
            Primitive::Nearest { k, skips_self, limit, wanted } => {
                let (points, queries) = (self.points(0)?, self.optional(2).map(|_| self.points(2)).transpose()?);
                let (ranges, offsets, width) =
                    (self.optional_buffer(4)?, self.optional_buffer(5)?, self.array(0).shape[1]);
                let job = Nearest { points, queries, ranges, width, k, skips_self, limit, wanted, offsets };
                return backend.nearest(&job).map(Vec::from);
            }
            Primitive::Farthest { count } => {
                let (points, ranges, width) = (self.points(0)?, self.optional_buffer(2)?, self.array(0).shape[1]);
                backend.farthest(&Farthest { points, ranges, width, count })
            }
            Primitive::Fused(SharedRegion(ref region)) => {
                let input = |(at, arg): (usize, &'a Arg)| match arg {
                    Arg::Index(index) => {
                        Ok(FusedInput::Index(index.groups(engine), index.kind().is_keys.then(|| index.sources())))
                    }
                    Arg::Number(number) => Ok(FusedInput::Number(*number)),
                    Arg::Array(_) | Arg::Absent => self.buffer(at).map(FusedInput::Array),
                };
                let inputs = &self.args.iter().enumerate().map(input).collect::<Result<Vec<_>>>()?;
                return backend.fused(&Fused { region, inputs });
            }
        };
        Ok(vec![buffer?])
    }

    fn optional(&self, at: usize) -> Option<&'a Tensor> {
        self.args[at].array()
    }

    fn array(&self, at: usize) -> &'a Tensor {
        self.optional(at).expect("an array")
    }

    fn buffer(&self, at: usize) -> Result<&'a Buffer> {
        self.array(at).buffer()
    }

    fn optional_buffer(&self, at: usize) -> Result<Option<&'a Buffer>> {
        self.optional(at).map(Tensor::buffer).transpose()
    }

    fn dims<const RANK: usize>(&self, at: usize) -> [usize; RANK] {
        self.array(at).shape.dims()
    }

    fn index(&self, at: usize) -> &'a Index {
        self.args[at].index().expect("an index")
    }

    fn keys(&self, at: usize, descending: bool) -> Result<Keys<'a>> {
        Ok(Keys { values: self.buffer(at)?, dtype: self.array(at).dtype, descending })
    }

    /// An operand, with the clouds that follow it.
    fn points(&self, at: usize) -> Result<Points<'a>> {
        Ok(Points { values: self.buffer(at)?, count: self.array(at).shape[0], clouds: self.optional_buffer(at + 1)? })
    }

    fn fill(&self, fill: Element) -> Background<'a> {
        Background::Fill(fill, self.result.dtype.size())
    }

    fn epilogue(&self, activation: Option<Activation>) -> Result<Epilogue<'a>> {
        Ok(Epilogue { bias: self.optional_buffer(self.args.len() - 1)?, activation })
    }

    /// Gives `run` the groups of the second operand, or without one a group of the whole middle axis.
    fn with_groups<T>(&self, run: impl FnOnce(&Groups) -> Result<T>) -> Result<T> {
        match self.args[1].index() {
            Some(index) => run(index.groups(self.engine)),
            None => run(&Groups::whole_axis(self.backend, self.array(0).shape[1])?),
        }
    }

    /// The second operand, as an index of single elements of an array of `shape`.
    fn places(&self, shape: &Shape) -> Result<Index> {
        let places = self.array(1);
        places.as_index(Layout::elements(&places.shape, shape, Some(1), Bounds::Skip), &"".into())
    }

    fn formula(&self, function: Function, dtype: DType) -> Result<Buffer> {
        let (mut terms, mut shapes) = (Vec::with_capacity(3), [&[][..]; 3]);
        for (arg, shape) in self.args.iter().zip(&mut shapes) {
            terms.push(match arg {
                Arg::Number(number) => Term::Number(*number),
                _ => {
                    let x = arg.array().expect("an array or a number");
                    *shape = &x.shape;
                    Term::Array(x.buffer()?.clone())
                }
            });
        }
        let walk = &Walk::of_broadcast(&shapes[..terms.len()], &self.result.shape);
        self.backend.elementwise(&Elementwise { function, dtype, terms: &terms, walk })
    }

    fn cast(&self, to: DType) -> Result<Buffer> {
        let (x, from) = (self.buffer(0)?, self.array(0).dtype);
        let keeps_bits = to.is_integer() && !from.is_float() && from.size() == to.size();
        if keeps_bits { Ok(x.clone()) } else { self.backend.cast(x, from, to) }
    }

    /// The elements of the first operand that a walk from `start` visits.
    fn copy(&self, start: usize, walk: Walk) -> Result<Buffer> {
        let piece = Piece { x: self.buffer(0)?.clone(), starts: [start, 0], walk };
        self.backend.arrange(&[piece], self.result.shape.count(), self.result.dtype.size())
    }

    fn concat(&self) -> Result<Buffer> {
        let ([outer, length, inner], mut pieces, mut start) = (self.result.shape.dims(), Vec::new(), 0);
        for at in 0..self.args.len() {
            let run = self.array(at).shape[1] * inner;
            let walk = Walk::of_copy(&[[outer, run, length * inner], [run, 1, 1]]);
            pieces.push(Piece { x: self.buffer(at)?.clone(), starts: [0, start], walk });
            start += run;
        }
        self.backend.arrange(&pieces, self.result.shape.count(), self.result.dtype.size())
    }

    fn gather(&self, positions: &Positions, [outer, _, width]: [usize; 3], background: Background) -> Result<Buffer> {
        let row_bytes = width.saturating_mul(self.result.dtype.size());
        self.backend.gather(&Gather { x: self.buffer(0)?, positions, outer, row_bytes, background })
    }

    fn reduce(&self, how: &Reducing) -> Result<Vec<Buffer>> {
        let background = self.optional_buffer(2)?.map_or(self.fill(how.fill), Background::Base);
        let dims @ [outer, _, width] = self.dims(0);
        self.with_groups(|groups| match how.reduce {
            Reduce::Replace => Ok(vec![self.gather(&self.backend.last_members(groups)?, dims, background)?]),
            _ => self.fold(&self.grouped(how, groups, outer, width, background)?),
        })
    }

    fn grouped<'b>(
        &'b self,
        how: &Reducing,
        groups: &'b Groups,
        outer: usize,
        width: usize,
        background: Background<'b>,
    ) -> Result<Grouped<'b>> {
        let rows = Grouped::rows(self.buffer(0)?, self.array(0).dtype, how.reducer(), groups, width);
        let Reducing { exact, include_self, winners, activation, .. } = *how;
        Ok(Grouped { outer, exact, background, include_self, winners, epilogue: self.epilogue(activation)?, ..rows })
    }

    fn fold(&self, job: &Grouped) -> Result<Vec<Buffer>> {
        let Reduced { values, winners } = self.backend.reduce(job)?;
        Ok([values].into_iter().chain(winners).collect())
    }

    fn pair(&self, pairing: Pairing) -> Result<Buffer> {
        let (dst, src, [_, width, depth]) = (self.index(2), self.args[3].index(), self.dims(0));
        self.backend.per_edge(&PerEdge {
            dtype: self.result.dtype,
            op: match pairing {
                Pairing::Each(function) => {
                    EdgeOp::Binary(function.lowered().formula().expect("a function of two values"))
                }
                Pairing::Dot => EdgeOp::Dot(depth),
            },
            edges: dst.elements(),
            width,
            a: Picked { values: self.buffer(0)?, at: src.map(Index::positions) },
            b: Picked { values: self.buffer(1)?, at: Some(dst.positions()) },
            graph: src.map(|src| (src.sources(), dst.groups(self.engine))),
        })
    }

    fn product(&self, turned: [bool; 2], activation: Option<Activation>) -> Result<Buffer> {
        let ((a_batch, a), (b_batch, _)) = (self.array(0).shape.matrices(), self.array(1).shape.matrices());
        let (batch, [rows, columns]) = self.result.shape.matrices();
        let depth = a[usize::from(!turned[0])];
        let mut batches = Walk::of_broadcast(&[a_batch, b_batch], batch);
        for axis in batches.iter_mut() {
            (axis.strides[0], axis.strides[1]) = (axis.strides[0] * rows * depth, axis.strides[1] * columns * depth);
        }
        // One line lies the same way whether it is turned or not.
        let a = Lines { values: self.buffer(0)?, count: rows, is_turned: turned[0] && rows > 1 };
        let b = Lines { values: self.buffer(1)?, count: columns, is_turned: !turned[1] && columns > 1 };
        self.backend.multiply(&Product { a, b, depth, batches: &batches, epilogue: self.epilogue(activation)? })
    }
}
