//! The allocator behind `Box` and `Vec`, for the runtime's own tables. The collector ignores it.

use crate::{fatal::fatal, lock::Lock, os, stack::on_system_stack};
use core::alloc::{GlobalAlloc, Layout};
use core::ptr::NonNull;
use talc::{OomHandler, Span, Talc};

/// Few enough system calls for a million goroutine records; untouched pages cost nothing.
const GROWTH_BYTES: usize = 4 << 20;

struct MapMore {
    mapped_bytes: usize,
}

impl OomHandler for MapMore {
    fn handle_oom(talc: &mut Talc<Self>, layout: Layout) -> Result<(), ()> {
        let bytes = (layout.size() + layout.align() + os::memory::PAGE_BYTES).next_multiple_of(GROWTH_BYTES);
        let start = os::memory::map(bytes).unwrap_or_else(|| fatal("runtime: out of memory"));
        // Small programs never get past the first mapping, and should not pay for a huge page.
        if talc.oom_handler.mapped_bytes > 0 {
            crate::heap::advise_table(start, bytes);
        }
        talc.oom_handler.mapped_bytes += bytes;
        // SAFETY: the mapping is new, and nothing else uses it.
        unsafe { talc.claim(Span::from_base_size(start as *mut u8, bytes)) }.map(drop)
    }
}

struct Metadata(Lock<Talc<MapMore>>);

#[cfg_attr(feature = "freestanding", global_allocator)]
static METADATA: Metadata = Metadata(Lock::new(Talc::new(MapMore { mapped_bytes: 0 })));

// SAFETY: `Talc` keeps the allocator's contract, and the lock makes its use exclusive.
unsafe impl GlobalAlloc for Metadata {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller promises a size above zero.
        on_system_stack(|| unsafe { self.0.lock().malloc(layout) }.map_or(core::ptr::null_mut(), NonNull::as_ptr))
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller promises a block from `alloc` with this layout.
        on_system_stack(|| unsafe { self.0.lock().free(NonNull::new_unchecked(block), layout) })
    }
}

pub fn mapped_bytes() -> usize {
    METADATA.0.lock().oom_handler.mapped_bytes
}
