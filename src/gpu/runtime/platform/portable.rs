//! Through wgpu alone: natively, and in another crate's wasm build.

use super::Caught;
use crate::error::Result;
use crate::kernel::{Source, Take};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::Waker;
use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};

/// Catches every error of a device until it is closed.
pub struct Scopes([wgpu::ErrorScopeGuard; 3]);

impl Scopes {
    pub fn open(device: &wgpu::Device) -> Self {
        Self([Internal, Validation, OutOfMemory].map(|filter| device.push_error_scope(filter)))
    }

    pub fn close(self) -> Caught {
        let [internal, validation, memory] = self.0;
        let answers = [memory.pop(), validation.pop(), internal.pop()];
        Box::pin(async move {
            for answer in answers {
                if let Some(error) = answer.await {
                    return Some((error.to_string(), matches!(error, wgpu::Error::OutOfMemory { .. })));
                }
            }
            None
        })
    }
}

/// wgpu tells of a loss through one callback, which is the caller's. Here it shows as buffers that do not map.
pub fn loss(_: &wgpu::Device) -> Option<String> {
    None
}

/// A native device answers only while it is polled. This waits for it a little, and asks to be called again.
///
/// False if the device was lost meanwhile, which wgpu tells by a panic.
pub fn drive(device: &wgpu::Device, waker: &Waker) -> bool {
    if cfg!(target_arch = "wasm32") {
        return true;
    }
    waker.wake_by_ref();
    let timeout = Some(std::time::Duration::from_millis(1));
    catch_unwind(AssertUnwindSafe(|| device.poll(wgpu::PollType::Wait { submission_index: None, timeout }))).is_ok()
}

/// wgpu finds out by itself.
pub fn is_still_mapped(_: &wgpu::Buffer) -> bool {
    true
}

/// Gives `take` the first `bytes` of a mapped buffer.
pub fn show(view: &wgpu::BufferView, bytes: usize, take: Take) -> Result<()> {
    take(Source::Bytes(&view[..bytes]))
}

pub fn is_same(one: &wgpu::Buffer, other: &wgpu::Buffer) -> bool {
    one == other
}
