//! The GPU back end. `kernels` says what to dispatch for each job, and `runtime` runs that on a wgpu device.

mod kernels;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod regrouping;
mod runtime;

/// A struct for each file in `shaders/`, which `build.rs` makes.
mod shaders {
    use super::runtime::{Binding, Driver, Generated, Grid, Launch, Shader, Step};
    use crate::kernel::Buffer;

    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

pub use kernels::{Gpu, Placement};
pub use runtime::Driver;
