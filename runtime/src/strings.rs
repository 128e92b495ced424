//! Concatenation, and conversions between strings, bytes and runes.
//!
//! A *buffer* is null, or room in the caller's frame for a result that does not escape.

use crate::go::{self, GoString, Pair};
use crate::{fatal::fatal, heap, library::SMALL_INTEGERS};
use llgo_abi::STRING_BUFFER_BYTES;

/// A string of one byte, which needs no memory of its own. An integer's low byte comes first on all our targets.
fn single_byte(byte: u8) -> *const u8 {
    (&raw const SMALL_INTEGERS[usize::from(byte)]).cast()
}

/// Room for a string of `len` bytes, with any contents.
#[inline]
fn room(buffer: *mut u8, len: usize) -> *mut u8 {
    if !buffer.is_null() && len <= STRING_BUFFER_BYTES { buffer } else { heap::allocate_uninit(len) }
}

#[inline(always)]
unsafe fn join(buffer: *mut u8, parts: &[GoString]) -> GoString {
    let len = parts.iter().try_fold(0usize, |len, part| len.checked_add(part.len));
    let len = len.filter(|&len| len <= isize::MAX as usize).unwrap_or_else(|| fatal("string concatenation too long"));
    if let Some(whole) = parts.iter().find(|part| part.len == len) {
        return *whole;
    }
    let data = room(buffer, len);
    let mut end = data;
    for part in parts {
        // SAFETY: the room holds all parts, and the caller keeps them alive.
        unsafe {
            end.copy_from_nonoverlapping(part.data, part.len);
            end = end.add(part.len);
        }
    }
    GoString { data, len }
}

#[unsafe(export_name = "runtime.concat2")]
unsafe extern "C" fn concat2(buffer: *mut u8, left: GoString, right: GoString) -> GoString {
    // SAFETY: compiled code passes strings.
    unsafe { join(buffer, &[left, right]) }
}

#[unsafe(export_name = "runtime.concat")]
unsafe extern "C" fn concat(buffer: *mut u8, parts: *const GoString, count: usize) -> GoString {
    // SAFETY: compiled code passes that many strings.
    unsafe { join(buffer, go::slice(parts, count)) }
}

#[unsafe(export_name = "runtime.bytesToString")]
unsafe extern "C" fn bytes_to_string(buffer: *mut u8, bytes: GoString) -> *const u8 {
    // SAFETY: compiled code passes a slice's data and length, and the room is as long.
    unsafe {
        match bytes.len {
            0 => core::ptr::null(),
            1 => single_byte(*bytes.data),
            len => {
                let data = room(buffer, len);
                data.copy_from(bytes.data, len);
                data
            }
        }
    }
}

#[unsafe(export_name = "runtime.stringToBytes")]
unsafe extern "C" fn string_to_bytes(buffer: *mut u8, text: GoString) -> Pair<*mut u8, usize> {
    // SAFETY: the string is alive, and the result has room for it. What `cap` exposes beyond it is zeroed.
    unsafe {
        let Pair(data, capacity) = if !buffer.is_null() && text.len <= STRING_BUFFER_BYTES {
            buffer.write_bytes(0, STRING_BUFFER_BYTES);
            // gc's buffer has 32 bytes, and above that it rounds as on the heap.
            Pair(buffer, heap::rounded_size(text.len.max(32), false))
        } else {
            crate::slices::bytes_to_fill(text.len)
        };
        data.copy_from_nonoverlapping(text.data, text.len);
        Pair(data, capacity)
    }
}

/// A code point that UTF-8 cannot hold becomes the replacement character.
#[inline]
fn to_char(rune: i64) -> char {
    u32::try_from(rune).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}

