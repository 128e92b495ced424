//! Everything that depends on the operating system. Each port offers the same names.

pub mod host;
pub mod process;
pub mod signal;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(target_os = "macos", path = "darwin/mod.rs")]
mod system;
#[cfg(target_os = "macos")]
#[path = "no_write_watch.rs"]
pub mod write_watch;

#[cfg(target_os = "linux")]
pub use system::write_watch;
pub use system::{clock, cpus, exit, poller, thread};

pub mod memory {
    pub use super::system::memory::*;

    /// Zeroed memory at exactly `start`. False if that is taken, or the system refuses.
    pub fn map_at(start: usize, bytes: usize) -> bool {
        let mapped = map_near(start, bytes);
        if let Some(elsewhere) = mapped.filter(|&mapped| mapped != start) {
            // SAFETY: the mapping is new.
            unsafe { unmap(elsewhere, bytes) };
        }
        mapped == Some(start)
    }
}

/// What a poller reports of one descriptor.
pub struct Event {
    pub token: u64,
    pub readable: bool,
    pub writable: bool,
    /// The descriptor reports an error and nothing else.
    pub failed: bool,
}

/// Writes all of `bytes`, or as much as the descriptor takes.
pub fn write(descriptor: i32, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        match system::write_some(descriptor, bytes) {
            Ok(written @ 1..) => bytes = &bytes[written..],
            Err(errno) if errno == libc::EINTR as usize => {}
            _ => return,
        }
    }
}

pub fn write_stderr(bytes: &[u8]) {
    write(2, bytes);
}

fn timespec(nanos: i64) -> libc::timespec {
    libc::timespec { tv_sec: nanos / 1_000_000_000, tv_nsec: nanos % 1_000_000_000 }
}
