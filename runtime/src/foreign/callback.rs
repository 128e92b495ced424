//! Calls from C to Go.
//!
//! A callback runs on the goroutine that called C, below its suspended frames and locked to the thread. A thread
//! that C has started gets a goroutine on its first call, which from then on seems to have called that thread's code.

use super::prepare_to_leave;
use crate::go::export_as;
use crate::os::signal::{self, Set};
use crate::os::{self, host};
use crate::sched::excursion::Place;
use crate::sched::{self, pinning, thread, thread::Thread};
use crate::{arch, fatal::fatal};
use core::ffi::c_void;
use core::sync::atomic::{AtomicU32, Ordering::*};

/// Becomes 1 when the packages are initialized.
static IS_OPEN: AtomicU32 = AtomicU32::new(0);

pub fn admit_threads() {
    IS_OPEN.store(1, Release);
    if crate::image::PROGRAM.has_c {
        os::thread::futex_wake_all(&IS_OPEN);
    }
}

struct Callback {
    function: usize,
    frame: *mut u8,
    /// Where the C stack was suspended before the call of C that has made this one.
    outer_stack: usize,
}

/// cgo's way into Go. `function` is the code of a Go function that takes `frame`.
#[unsafe(no_mangle)]
unsafe extern "C" fn crosscall2(function: usize, frame: *mut u8) {
    unsafe extern "C" {
        #[link_name = "runtime.runCallback"]
        fn run_in_go(function: *const usize, frame: *mut u8, outer_stack: usize, is_forbidden: bool);
    }
    unsafe extern "C" fn run(callback: *mut u8) {
        // SAFETY: the record is the one below.
        let Callback { function, frame, outer_stack } = unsafe { callback.cast::<Callback>().read() };
        let (thread, goroutine) = (thread::current(), sched::current());
        pinning::hold(thread, goroutine);
        sched::syscall::come_back(thread, goroutine);
        let was_system = goroutine.is_system.replace(false);
        // SAFETY: the address of a function's code is all that a func value points at.
        unsafe { run_in_go(&function, frame, outer_stack, goroutine.forbids_callbacks.take()) };
        goroutine.is_system.set(was_system);
        pinning::let_go(thread);
    }
    let thread = host::get().and_then(|_| thread::current_if_any()).unwrap_or_else(attach);
    if !thread.is_in_c() {
        fatal("a signal handler, or other C code that Go did not call, has called Go");
    }
    let goroutine = sched::current();
    let context = goroutine.context.load(Relaxed);
    // SAFETY: the goroutine's stack is suspended at `context`, with the reserve below it.
    unsafe {
        let mut callback = Callback { function, frame, outer_stack: *thread.c_stack() };
        arch::call_below(thread.c_stack(), context, run, (&raw mut callback).cast());
        *thread.c_stack() = callback.outer_stack;
    }
    goroutine.context.store(context, Relaxed);
    prepare_to_leave(goroutine);
    thread::processor().syscalls.tick();
    thread.excursion.begin(Place::C);
}

export_as!(["runtime.cgoNoCallback"] fn(forbids: bool) { sched::current().forbids_callbacks.set(forbids) });

// A panic or a `Goexit` is leaving a callback. The C frames between it and the Go code further out are dropped.
export_as!(["runtime.abandonCallback"] fn(outer_stack: usize) {
    let thread = thread::current();
    if crate::panic::note_leaving_c() && thread.is_foreign.get() {
        fatal("runtime.Goexit called in a thread that was not created by Go runtime");
    }
    // SAFETY: the word is this thread's.
    unsafe { *thread.c_stack() = outer_stack };
    pinning::let_go(thread);
});

#[cold]
fn attach() -> &'static Thread {
    /// The goroutine's whole life: it resumes the C code, and is never resumed itself.
    extern "C" fn return_to_c() {
        // SAFETY: that stack is suspended in `attach`.
        unsafe { arch::switch(&sched::current().context, *thread::current().c_stack()) };
    }
    while IS_OPEN.load(Acquire) == 0 {
        os::thread::futex_wait(&IS_OPEN, 0, None);
    }
    let mask = signal::set_mask(Set::ALL);
    // SAFETY: the thread has no record.
    let thread = unsafe { thread::adopt_running(false) };
    signal::set_mask(crate::signal::without_essential(mask));
    thread.is_foreign.set(true);
    sched::spawn::start_for_this_thread(return_to_c);
    thread.run();
    prepare_to_leave(sched::current());
    thread.excursion.begin(Place::C);
    thread
}

/// Ends the goroutine of a thread that C code is ending.
pub unsafe extern "C" fn detach(record: *mut c_void) {
    unsafe extern "C" fn finish(_: *mut u8) {
        sched::syscall::come_back(thread::current(), sched::current());
        sched::exit_goroutine()
    }
    // The C library has just forgotten it.
    host::get().inspect(|host| (host.set_own_record)(record as usize));
    let thread = thread::current();
    if !thread.is_foreign.get() {
        fatal("C code has ended a thread of Go's");
    }
    // SAFETY: as in `crosscall2`. The thread's exit resumes this stack.
    unsafe {
        arch::call_below(thread.c_stack(), sched::current().context.load(Relaxed), finish, core::ptr::null_mut())
    };
    thread.disown();
}

// What else the code that cgo generates calls. Stacks never move, and a thread waits for us in `attach`.
export_as!(["_cgo_topofstack", "_cgo_wait_runtime_init_done", "_cgo_release_context"] fn() -> usize { 0 });
