//! Enums whose variants users spell as strings.

/// An enum with one name for each variant.
pub trait Named: Copy + PartialEq + 'static {
    const ALL: &'static [Self];
    const NAMES: &'static [&'static str];

    fn name(self) -> &'static str;

    fn named(name: &str) -> Option<Self> {
        position(Self::NAMES, name).map(|at| Self::ALL[at])
    }
}

#[inline(never)]
pub fn position(names: &[&str], name: &str) -> Option<usize> {
    names.iter().position(|known| *known == name)
}

/// The public face of `Named`.
macro_rules! spelled {
    ($name:ident) => {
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

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str($crate::named::Named::name(*self))
            }
        }
    };
}

macro_rules! named {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($(#[$doc])* $variant),+ }

        impl $crate::named::Named for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),+];
            const NAMES: &'static [&'static str] = &[$($text),+];

            fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        spelled!($name);
    };
}
