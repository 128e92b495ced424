//! OS threads and their records.

use super::goroutine::Goroutine;
use super::{monitor, parker::Parker, processor::Processor};
use crate::arch::{self, SyscallRegisters};
use crate::fatal::{fatal, report};
use crate::heap::Cursors;
use crate::lock::{Lock, RawLock};
use crate::{os, rand::Rng};
use alloc::vec::Vec;
use core::cell::{Cell, UnsafeCell};
use core::mem::{MaybeUninit, offset_of};
use core::ptr::{from_ref, null_mut};
use core::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, Ordering::*};
use llgo_abi::ThreadHeader;

/// For the scheduler, the collector and tracebacks, none of which recurses. Untouched pages cost nothing.
const SYSTEM_STACK_BYTES: usize = 256 << 10;
/// The kernel's frame with every vector register, and a traceback.
const SIGNAL_STACK_BYTES: usize = 64 << 10;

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
    this: *const Thread,
    processor: Cell<Option<&'static Processor>>,
    pub(crate) cursors: Cell<*const Cursors>,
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
    /// Whether packages are being initialized, which happens on the main thread.
    pub(super) is_initializing: Cell<bool>,
    pub(crate) mask_before_fork: Cell<os::signal::Set>,
    pub(crate) syscall_registers: UnsafeCell<MaybeUninit<SyscallRegisters>>,
    /// Stands for the scheduler's loop, on the system stack.
    pub(crate) scheduler: Goroutine,
    pub(crate) chacha: crate::chacha::Generator,
    /// A processor that another thread has passed to this one.
    handed: AtomicPtr<Processor>,
    parker: Parker,
    /// The OS's id, or zero while there is no such thread.
    pub(crate) id: AtomicU32,
    entry: fn() -> !,
    pub(super) is_main: bool,
}

static ALL: Lock<Vec<&'static Thread>> = Lock::new(Vec::new());
/// Threads that have begun to exit. Their memory is free once their id is zero.
static RETIRED: Lock<Vec<&'static Thread>> = Lock::new(Vec::new());
/// Held while a thread is being started.
pub(crate) static LAUNCH_LOCK: RawLock = RawLock::new();
/// gc's default.
static MAX_THREADS: AtomicUsize = AtomicUsize::new(10_000);
static SEEDS: Lock<Rng> = Lock::new(Rng(0));

/// The running thread. Do not keep it across a safe point.
#[inline(always)]
pub fn current() -> &'static Thread {
    // SAFETY: the record points at itself, and is never freed.
    unsafe { &*(arch::thread_word::<{ offset_of!(Thread, this) }>() as *const Thread) }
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

/// The threads that exist or are about to.
pub(crate) fn all() -> Vec<&'static Thread> {
    ALL.lock().clone()
}

/// One mapping holds the signal stack, above it the system stack, and above that the record.
const RECORD_OFFSET: usize = SIGNAL_STACK_BYTES + SYSTEM_STACK_BYTES - size_of::<Thread>();

