//! Forks and execs. Until it execs, a child shares our memory and this thread's record, so it must
//! neither run a handler, nor grow its stack, nor yield.

use super::{HANDLED, bit, numbers};
use crate::os::signal::{self, Action, Set};
use crate::sched::{self, thread};
use core::sync::atomic::Ordering::Relaxed;

#[unsafe(export_name = "syscall.runtime_BeforeFork")]
extern "C" fn before_fork() {
    thread::current().mask_before_fork.set(signal::set_mask(Set::ALL));
    sched::syscall::enter_reserve();
}

#[unsafe(export_name = "syscall.runtime_AfterFork")]
extern "C" fn after_fork() {
    sched::syscall::leave_reserve();
    signal::set_mask(thread::current().mask_before_fork.get());
}

#[unsafe(export_name = "syscall.runtime_AfterForkInChild")]
extern "C" fn after_fork_in_child() {
    let handled = HANDLED.load(Relaxed);
    numbers()
        .filter(|&number| handled & bit(number) != 0)
        .for_each(|number| signal::set_action(number, Action::Default));
    signal::set_mask(thread::current().mask_before_fork.get());
}

/// Some kernels fail a `clone` that races with an exec, and that would end the program first.
#[unsafe(export_name = "syscall.runtime_BeforeExec")]
extern "C" fn before_exec() {
    // The goroutine must not stop for a collection with the lock held: the collector starts threads.
    sched::syscall::enter_reserve();
    thread::LAUNCH_LOCK.lock();
    sched::preempt::SIGNALS_ARE_HELD.store(true, Relaxed);
}

#[unsafe(export_name = "syscall.runtime_AfterExec")]
extern "C" fn after_exec() {
    sched::preempt::SIGNALS_ARE_HELD.store(false, Relaxed);
    thread::LAUNCH_LOCK.unlock();
    sched::syscall::leave_reserve();
}
