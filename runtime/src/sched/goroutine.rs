//! The record of a goroutine. Records are reused but never freed, so references to them are `'static`.

use super::bubble::Bubble;
use super::thread::Thread;
use crate::arch::{self, FrameRecord, SyscallRegisters};
use crate::stack::Segment;
use core::cell::{Cell, UnsafeCell};
use core::mem::offset_of;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicU8, AtomicUsize, Ordering::*};
use llgo_abi::{Closure, GoroutineHeader, ThreadHeader};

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

/// The `context` of a goroutine that has no stack yet.
pub(super) const NOT_STARTED: usize = 1;

#[repr(C, align(64))]
pub struct Goroutine {
    pub header: UnsafeCell<GoroutineHeader>,
    /// The pointer of its suspended stack, zero while it is on that stack, or [`NOT_STARTED`].
    pub(crate) context: AtomicUsize,
    /// The segment that it is running on.
    pub(crate) segment: Cell<Option<&'static Segment>>,
    pub(super) locked_thread: Cell<Option<&'static Thread>>,
    pub wait_reason: Cell<WaitReason>,
    /// The following goroutine in a [`List`].
    link: Cell<Option<&'static Goroutine>>,
    status: AtomicU8,
    /// Whether the runtime started it for its own ends. Tracebacks and `NumGoroutine` leave those out.
    pub is_system: Cell<bool>,
    /// Set by `debug.SetPanicOnFault`.
    pub panics_on_fault: Cell<bool>,
    /// Set during a call of a C function that `#cgo nocallback` names.
    pub forbids_callbacks: Cell<bool>,
    /// Whether its bubble has stopped counting it as active, and is to start again when it is readied.
    pub(super) is_durably_blocked: Cell<bool>,
    pub(crate) bubble: Cell<Option<&'static Bubble>>,
    /// The innermost panic in progress. Null at the start. The collector sees it.
    pub panic: Cell<*mut u8>,
    /// What `goroutine_state` keeps. Zero at the start. The collector sees them.
    pub words: [Cell<usize>; 5],
    /// What it is to run, until it starts. Null for a Rust function, which is at `entry_pc`.
    pub(super) function: Cell<*const Closure>,
    pub(super) entry_pc: Cell<usize>,
    /// The coroutine that it was made for, or null.
    pub(super) coroutine: Cell<*const super::coroutine::Coroutine>,
    /// The thread of its latest system call. None for a call of C, which leaves a `context`.
    pub(crate) syscall_thread: Cell<Option<&'static Thread>>,
    pub id: Cell<u64>,
    pub parent_id: Cell<u64>,
    /// The return address of the `go` statement's call, or zero if the runtime started it.
    pub creator_pc: Cell<usize>,
}

// SAFETY: only the thread that runs, readies or has dequeued a goroutine writes to its cells.
unsafe impl Sync for Goroutine {}

impl Default for Goroutine {
    #[inline]
    fn default() -> Self {
        Self {
            header: UnsafeCell::new(GoroutineHeader { defer_frame: null_mut() }),
            context: AtomicUsize::new(NOT_STARTED),
            segment: Cell::new(None),
            locked_thread: Cell::new(None),
            wait_reason: Cell::new(&""),
            link: Cell::new(None),
            status: AtomicU8::new(Status::Dead as u8),
            is_system: Cell::new(false),
            panics_on_fault: Cell::new(false),
            forbids_callbacks: Cell::new(false),
            is_durably_blocked: Cell::new(false),
            bubble: Cell::new(None),
            panic: Cell::new(null_mut()),
            words: Default::default(),
            function: Cell::new(null_mut()),
            entry_pc: Cell::new(0),
            coroutine: Cell::new(null_mut()),
            syscall_thread: Cell::new(None),
            id: Cell::new(0),
            parent_id: Cell::new(0),
            creator_pc: Cell::new(0),
        }
    }
}

impl Goroutine {
    #[inline]
    pub fn status(&self) -> Status {
        // SAFETY: only `set_status` writes the byte.
        unsafe { core::mem::transmute(self.status.load(Acquire)) }
    }

