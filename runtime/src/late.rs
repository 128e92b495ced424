//! Statics that start-up fills.

use core::cell::UnsafeCell;
use core::mem::MaybeUninit;
use core::ops::Deref;

/// A value that is set once, before anything reads it and before a second thread exists.
pub struct Late<T>(UnsafeCell<MaybeUninit<T>>);

// SAFETY: the one write comes before any other thread starts. What `T` lets threads change is its own affair.
unsafe impl<T> Sync for Late<T> {}

impl<T> Late<T> {
    /// Start-up must call [`Self::set`] before the value is used.
    pub const unsafe fn unset() -> Self {
        Self(UnsafeCell::new(MaybeUninit::uninit()))
    }

    /// Only start-up may call this, once.
    pub unsafe fn set(&self, value: T) {
        // SAFETY: nothing refers to the value yet.
        unsafe { (*self.0.get()).write(value) };
    }
}

impl<T> Deref for Late<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: `unset`'s caller promised that the value is set by now.
        unsafe { (*self.0.get()).assume_init_ref() }
    }
}
