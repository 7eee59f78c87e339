//! Scatter, gather, segment and graph operations, as SIMD loops on the CPU and WGSL kernels on a GPU.
//!
//! Make an [`Engine`], give it arrays and graphs, call its ops, and read the results that you need:
//!
//! ```
//! use strew::{AggregateOptions, Engine, Reduce};
//!
//! let engine = Engine::cpu();
//! let graph = engine.graph(&[0u32, 1, 2], &[2u32, 2, 0], 3)?;
//! let x = engine.tensor(&[1f32, 2., 3., 4., 5., 6.], &[3, 2])?;
//! let out = engine.aggregate(&graph, &x, AggregateOptions::default().reduce(Reduce::Mean))?;
//! assert_eq!(pollster::block_on(out.read::<f32>())?, [5., 6., 0., 0., 2., 3.]);
//! # strew::Result::Ok(())
//! ```
//!
//! The npm package `strew` calls these same methods, so both have the same rules, answers and errors. Messages spell
//! ops and options as JavaScript does.
//!
//! | Feature | Adds |
//! |---|---|
//! | `gpu` | Engines on a [wgpu](https://docs.rs/wgpu) device |
//! | `js`, `threads` | The exports that the npm package is built on. Other crates leave them off, on wasm32 too |

// The examples in these docs run natively. `wasm-pack test` would start a browser for each.
#![cfg(not(all(doctest, target_arch = "wasm32")))]
#![deny(missing_docs)]
#![cfg_attr(
    not(all(feature = "js", feature = "gpu")),
    allow(dead_code, reason = "shared modules have parts that only a GPU or JavaScript needs")
)]
#![cfg_attr(all(feature = "threads", target_feature = "atomics"), feature(stdarch_wasm_atomic_wait))]

// Each module imports only from those listed before it. `docs/architecture.md` is the map.

#[macro_use]
mod named;

mod error;
pub(crate) use error::{ensure, error};

mod block;
mod dtype;
mod float16;
mod number;
mod reduce;
mod shape;
mod slots;

#[macro_use]
mod simd;

mod pointwise;

mod plan;

mod kernel;

mod cpu;
#[cfg(feature = "gpu")]
mod gpu;

mod ir;

mod passes;

mod exec;

mod grad;

#[macro_use]
mod ops;

#[cfg(feature = "js")]
mod web;

#[cfg(all(feature = "js", not(target_arch = "wasm32")))]
compile_error!("the feature \"js\" is for the target wasm32-unknown-unknown");

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Guide;

pub use dtype::DType;
pub use error::{Code as ErrorCode, Error, Result};
#[cfg(feature = "gpu")]
pub use exec::Layout;
pub use exec::{Engine, Graph, Memory, Normalize, Primitive, Step, Tensor};
pub use number::Number;
pub use ops::args::{GraphInput, Input, Nodes};
pub use ops::by_type::ByType;
pub use ops::choices::*;
pub use ops::grad::Gradients;
pub use ops::options::*;
pub use ops::relations::Relation;
pub use ops::results::*;
pub use pointwise::{Activation, Binary, Unary};
pub use reduce::Reduce;
