//! The gradients of minimum and maximum. Each adds every element of a gradient to the input element that won.

use super::args::{IndexOperand, Input, Operand, share_dtype};
use super::by_type::ByType;
use super::gather::gather_rows;
use super::options::ArgBackwardOptions;
use super::reduction::Reduction;
use super::relations::{Relation, RelationOperand, check_relations, distinct};
use super::scatter;
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::exec::{Engine, Tensor};
use crate::ir::Function;
use crate::number::Element;
use crate::plan::{Bounds, Integers, Layout, Subject};
use crate::shape::Shape;
use crate::{ensure, error};
use std::rc::Rc;

impl Engine {
    /// The gradient of a minimum or maximum: `out[arg[i][k]][k] += grad[i][k]` along axis 0, passing over -1.
    ///
    /// `size` is the length of the forward op's input along the axis.
    ///
    /// ```
    /// let grad = strew::Engine::cpu().arg_backward(&[5f32, 6., 7.], &[2, -1, 0], 3, Default::default())?;
    /// assert_eq!(pollster::block_on(grad.read::<f32>())?, [7., 0., 5.]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn arg_backward<'a>(
        &self,
        grad: impl Into<Input<'a>>,
        arg: impl Into<Input<'a>>,
        size: usize,
        ArgBackwardOptions(options): ArgBackwardOptions,
    ) -> Result<Tensor> {
        self.op("argBackward", || {
            let (grad, arg) = (Operand::new(self, grad, "grad")?, IndexOperand::new(self, arg, "arg")?);
            let axis = options.axis_of(&grad.shape, "grad")?;
            if grad.dtype().is_complex() {
                return Err(grad.mistyped(format_args!("complex values cannot be added")));
            }
            self.check_arithmetic(grad.dtype())?;
            arg.expect_shape(&grad.shape)?;
            let (sum, shape) = (Reduction::sum(grad.dtype(), None), grad.shape.replace(axis, &[size])?);
            scatter::elements(self, &sum, &grad, &arg, axis, Bounds::SkipMinusOne, shape)
        })
    }

    /// The gradient of [`aggregate_hetero_arg`](Self::aggregate_hetero_arg) for each source type, where the messages
    /// were node values alone.
    ///
    /// `grads` and `winners` are keyed by destination type. Each pair of winners is `arg_node` and `arg_relation`.
    pub fn hetero_node_backward<'a>(
        &self,
        relations: Vec<Relation<'a>>,
        grads: ByType<Input<'a>>,
        winners: ByType<(Input<'a>, Input<'a>)>,
    ) -> Result<ByType<Tensor>> {
        self.op("heteroNodeBackward", || {
            let (call, mut results) = (Call::new(self, relations, grads, winners, "argNode")?, ByType::default());
            for kind in distinct(&mut call.relations.iter().map(|relation| &*relation.src_type)) {
                let starts_here = |number: usize| call.relations[number].src_type == kind;
                let first = (0..call.relations.len()).find(|&number| starts_here(number)).unwrap_or(0);
                results.0.push((kind.into(), call.route(self, &starts_here, call.relations[first].graph.num_src)?));
            }
            Ok(results)
        })
    }

    /// As [`hetero_node_backward`](Self::hetero_node_backward), where the messages were edge values alone.
    ///
    /// Each pair of winners is `arg` and `arg_relation`. The result has one gradient for each relation.
    pub fn hetero_edge_backward<'a>(
        &self,
        relations: Vec<Relation<'a>>,
        grads: ByType<Input<'a>>,
        winners: ByType<(Input<'a>, Input<'a>)>,
    ) -> Result<Vec<Tensor>> {
        self.op("heteroEdgeBackward", || {
            let (call, mut results) = (Call::new(self, relations, grads, winners, "arg")?, Vec::new());
            for (number, relation) in call.relations.iter().enumerate() {
                results.push(call.route(self, &|other| other == number, relation.graph.num_edges)?);
            }
            Ok(results)
        })
    }
}

/// The gradient at one destination type, with its winners.
struct Upstream<'a> {
    kind: String,
    grad: Operand<'a>,
    arg: IndexOperand<'a>,
    relation: IndexOperand<'a>,
}

/// What the two heterogeneous gradients share.
struct Call<'a> {
    relations: Vec<RelationOperand<'a>>,
    upstreams: Vec<Upstream<'a>>,
}

/// Says, for a relation's position in the list, whether the result being made is a gradient of its values.
type Chosen<'a> = dyn Fn(usize) -> bool + 'a;

