//! `internal/abi.Name`: a byte of flags, the counted text, perhaps a counted tag, and perhaps the
//! offset of a package path.

use super::offsets;
use core::ptr::NonNull;

const EXPORTED: u8 = 1 << 0;
const HAS_TAG: u8 = 1 << 1;
const HAS_PACKAGE: u8 = 1 << 2;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Name(NonNull<u8>);

/// The bytes that follow a varint length at `at`, which must lie in a name.
unsafe fn counted(mut at: *const u8) -> &'static [u8] {
    let (mut len, mut shift) = (0, 0);
    // SAFETY: the varint and its bytes are part of a name, which lives for good.
    unsafe {
        loop {
            let byte = at.read();
            at = at.add(1);
            len |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return core::slice::from_raw_parts(at, len);
            }
            shift += 7;
        }
    }
}

impl Name {
    /// `address` is zero or what a name's offset resolved to.
    fn at(address: usize) -> Option<Self> {
        NonNull::new(address as *mut u8).map(Self)
    }

    /// The name that an `internal/abi.NameOff` stands for.
    pub(super) fn from_offset(owner: &super::Type, offset: i32) -> Option<Self> {
        Self::at(offsets::resolve_name(owner, offset))
    }

    fn has(self, flag: u8) -> bool {
        // SAFETY: a name starts with its flags.
        unsafe { self.0.read() & flag != 0 }
    }

    pub fn text(self) -> &'static [u8] {
        // SAFETY: the text follows the flags.
        unsafe { counted(self.0.as_ptr().add(1)) }
    }

    pub fn is_exported(self) -> bool {
        self.has(EXPORTED)
    }

    pub fn is_blank(self) -> bool {
        matches!(self.text(), [b'_'])
    }

    /// The package that an unexported name belongs to, if the name carries it.
    pub fn package_path(self) -> Option<&'static [u8]> {
        if !self.has(HAS_PACKAGE) {
            return None;
        }
        let mut end = self.text().as_ptr_range().end;
        // SAFETY: the flags say which parts follow the text.
        let offset = unsafe {
            if self.has(HAS_TAG) {
                end = counted(end).as_ptr_range().end;
            }
            end.cast::<i32>().read_unaligned()
        };
        Self::at(offsets::resolve(self.0.as_ptr() as usize, offset)).map(Self::text)
    }
}