    #[inline]
    pub(crate) fn set_status(&self, status: Status) {
        self.status.store(status as u8, Release);
    }

    /// The current segment of a goroutine that has started.
    #[inline]
    pub(crate) fn segment(&self) -> &'static Segment {
        self.segment.get().expect("a goroutine has no stack")
    }

    pub(crate) fn syscall_registers(&self) -> Option<*const SyscallRegisters> {
        let thread = (self.status() == Status::Syscall).then(|| self.syscall_thread.get())??;
        Some(thread.syscall_registers.get().cast_const().cast())
    }

    /// The end of the frames of a goroutine that has started and is not running.
    pub(crate) fn stack_pointer(&self) -> usize {
        // SAFETY: the registers stay as they are until the goroutine runs again.
        self.syscall_registers().map_or(self.context.load(Acquire), |registers| unsafe { (*registers).stack_pointer })
    }

    /// The innermost frame of a goroutine that is not running, or null if it has not started.
    pub fn saved_frame(&self) -> *const FrameRecord {
        match (self.syscall_registers(), self.context.load(Acquire)) {
            // SAFETY: the pointer is to a thread's record.
            (Some(registers), _) => unsafe { &raw const (*registers).frame },
            (None, 0 | NOT_STARTED) => core::ptr::null(),
            (None, context) => arch::suspended_frame(context),
        }
    }

    /// The code address of the function that the `go` statement named.
    pub fn entry_pc(&self) -> usize {
        self.entry_pc.get()
    }

    pub fn is_locked_to_thread(&self) -> bool {
        self.locked_thread.get().is_some()
    }

    /// The words of the record that may point into the heap.
    pub(crate) fn pointers(&self) -> impl Iterator<Item = usize> {
        let own = [self.panic.get() as usize, self.function.get() as usize, self.coroutine.get() as usize];
        // SAFETY: the goroutine is stopped. A coroutine's record of deferred calls is in its frame on the heap.
        let defer_frame = unsafe { (*self.header.get()).defer_frame } as usize;
        own.into_iter().chain([defer_frame]).chain(self.words.iter().map(Cell::get))
    }

    /// Starts to load the part of a suspended stack that is in use, if that is short.
    #[inline]
    pub(crate) fn prefetch_stack(&self) {
        let context = self.context.load(Relaxed);
        if context > NOT_STARTED {
            (0..6).for_each(|line| arch::prefetch(context + line * 64));
        }
    }
}

/// The running goroutine. Between goroutines it is a placeholder whose id is zero.
#[inline(always)]
pub fn current() -> &'static Goroutine {
    // SAFETY: the scheduler keeps a record there at all times.
    unsafe { &*(arch::thread_word::<{ offset_of!(ThreadHeader, goroutine) }>() as *const Goroutine) }
}

/// A first-in, first-out list that is linked through the records.
#[derive(Default)]
pub struct List {
    ends: Option<(&'static Goroutine, &'static Goroutine)>,
    length: usize,
}

impl From<&'static Goroutine> for List {
    fn from(goroutine: &'static Goroutine) -> Self {
        goroutine.link.set(None);
        Self { ends: Some((goroutine, goroutine)), length: 1 }
    }
}

impl List {
    pub const fn new() -> Self {
        Self { ends: None, length: 0 }
    }

    pub fn length(&self) -> usize {
        self.length
    }

    pub fn push(&mut self, goroutine: &'static Goroutine) {
        self.append(goroutine.into());
    }

    pub fn append(&mut self, other: Self) {
        self.ends = match (self.ends, other.ends) {
            (Some((first, last)), Some((other_first, other_last))) => {
                last.link.set(Some(other_first));
                Some((first, other_last))
            }
            (ends, other_ends) => ends.or(other_ends),
        };
        self.length += other.length;
    }

    pub fn pop(&mut self) -> Option<&'static Goroutine> {
        let (first, last) = self.ends?;
        self.ends = first.link.get().map(|second| (second, last));
        self.length -= 1;
        Some(first)
    }
}
