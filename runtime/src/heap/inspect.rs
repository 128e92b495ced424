//! What the collector would scan of an object. The tests of `reflect` check the types that it makes with this.

use super::layout::{Pattern, for_each_bit};
use super::size_class::HEADER_BYTES;
use super::space::{Kind, SPACE};
use crate::go;

/// Sets a byte in `map` for each pointer among the first `room` words of the object at `address`.
/// Returns the number of words up to its last pointer.
#[unsafe(export_name = "runtime.mapPointers")]
unsafe extern "C" fn map_pointers(address: usize, map: *mut u8, room: usize) -> usize {
    let Some(object) = SPACE.find(address) else { return 0 };
    // SAFETY: the arguments come from a slice.
    let (map, mut words) = (unsafe { go::slice_mut(map, room) }, 0);
    let mut note = |word: usize| {
        words = words.max(word + 1);
        if let Some(byte) = map.get_mut(word) {
            *byte = 1;
        }
    };
    let (pattern, bytes) = match object.span.kind {
        Kind::Plain | Kind::Stack => return 0,
        Kind::Shaped => {
            for_each_bit(object.span.pointers, note);
            return words;
        }
        // SAFETY: the object is alive, so its header has been written.
        Kind::Headed => (unsafe { (object.start as *const Pattern).read() }, object.span.slot_bytes - HEADER_BYTES),
        Kind::LargeArray => (Pattern(object.span.pointers), object.span.slot_bytes),
    };
    // SAFETY: the pattern is a live object's, and nothing is read at the offsets.
    unsafe { pattern.for_each_pointer(0, bytes, 0..bytes, |offset| note(offset / 8)) };
    words
}
