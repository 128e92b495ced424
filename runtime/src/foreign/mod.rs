//! Calls between Go and C. `docs/c.md` has the design.
//!
//! To the scheduler and the collector, a goroutine in C is in a system call, with its stack suspended.

mod callback;
pub mod functions;
mod pointers;
mod services;

pub use callback::{admit_threads, detach};
pub use services::flush_streams;

use crate::sched::excursion::Place;
use crate::sched::{self, Goroutine, Status, processor, thread};
use crate::{arch, go::export_as};
use core::sync::atomic::Ordering::Relaxed;

/// Makes the goroutine look as if it were in C, but for its `context`.
#[inline(always)]
fn prepare_to_leave(goroutine: &Goroutine) {
    goroutine.syscall_thread.set(None);
    goroutine.set_status(Status::Syscall);
}

/// Calls `function(frame)` on the thread's C stack.
#[unsafe(export_name = "runtime.cgocall")]
pub unsafe extern "C" fn call(function: usize, frame: *mut u8) -> usize {
    let (thread, goroutine, calls) = (thread::current(), sched::current(), &thread::processor().c_calls);
    calls.store(calls.load(Relaxed) + 1, Relaxed);
    prepare_to_leave(goroutine);
    // The collector may still be reading the stack when C returns. So the one register that only
    // the suspended stack holds gets a place that lasts.
    let mut kept = core::mem::MaybeUninit::<usize>::uninit();
    // SAFETY: it is a local variable.
    unsafe { kept.as_mut_ptr().write_volatile(arch::context_register()) };
    let (save, flag) = (goroutine.context.as_ptr(), thread.excursion.place.as_ptr());
    // SAFETY: the C stack is free below where it is suspended, and the caller vouches for the call.
    let result = unsafe { arch::call_c(save, *thread.c_stack(), function, frame, flag, Place::C as usize) };
    sched::syscall::come_back(thread::current(), sched::current());
    // SAFETY: as above.
    unsafe { kept.as_ptr().read_volatile() };
    if thread::processor().must_yield.load(Relaxed) {
        sched::preempt::yield_if_asked();
    }
    result
}

export_as!(["runtime.countCallsOfC"] fn() -> usize {
    processor::all_ever().map(|processor| processor.c_calls.load(Relaxed)).sum()
});
