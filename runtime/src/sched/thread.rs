//! The record of an OS thread.

pub(crate) use super::lifetime::all;
pub(crate) use super::lifetime::{LAUNCH_LOCK, adopt_running, start_service, with_provisional_record};

use super::excursion::{Excursion, Place};
use super::goroutine::Goroutine;
use super::{parker::Parker, processor::Processor};
use crate::arch::{self, SyscallRegisters};
use crate::heap::Cursors;
use crate::{os, rand::Rng};
use core::cell::{Cell, UnsafeCell};
use core::mem::{MaybeUninit, offset_of};
use core::ptr::{from_ref, null_mut};
use core::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::*};
use llgo_abi::ThreadHeader;

/// What a goroutine leaves for the scheduler's loop to do once it is off its stack.
#[derive(Clone, Copy)]
pub(super) enum Handover {
    /// Run this goroutine, which has been taken from a queue.
    Run(&'static Goroutine),
    /// It has ended. If it was a coroutine, the other side runs next.
    Exited { goroutine: &'static Goroutine, successor: Option<&'static Goroutine> },
    /// It came back from a system call to find its processor gone.
    LostProcessor(&'static Goroutine),
}

/// Plain fields belong to the thread itself, or to whoever has taken it off the idle list.
#[repr(C)]
pub struct Thread {
    header: UnsafeCell<ThreadHeader>,
    processor: Cell<Option<&'static Processor>>,
    pub(crate) cursors: Cell<*const Cursors>,
    pub(crate) excursion: Excursion,
    pub(crate) rng: Cell<Rng>,
    /// Also true in a signal handler.
    pub(crate) on_system_stack: Cell<bool>,
    /// True in a system call or a fork, when the stack may not grow.
    pub(crate) runs_in_reserve: Cell<bool>,
    pub(super) is_searching: Cell<bool>,
    /// Above zero, the running goroutine may not be preempted.
    pub(super) pins: Cell<u32>,
    /// The suspended stack of the goroutine that is visiting the system stack.
    pub(crate) visitor: Cell<usize>,
    pub(super) handover: Cell<Option<Handover>>,
    /// The only goroutine that may run here.
    pub(super) locked_goroutine: Cell<Option<&'static Goroutine>>,
    /// Calls of `LockOSThread` that are yet to be undone.
    pub(super) program_locks: Cell<u32>,
    /// The runtime's own reasons for the lock: packages are being initialized, or C code is on the thread's stack.
    pub(super) runtime_locks: Cell<u32>,
    /// Whether one of those is Python, whose lock belongs to a thread.
    pub(super) is_kept: Cell<bool>,
    /// Whether C code started the thread.
    pub(crate) is_foreign: Cell<bool>,
    pub(crate) mask_before_fork: Cell<os::signal::Set>,
    pub(crate) syscall_registers: UnsafeCell<MaybeUninit<SyscallRegisters>>,
    /// Stands for the scheduler's loop, on the system stack.
    pub(crate) scheduler: Goroutine,
    pub(crate) chacha: crate::chacha::Generator,
    /// A processor that another thread has passed to this one.
    handed: AtomicPtr<Processor>,
    pub(super) parker: Parker,
    /// The OS's id, or zero while there is no such thread.
    pub(crate) id: AtomicUsize,
    pub(super) entry: fn() -> !,
    pub(super) is_main: bool,
}

/// The running thread. Do not keep it across a safe point.
#[inline(always)]
pub fn current() -> &'static Thread {
    // SAFETY: the record points at itself, and is never freed.
    unsafe { &*(arch::thread_record() as *const Thread) }
}

/// For code that may find itself on a thread which has never run Go.
#[inline]
pub(crate) fn current_if_any() -> Option<&'static Thread> {
    // SAFETY: the key holds null or the thread's record.
    os::host::get().map_or_else(|| Some(current()), |host| unsafe { ((host.own_record)() as *const Thread).as_ref() })
}

/// The processor of the running thread, which must have one: any that runs Go code does.
#[inline(always)]
pub(crate) fn processor() -> &'static Processor {
    // SAFETY: processors are never freed.
    unsafe { &*(arch::thread_word::<{ offset_of!(Thread, processor) }>() as *const Processor) }
}

