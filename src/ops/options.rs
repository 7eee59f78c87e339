//! The options of ops.
//!
//! Each option is one row of the first table, and means the same in every op that has it. Each builder is one row of
//! the second, and names the options that it offers. All builders wrap the one `Settings` struct, so that the rules
//! which ops share are written once.

use super::args::Input;
use super::choices::{Bounds, Combine, Distribution, Nan};
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::number::{Element, Number};
use crate::pointwise::Activation;
use crate::reduce::Reduce;
use crate::shape::Shape;
use crate::{ensure, error, plan};
use std::fmt::Display;

/// Passes the table of options to a macro. A row is `name "name in JavaScript": parameter type => stored type;`
macro_rules! with_options {
    ($then:ident) => {
        $then! {
            /// The function that is applied to each result. By default there is none.
            activation "activation": Activation => Activation;
            /// Result axis `i` is the input's `axes[i]`. A negative one counts from the end. By default they are reversed.
            axes "axes": &[i64] => Vec<i64>;
            /// The axis to work along. It is 0 unless the op says otherwise, and a negative one counts from the end.
            axis "axis": i64 => i64;
            /// What the result starts from, which also sets its shape. Slots that no index names keep its value.
            base "base": impl Into<Input<'a>> => Input<'a>;
            /// The number of each point's cloud, which never falls. A query finds only points of its own cloud.
            batch "batch": impl Into<Input<'a>> => Input<'a>;
            /// How many leading axes the index shares with the values. The default is 0.
            batch_dims "batchDims": usize => usize;
            /// Values in the shape of one row of the result, which are added to each row before the activation.
            bias "bias": impl Into<Input<'a>> => Input<'a>;
            /// What an index out of range does. By default it is an error.
            bounds "bounds": Bounds => Bounds;
            /// A value for each element, by which each group is sorted. By default a group is in input order.
            by "by": impl Into<Input<'a>> => Input<'a>;
            /// How node values and edge values make a message, when there are both. By default they are multiplied.
            combine "combine": Combine => Combine;
            /// `Var` and `Std` divide by the count less this. The default is 1.
            correction "correction": f64 => Number;
            /// Whether the greatest comes first. Equals stay in input order.
            descending "descending": bool => bool;
            /// The distribution that values are drawn from. By default it is uniform.
            distribution "distribution": Distribution => Distribution;
            /// The dtype of the result. In `full` the default is float32.
            ///
            /// A sum, product or mean of integers or bool takes int64, float32, float64 or the input's own dtype, in
            /// which sums and products wrap and a mean rounds down. Without it a mean is float32, and a sum or product
            /// is exact or else an error: in int32 for inputs of under 32 bits, and otherwise in the input's dtype.
            dtype "dtype": DType => DTypeName;
            /// Per-edge values: `[E]`, or with the nodes' leading feature sizes and then 1s, as `[E, H, 1]` for
            /// `[N, H, D]`. In `attend`, each edge's own term of its score.
            edge "edge": impl Into<Input<'a>> => Input<'a>;
            /// The position at which to stop, by default the length. A negative one counts from the end.
            end "end": i64 => i64;
            /// What is added to the variance before its root is taken. The default is 1e-5.
            eps "eps": f64 => Number;
            /// Whether a running sum leaves each element out of its own result.
            exclusive "exclusive": bool => bool;
            /// The value of an empty group or of a skipped gather. The default is 0, but 1 for `Prod` and minus
            /// infinity for `Logsumexp`.
            fill "fill": impl Into<Number> => Number;
            /// Whether a slot's `base` value counts as its first member, as it does by default. In `nearest`, whether
            /// a point is its own neighbour, as by default it is not.
            include_self "includeSelf": bool => bool;
            /// Whether to take the largest values, as by default, or the smallest.
            largest "largest": bool => bool;
            /// Whether the result keeps each reduced axis, with a length of 1.
            keep_dims "keepDims": bool => bool;
            /// Whether to give the logarithm of the softmax.
            log "log": bool => bool;
            /// What `Min`, `Max` and a quantile do with NaN. By default it wins.
            nan "nan": Nan => Nan;
            /// The slope below zero of a leaky ReLU that is applied to each score. By default there is none.
            negative_slope "negativeSlope": f32 => Number;
            /// Where a scan starts again. They run from 0 to the length of the axis, and never fall.
            offsets "offsets": impl Into<Input<'a>> => Input<'a>;
            /// The places `[queries, d]` whose neighbours are wanted. By default they are the points themselves.
            queries "queries": impl Into<Input<'a>> => Input<'a>;
            /// As `batch`, for `queries`. With them, give both batches or neither.
            query_batch "queryBatch": impl Into<Input<'a>> => Input<'a>;
            /// Only points that are closer than this are found. By default there is no limit.
            radius "radius": f64 => Number;
            /// How a group's members become one value. By default they are summed.
            reduce "reduce": Reduce => Reduce;
            /// The shape of the result, when there is no `base`.
            shape "shape": &[usize] => Vec<usize>;
            /// The result's length along the axis. A host index implies it, but a `Tensor` index does not.
            size "size": usize => usize;
            /// For each source node, a term of the scores of the edges that leave it.
            source "source": impl Into<Input<'a>> => Input<'a>;
            /// The first position to take, by default 0. A negative one counts from the end.
            start "start": i64 => i64;
            /// How far each position that is taken lies from the one before: 1, which is the default, or more.
            step "step": i64 => i64;
            /// For each destination node, a term of the scores of the edges that reach it.
            target "target": impl Into<Input<'a>> => Input<'a>;
            /// Whether the last two axes of `a` are swapped first. Nothing is copied.
            transpose_a "transposeA": bool => bool;
            /// Whether the last two axes of `b` are swapped first.
            transpose_b "transposeB": bool => bool;
            /// Values in the shape of one row of the result, which multiply each row before the bias is added.
            weight "weight": impl Into<Input<'a>> => Input<'a>;
        }
    };
}

