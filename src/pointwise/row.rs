//! Turns a table of pointwise functions into an enum, and each row into a `Formula` that back ends can run.

use super::Kernel;
use crate::dtype::DType;

/// One function from any of the tables, with its setting.
#[derive(Clone, Copy)]
pub struct Formula {
    pub(super) kernels: &'static [Kernel],
    pub(super) wgsl: &'static str,
    pub(super) slope: f32,
}

impl Formula {
    /// The CPU's loop for operands of `dtype`, or `None` if the function does not take that dtype.
    pub fn kernel(self, dtype: DType) -> Option<Kernel> {
        self.kernels.iter().find(|kernel| kernel.dtype == dtype).map(|&kernel| Kernel { slope: self.slope, ..kernel })
    }

    /// The dtype of the result, or `None` if the function does not take `dtype`.
    pub fn result(self, dtype: DType) -> Option<DType> {
        self.kernel(dtype).map(|kernel| kernel.result)
    }

    /// One WGSL expression. `table.rs` says what it may use.
    pub fn wgsl(self) -> &'static str {
        self.wgsl
    }

    /// The value of `slope` in the WGSL. It is 0 for a function that has no setting.
    pub fn slope(self) -> f32 {
        self.slope
    }
}

/// Declares an enum from rows of the form that `table.rs` describes. A variant may carry one `f32` setting, written
/// `Variant(name = default)`; its name parses to the default.
macro_rules! functions {
    (
        $(#[$meta:meta])*
        pub enum $name:ident {$(
            $(#[$doc:meta])*
            $variant:ident $(($setting:ident = $default:literal))? = $text:literal,
            $types:tt -> $result:ident, |$($operand:ident),+| $body:expr, $wgsl:literal;
        )+}
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant $((functions!(@type $setting)))?),+
        }

        impl $crate::named::Named for $name {
            const ALL: &'static [Self] = &[$(Self::$variant $(($default))?),+];
            const NAMES: &'static [&'static str] = &[$($text),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $text),+
                }
            }
        }

        spelled!($name);

        impl From<$name> for $crate::pointwise::Formula {
            fn from(function: $name) -> Self {
                match function {$(
                    $name::$variant $(($setting))? => Self {
                        kernels: functions!(@kernels $types, $result, ($($setting)?), ($($operand),+), $body),
                        wgsl: $wgsl,
                        slope: [$($setting,)? 0.0][0],
                    },
                )+}
            }
        }
    };
    (@type $setting:ident) => { f32 };
    (@kernels [$($type:ty),+], $result:ident, $setting:tt, $operands:tt, $body:expr) => {
        const { &[$(kernel!($type, $result, $setting, $operands, $body)),+] }
    };
}

#[cfg(test)]
mod tests {
    use super::super::kernel::{Same, Truth, kernel};
    use super::super::{Activation, Binary, Helper, Unary};
    use super::*;
    use crate::named::Named;
    use crate::simd::Lanes;

    functions! {
        pub enum Sample {
            Sum = "sum", [i32, i64] -> Same, |a, b| a.add(b), "";
            Less = "less", [f32, f64, i64, bool] -> Truth, |a, b| a.less(b), "";
        }
    }

    fn apply<T: Copy, R: Copy + Default>(function: impl Into<Formula>, dtype: DType, a: &[T], b: &[T]) -> Vec<R> {
        let (kernel, mut out) = (function.into().kernel(dtype).unwrap(), vec![R::default(); a.len()]);
        assert_eq!((dtype.size(), kernel.result.size(), a.len()), (size_of::<T>(), size_of::<R>(), b.len()));
        // SAFETY: all three have as many elements, of the right sizes.
        unsafe { kernel.run(out.as_mut_ptr().cast(), a.as_ptr().cast(), b.as_ptr().cast(), a.len()) };
        out
    }

    #[test]
    fn rows_may_take_integers_and_bool_and_give_bool() {
        let sums: Vec<i32> = apply(Sample::Sum, DType::Int32, &[1, 2, 3, 4, i32::MAX], &[1; 5]);
        assert_eq!(sums, [2, 3, 4, 5, i32::MIN]);
        assert_eq!(apply::<i64, u8>(Sample::Less, DType::Int64, &[-1, 5, 2], &[0, 5, 3]), [1, 0, 1]);
        let floats = [0.0, f32::NAN, 2.0, -1.0, 3.0, 0.5];
        assert_eq!(apply::<f32, u8>(Sample::Less, DType::Float32, &floats, &[1.0; 6]), [1, 0, 0, 1, 0, 1]);
        assert_eq!(apply::<u8, u8>(Sample::Less, DType::Bool, &[0, 0, 1, 1, 0], &[0, 1, 0, 1, 1]), [0, 1, 0, 0, 1]);
        assert_eq!(Formula::from(Sample::Less).result(DType::Float64), Some(DType::Bool));
        assert_eq!(Formula::from(Sample::Sum).result(DType::Float32), None);
    }

    /// Gives each row, in each dtype, one value at every place of a run that ends in part of a vector.
    #[test]
    fn every_row_gives_the_same_bits_in_its_body_and_its_tail() {
        fn walk<T: Named + Into<Formula>>() {
            for &function in T::ALL {
                let singles: Vec<u32> = apply(function, DType::Float32, &[0.7f32; 7], &[-1.5; 7]);
                assert!(singles.iter().all(|&bits| bits == singles[0] && bits != 0), "{}", function.name());
                if function.into().result(DType::Float64) == Some(DType::Float64) {
                    let doubles: Vec<f64> = apply(function, DType::Float64, &[0.7f64; 3], &[-1.5; 3]);
                    let is_near = |value: &f64| (value - f64::from(f32::from_bits(singles[0]))).abs() < 1e-6;
                    assert!(doubles.iter().all(is_near), "{}", function.name());
                }
            }
        }
        walk::<Activation>();
        walk::<Unary>();
        walk::<Binary>();
        walk::<Helper>();
    }
}
