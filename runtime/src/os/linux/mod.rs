//! Linux, through raw system calls.

mod all_threads;
pub mod clock;
pub mod cpus;
#[cfg_attr(target_arch = "x86_64", path = "amd64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "arm64.rs")]
mod machine;
pub mod memory;
pub mod poller;
pub mod process;
pub mod signal;
pub mod thread;
pub mod write_watch;

use super::timespec;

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

fn checked(result: isize) -> Result<usize, usize> {
    usize::try_from(result).map_err(|_| result.unsigned_abs())
}

pub fn write_some(descriptor: i32, bytes: &[u8]) -> Result<usize, usize> {
    // SAFETY: the kernel only reads the slice.
    checked(unsafe { syscall!(__NR_write, descriptor, bytes.as_ptr(), bytes.len()) })
}

/// Ends the process at once. An exit that the program asked for goes through [`crate::sched::exit_program`].
pub fn exit(status: i32) -> ! {
    loop {
        // SAFETY: no memory is involved.
        unsafe { syscall!(__NR_exit_group, status) };
    }
}
