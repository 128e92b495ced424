//! The system's clock and timer of the CPU time that the whole process uses.

pub const SIGNAL: u32 = libc::SIGPROF as u32;

/// Has [`SIGNAL`] sent to a running thread after each `period_nanos`, or no more if that is zero.
pub fn set(period_nanos: u64) {
    let micros = period_nanos / 1000;
    let period = libc::timeval { tv_sec: (micros / 1_000_000) as _, tv_usec: (micros % 1_000_000) as _ };
    let timer = libc::itimerval { it_interval: period, it_value: period };
    #[cfg(target_os = "linux")]
    // SAFETY: the kernel only reads `timer`.
    unsafe {
        let arguments = [libc::ITIMER_PROF as usize, &raw const timer as usize, 0, 0, 0, 0];
        crate::arch::syscall(linux_raw_sys::general::__NR_setitimer as usize, arguments);
    }
    #[cfg(target_os = "macos")]
    // SAFETY: the call only reads `timer`.
    crate::stack::on_system_stack(|| unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, core::ptr::null_mut()) });
}

/// It needs a large stack.
pub fn used_nanos() -> u64 {
    let (clock, mut time) = (libc::CLOCK_PROCESS_CPUTIME_ID, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: the call fills `time`.
    unsafe {
        #[cfg(target_os = "linux")]
        crate::arch::syscall(
            linux_raw_sys::general::__NR_clock_gettime as usize,
            [clock as usize, &raw mut time as usize, 0, 0, 0, 0],
        );
        #[cfg(target_os = "macos")]
        libc::clock_gettime(clock, &mut time);
    }
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
