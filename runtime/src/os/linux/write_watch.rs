//! Learning which pages have been written, from the kernel's page tables. It needs Linux 6.7.
//!
//! A watched page is write-protected through `userfaultfd`, in the mode where the kernel itself lifts the
//! protection at the first write. So no signal is involved, and system calls can write there as ever.

use super::syscall;
use core::ops::Range;
use linux_raw_sys::{general as sys, ioctl};

/// `_IOWR('f', 16, struct pm_scan_arg)`, which the bindings lack.
const PAGEMAP_SCAN: usize = 3 << 30 | size_of::<sys::pm_scan_arg>() << 16 | (b'f' as usize) << 8 | 16;

struct Descriptor(usize);

impl Descriptor {
    fn new(result: isize) -> Option<Self> {
        usize::try_from(result).ok().map(Self)
    }

    /// `argument` must be of the type that the request takes.
    unsafe fn request<T>(&self, request: usize, argument: &mut T) -> Option<usize> {
        // SAFETY: the caller pairs the request with its argument.
        usize::try_from(unsafe { syscall!(__NR_ioctl, self.0, request, &raw mut *argument) }).ok()
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: the descriptor is ours.
        unsafe { syscall!(__NR_close, self.0) };
    }
}

pub struct WriteWatch {
    faults: Descriptor,
    page_map: Descriptor,
    covered: Range<usize>,
}

fn kernel_range(range: &Range<usize>) -> sys::uffdio_range {
    sys::uffdio_range { start: range.start as u64, len: range.len() as u64 }
}

impl WriteWatch {
    /// Nothing if the kernel is too old or a sandbox refuses.
    pub fn new() -> Option<Self> {
        let features = sys::UFFD_FEATURE_WP_ASYNC | sys::UFFD_FEATURE_WP_UNPOPULATED;
        let mut api = sys::uffdio_api { api: sys::UFFD_API.into(), features: features.into(), ioctls: 0 };
        let path = c"/proc/self/pagemap";
        // SAFETY: the path is a C string, and the request has its argument.
        unsafe {
            let faults = Descriptor::new(syscall!(__NR_userfaultfd, sys::O_CLOEXEC | sys::UFFD_USER_MODE_ONLY))?;
            faults.request(ioctl::UFFDIO_API as usize, &mut api)?;
            let page_map = syscall!(__NR_openat, sys::AT_FDCWD, path.as_ptr(), sys::O_RDONLY | sys::O_CLOEXEC);
            Some(Self { faults, page_map: Descriptor::new(page_map)?, covered: 0..0 })
        }
    }

    /// Lets [`Self::take_written`] watch within `range`, which includes any earlier one.
    pub fn cover(&mut self, range: Range<usize>) {
        let mode = sys::UFFDIO_REGISTER_MODE_WP.into();
        let mut register = sys::uffdio_register { range: kernel_range(&range), mode, ioctls: 0 };
        // SAFETY: the request has its argument.
        if range != self.covered
            && unsafe { self.faults.request(ioctl::UFFDIO_REGISTER as usize, &mut register) }.is_some()
        {
            self.covered = range;
        }
    }

    /// Visits the parts of `range` that may have been written since they were last taken, and watches them
    /// afresh. What was never taken counts as written, and so does all of it if the kernel fails.
    pub fn take_written(&self, range: Range<usize>, mut visit: impl FnMut(Range<usize>)) {
        let mut regions = [sys::page_region { start: 0, end: 0, categories: 0 }; 512];
        let mut start = range.start;
        while start < range.end {
            let mut scan = sys::pm_scan_arg {
                size: size_of::<sys::pm_scan_arg>() as u64,
                flags: (sys::PM_SCAN_WP_MATCHING | sys::PM_SCAN_CHECK_WPASYNC).into(),
                start: start as u64,
                end: range.end as u64,
                walk_end: 0,
                vec: regions.as_mut_ptr() as u64,
                vec_len: regions.len() as u64,
                max_pages: 0,
                category_inverted: 0,
                category_mask: sys::PAGE_IS_WRITTEN.into(),
                category_anyof_mask: 0,
                return_mask: sys::PAGE_IS_WRITTEN.into(),
            };
            // SAFETY: the request has its argument, which has room for that many regions.
            let Some(count) = (unsafe { self.page_map.request(PAGEMAP_SCAN, &mut scan) }) else {
                return visit(start..range.end);
            };
            regions[..count].iter().for_each(|region| visit(region.start as usize..region.end as usize));
            start = scan.walk_end as usize;
        }
    }
}

impl Drop for WriteWatch {
    /// Closing lifts the protection only in later kernels, and holds up every page fault while it does.
    fn drop(&mut self) {
        let mut lift = sys::uffdio_writeprotect { range: kernel_range(&self.covered), mode: 0 };
        // SAFETY: the request has its argument.
        unsafe { self.faults.request(ioctl::UFFDIO_WRITEPROTECT as usize, &mut lift) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::memory::{self, PAGE_BYTES};
    use crate::rand::Rng;

    #[test]
    fn reports_the_pages_written_since_the_last_look() {
        const PAGES: usize = 4000;
        // Where the system refuses, the collector does without.
        let Some(mut watch) = WriteWatch::new() else { return };
        let start = memory::map((PAGES + 1) * PAGE_BYTES).unwrap().next_multiple_of(PAGE_BYTES);
        let range = start..start + PAGES * PAGE_BYTES;
        watch.cover(range.clone());
        watch.take_written(range.clone(), drop);
        let mut rng = Rng(5);
        for density in [0, 1, 30, 100, 50, 0] {
            let written: Vec<bool> = (0..PAGES).map(|_| rng.below(100) < density).collect();
            for page in (0..PAGES).filter(|&page| written[page]) {
                // SAFETY: the byte is in the mapping.
                unsafe { ((start + page * PAGE_BYTES + rng.below(PAGE_BYTES)) as *mut u8).write_volatile(1) };
            }
            let mut seen = vec![false; PAGES];
            watch.take_written(range.clone(), |part| {
                seen[(part.start - start) / PAGE_BYTES..(part.end - start).div_ceil(PAGE_BYTES)].fill(true);
            });
            assert!(seen == written, "with {density}% written");
        }
    }
}
