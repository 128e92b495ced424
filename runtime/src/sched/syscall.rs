//! System calls that may block.
//!
//! A thread keeps its processor through a call, so a quick one costs one atomic operation. The monitor
//! takes the processor away from a slow one, and so does a stop of the world from any.

use super::goroutine::{Status, current};
use super::thread::{self, Handover};
use super::{preempt, switch};
use crate::{arch, stack};
use core::ptr::{from_ref, null_mut};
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
    processor.in_syscall.store(from_ref(thread).cast_mut(), Release);
}

#[unsafe(export_name = "runtime.exitsyscall")]
extern "C" fn exit_syscall() {
    let (thread, processor, goroutine) = (thread::current(), thread::processor(), current());
    if processor.in_syscall.compare_exchange(from_ref(thread).cast_mut(), null_mut(), Acquire, Relaxed).is_ok() {
        goroutine.set_status(Status::Running);
        leave_reserve();
        return preempt::yield_if_asked();
    }
    // The collector may be scanning the goroutine, so nothing in its record changes until it is suspended.
    thread.runs_in_reserve.set(false);
    thread.forget_processor();
    switch::to_scheduler(goroutine, Some(Handover::LostProcessor(goroutine)));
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