/// The cursors of [`processor`].
#[inline(always)]
pub(crate) fn cursors() -> &'static Cursors {
    // SAFETY: blocks of cursors are never freed.
    unsafe { &*(arch::thread_word::<{ offset_of!(Thread, cursors) }>() as *const Cursors) }
}

impl Thread {
    pub(super) fn initial(this: *mut Self, entry: fn() -> !, is_main: bool) -> Self {
        let goroutine = this.wrapping_byte_add(offset_of!(Self, scheduler)).cast();
        let more_stack = arch::more_stack as *const () as usize;
        Self {
            header: UnsafeCell::new(ThreadHeader {
                stack_limit: 0,
                more_stack,
                goroutine,
                cursor_bias: 0,
                assembly_thunk_frame: 0,
                c_stack: 0,
                this: this.cast(),
            }),
            excursion: Excursion::default(),
            processor: Cell::new(None),
            cursors: Cell::new(core::ptr::null()),
            rng: Cell::default(),
            chacha: Default::default(),
            on_system_stack: Cell::new(true),
            runs_in_reserve: Cell::new(false),
            is_searching: Cell::new(false),
            pins: Cell::new(0),
            visitor: Cell::new(0),
            handover: Cell::new(None),
            locked_goroutine: Cell::new(None),
            program_locks: Cell::new(0),
            runtime_locks: Cell::new(0),
            is_kept: Cell::new(false),
            is_foreign: Cell::new(false),
            mask_before_fork: Cell::default(),
            syscall_registers: UnsafeCell::new(MaybeUninit::zeroed()),
            scheduler: Goroutine::default(),
            handed: AtomicPtr::default(),
            parker: Parker::default(),
            id: AtomicUsize::new(0),
            entry,
            is_main,
        }
    }

    /// Where the stack for C code is suspended. Only this thread uses the word.
    #[inline(always)]
    pub(crate) fn c_stack(&self) -> *mut usize {
        // SAFETY: it only takes an address.
        unsafe { &raw mut (*self.header.get()).c_stack }
    }

    #[inline]
    pub(crate) fn is_in_c(&self) -> bool {
        self.excursion.place.load(Relaxed) == Place::C as usize
    }

    #[inline(always)]
    pub(crate) fn stack_limit(&self) -> &AtomicUsize {
        // SAFETY: compiled code only loads the word, and we reach it only through here.
        unsafe { AtomicUsize::from_ptr(&raw mut (*self.header.get()).stack_limit) }
    }

    #[inline(always)]
    pub(super) fn set_goroutine(&self, goroutine: &Goroutine) {
        // SAFETY: only this thread uses the field.
        unsafe { (*self.header.get()).goroutine = from_ref(goroutine).cast_mut().cast() };
    }

    pub(super) fn set_cursors(&self, cursors: &'static Cursors) {
        processor().cursors.set(cursors);
        self.cursors.set(cursors);
        // SAFETY: only this thread uses the field.
        unsafe { (*self.header.get()).cursor_bias = cursors.bias() };
    }

    /// Whether the running goroutine could be parked or preempted at a safe point.
    #[inline]
    pub(crate) fn can_suspend(&self) -> bool {
        !self.on_system_stack.get() && !self.runs_in_reserve.get() && self.pins.get() == 0
    }

    #[inline]
    pub(super) fn processor(&self) -> Option<&'static Processor> {
        self.processor.get()
    }

    pub(super) fn acquire(&self, processor: &'static Processor) {
        self.processor.set(Some(processor));
        self.set_cursors(processor.cursors.get());
        processor.slices.tick();
        processor.thread.store(from_ref(self).cast_mut(), Release);
    }

    pub(super) fn release(&self) -> Option<&'static Processor> {
        self.processor.take().inspect(|processor| processor.thread.store(null_mut(), Release))
    }

    /// Forgets a processor that another thread has taken.
    pub(super) fn forget_processor(&self) {
        self.processor.set(None);
    }

    /// Passes a processor to this thread, which is waiting for one or is about to.
    pub(super) fn hand(&self, processor: &'static Processor) {
        self.handed.store(from_ref(processor).cast_mut(), Release);
        self.parker.unpark();
    }

    pub(super) fn wait_for_processor(&self) {
        loop {
            // SAFETY: processors are never freed.
            match unsafe { self.handed.swap(null_mut(), Acquire).as_ref() } {
                Some(processor) => return self.acquire(processor),
                None => self.parker.park(None),
            }
        }
    }
}
