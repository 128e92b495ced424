//! Threads and futexes.

use super::{checked, machine, syscall, timespec};
use core::sync::atomic::{AtomicU32, AtomicUsize};
use linux_raw_sys::general as sys;

pub use machine::set_thread_record;

pub fn current_id() -> usize {
    // SAFETY: no memory is involved.
    unsafe { syscall!(__NR_gettid) as usize }
}

/// Starts a thread, without the C library, that calls `entry(argument)` on the stack below `top`.
/// `id` holds its id from now until it has left that stack for good, and then zero. Fails with an `errno`.
pub unsafe fn spawn(
    top: usize,
    id: &'static AtomicUsize,
    entry: crate::os::host::ThreadEntry,
    argument: usize,
) -> Result<(), usize> {
    const SHARED: u32 = sys::CLONE_VM | sys::CLONE_FS | sys::CLONE_FILES | sys::CLONE_SIGHAND | sys::CLONE_SYSVSEM;
    const FLAGS: u32 = SHARED | sys::CLONE_THREAD | sys::CLONE_PARENT_SETTID | sys::CLONE_CHILD_CLEARTID;
    // SAFETY: the caller gives the stack away. The kernel writes the low half of the id.
    checked(unsafe { machine::clone(FLAGS as usize, top, id.as_ptr().cast(), entry as usize, argument) }).map(drop)
}

/// Ends a thread that [`spawn`] started.
pub fn exit() -> ! {
    loop {
        // SAFETY: no memory is involved.
        unsafe { syscall!(__NR_exit, 0) };
    }
}

/// Whether [`fence_all`] is to be had. The first call is quick while the process has one thread.
pub fn prepare_fences() -> bool {
    // SAFETY: no memory is involved.
    unsafe { syscall!(__NR_membarrier, libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) == 0 }
}

/// Has each running thread of the process pass a full memory fence. False if the kernel refuses.
pub fn fence_all() -> bool {
    // SAFETY: no memory is involved.
    unsafe { syscall!(__NR_membarrier, libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED) == 0 }
}

pub fn yield_cpu() {
    // SAFETY: no memory is involved.
    unsafe { syscall!(__NR_sched_yield) };
}

/// Sleeps for `nanos`, or until a signal arrives.
pub fn sleep(nanos: i64) {
    let duration = timespec(nanos);
    // SAFETY: the kernel only reads `duration`.
    unsafe { syscall!(__NR_nanosleep, &raw const duration, 0) };
}

/// Sleeps if `word` holds `expected`, until a wake-up or the timeout. It may return for no reason.
pub fn futex_wait(word: &AtomicU32, expected: u32, timeout_nanos: Option<i64>) {
    let timeout = timeout_nanos.map(timespec);
    let timeout = timeout.as_ref().map_or(core::ptr::null(), core::ptr::from_ref);
    // SAFETY: the kernel only reads the word and the timeout.
    unsafe { syscall!(__NR_futex, word.as_ptr(), sys::FUTEX_WAIT | sys::FUTEX_PRIVATE_FLAG, expected, timeout) };
}

pub fn futex_wake_all(word: &AtomicU32) {
    // SAFETY: the kernel uses only the word's address.
    unsafe { syscall!(__NR_futex, word.as_ptr(), sys::FUTEX_WAKE | sys::FUTEX_PRIVATE_FLAG, i32::MAX) };
}
