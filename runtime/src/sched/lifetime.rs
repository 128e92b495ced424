//! How threads get their records, start and end.
//!
//! A thread of the C library's keeps the stack that it came with for C code, and moves to its system stack for ours.

use super::monitor;
use super::thread::{Thread, current};
use crate::fatal::{fatal, report};
use crate::lock::{Lock, RawLock};
use crate::os::{self, host, signal::Set};
use crate::{arch, rand::Rng};
use alloc::vec::Vec;
use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::ptr::{from_ref, null_mut};
use core::sync::atomic::{AtomicUsize, Ordering::*};

/// For the scheduler, the collector and tracebacks, none of which recurses. Untouched pages cost nothing.
const SYSTEM_STACK_BYTES: usize = 256 << 10;
/// The kernel's frame with every vector register, and a traceback.
const SIGNAL_STACK_BYTES: usize = 64 << 10;
/// One mapping holds the signal stack, above it the system stack, and above that the record.
const RECORD_OFFSET: usize = SIGNAL_STACK_BYTES + SYSTEM_STACK_BYTES - size_of::<Thread>();

static ALL: Lock<Vec<&'static Thread>> = Lock::new(Vec::new());
/// Threads that have begun to exit. Their memory is free once their id is zero.
static RETIRED: Lock<Vec<&'static Thread>> = Lock::new(Vec::new());
/// Held while a thread is being started.
pub(crate) static LAUNCH_LOCK: RawLock = RawLock::new();
/// gc's default.
static MAX_THREADS: AtomicUsize = AtomicUsize::new(10_000);
static SEEDS: Lock<Rng> = Lock::new(Rng(0));

/// The threads that exist or are about to.
pub(crate) fn all() -> Vec<&'static Thread> {
    ALL.lock().clone()
}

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

    fn map_memory() -> usize {
        let start = os::memory::map(SIGNAL_STACK_BYTES + SYSTEM_STACK_BYTES);
        start.unwrap_or_else(|| fatal("runtime: out of memory for a new thread")) + RECORD_OFFSET
    }

    fn address(&self) -> usize {
        from_ref(self) as usize
    }

    /// Makes this the record of the calling thread, which has all signals blocked.
    unsafe fn adopt(&'static self) {
        // SAFETY: the record and the signal stack below it are this thread's alone.
        unsafe {
            os::thread::set_thread_record(self.address());
            os::signal::offer_stack(self.address() - RECORD_OFFSET, SIGNAL_STACK_BYTES);
        }
        host::get().inspect(|host| (host.set_own_record)(self.address()));
        self.id.store(os::thread::current_id(), Release);
    }

    /// Runs the entry on the system stack. Only a thread of the C library's returns, when its [`Self::c_stack`] is resumed.
    pub(crate) fn run(&'static self) {
        unsafe extern "C" fn enter(_: *mut u8) {
            (current().entry)()
        }
        if host::get().is_none() {
            (self.entry)()
        }
        // SAFETY: the stack below the record is unused.
        unsafe { arch::call_on_stack(self.c_stack(), self.address(), enter, null_mut()) };
    }

    /// Starts the OS thread. A thread that the program has locked may be in a state of the program's
    /// making, such as another namespace, which a new one would inherit. So it asks the monitor.
    pub(super) fn launch(&'static self) {
        extern "C" fn enter(record: *mut c_void) -> *mut c_void {
            // SAFETY: `launch` passes the record that it made for this thread.
            let thread = unsafe { &*record.cast::<Thread>() };
            // SAFETY: as above.
            unsafe { thread.adopt() };
            crate::signal::unblock_on_this_thread();
            thread.run();
            thread.disown();
            null_mut()
        }
        if current().program_locks.get() > 0 {
            return monitor::launch_for_us(self);
        }
        LAUNCH_LOCK.lock();
        let mask = os::signal::set_mask(Set::ALL);
        let result = match host::get() {
            Some(host) => (host.spawn)(enter, self.address() as *mut c_void),
            // SAFETY: the stack below the record is unused.
            #[cfg(target_os = "linux")]
            None => unsafe { os::thread::spawn(self.address(), &self.id, enter, self.address()) },
            #[cfg(target_os = "macos")]
            None => unreachable!("libSystem hosts every program"),
        };
        os::signal::set_mask(mask);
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
        os::signal::set_mask(Set::ALL);
        ALL.lock().retain(|&thread| !core::ptr::eq(thread, self));
        RETIRED.lock().push(self);
        #[cfg(target_os = "linux")]
        if host::get().is_none() {
            os::thread::exit()
        }
        // SAFETY: that stack is suspended while the thread is on this one.
        unsafe { arch::switch(&self.scheduler.context, *self.c_stack()) };
        unreachable!("a thread that has ended ran")
    }

    /// What follows [`Self::exit`] on a thread of the C library's.
    pub(crate) fn disown(&self) {
        os::signal::withdraw_stack(self.address() - RECORD_OFFSET);
        host::get().inspect(|host| (host.set_own_record)(0));
        // SAFETY: the thread runs no more code that needs a record.
        unsafe { os::thread::set_thread_record(0) };
        self.id.store(0, Release);
    }
}

/// Lets a thread that has no record allocate, or report a crash. It stays on its present stack.
pub(crate) fn with_provisional_record<R>(work: impl FnOnce() -> R) -> R {
    let mut provisional = MaybeUninit::<Thread>::uninit();
    let record = provisional.as_mut_ptr();
    provisional.write(Thread::initial(record, super::run_thread, false));
    // SAFETY: `work` gives the thread another record, or never returns.
    unsafe { os::thread::set_thread_record(record as usize) };
    work()
}

/// Gives a record to the calling thread, which we did not start and which has all signals blocked.
pub(crate) unsafe fn adopt_running(is_main: bool) -> &'static Thread {
    if is_main {
        *SEEDS.lock() = Rng(os::process::random_seed()[0]);
    }
    with_provisional_record(|| {
        let thread = Thread::new(super::run_thread, is_main);
        // SAFETY: the record is new.
        unsafe { thread.adopt() };
        thread
    })
}

/// Starts a thread that runs no goroutines. Call it on the system stack.
pub(crate) fn start_service(entry: fn() -> !) {
    Thread::new(entry, false).launch();
}

#[unsafe(export_name = "runtime/debug.setMaxThreads")]
extern "C" fn set_max_threads(max: isize) -> usize {
    MAX_THREADS.swap(max.max(0) as usize, Relaxed)
}
