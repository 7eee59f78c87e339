//! The builders of options, made from the rows of `table.rs`.
//!
//! An option means the same in every op that has it. All builders wrap the one `Settings` struct, so that the rules
//! which ops share are written once.

use super::args::Input;
use super::choices::{Bounds, Combine, Distribution, Nan, Side};
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::number::{Element, Number};
use crate::pointwise::Activation;
use crate::reduce::Reduce;
use crate::shape::Shape;
use crate::{ensure, error, plan};
use std::fmt::Display;

/// A dtype as an option. A name that is unknown is not a bad option, as for other choices, but an unsupported dtype.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DTypeName(pub DType);

impl From<DType> for DTypeName {
    fn from(dtype: DType) -> Self {
        Self(dtype)
    }
}

/// The most pieces that an array may be split into.
pub(crate) const MOST_PIECES: usize = 1 << 16;

/// An option for which JavaScript may give one number, or a list of them.
#[derive(Clone, Debug)]
pub(crate) struct List<T>(pub Vec<T>);

impl<T: Clone> From<&[T]> for List<T> {
    fn from(items: &[T]) -> Self {
        Self(items.into())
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
        #[derive(Clone, Copy, PartialEq)]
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

macro_rules! builder {
    ($op:ident) => {};
    ($op:ident $declared_before:ident) => {};
    ($op:ident $builder:ident { $($name:ident),+ }) => {
        #[doc = concat!("The options of [`", stringify!($op), "`](crate::Engine::", stringify!($op), ").")]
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
    };
}

macro_rules! builders {
    ($($section:ident {$(
        $name:literal $($method:ident)? => $op:ident $parameters:tt $(+ $builder:ident $({ $($option:ident),+ })?)?;
    )+})+) => {
        $($(builder!($op $($builder $({ $($option),+ })?)?);)+)+
    };
}

with_ops!(builders);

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

/// An axis of `shape`, which is that of the input `name`, counted from the start.
pub(crate) fn axis_in(axis: i64, shape: &Shape, name: &str) -> Result<usize> {
    ensure!(!shape.is_empty(), ShapeMismatch, "{name} has shape [], but needs at least one dimension");
    axis_among(axis, shape.len(), shape, name)
}

/// As `axis_in`, for an axis that is to be added.
pub(crate) fn new_axis_in(axis: i64, shape: &Shape, name: &str) -> Result<usize> {
    axis_among(axis, shape.len() + 1, shape, name)
}

fn axis_among(axis: i64, count: usize, shape: &Shape, name: &str) -> Result<usize> {
    let count = count as i64;
    ensure!(
        (-count..count).contains(&axis),
        BadArgument,
        "axis is {axis}, outside [-{count}, {count}) for {name} of shape {shape}"
    );
    Ok((if axis < 0 { axis + count } else { axis }) as usize)
}

impl Settings<'_> {
    /// An axis of `shape`, which is that of the input `name`.
    #[inline(never)]
    pub fn axis_of(&self, shape: &Shape, name: &str) -> Result<usize> {
        self.axis_or(0, shape, name)
    }

    /// As `axis_of`, for an op with another default.
    pub fn axis_or(&self, default: i64, shape: &Shape, name: &str) -> Result<usize> {
        axis_in(self.axis.unwrap_or(default), shape, name)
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
