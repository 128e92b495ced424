//! Darwin, through libSystem: its kernel's own interface is not stable.

pub mod memory;
pub mod poller;
pub mod process;
pub mod signal;
pub mod thread;

use super::{host, timespec};

/// Evaluates calls of libSystem, whose frames need more than a goroutine's reserve.
macro_rules! system {
    ($($call:tt)*) => {
        // SAFETY: each use passes memory that it owns, with its size.
        $crate::os::system::on_large_stack(|| unsafe { $($call)* })
    };
}
use system;

fn on_large_stack<R>(call: impl FnOnce() -> R) -> R {
    if crate::arch::thread_record() == 0 { call() } else { crate::stack::on_system_stack(call) }
}

/// Must directly follow the call whose result it takes.
fn checked(result: isize) -> Result<usize, usize> {
    usize::try_from(result).map_err(|_| host::errno())
}

pub fn write_some(descriptor: i32, bytes: &[u8]) -> Result<usize, usize> {
    system!(checked(libc::write(descriptor, bytes.as_ptr().cast(), bytes.len())))
}

/// Ends the process. Like gc's programs, it runs the C library's exit handlers.
pub fn exit(status: i32) -> ! {
    loop {
        system!(libc::exit(status))
    }
}

pub mod clock {
    //! Clocks. They need a large stack.

    pub fn init() {}

    fn read(clock: libc::clockid_t) -> libc::timespec {
        let mut time = super::timespec(0);
        // SAFETY: the call fills `time`.
        unsafe { libc::clock_gettime(clock, &mut time) };
        time
    }

    /// `mach_absolute_time` in nanoseconds.
    pub fn monotonic_nanos() -> i64 {
        let time = read(libc::CLOCK_UPTIME_RAW);
        time.tv_sec * 1_000_000_000 + time.tv_nsec
    }

    pub fn process_cpu_nanos() -> i64 {
        let time = read(libc::CLOCK_PROCESS_CPUTIME_ID);
        time.tv_sec * 1_000_000_000 + time.tv_nsec
    }

    pub fn wall_and_monotonic() -> ((i64, i64), i64) {
        (wall(), monotonic_nanos())
    }

    /// Seconds and nanoseconds since 1970.
    pub fn wall() -> (i64, i64) {
        let time = read(libc::CLOCK_REALTIME);
        (time.tv_sec, time.tv_nsec)
    }
}

pub mod cpus {
    //! How much processor the process may use.

    pub fn count() -> usize {
        system!(libc::sysconf(libc::_SC_NPROCESSORS_ONLN)).max(1) as usize
    }

    pub fn quota() -> Option<usize> {
        None
    }
}
