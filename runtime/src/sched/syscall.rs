//! System calls that may block.
//!
//! A thread keeps its processor through a call. The monitor takes the processor away from
//! a slow one, and so does a stop of the world from any.

use super::excursion::Place;
use super::goroutine::{Goroutine, Status, current};
use super::thread::{self, Handover, Thread};
use super::{preempt, switch};
use crate::{arch, stack};
use core::sync::atomic::Ordering::*;

/// The library's few frames between the halves of a call must fit the reserve: growing needs a processor.
pub(crate) fn enter_reserve() {
    let thread = thread::current();
    thread.runs_in_reserve.set(true);
    thread.stack_limit().store(0, Relaxed);
}

pub(crate) fn leave_reserve() {
    thread::current().runs_in_reserve.set(false);
    stack::restore_limit();
}

/// The rest of [`arch::enter_syscall`].
pub(crate) extern "C" fn entered() {
    let (thread, processor, goroutine) = (thread::current(), thread::processor(), current());
    enter_reserve();
    goroutine.syscall_thread.set(Some(thread));
    goroutine.set_status(Status::Syscall);
    processor.syscalls.tick();
    thread.excursion.begin(Place::Kernel);
}

#[unsafe(export_name = "runtime.exitsyscall")]
extern "C" fn exit_syscall() {
    let thread = thread::current();
    // The frames up to here fit the reserve, and so do those of the runtime.
    thread.runs_in_reserve.set(false);
    come_back(thread, current());
    stack::restore_limit();
    preempt::yield_if_asked();
}

/// Ends an excursion. Afterwards the goroutine runs with a processor, perhaps on another thread.
#[inline(always)]
pub(crate) fn come_back(thread: &Thread, goroutine: &'static Goroutine) {
    if thread.excursion.end() || !wait_if_taken(thread, goroutine) {
        goroutine.context.store(0, Relaxed);
        goroutine.set_status(Status::Running);
    }
}

#[cold]
#[inline(never)]
fn wait_if_taken(thread: &Thread, goroutine: &'static Goroutine) -> bool {
    let was_taken = thread.excursion.was_taken();
    if was_taken {
        // The collector may be scanning the goroutine, so nothing in its record changes until it is suspended.
        thread.forget_processor();
        switch::to_scheduler(goroutine, Some(Handover::LostProcessor(goroutine)));
    }
    was_taken
}

/// Runs `call`, which may block but may not touch the Go heap, as a system call.
#[inline(never)]
pub fn blocking<R>(call: impl FnOnce() -> R) -> R {
    // SAFETY: this frame stays until the other half.
    unsafe { arch::enter_syscall() };
    let result = call();
    exit_syscall();
    result
}
