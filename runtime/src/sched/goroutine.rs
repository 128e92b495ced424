//! The record of a goroutine. Records are reused but never freed, so references to them are `'static`.

use crate::arch::{self, FrameRecord};
use core::cell::{Cell, UnsafeCell};
use core::mem::offset_of;
use llgo_abi::{GoroutineHeader, ThreadHeader};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Status {
    Dead,
    Runnable,
    Running,
    Syscall,
    Waiting,
}

/// Why a goroutine is parked, in the words of a traceback: `&"chan receive"`.
pub type WaitReason = &'static &'static str;

/// The collector takes every word of a live record for a possible pointer.
#[repr(C)]
pub struct Goroutine {
    pub header: UnsafeCell<GoroutineHeader>,
    /// The innermost panic in progress. Null at the start.
    pub panic: Cell<*mut u8>,
    /// For channels, semaphores and panics to use as they like. Zero at the start.
    pub words: [Cell<usize>; 4],
    pub id: Cell<u64>,
    pub parent_id: Cell<u64>,
    /// The return address of the `go` statement's call, or zero for the main goroutine.
    pub creator_pc: Cell<usize>,
    pub wait_reason: Cell<WaitReason>,
    /// Whether the runtime started it for its own ends. Tracebacks and `NumGoroutine` leave those out.
    pub is_system: Cell<bool>,
    /// Set by `debug.SetPanicOnFault`.
    pub panics_on_fault: Cell<bool>,
}

// SAFETY: only the thread that runs, readies or has dequeued a goroutine writes to its cells.
unsafe impl Sync for Goroutine {}

impl Goroutine {
    pub fn status(&self) -> Status {
        unimplemented!("Goroutine::status")
    }

    /// The innermost frame of a goroutine that is not running, or null if it has not started.
    pub fn saved_frame(&self) -> *const FrameRecord {
        unimplemented!("Goroutine::saved_frame")
    }

    /// The code address of the function that the `go` statement named.
    pub fn entry_pc(&self) -> usize {
        unimplemented!("Goroutine::entry_pc")
    }

    pub fn is_locked_to_thread(&self) -> bool {
        unimplemented!("Goroutine::is_locked_to_thread")
    }
}

/// The running goroutine. Between goroutines it is a placeholder whose id is zero.
#[inline(always)]
pub fn current() -> &'static Goroutine {
    // SAFETY: the scheduler keeps a record there at all times.
    unsafe { &*(arch::thread_word::<{ offset_of!(ThreadHeader, goroutine) }>() as *const Goroutine) }
}
