//! The test that a training step has to pass.

use super::Buffer;
use crate::error::Error;

/// Finds whether some values are sound: finite, and made with no bad index or other late fault.
pub struct Vet<'a> {
    /// At least one. Each comes with whether it is float32, and so has to be finite.
    pub values: &'a [(&'a Buffer, bool)],
    /// What to report if one is not finite. With none, only `ok` tells. The CPU fails with it at once.
    pub error: Option<&'a Error>,
}

pub struct Vetted {
    /// One bool: whether the values are sound.
    pub ok: Buffer,
    /// The same values. Where `ok` is false they may hold anything, and their fault is reported only once, by whatever
    /// depends on them or on `ok`. So a step that then keeps its old weights leaves those usable.
    pub values: Vec<Buffer>,
    /// The first value once more. It fails for good with whatever is reported.
    pub witness: Buffer,
}
