//! Turns a table of pointwise functions into an enum, and each row into a `Formula` that back ends can run.

use super::Kernel;
use crate::dtype::DType;

pub(super) struct Row {
    pub kernels: &'static [Kernel],
    /// For floats and for integers. They are the same in a row that takes only one kind.
    pub wgsl: [&'static str; 2],
}

/// One function from any of the tables, with its setting.
#[derive(Clone, Copy)]
pub struct Formula {
    pub(super) row: &'static Row,
    pub(super) slope: f32,
}

impl Formula {
    /// The CPU's loop for operands of `dtype`, or `None` if the function does not take that dtype.
    #[inline(never)]
    pub fn kernel(self, dtype: DType) -> Option<Kernel> {
        let found = self.row.kernels.iter().find(|kernel| kernel.dtype == dtype);
        found.map(|&kernel| Kernel { slope: self.slope, ..kernel })
    }

    /// The dtypes that the function takes.
    pub fn dtypes(self) -> impl Iterator<Item = DType> {
        self.row.kernels.iter().map(|kernel| kernel.dtype)
    }

    /// The dtype of the result, or `None` if the function does not take `dtype`.
    pub fn result(self, dtype: DType) -> Option<DType> {
        self.kernel(dtype).map(|kernel| kernel.result)
    }

    /// One WGSL expression, for floats. `table.rs` says what it may use.
    pub fn wgsl(self) -> &'static str {
        self.row.wgsl[0]
    }

    /// As `wgsl`, for operands of `dtype`.
    pub fn wgsl_for(self, dtype: DType) -> &'static str {
        self.row.wgsl[usize::from(!dtype.is_float())]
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
            $types:tt -> $result:ident, |$($operand:ident),+| $body:expr, $wgsl:literal $(, $integer_wgsl:literal)?;
        )+}
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::IntoStaticStr, strum::VariantNames)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* #[strum(serialize = $text)] $variant $((functions!(@type $setting)))?),+
        }

        impl strum::VariantArray for $name {
            const VARIANTS: &'static [Self] = &[$(Self::$variant $(($default))?),+];
        }

        spelled!($name);

        // Ops refuse a setting that is NaN.
        impl Eq for $name {}

        impl std::hash::Hash for $name {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::mem::discriminant(self).hash(state);
            }
        }

        impl From<$name> for $crate::pointwise::Formula {
            fn from(function: $name) -> Self {
                match function {$(
                    $name::$variant $(($setting))? => Self {
                        row: &const {
                            $crate::pointwise::Row {
                                kernels: functions!(@kernels $types, $result, ($($setting)?), ($($operand),+), $body),
                                wgsl: [$wgsl, [$($integer_wgsl,)? $wgsl][0]],
                            }
                        },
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
    use super::super::{Activation, Binary, Helper, Unary};
    use super::*;
    use crate::named::Named;
    use crate::number::Element;

    fn each_row(check: impl Fn(&str, Formula)) {
        fn walk<T: Named + Into<Formula>>(check: &dyn Fn(&str, Formula)) {
            T::ALL.iter().for_each(|&function| check(function.name(), function.into()));
        }
        [walk::<Activation>, walk::<Unary>, walk::<Binary>, walk::<Helper>].iter().for_each(|walk| walk(&check));
    }

    /// Gives each row, in each dtype, one value at every place of a run that ends in part of a vector.
    #[test]
    fn every_row_gives_the_same_bits_in_its_body_and_its_tail() {
        each_row(|name, formula| {
            for dtype in formula.dtypes() {
                let values = if dtype.is_float() { [0.7, -1.5] } else { [1.0, 1.0] };
                let [a, b] = values.map(|value| Element::of(value, dtype).0[..dtype.size()].repeat(7));
                let (kernel, mut out) = (formula.kernel(dtype).unwrap(), [std::mem::MaybeUninit::new(0xa5u8); 64]);
                let (results, rest) = out.split_at_mut(7 * kernel.result.size());
                // SAFETY: every slot was given a value above.
                let (results, rest) = (kernel.write(results, &a, &b), unsafe { crate::slots::assume_filled(rest) });
                let mut results = results.chunks(kernel.result.size());
                let first = results.next().unwrap();
                assert!(first.iter().any(|&byte| byte != 0xa5) && results.all(|other| other == first), "{name}");
                assert!(rest.iter().all(|&byte| byte == 0xa5), "{name} of {dtype} wrote past its end");
            }
        });
    }

    #[test]
    fn a_row_of_floats_and_integers_has_wgsl_for_each() {
        each_row(|name, formula| {
            let takes_both = [DType::Float32, DType::Int32].iter().all(|&dtype| formula.result(dtype).is_some());
            assert_eq!(formula.wgsl() != formula.wgsl_for(DType::Int32), takes_both, "{name}");
        });
    }
}
