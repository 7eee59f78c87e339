//! Enums whose variants users spell as strings. `strum` derives the names.

use strum::{VariantArray, VariantNames};

/// An enum with one name for each variant. `spelled!` implements it.
pub trait Named: Copy + Into<&'static str> + VariantArray + VariantNames {
    const ALL: &'static [Self] = <Self as VariantArray>::VARIANTS;
    const NAMES: &'static [&'static str] = <Self as VariantNames>::VARIANTS;

    fn name(self) -> &'static str {
        self.into()
    }

    fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| *known == name).map(|at| Self::ALL[at])
    }
}

/// Implements `Named`, and offers it as methods, so that the crate's users need no trait in scope.
macro_rules! spelled {
    ($($name:ident),+) => {$(
        impl $crate::named::Named for $name {}

        #[allow(dead_code, reason = "not every such enum is public")]
        impl $name {
            /// Every variant. Later releases may add more.
            pub const fn all() -> &'static [Self] {
                <Self as $crate::named::Named>::ALL
            }

            /// The variant that is displayed as `name`, which is how JavaScript spells it.
            pub fn from_name(name: &str) -> Option<Self> {
                $crate::named::Named::named(name)
            }
        }
    )+};
}
