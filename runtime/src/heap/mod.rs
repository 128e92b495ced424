//! The Go heap.

mod layout;
mod size_class;

pub use layout::Layout;
pub use size_class::rounded_size;

/// The largest size that `make` accepts, as in gc.
pub const MAX_ALLOCATION_BYTES: usize = 1 << 48;

/// The address of every object of size zero.
#[unsafe(export_name = "runtime.zerobase")]
pub static ZERO_BASE: u64 = 0;

/// `count` zeroed values. The caller has checked that their size does not overflow. Never null.
#[inline]
pub fn allocate(_layout: &Layout, _count: usize) -> *mut u8 {
    unimplemented!("heap::allocate")
}

/// Zeroed memory that will hold no pointers.
#[inline]
pub fn allocate_bytes(_bytes: usize) -> *mut u8 {
    unimplemented!("heap::allocate_bytes")
}

/// Memory that will hold no pointers, with any contents.
#[inline]
pub fn allocate_uninit(_bytes: usize) -> *mut u8 {
    unimplemented!("heap::allocate_uninit")
}

/// Has the collector treat each word of a static or leaked range as a possible pointer.
pub fn add_root(_start: *const u8, _bytes: usize) {
    unimplemented!("heap::add_root")
}

/// Follows each write of `count` values that may hold pointers to memory that may be in the heap.
/// A collector that stops the world needs nothing here; a generational or concurrent one will.
#[inline(always)]
pub fn wrote_pointers(_destination: *mut u8, _layout: &Layout, _count: usize) {}
