//! Scatter, gather and segment operations for the web.
//!
//! The product is the npm package; this crate's Rust interface serves its tests and makes no promise of stability.
//! Each module imports only from those listed before it. `docs/architecture.md` is the map.

#![cfg_attr(all(feature = "threads", target_feature = "atomics"), feature(stdarch_wasm_atomic_wait))]

#[macro_use]
pub mod named;

pub mod block;
pub mod dtype;
pub mod error;
pub mod float16;
pub mod number;
pub mod reduce;
pub mod shape;

#[macro_use]
mod simd;

pub mod pointwise;

pub mod plan;

pub mod kernel;

pub mod cpu;
pub mod gpu;

pub mod engine;

pub mod ops;

#[cfg(target_arch = "wasm32")]
mod web;
