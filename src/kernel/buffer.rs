//! Immutable storage on some back end, and the bytes that it is made from.

use crate::block::Block;
use crate::error::Result;
use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

pub trait Memory: Any {
    /// In bytes, without padding.
    fn size(&self) -> usize;

    /// Whether the work that was to fill it is known to have failed.
    fn has_failed(&self) -> bool {
        false
    }
}

#[derive(Clone)]
pub(crate) struct Buffer(Rc<dyn Memory>);

impl Buffer {
    pub fn new(memory: impl Memory) -> Self {
        Self(Rc::new(memory))
    }

    pub fn size(&self) -> usize {
        self.0.size()
    }

    pub fn has_failed(&self) -> bool {
        self.0.has_failed()
    }

    /// The back end's own view. Engines refuse each other's handles, so it is always of the expected kind.
    pub fn memory<T: Memory>(&self) -> &T {
        let memory: &dyn Any = &*self.0;
        memory.downcast_ref().expect("a buffer of another back end")
    }
}

impl AsRef<Buffer> for Buffer {
    fn as_ref(&self) -> &Buffer {
        self
    }
}

/// u32 values that are each below `limit`, or equal to it where an entry is skipped.
#[derive(Clone)]
pub struct Positions {
    buffer: Buffer,
    limit: usize,
    skips: bool,
}

impl Positions {
    /// # Safety
    /// Each value is below `limit`, or equal to it if `skips`. The wasm kernels load and store by them unchecked.
    pub unsafe fn new(buffer: Buffer, limit: usize, skips: bool) -> Self {
        Self { buffer, limit, skips }
    }

    pub fn of(backend: &dyn super::Backend, checked: &crate::plan::Checked) -> Result<Self> {
        Ok(Self { buffer: backend.adopt(checked.block())?, limit: checked.limit(), skips: checked.skips() })
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    pub fn count(&self) -> usize {
        self.buffer.size() / 4
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    /// No entry is greater than this.
    pub fn greatest(&self) -> usize {
        self.limit.saturating_sub(usize::from(!self.skips))
    }

    /// Whether any entry may be skipped.
    pub fn skips(&self) -> bool {
        self.skips
    }
}

impl AsRef<Buffer> for Positions {
    fn as_ref(&self) -> &Buffer {
        &self.buffer
    }
}

/// Something that comes of a back end's work.
pub trait MayFail {
    /// Whether that work is known to have failed.
    fn has_failed(&self) -> bool;
}

impl<T: AsRef<Buffer>> MayFail for T {
    fn has_failed(&self) -> bool {
        self.as_ref().0.has_failed()
    }
}

/// Something worked out on first use, and again if that work turns out to have failed.
pub struct Lazy<T>(RefCell<Option<T>>);

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

impl<T: Clone + MayFail> Lazy<T> {
    pub fn known(&self) -> Option<T> {
        self.0.borrow().clone().filter(|value| !value.has_failed())
    }

    pub fn set(&self, value: T) -> T {
        self.0.replace(Some(value.clone()));
        value
    }

    pub fn get(&self, make: impl FnOnce() -> Result<T>) -> Result<T> {
        match self.known() {
            Some(value) => Ok(value),
            None => Ok(self.set(make()?)),
        }
    }
}

/// A caller's bytes. Those in a JavaScript array reach the GPU without passing through wasm memory.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Bytes(&'a [u8]),
    #[cfg(feature = "js")]
    Array(&'a js_sys::Uint8Array),
}

impl Source<'_> {
    pub fn size(self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            #[cfg(feature = "js")]
            Self::Array(array) => array.length() as usize,
        }
    }

    /// `out` has as many bytes.
    pub fn copy_to(self, out: &mut [u8]) {
        match self {
            Self::Bytes(bytes) => out.copy_from_slice(bytes),
            // An array that has been detached is empty, and would throw.
            #[cfg(feature = "js")]
            Self::Array(_) if out.is_empty() => {}
            #[cfg(feature = "js")]
            Self::Array(array) => array.copy_to(out),
        }
    }

    pub fn to_block(self) -> Result<Block> {
        match self {
            Self::Bytes(bytes) => Block::copy_of(bytes),
            #[cfg(feature = "js")]
            Self::Array(_) if self.size() == 0 => Block::copy_of(&[]),
            #[cfg(feature = "js")]
            Self::Array(array) => Block::build(self.size(), |out| array.copy_to_uninit(out)),
        }
    }
}
