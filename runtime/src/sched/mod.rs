//! The scheduler: many goroutines on few threads.
//!
//! A thread runs Go code only while it holds a *processor*, of which there are `GOMAXPROCS`. A processor
//! has a queue of goroutines, and a *next* slot for the one readied last. Idle processors steal.
//!
//! Invariants:
//! - A runnable goroutine is in exactly one queue or slot. Whoever takes it out runs it.
//! - A goroutine is queued, or shown to its waker, *before* it leaves its stack. Its `context` is zero
//!   until it has left, and whoever took it waits for that, but only on the system stack: two threads
//!   that waited for each other's goroutines from those goroutines' stacks would wait for ever.
//! - A processor is on the idle list, or held by a thread, or on its way to one. One whose thread is in a
//!   system call can be taken away. An idle processor has no goroutines, unless the world is stopping.
//! - A processor goes idle only under the lock that guards the global queue, and only if that is empty.
//!   So progress never depends on a wake-up: one that is missed costs parallelism until the monitor's next look.
//!
//! Parking goes straight to the next goroutine, with one atomic operation and no visit to the system
//! stack. Readying wakes no thread while another is searching for work or watching quick hand-offs.

pub(crate) mod bubble;
mod coroutine;
mod dispatch;
pub(crate) mod excursion;
mod goroutine;
pub(crate) mod idle;
mod lifetime;
pub(crate) mod monitor;
mod parker;
pub(crate) mod pinning;
pub(crate) mod preempt;
pub(crate) mod processor;
pub(crate) mod registry;
mod run_queue;
pub(crate) mod spawn;
mod spinning;
mod steal;
mod switch;
pub mod syscall;
pub mod thread;
pub(crate) mod world;

pub use bubble::{BubbleId, park_durably_if};
pub(crate) use dispatch::run_thread;
pub use goroutine::{Goroutine, List, Status, WaitReason, current};
pub use preempt::yield_locally;
pub use registry::{for_each_goroutine, rough_goroutine_count};
pub use spawn::exit_goroutine;
pub use world::{freeze_world, with_world_stopped};

/// Suspends the running goroutine until one call of [`ready`]. `unlock` runs first, on this stack, and
/// is where the goroutine becomes visible to its waker: `ready` may be called from that moment on.
#[inline]
pub fn park(reason: WaitReason, unlock: impl FnOnce()) {
    let goroutine = current();
    goroutine.wait_reason.set(reason);
    goroutine.set_status(Status::Waiting);
    unlock();
    switch::to_next(goroutine);
}

/// Makes a parked goroutine the next to run on this thread. It never switches, and may be called with locks held.
#[inline]
pub fn ready(goroutine: &'static Goroutine) {
    let processor = thread::processor();
    if goroutine.is_durably_blocked.get() {
        goroutine.is_durably_blocked.set(false);
        goroutine.bubble.get().inspect(|bubble| bubble.activate());
    }
    goroutine.set_status(Status::Runnable);
    processor.push_next(goroutine);
    idle::announce_work(processor);
}

/// Ends the program at its own wish: `os.Exit`, or the return of `main`.
pub fn exit_program(status: i32) -> ! {
    crate::crash::yield_to_report();
    crate::foreign::flush_streams();
    crate::heap::stress::report_at_exit();
    crate::os::exit(status)
}
