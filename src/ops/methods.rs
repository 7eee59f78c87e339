//! Ops as methods of their first argument, so that a formula reads from left to right.

use super::args::Input;
use super::choices::Extreme;
use super::options::*;
use crate::dtype::DType;
use crate::error::Result;
use crate::exec::{Engine, Tensor};
use crate::named::Named;
use crate::pointwise::{Activation, Binary, Unary};
use crate::reduce::Reduce;

impl Tensor {
    /// Calls an op of this tensor's engine. Its errors start with `name`.
    fn by_name<T>(&self, name: &'static str, op: impl FnOnce(&Engine) -> T) -> T {
        self.engine().under_name(name, || op(self.engine()))
    }
}

macro_rules! methods {
    (
        unary { $($unary:ident $one:ident),+ }
        binary { $($binary:ident $two:ident),+ }
        activations { $($activation:ident $curve:ident),+ }
        reductions { $($reduction:ident $how:ident),+ }
        ops { $($op:ident($($parameter:ident: $type:ty),+);)+ }
    ) => {
        /// Each is the op of that name with this tensor first.
        ///
        /// ```
        /// let x = strew::Engine::cpu().upload(&[1f32, 2., 6.])?;
        /// let spread = x.sub(x.mean(Default::default())?)?.pow(2)?.sum(Default::default())?;
        /// assert_eq!(pollster::block_on(spread.item::<f32>())?, 14.);
        /// # strew::Result::Ok(())
        /// ```
        impl Tensor {
            $(
                #[doc = concat!("[`Unary::", stringify!($one), "`] of each element.")]
                pub fn $unary(&self) -> Result<Tensor> {
                    self.by_name(Unary::$one.name(), |engine| engine.unary(self, Unary::$one))
                }
            )+
            $(
                #[doc = concat!("[`Binary::", stringify!($two), "`] of each pair of elements.")]
                pub fn $binary<'a>(&self, other: impl Into<Input<'a>>) -> Result<Tensor> {
                    self.by_name(Binary::$two.name(), |engine| engine.elementwise(self, other, Binary::$two))
                }
            )+
            $(
                #[doc = concat!("[`Activation::", stringify!($curve), "`] of each element.")]
                pub fn $activation(&self) -> Result<Tensor> {
                    self.by_name(Activation::$curve.name(), |engine| engine.activate(self, Activation::$curve))
                }
            )+
            $(
                #[doc = concat!("[`Reduce::", stringify!($how), "`] along an axis, whatever `reduce` the options have.")]
                pub fn $reduction(&self, options: ReduceOptions) -> Result<Tensor> {
                    self.by_name(Reduce::$how.name(), |engine| engine.reduce(self, options.reduce(Reduce::$how)))
                }
            )+
            $(
                #[doc = concat!("See [`Engine::", stringify!($op), "`](crate::Engine::", stringify!($op), ").")]
                #[allow(clippy::extra_unused_lifetimes, reason = "some of the ops borrow an input")]
                pub fn $op<'a>(&self, $($parameter: $type),+) -> Result<Tensor> {
                    self.engine().$op(self, $($parameter),+)
                }
            )+

            /// [`Activation::LeakyRelu`] of each element.
            pub fn leaky_relu(&self, slope: f32) -> Result<Tensor> {
                self.by_name("leakyRelu", |engine| engine.activate(self, Activation::LeakyRelu(slope)))
            }

            /// See [`Engine::split`](crate::Engine::split).
            pub fn split(&self, options: SplitOptions) -> Result<Vec<Tensor>> {
                self.engine().split(self, options)
            }

            /// The positions of the least elements, as [`Engine::reduce_arg`](crate::Engine::reduce_arg) gives them.
            pub fn argmin(&self, options: ReduceArgOptions) -> Result<Tensor> {
                Ok(self.by_name("argmin", |engine| engine.reduce_arg(self, Extreme::Min, options))?.arg)
            }

            /// The positions of the greatest elements.
            pub fn argmax(&self, options: ReduceArgOptions) -> Result<Tensor> {
                Ok(self.by_name("argmax", |engine| engine.reduce_arg(self, Extreme::Max, options))?.arg)
            }
        }
    };
}

methods! {
    unary {
        neg Neg, abs Abs, sign Sign, floor Floor, ceil Ceil, round Round, sqrt Sqrt, rsqrt Rsqrt, exp Exp, log Log,
        expm1 Expm1, log1p Log1p, sin Sin, cos Cos, tan Tan, asin Asin, acos Acos, atan Atan, erf Erf, is_nan IsNan,
        is_finite IsFinite, not Not
    }
    binary {
        add Add, sub Sub, mul Mul, div Div, minimum Minimum, maximum Maximum, pow Pow, floor_div FloorDiv, modulo Mod,
        atan2 Atan2, eq Eq, ne Ne, lt Lt, le Le, gt Gt, ge Ge, and And, or Or
    }
    activations { relu Relu, elu Elu, sigmoid Sigmoid, tanh Tanh, gelu Gelu, silu Silu, softplus Softplus }
    reductions { sum Sum, mean Mean, prod Prod, min Min, max Max, var Var, std Std, logsumexp Logsumexp }
    ops {
        gather(index: impl Into<Input<'a>>, options: GatherOptions);
        scatter(index: impl Into<Input<'a>>, options: ScatterOptions<'a>);
        linear(weight: impl Into<Input<'a>>, options: LinearOptions<'a>);
        matmul(other: impl Into<Input<'a>>, options: MatmulOptions);
        softmax(options: SoftmaxOptions);
        clamp(options: ClampOptions<'a>);
        norm(options: NormOptions);
        normalize(options: NormalizeOptions);
        cross(other: impl Into<Input<'a>>);
        one_hot(size: usize, options: OneHotOptions);
        histogram(bins: usize, range: [f64; 2], options: HistogramOptions<'a>);
        cast(dtype: DType);
        slice(options: SliceOptions);
        transpose(options: TransposeOptions);
        broadcast_to(shape: &[usize]);
    }
}
