//! Address space and physical memory. There are no huge pages to ask for.

use super::system;
use core::ffi::c_void;

/// A multiple of the page size: 16 KiB on arm64, and 4 KiB on amd64.
pub const PAGE_BYTES: usize = 64 << 10;
pub const HUGE_PAGE_BYTES: usize = 2 << 20;

const READ_WRITE: i32 = libc::PROT_READ | libc::PROT_WRITE;

fn map_anonymous(hint: usize, bytes: usize, protection: i32, flags: i32) -> Option<usize> {
    let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANON;
    let start = system!(libc::mmap(hint as *mut c_void, bytes, protection, flags, -1, 0));
    (start != libc::MAP_FAILED).then_some(start as usize)
}

/// Zeroed memory.
pub fn map(bytes: usize) -> Option<usize> {
    map_near(0, bytes)
}

pub use map as map_sparse;

pub fn map_near(hint: usize, bytes: usize) -> Option<usize> {
    map_anonymous(hint, bytes, READ_WRITE, 0)
}

/// Addresses without memory.
pub fn reserve(bytes: usize) -> Option<usize> {
    map_anonymous(0, bytes, libc::PROT_NONE, 0)
}

/// Makes part of a reservation usable. False if the system refuses that much.
pub unsafe fn commit(start: usize, bytes: usize) -> bool {
    system!(libc::mprotect(start as *mut c_void, bytes, READ_WRITE)) == 0
}

/// Gives back the memory behind a range, which then reads as zeros. False if it is unchanged.
/// No advice promises zeros, so the range is mapped afresh.
pub unsafe fn release(start: usize, bytes: usize) -> bool {
    map_anonymous(start, bytes, READ_WRITE, libc::MAP_FIXED).is_some()
}

pub unsafe fn unmap(start: usize, bytes: usize) {
    system!(libc::munmap(start as *mut c_void, bytes));
}

pub fn prefer_huge_pages(_start: usize, _bytes: usize) {}

pub fn join_into_huge_pages(_start: usize, _bytes: usize) {}
