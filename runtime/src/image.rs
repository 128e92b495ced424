//! The running executable, through the symbols that the linker defines.

use llgo_abi::ProgramInfo;

unsafe extern "C" {
    #[link_name = "runtime.programInfo"]
    pub safe static PROGRAM: ProgramInfo;
}

/// The entries that the linker gathered in one of the sections of `docs/abi.md`, as a `&'static [$entry]`.
macro_rules! section {
    ($name:literal, $entry:ty) => {{
        unsafe extern "C" {
            #[link_name = concat!("go:", $name, ".start")]
            static START: [u8; 0];
            #[link_name = concat!("go:", $name, ".end")]
            static END: [u8; 0];
        }
        let (start, end) = (&raw const START as usize, &raw const END as usize);
        // SAFETY: `docs/abi.md` says what the section holds, and only its addresses are used if it can change.
        unsafe { core::slice::from_raw_parts(start as *const $entry, (end - start) / size_of::<$entry>()) }
    }};
}
pub(crate) use section;

/// An address within 2 GB of all the program's code and constants.
#[inline]
pub fn anchor() -> usize {
    section!("functab", u8).as_ptr() as usize
}