/// A dtype as an option. A name that is unknown is not a bad option, as for other choices, but an unsupported dtype.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DTypeName(pub DType);

impl From<DType> for DTypeName {
    fn from(dtype: DType) -> Self {
        Self(dtype)
    }
}

macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident $text:literal: $given:ty => $stored:ty;)+) => {
        /// Every option of every op. Those that were not given are `None`.
        #[derive(Clone, Debug, Default)]
        pub(crate) struct Settings<'a> {
            $(pub $name: Option<$stored>),+
        }

        /// Names a field of `Settings`.
        #[cfg(feature = "js")]
        #[derive(Clone, Copy)]
        #[allow(non_camel_case_types, reason = "a macro cannot change the case of a name")]
        pub(crate) enum Key {
            $($name),+
        }

        macro_rules! setter {$(
            ($name) => {
                $(#[$doc])*
                #[must_use]
                pub fn $name(mut self, $name: $given) -> Self {
                    self.0.$name = Some($name.into());
                    self
                }
            };
        )+}
    };
}

with_options!(settings);

/// Lets `web` fill any builder from an options object.
#[cfg(feature = "js")]
pub(crate) trait Builder {
    const KEYS: &[Key];
    fn of(settings: Settings<'static>) -> Self;
}

macro_rules! builders {
    ($($builder:ident for $($op:ident),+ { $($name:ident),+ })+) => {$(
        /// The options of
        $(#[doc = concat!("[`", stringify!($op), "`](crate::Engine::", stringify!($op), ")")])+
        ///
        /// Start from `default()`. An option that has no meaning in the call makes the op fail.
        #[derive(Clone, Debug, Default)]
        pub struct $builder<'a>(pub(crate) Settings<'a>);

        impl<'a> $builder<'a> {
            $(setter!($name);)+
        }

        #[cfg(feature = "js")]
        impl Builder for $builder<'static> {
            const KEYS: &'static [Key] = &[$(Key::$name),+];

            fn of(settings: Settings<'static>) -> Self {
                Self(settings)
            }
        }
    )+};
}

