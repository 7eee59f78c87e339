//! A shared pointer for the things that nearly every function holds.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::rc::Rc;

/// An `Rc` that is dropped by a call. Each `?` drops whatever is held, and those drops, written out, would add kilobytes
/// to the download.
pub struct Handle<T: ?Sized>(ManuallyDrop<Rc<T>>);

impl<T: ?Sized> Handle<T> {
    pub fn new(shared: Rc<T>) -> Self {
        Self(ManuallyDrop::new(shared))
    }
}

impl<T: ?Sized> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> Deref for Handle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: ?Sized> Drop for Handle<T> {
    #[inline(never)]
    fn drop(&mut self) {
        // SAFETY: it is never used again.
        unsafe { ManuallyDrop::drop(&mut self.0) }
    }
}
