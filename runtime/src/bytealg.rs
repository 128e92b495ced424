//! Searching and comparing bytes, for package `internal/bytealg` and for compiled code.
//!
//! Hooks that take slices ignore the capacity, which arrives as a parameter of its own.

use crate::bytes;
use crate::go::{GoString, export_as};

fn position(found: Option<usize>) -> isize {
    found.map_or(-1, |index| index as isize)
}

/// Negative, zero or positive, by the first byte that differs.
#[cfg(feature = "freestanding")]
#[unsafe(export_name = "memcmp")]
unsafe extern "C" fn compare_memory(left: *const u8, right: *const u8, len: usize) -> i32 {
    // SAFETY: the caller vouches for `len` bytes on each side.
    unsafe { bytes::mismatch(left, right, len).map_or(0, |at| i32::from(*left.add(at)) - i32::from(*right.add(at))) }
}

#[cfg(feature = "freestanding")]
#[unsafe(export_name = "bcmp")]
unsafe extern "C" fn differ(left: *const u8, right: *const u8, len: usize) -> i32 {
    // SAFETY: the caller vouches for `len` bytes on each side.
    (left != right && unsafe { bytes::mismatch(left, right, len) }.is_some()).into()
}

/// `core` needs it for C strings.
#[cfg(feature = "freestanding")]
#[unsafe(export_name = "strlen")]
unsafe extern "C" fn terminated_len(text: *const u8) -> usize {
    // SAFETY: the string ends in a zero. Volatile loads keep LLVM from turning the loop into `strlen`.
    (0..).take_while(|&index| unsafe { text.add(index).read_volatile() } != 0).count()
}

#[inline(always)]
unsafe fn order(left: GoString, right: GoString) -> isize {
    // SAFETY: both strings have at least the shorter length.
    unsafe {
        match bytes::mismatch(left.data, right.data, left.len.min(right.len)) {
            Some(at) => (*left.data.add(at) as isize - *right.data.add(at) as isize) >> u8::BITS | 1,
            None => left.len.cmp(&right.len) as isize,
        }
    }
}

/// Apart, so that short strings save no registers.
#[inline(never)]
unsafe extern "C" fn order_of_long(left: GoString, right: GoString) -> isize {
    // SAFETY: the caller passes two strings.
    unsafe { order(left, right) }
}

#[unsafe(export_name = "runtime.cmpstring")]
unsafe extern "C" fn compare_strings(left: GoString, right: GoString) -> isize {
    const VECTOR_BYTES: usize = 16;
    // SAFETY: the caller passes two strings.
    unsafe { if left.len.min(right.len) < VECTOR_BYTES { order(left, right) } else { order_of_long(left, right) } }
}

export_as!(["runtime.memequal"] fn(left: *const u8, right: *const u8, len: usize) -> bool {
    // SAFETY: the caller vouches for `len` bytes on each side.
    unsafe { bytes::mismatch(left, right, len) }.is_none()
});

export_as!(["internal/bytealg.Compare"] fn(left: GoString, _capacity: usize, right: GoString) -> isize {
    // SAFETY: the arguments are slices.
    unsafe { compare_strings(left, right) }
});

export_as!(["internal/bytealg.IndexByte"] fn(text: GoString, _capacity: usize, byte: u8) -> isize {
    // SAFETY: the argument is a slice.
    position(unsafe { bytes::find_byte(text.data, text.len, byte) })
});

export_as!(["internal/bytealg.IndexByteString"] fn(text: GoString, byte: u8) -> isize {
    // SAFETY: the argument is a string.
    position(unsafe { bytes::find_byte(text.data, text.len, byte) })
});

export_as!(["internal/bytealg.Count"] fn(text: GoString, _capacity: usize, byte: u8) -> usize {
    // SAFETY: the argument is a slice.
    unsafe { bytes::count_byte(text.data, text.len, byte) }
});

export_as!(["internal/bytealg.CountString"] fn(text: GoString, byte: u8) -> usize {
    // SAFETY: the argument is a string.
    unsafe { bytes::count_byte(text.data, text.len, byte) }
});

export_as!(["internal/bytealg.Index"] fn(text: GoString, _capacity: usize, needle: GoString) -> isize {
    // SAFETY: the arguments are slices.
    position(unsafe { bytes::find(text.bytes(), needle.bytes()) })
});

export_as!(["internal/bytealg.IndexString"] fn(text: GoString, needle: GoString) -> isize {
    // SAFETY: the arguments are strings.
    position(unsafe { bytes::find(text.bytes(), needle.bytes()) })
});
