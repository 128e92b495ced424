//! Linux, through raw system calls.

pub mod clock;
pub mod cpus;
#[cfg(target_arch = "x86_64")]
#[path = "amd64.rs"]
mod machine;
pub mod memory;
pub mod poller;
pub mod process;
pub mod signal;
pub mod thread;
pub mod write_watch;

use linux_raw_sys::{errno, general as sys};

/// Makes a system call with up to six arguments. Failure is a negated `errno`.
macro_rules! syscall {
    ($number:ident $(, $argument:expr)*) => {{
        let given: &[usize] = &[$($argument as usize),*];
        let mut arguments = [0; 6];
        arguments[..given.len()].copy_from_slice(given);
        $crate::arch::syscall(linux_raw_sys::general::$number as usize, arguments)
    }};
}
pub(crate) use syscall;

/// Writes all of `bytes`, or as much as the descriptor takes.
pub fn write(descriptor: i32, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        // SAFETY: the kernel only reads the slice.
        match unsafe { syscall!(__NR_write, descriptor, bytes.as_ptr(), bytes.len()) } {
            written @ 1.. => bytes = &bytes[written as usize..],
            error if error == -(errno::EINTR as isize) => {}
            _ => return,
        }
    }
}

pub fn write_stderr(bytes: &[u8]) {
    write(2, bytes);
}

/// Ends the process at once. An exit that the program asked for goes through [`crate::sched::exit_program`].
pub fn exit(status: i32) -> ! {
    loop {
        // SAFETY: no memory is involved.
        unsafe { syscall!(__NR_exit_group, status) };
    }
}

fn timespec(nanos: i64) -> sys::__kernel_timespec {
    sys::__kernel_timespec { tv_sec: nanos / 1_000_000_000, tv_nsec: nanos % 1_000_000_000 }
}
