//! A queue of parked goroutines, linked through records on their own stacks.
//!
//! Frames never move, and a goroutine's stack is a root, so blocking allocates nothing and the
//! collector need not follow these links. The owner's lock guards the queue and all records in it.

use crate::sched::{self, Goroutine};
use core::cell::Cell;
use core::ops::Deref;
use core::ptr::{null, null_mut};
use core::sync::atomic::{AtomicPtr, Ordering::*};

/// A goroutine's place in a queue, with what the queue's owner wants to know of it.
pub struct Waiter<T> {
    next: Cell<*const Self>,
    /// Points at the record itself while it is in no queue.
    previous: Cell<*const Self>,
    goroutine: &'static Goroutine,
    data: T,
}

impl<T> Deref for Waiter<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.data
    }
}

impl<T> Waiter<T> {
    /// A record for the running goroutine.
    #[inline]
    pub fn new(data: T) -> Self {
        Self { next: Cell::new(null()), previous: Cell::new(null()), goroutine: sched::current(), data }
    }

    /// Readies the goroutine of a record that has left its queue. The record may then vanish at once.
    #[inline]
    pub unsafe fn wake(waiter: *const Self) {
        // SAFETY: the goroutine is parked until this call, so its record is still there.
        sched::ready(unsafe { (*waiter).goroutine });
    }
}

/// All zero bytes are an empty queue. Records do not point at it, so it may move.
#[repr(C)]
pub struct WaitQueue<T> {
    /// Atomic so that emptiness can be seen without the lock.
    first: AtomicPtr<Waiter<T>>,
    last: Cell<*const Waiter<T>>,
}

impl<T> Default for WaitQueue<T> {
    fn default() -> Self {
        Self { first: AtomicPtr::new(null_mut()), last: Cell::new(null()) }
    }
}

impl<T> WaitQueue<T> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.first.load(Acquire).is_null()
    }

    /// The records from the first on. Each is valid until it is woken.
    #[inline]
    pub fn iter<'a>(&self) -> impl Iterator<Item = &'a Waiter<T>> + use<'a, T>
    where
        T: 'a,
    {
        // SAFETY: whoever adds a record keeps it in place until it has left.
        unsafe { core::iter::successors(self.first.load(Relaxed).as_ref(), |waiter| waiter.next.get().as_ref()) }
    }

    pub fn last(&self) -> *const Waiter<T> {
        self.last.get()
    }

    /// Makes `after` follow `before`. Null stands for an end of the queue.
    #[inline]
    fn join(&self, before: *const Waiter<T>, after: *const Waiter<T>) {
        // SAFETY: callers pass null or records of this queue.
        unsafe {
            match before.as_ref() {
                Some(before) => before.next.set(after),
                None => self.first.store(after.cast_mut(), Release),
            }
            after.as_ref().map_or(&self.last, |after| &after.previous).set(before);
        }
    }

    /// The record must stay in place until it has left the queue.
    #[inline]
    pub unsafe fn push_back(&self, waiter: &Waiter<T>) {
        self.join(self.last.get(), waiter);
        self.join(waiter, null());
    }

    /// The record must stay in place until it has left the queue.
    pub unsafe fn push_front(&self, waiter: &Waiter<T>) {
        self.join(waiter, self.first.load(Relaxed));
        self.join(null(), waiter);
    }

    /// Takes out a record that was added to this queue, unless it has left already.
    #[inline]
    pub unsafe fn remove(&self, waiter: &Waiter<T>) {
        let previous = waiter.previous.replace(waiter);
        if !core::ptr::eq(previous, waiter) {
            self.join(previous, waiter.next.get());
        }
    }

    /// The result is valid until it is woken.
    #[inline]
    pub fn pop_front<'a>(&self) -> Option<&'a Waiter<T>> {
        // SAFETY: whoever adds a record keeps it in place, and it is in this queue.
        unsafe { self.first.load(Relaxed).as_ref().inspect(|first| self.remove(first)) }
    }

    /// Moves all records to a new queue.
    pub fn take(&self) -> Self {
        let first = self.first.load(Relaxed);
        self.first.store(null_mut(), Release);
        Self { first: AtomicPtr::new(first), last: Cell::new(self.last.replace(null())) }
    }

    /// Wakes every goroutine of a queue that nothing else can reach.
    pub fn wake_all(self) {
        while let Some(waiter) = self.pop_front() {
            // SAFETY: the record has just left, and is not used again.
            unsafe { Waiter::wake(waiter) };
        }
    }
}
