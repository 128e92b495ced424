//! The scheduler.

mod goroutine;
pub mod thread;

pub use goroutine::{Goroutine, Status, WaitReason, current};

/// Suspends the running goroutine until one call of [`ready`]. `unlock` runs first, on this stack, and
/// is where the goroutine becomes visible to its waker: `ready` may be called from that moment on.
#[inline]
pub fn park(_reason: WaitReason, _unlock: impl FnOnce()) {
    unimplemented!("sched::park")
}

/// Makes a parked goroutine the next to run on this thread. It never switches, and may be called with locks held.
pub fn ready(_goroutine: &'static Goroutine) {
    unimplemented!("sched::ready")
}

/// Lets the goroutines that are ready here run first, as after handing a starving mutex to one.
pub fn yield_locally() {
    unimplemented!("sched::yield_locally")
}

/// Ends the running goroutine, whose deferred calls have run. For the main goroutine, the program goes on.
pub fn exit_goroutine() -> ! {
    unimplemented!("sched::exit_goroutine")
}

/// Ends the program at its own wish: `os.Exit`, or the return of `main`.
pub fn exit_program(status: i32) -> ! {
    crate::os::exit(status)
}

/// Runs `work` on the system stack while no other goroutine runs. Call it on a goroutine's stack, without locks.
pub fn with_world_stopped<R>(_work: impl FnOnce() -> R) -> R {
    unimplemented!("sched::with_world_stopped")
}

/// Stops other goroutines for good, as far as it can in a few milliseconds, from any stack or a
/// signal handler. Those whose status is still `Running` afterwards have no stack to show.
pub fn freeze_world() {
    unimplemented!("sched::freeze_world")
}

/// Visits each live goroutine. The world should be stopped or frozen.
pub fn for_each_goroutine(_visit: impl FnMut(&'static Goroutine)) {
    unimplemented!("sched::for_each_goroutine")
}