impl<'a> Call<'a> {
    /// `key` is what errors call the first of each pair of winners.
    fn new(
        engine: &Engine,
        relations: Vec<Relation<'a>>,
        grads: ByType<Input<'a>>,
        mut winners: ByType<(Input<'a>, Input<'a>)>,
        key: &str,
    ) -> Result<Self> {
        let (relations, mut upstreams) = (check_relations(engine, relations)?, Vec::new());
        for (kind, grad) in grads.0 {
            let reaching = relations.iter().find(|relation| relation.dst_type == kind);
            let reaching =
                reaching.ok_or_else(|| error!(BadArgument, "grads has \"{kind}\", which no relation reaches"))?;
            let grad = Operand::named(engine, grad, format!("grads.{kind}").into())?;
            grad.rows(reaching.graph.num_dst, "destination node")?;
            let index = |input, key: &str| -> Result<IndexOperand<'a>> {
                let index = IndexOperand::of(Operand::named(engine, input, format!("winners.{kind}.{key}").into())?)?;
                index.expect_shape(&grad.shape).map(|()| index)
            };
            let (arg, relation) = winners.remove(&kind).unwrap_or_default();
            upstreams.push(Upstream { arg: index(arg, key)?, relation: index(relation, "argRelation")?, kind, grad });
        }
        share_dtype(&mut upstreams.iter_mut().map(|upstream| Some(&mut upstream.grad)).collect::<Vec<_>>())?;
        ensure!(!upstreams.is_empty() || relations.is_empty(), BadArgument, "grads is empty");
        relations.iter().try_for_each(|relation| relation.graph.load(engine).map(drop))?;
        Ok(Self { relations, upstreams })
    }

    /// Sums into `rows` rows the gradients whose winners are of the chosen relations.
    fn route(&self, engine: &Engine, chosen: &Chosen, rows: usize) -> Result<Tensor> {
        let is_reached = |upstream: &&Upstream| {
            (0..).zip(&self.relations).any(|(number, relation)| chosen(number) && relation.dst_type == upstream.kind)
        };
        let first = &self.upstreams.iter().find(is_reached).unwrap_or(&self.upstreams[0]).grad;
        let (shape, dtype) = (first.shape.replace(0, &[rows])?, first.float(engine)?);
        engine.check_size(&shape, dtype.widened())?;

        let mut total: Option<Tensor> = None;
        for upstream in self.upstreams.iter().filter(is_reached) {
            upstream.grad.expect_shape(&shape.replace(0, &upstream.grad.shape[..1])?)?;
            let grad = Operand::of_tensor(upstream.grad.widened(engine)?, "".into());
            let arg = self.mask(engine, chosen, upstream)?;
            let sum = Reduction::sum(dtype.widened(), total.map(|total| Operand::of_tensor(total, "".into())));
            total = Some(scatter::elements(engine, &sum, &grad, &arg, 0, Bounds::SkipMinusOne, shape)?);
        }
        total.map_or_else(|| engine.filled(shape, dtype, Element::default()), |total| total.converted(dtype))
    }

    /// The winners, with -1 in place of those that are not of a chosen relation.
    fn mask(&self, engine: &Engine, chosen: &Chosen, upstream: &Upstream) -> Result<IndexOperand<'static>> {
        let verdict = |(number, relation): (usize, &RelationOperand)| match relation.dst_type == upstream.kind {
            true if chosen(number) => KEEP,
            true => DROP,
            false => FAIL,
        };
        let verdicts: Vec<_> = self.relations.iter().enumerate().map(verdict).collect();
        // Winners from the host stay there, so that a bad one fails the call.
        IndexOperand::of(match (upstream.arg.tensor(), upstream.relation.tensor()) {
            (None, None) => upstream.masked_on_host(&verdicts)?,
            _ => upstream.masked_on(engine, &verdicts)?,
        })
    }
}

// What becomes of the winners of a relation: they are kept, dropped, or refused because it ends at another type.
const KEEP: i32 = -1;
const DROP: i32 = 0;
const FAIL: i32 = 1;
const WRONG_TYPE: &str = "names a relation that ends at another type";

/// Both methods take a verdict for each relation.
impl Upstream<'_> {
    fn masked_on_host(&self, verdicts: &[i32]) -> Result<Operand<'static>> {
        let Self { arg, relation, .. } = self;
        let numbers = relation.checked(&Layout::plain(arg.shape.count(), verdicts.len(), Bounds::SkipMinusOne))?;
        let mut masked = Block::zeroed(arg.shape.count(), size_of::<i64>())?;
        Integers { block: &*arg.block()?, dtype: arg.dtype() }.read(0, masked.items_mut());
        for (at, (winner, &number)) in
            masked.items_mut::<i64>().iter_mut().zip(numbers.block().items::<u32>()).enumerate()
        {
            match verdicts.get(number as usize) {
                Some(&KEEP) => {}
                Some(&FAIL) => return Err(error!(IndexOutOfRange, "{}[{at}] {WRONG_TYPE}", relation.name)),
                _ => *winner = -1,
            }
        }
        Ok(Operand::of_block(Rc::new(masked), arg.shape, DType::Int64, arg.name.clone()))
    }

    /// The winners may be on the GPU, so this is done with two gathers:
    /// 1. The first gives each winner the verdict of its relation.
    /// 2. The verdicts are then used as an index into an array of one element, true. `DROP` picks that element.
    ///    `KEEP` is skipped, which gives false. `FAIL` is out of range, so the usual check of an index reports it.
    fn masked_on(&self, engine: &Engine, verdicts: &[i32]) -> Result<Operand<'static>> {
        let Self { arg, relation, .. } = self;
        let count = arg.shape.count();
        let numbers = relation.resolve(engine, Layout::plain(count, verdicts.len(), Bounds::SkipMinusOne))?;
        // Where there is no winner, the relation is -1 and the gather gives its fill of 0, which is `DROP`.
        let verdicts = gather_rows(&Operand::new(engine, verdicts, "")?.upload(engine)?, &numbers)?;

        let subject = Subject { name: relation.name.clone(), complaint: Some(WRONG_TYPE) };
        let dropped = verdicts.as_index(Layout::plain(count, 1, Bounds::SkipMinusOne), &subject)?;
        let truth = engine.filled(Shape::new(&[1])?, DType::Bool, Element::of_bits(1))?;
        let is_dropped = gather_rows(&truth, &dropped)?.with_shape(arg.shape);

        let dtype = if arg.dtype().is_signed_integer() { arg.dtype() } else { DType::Int64 };
        let choices = [Element::of(-1.0, dtype).into(), arg.load(engine)?.converted(dtype)?.into(), is_dropped.into()];
        Ok(Operand::of_tensor(engine.formula(Function::Choice, dtype, &choices)?, arg.name.clone()))
    }
}