builders! {
    GatherOptions for gather, gather_elements { axis, bounds, fill }
    GatherNdOptions for gather_nd { batch_dims, bounds, fill }
    ScatterOptions for scatter { axis, size, bounds, reduce, fill, nan, correction, base, include_self, dtype }
    ScatterArgOptions for scatter_arg { axis, size, bounds, fill, nan }
    ScatterElementsOptions for scatter_elements { axis, size, bounds, fill, nan, correction, base, include_self, dtype }
    ScatterNdOptions for scatter_nd { shape, bounds, fill, nan, correction, base, include_self, dtype }
    SegmentReduceOptions for segment_reduce { axis, reduce, fill, nan, correction, dtype }
    SegmentArgOptions for segment_arg { axis, fill, nan }
    SegmentExpandOptions for segment_expand { axis, size }
    ScatterSoftmaxOptions for scatter_softmax { axis, size, log }
    SegmentSoftmaxOptions for segment_softmax { axis, log }
    SortOptions for sort { axis, descending }
    TopKOptions for top_k { axis, largest }
    BincountOptions for bincount { size, bounds }
    GroupByOptions for group_by { size, by, descending }
    ScatterTopKOptions for scatter_top_k { size, bounds, largest, fill }
    ScatterQuantileOptions for scatter_quantile { size, bounds, fill, nan }
    ScanOptions for scan { axis, reduce, offsets, exclusive, dtype }
    NearestOptions for nearest { radius, queries, batch, query_batch, include_self }
    AggregateOptions for aggregate { edge, combine, reduce, fill, nan, bias, activation, dtype }
    AggregateArgOptions for aggregate_arg { edge, combine, fill, nan }
    AttendOptions for attend { source, target, edge, negative_slope, bias, activation }
    AggregateHeteroOptions for aggregate_hetero { combine, reduce, fill, nan }
    AggregateHeteroArgOptions for aggregate_hetero_arg { combine, fill, nan }
    ArgBackwardOptions for arg_backward { axis }
    LinearOptions for linear { bias, activation }
    MatmulOptions for matmul { transpose_a, transpose_b }
    LayerNormOptions for layer_norm { weight, bias, eps }
    ReduceOptions for reduce { axis, keep_dims, reduce, fill, nan, correction, dtype }
    ReduceArgOptions for reduce_arg { axis, keep_dims, fill, nan }
    SoftmaxOptions for softmax { axis, log }
    ConcatOptions for concat { axis }
    SliceOptions for slice { axis, start, end, step }
    TransposeOptions for transpose { axes }
    FullOptions for full { dtype }
    RandomOptions for random { distribution }
}

/// Fails if an option was given. `why` ends the sentence "it has no meaning ...".
pub(crate) fn refuse(name: &str, option: Option<impl Display>, why: &str) -> Result<()> {
    option.map_or(Ok(()), |value| Err(meaningless(name, &value, why)))
}

#[cold]
#[inline(never)]
fn meaningless(name: &str, value: &dyn Display, why: &str) -> Error {
    error!(BadArgument, "option {name} is {value}, but has no meaning {why}")
}

/// The value of an option that must be finite.
pub(crate) fn finite(name: &str, number: Number) -> Result<f64> {
    ensure!(number.to_float().is_finite(), BadArgument, "{name} is {number}, but must be a finite number");
    Ok(number.to_float())
}

impl Settings<'_> {
    /// An axis of `shape`, which is that of the input `name`.
    #[inline(never)]
    pub fn axis_of(&self, shape: &Shape, name: &str) -> Result<usize> {
        self.axis_or(0, shape, name)
    }

    /// As `axis_of`, for an op with another default.
    pub fn axis_or(&self, default: i64, shape: &Shape, name: &str) -> Result<usize> {
        let (axis, rank) = (self.axis.unwrap_or(default), shape.len() as i64);
        ensure!(rank > 0, ShapeMismatch, "{name} has shape [], but needs at least one dimension");
        ensure!(
            (-rank..rank).contains(&axis),
            BadArgument,
            "axis is {axis}, outside [-{rank}, {rank}) for {name} of shape {shape}"
        );
        Ok((if axis < 0 { axis + rank } else { axis }) as usize)
    }

    pub fn bounds_rule(&self) -> plan::Bounds {
        self.bounds.unwrap_or(Bounds::Error).rule()
    }

    pub fn fill_or(&self, default: f64, dtype: DType) -> Result<Element> {
        let Some(number) = self.fill else { return Ok(Element::of(default, dtype)) };
        let element = number.to_element(dtype).filter(|_| !number.overflows(dtype));
        element.ok_or_else(|| error!(BadArgument, "fill is {number}, which {dtype} cannot hold"))
    }
}