impl Thread {
    /// A record for a thread that will run `entry`.
    pub(super) fn new(entry: fn() -> !, is_main: bool) -> &'static Self {
        let reused = RETIRED.lock().extract_if(.., |thread| thread.id.load(Acquire) == 0).next();
        let record = reused.map_or_else(|| Self::map_memory() as *const Self, from_ref).cast_mut();
        // SAFETY: the memory is new, or its thread is gone.
        let thread = unsafe {
            record.write(Self::initial(record, entry, is_main));
            &*record
        };
        thread.rng.set(Rng(SEEDS.lock().draw()));
        let (mut all, max) = (ALL.lock(), MAX_THREADS.load(Relaxed));
        if all.len() >= max {
            drop(all);
            report(format_args!("runtime: program exceeds {max}-thread limit\n"));
            fatal("thread exhaustion");
        }
        all.push(thread);
        thread
    }

    fn initial(this: *mut Self, entry: fn() -> !, is_main: bool) -> Self {
        let goroutine = this.wrapping_byte_add(offset_of!(Self, scheduler)).cast();
        let more_stack = arch::more_stack as *const () as usize;
        Self {
            header: UnsafeCell::new(ThreadHeader {
                stack_limit: 0,
                more_stack,
                goroutine,
                cursor_bias: 0,
                assembly_thunk_frame: 0,
            }),
            this,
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
            is_initializing: Cell::new(false),
            mask_before_fork: Cell::default(),
            syscall_registers: UnsafeCell::new(MaybeUninit::zeroed()),
            scheduler: Goroutine::default(),
            handed: AtomicPtr::default(),
            parker: Parker::default(),
            id: AtomicU32::new(0),
            entry,
            is_main,
        }
    }

    fn map_memory() -> usize {
        let start = os::memory::map(SIGNAL_STACK_BYTES + SYSTEM_STACK_BYTES);
        start.unwrap_or_else(|| fatal("runtime: out of memory for a new thread")) + RECORD_OFFSET
    }

    /// Makes this the record of the calling thread.
    unsafe fn adopt(&'static self) {
        // SAFETY: the record and the signal stack below it are this thread's alone.
        unsafe {
            os::thread::set_thread_record(self.this as usize);
            os::signal::set_stack(self.this as usize - RECORD_OFFSET, SIGNAL_STACK_BYTES);
        }
        crate::signal::unblock_on_this_thread();
    }

    /// Starts the OS thread. A thread that the program has locked may be in a state of the program's
    /// making, such as another namespace, which a new one would inherit. So it asks the monitor.
    pub(super) fn launch(&'static self) {
        extern "C" fn enter(record: usize) -> ! {
            // SAFETY: `launch` passes the record that it made for this thread.
            unsafe {
                let thread = &*(record as *const Thread);
                thread.adopt();
                (thread.entry)()
            }
        }
        if current().program_locks.get() > 0 {
            return monitor::launch_for_us(self);
        }
        LAUNCH_LOCK.lock();
        // SAFETY: the stack below the record is unused.
        let result = unsafe { os::thread::spawn(self.this as usize, &self.id, enter, self.this as usize) };
        LAUNCH_LOCK.unlock();
        if let Err(errno) = result {
            let count = ALL.lock().len() - 1;
            report(format_args!("runtime: failed to create new OS thread (have {count} already; errno={errno})\n"));
            fatal("newosproc");
        }
    }

    /// Ends the calling thread, which has no processor. The main thread only sleeps, or the process would look dead.
    pub(super) fn exit(&'static self) -> ! {
        if self.is_main {
            loop {
                self.parker.park(None);
            }
        }
        ALL.lock().retain(|&thread| !core::ptr::eq(thread, self));
        RETIRED.lock().push(self);
        os::thread::exit()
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
        processor.thread.store(self.this.cast_mut(), Release);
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

/// Gives the process's first thread its record. Only start-up may call this, before anything that allocates.
pub(crate) unsafe fn init_main() {
    // The allocator consults the thread's record, so a provisional one serves until the real one is made.
    let mut provisional = MaybeUninit::<Thread>::uninit();
    let record = provisional.as_mut_ptr();
    provisional.write(Thread::initial(record, super::run_thread, true));
    *SEEDS.lock() = Rng(os::process::random_seed()[0]);
    // SAFETY: the provisional record outlives its use, and the real one is this thread's.
    unsafe {
        os::thread::set_thread_record(record as usize);
        let thread = Thread::new(super::run_thread, true);
        thread.id.store(os::thread::current_id(), Relaxed);
        thread.adopt();
    }
}

/// Starts a thread that runs no goroutines. Call it on the system stack.
pub(crate) fn start_service(entry: fn() -> !) {
    Thread::new(entry, false).launch();
}

#[unsafe(export_name = "runtime/debug.setMaxThreads")]
extern "C" fn set_max_threads(max: isize) -> usize {
    MAX_THREADS.swap(max.max(0) as usize, Relaxed)
}
