//! Address space and physical memory.

use super::syscall;
use linux_raw_sys::general as sys;

/// A multiple of every page size that Linux uses on our targets.
pub const PAGE_BYTES: usize = 64 << 10;
pub const HUGE_PAGE_BYTES: usize = 2 << 20;

const READ_WRITE: u32 = sys::PROT_READ | sys::PROT_WRITE;

fn map_anonymous(hint: usize, bytes: usize, protection: u32, flags: u32) -> Option<usize> {
    let flags = flags | sys::MAP_PRIVATE | sys::MAP_ANONYMOUS;
    // SAFETY: without `MAP_FIXED` the kernel picks addresses that are not in use.
    usize::try_from(unsafe { syscall!(__NR_mmap, hint, bytes, protection, flags, -1isize, 0) }).ok()
}

/// Zeroed memory.
pub fn map(bytes: usize) -> Option<usize> {
    map_anonymous(0, bytes, READ_WRITE, 0)
}

/// Zeroed memory for a table of which little will be touched.
pub fn map_sparse(bytes: usize) -> Option<usize> {
    map_anonymous(0, bytes, READ_WRITE, sys::MAP_NORESERVE)
}

pub fn map_near(hint: usize, bytes: usize) -> Option<usize> {
    map_anonymous(hint, bytes, READ_WRITE, 0)
}

/// Addresses without memory.
pub fn reserve(bytes: usize) -> Option<usize> {
    map_anonymous(0, bytes, sys::PROT_NONE, 0)
}

/// Makes part of a reservation usable. False if the system refuses that much.
pub unsafe fn commit(start: usize, bytes: usize) -> bool {
    // SAFETY: the caller owns the range.
    unsafe { syscall!(__NR_mprotect, start, bytes, READ_WRITE) == 0 }
}

/// Gives back the memory behind a range, which then reads as zeros. False if it is unchanged.
pub unsafe fn release(start: usize, bytes: usize) -> bool {
    // SAFETY: the caller owns the range and does not need its contents.
    unsafe { syscall!(__NR_madvise, start, bytes, sys::MADV_DONTNEED) == 0 }
}

pub unsafe fn unmap(start: usize, bytes: usize) {
    // SAFETY: the caller owns the range and is done with it.
    unsafe { syscall!(__NR_munmap, start, bytes) };
}

pub fn prefer_huge_pages(start: usize, bytes: usize) {
    // SAFETY: the advice changes no contents.
    unsafe { syscall!(__NR_madvise, start, bytes, sys::MADV_HUGEPAGE) };
}

/// Replaces small pages by huge ones now, where the kernel can.
pub fn join_into_huge_pages(start: usize, bytes: usize) {
    // SAFETY: the advice changes no contents.
    unsafe { syscall!(__NR_madvise, start, bytes, sys::MADV_COLLAPSE) };
}
