//! The Go heap: a non-moving mark-and-sweep collector that marks in parallel. It stops the world for all
//! of that, except in a server with a large heap, for which see [`concurrent`].
//!
//! The heap is one range of 8 KiB pages. A *span* is a run of pages cut into equal slots of one
//! *class*, or holding one large object. A class fixes the slot size and where the pointers are, so
//! objects of the shapes that the compiler knows carry no header.
//!
//! Invariants:
//! - Between collections, a span's bitmap says which slots survived the last one. A span is handed to
//!   at most one cursor in that time, which bumps through its free runs from left to right.
//!   Nothing else records allocation, and nothing is written to a slot to free it.
//! - Any word may be taken for a pointer, so a free slot may be marked and scanned. That is harmless: a
//!   span with pointers is zeroed whole before its first use, so a slot holds zeros or a dead object.
//! - Stacks are scanned and slots freed only while every other goroutine is suspended or in a system call.
//!   A collection starts from an allocation that is on a goroutine's stack and not pinned; any other goes ahead without.
//!
//! The fast path, inline in Go code and in [`allocate`], is a bump and a comparison. A refill from the
//! same span takes no lock and no atomic operation.

mod allocate;
mod backing;
mod class;
mod collect;
mod concurrent;
mod cursors;
mod finalize;
mod inspect;
mod layout;
mod mark;
mod marks;
mod pacer;
mod pages;
mod profile;
mod refill;
mod roots;
mod size_class;
mod space;
mod stats;
pub mod stress;
mod sweep;
mod workers;

pub use allocate::{allocate, allocate_bytes, allocate_uninit};
pub use backing::advise_table;
pub use class::STACK_SLOT_BYTES;
pub use collect::tend_idle_heap;
pub use cursors::Cursors;
pub use finalize::object_start;
pub use inspect::for_each_pointer_word;
pub use layout::Layout;
pub use refill::{Local, allocate_stack};
pub use roots::add_root;
pub use size_class::rounded_size;
pub use space::contains;

/// The largest size that `make` accepts, as in gc.
pub const MAX_ALLOCATION_BYTES: usize = 1 << 48;

/// The address of every object of size zero.
#[unsafe(export_name = "runtime.zerobase")]
pub static ZERO_BASE: u64 = 0;

/// Start-up calls this once, before there is a processor.
pub unsafe fn init() {
    // SAFETY: this is start-up.
    unsafe {
        space::init();
        class::init();
    }
    stress::init();
    pacer::init();
}

pub(crate) fn fill_counters(counters: &mut crate::metrics::Counters) {
    pacer::fill_counters(counters);
    finalize::fill_counters(counters);
}