#[unsafe(export_name = "runtime.runesToString")]
unsafe extern "C" fn runes_to_string(buffer: *mut u8, runes: *const i32, count: usize) -> GoString {
    // SAFETY: compiled code passes a slice's data and length.
    let chars = || unsafe { go::slice(runes, count) }.iter().map(|&rune| to_char(rune.into()));
    let capacity = chars().map(char::len_utf8).sum();
    let (data, mut len) = (room(buffer, capacity), 0);
    // SAFETY: the room is ours. The check of each length keeps us inside it even if a racing goroutine changes the runes.
    let bytes = unsafe { go::slice_mut(data, capacity) };
    for char in chars() {
        let Some(rest) = bytes.get_mut(len..len + char.len_utf8()) else { break };
        len += char.encode_utf8(rest).len();
    }
    GoString { data, len }
}

#[unsafe(export_name = "runtime.runeToString")]
unsafe extern "C" fn rune_to_string(buffer: *mut u8, rune: i64) -> GoString {
    let char = to_char(rune);
    let len = char.len_utf8();
    if char.is_ascii() {
        return GoString { data: single_byte(char as u8), len };
    }
    let data = room(buffer, len);
    // SAFETY: the room is ours and that long.
    char.encode_utf8(unsafe { go::slice_mut(data, len) });
    GoString { data, len }
}

/// The first rune of `bytes` and its width. As in Go, each byte of a bad sequence is one replacement character.
#[inline]
fn decode(bytes: &[u8]) -> (u32, usize) {
    let low = |byte: u8| u32::from(byte & 0x3f);
    let (rune, width, least) = match *bytes {
        [first @ ..0x80, ..] => return (first.into(), 1),
        [a @ 0xc0..0xe0, b @ 0x80..0xc0, ..] => (low(a) << 6 | low(b), 2, 0x80),
        [a @ 0xe0..0xf0, b @ 0x80..0xc0, c @ 0x80..0xc0, ..] => (low(a & 0xf) << 12 | low(b) << 6 | low(c), 3, 0x800),
        [a @ 0xf0..0xf8, b @ 0x80..0xc0, c @ 0x80..0xc0, d @ 0x80..0xc0, ..] => {
            (low(a & 7) << 18 | low(b) << 12 | low(c) << 6 | low(d), 4, 0x1_0000)
        }
        _ => (0, 1, 1),
    };
    if rune < least || char::from_u32(rune).is_none() {
        // With a branch here, finding the next rune need not wait for this one's value.
        core::hint::cold_path();
        return (char::REPLACEMENT_CHARACTER.into(), 1);
    }
    (rune, width)
}

#[inline]
fn runes(mut bytes: &[u8]) -> impl Iterator<Item = u32> {
    core::iter::from_fn(move || {
        let (rune, width) = (!bytes.is_empty()).then(|| decode(bytes))?;
        bytes = &bytes[width..];
        Some(rune)
    })
}

#[unsafe(export_name = "runtime.decodeRune")]
unsafe extern "C" fn decode_rune(text: GoString, index: usize) -> Pair<usize, usize> {
    // SAFETY: compiled code passes an index inside the string.
    let (rune, width) = decode(unsafe { core::slice::from_raw_parts(text.data.add(index), text.len - index) });
    Pair(rune as usize, index + width)
}

#[unsafe(export_name = "runtime.stringToRunes")]
unsafe extern "C" fn string_to_runes(text: GoString) -> Pair<*mut u32, usize> {
    // SAFETY: the caller keeps the string alive.
    let bytes = unsafe { text.bytes() };
    let count = if bytes.is_ascii() { bytes.len() } else { runes(bytes).count() };
    let data = heap::allocate_uninit(count * size_of::<u32>()).cast();
    // SAFETY: the array is new and that long.
    unsafe { go::slice_mut(data, count) }.iter_mut().zip(runes(bytes)).for_each(|(slot, rune)| *slot = rune);
    Pair(data, count)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rand::Rng;

    #[test]
    fn decoding_agrees_with_the_standard_library() {
        let edges =
            [0, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5];
        let mut rng = Rng(7);
        for _ in 0..100_000 {
            let bytes: Vec<u8> = (0..rng.below(7)).map(|_| edges[rng.below(edges.len())]).collect();
            let expected = bytes.utf8_chunks().flat_map(|chunk| {
                chunk.valid().chars().chain(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER)).map(u32::from)
            });
            assert!(runes(&bytes).eq(expected), "{bytes:x?}");
        }
    }
}
