//! The coroutines behind `iter.Pull`: two goroutines of which one runs, and which change places
//! without the scheduler. The thread, its time slice and any lock on it pass from one to the other.

use super::goroutine::{Goroutine, Status, WaitReason, current};
use super::{pinning, spawn, switch};
use crate::{arch, fatal::fatal, heap};
use core::cell::Cell;
use llgo_abi::Closure;

const WAITING: WaitReason = &"coroutine";

/// A word on the heap, which `iter` holds.
pub struct Coroutine {
    /// The side that is not running, until the coroutine ends.
    suspended: Cell<Option<&'static Goroutine>>,
}

#[unsafe(export_name = "runtime.newcoro")]
extern "C" fn new(function: &Closure) -> &Coroutine {
    // SAFETY: zeros are a valid coroutine, and this function has a frame.
    let (coroutine, creator_pc) = unsafe {
        (&*heap::allocate_bytes(size_of::<Coroutine>()).cast::<Coroutine>(), (*arch::frame_pointer()).return_address)
    };
    let goroutine = spawn::create(function, function.code, creator_pc);
    goroutine.coroutine.set(coroutine);
    goroutine.wait_reason.set(WAITING);
    goroutine.set_status(Status::Waiting);
    coroutine.suspended.set(Some(goroutine));
    coroutine
}

#[inline(always)]
fn change_places(coroutine: &Coroutine, from: &Goroutine, stays: Option<&'static Goroutine>) -> &'static Goroutine {
    let to = coroutine.suspended.replace(stays).unwrap_or_else(|| fatal("coroswitch on exited coro"));
    if let Some(thread) = from.locked_thread.take() {
        pinning::lock(thread, to);
    }
    // Within one bubble, the two sides count as one active goroutine.
    let (old, new) = (from.bubble.get(), to.bubble.get());
    if old.map(core::ptr::from_ref) != new.map(core::ptr::from_ref) {
        new.inspect(|bubble| bubble.activate());
        old.inspect(|bubble| bubble.deactivate());
    }
    to
}

/// The two sides call this from different places, so a return from it would always be mispredicted.
#[unsafe(naked)]
#[unsafe(export_name = "runtime.coroswitch")]
extern "C" fn switch_and_jump_back(coroutine: &Coroutine) {
    arch::call_and_jump_back!(switch)
}

extern "C" fn switch(coroutine: &Coroutine) {
    let from = current();
    let to = change_places(coroutine, from, Some(from));
    from.wait_reason.set(WAITING);
    from.set_status(Status::Waiting);
    switch::to(from, to);
}

/// The side that is to run when the coroutine's own goroutine ends.
pub(super) fn finish(coroutine: &Coroutine, from: &Goroutine) -> &'static Goroutine {
    change_places(coroutine, from, None)
}
