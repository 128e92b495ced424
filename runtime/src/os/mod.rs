//! Everything that depends on the operating system. Each port offers the same names.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
pub use linux::*;

#[cfg(not(target_os = "linux"))]
#[path = "no_write_watch.rs"]
pub mod write_watch;
