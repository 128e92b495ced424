//! The running executable, through the symbols that the linker defines.

unsafe extern "C" {
    static __ehdr_start: u8;
    static _end: u8;
}

/// The address of the executable's first byte. All of it lies within 2 GB of there.
#[inline]
pub fn start() -> usize {
    &raw const __ehdr_start as usize
}

/// Whether an address belongs to the executable's code or static data.
#[inline]
pub fn contains(address: usize) -> bool {
    (start()..&raw const _end as usize).contains(&address)
}

/// The entries that the linker gathered between two symbols, as a `&'static [$entry]`.
macro_rules! section {
    ($start:ident..$stop:ident, $entry:ty) => {{
        unsafe extern "C" {
            static $start: [u8; 0];
            static $stop: [u8; 0];
        }
        let (start, stop) = (&raw const $start as usize, &raw const $stop as usize);
        // SAFETY: `docs/abi.md` says what the section holds, and nothing writes to it.
        unsafe { $crate::go::slice(start as *const $entry, (stop - start) / size_of::<$entry>()) }
    }};
}
pub(crate) use section;
