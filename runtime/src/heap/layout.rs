//! What the heap needs to know of a type.

/// The start of an `internal/abi.Type`. It must outlive the objects allocated with it.
#[repr(C)]
pub struct Layout {
    pub size: usize,
    /// The length of the prefix that holds all pointers.
    pub pointer_bytes: usize,
    pub hash: u32,
    pub flags: u8,
    pub align: u8,
    pub field_align: u8,
    pub kind: u8,
    pub equal: usize,
    /// One bit for each word of the prefix, readable in whole 64-bit words. Never built on demand.
    pub mask: *const u64,
}

// SAFETY: a layout and its mask never change.
unsafe impl Sync for Layout {}

impl Layout {
    /// The layout of a Rust type on the Go heap. Bit `i` of `mask` is set when word `i` is a pointer.
    pub const fn of<T>(mask: &'static u64) -> Self {
        let pointer_bytes = (u64::BITS - mask.leading_zeros()) as usize * 8;
        Self {
            size: size_of::<T>(),
            pointer_bytes,
            hash: 0,
            flags: 0,
            align: 8,
            field_align: 8,
            kind: 0,
            equal: 0,
            mask,
        }
    }
}
