//! What the collector would scan of an object. The tests of `reflect` check the types that it makes with this.

use super::layout::{Pattern, for_each_bit};
use super::size_class::HEADER_BYTES;
use super::space::{Kind, SPACE};
use crate::go;

/// Visits the address of each word that the collector scans in the object that holds `address`.
pub fn for_each_pointer_word(address: usize, mut visit: impl FnMut(usize)) {
    let Some(object) = SPACE.find(address) else { return };
    let (pattern, header_bytes) = match object.span.kind {
        Kind::Plain | Kind::Stack => return,
        Kind::Shaped => return for_each_bit(object.span.pointers, |word| visit(object.start + word * 8)),
        // SAFETY: the object is alive, so its header has been written.
        Kind::Headed => (unsafe { (object.start as *const Pattern).read() }, HEADER_BYTES),
        Kind::LargeArray => (Pattern(object.span.pointers), 0),
    };
    let bytes = object.span.slot_bytes - header_bytes;
    // SAFETY: the pattern is a live object's.
    unsafe { pattern.for_each_pointer(object.start + header_bytes, bytes, 0..bytes, visit) };
}

/// Sets a byte in `map` for each pointer among the first `room` words of the object at `address`.
/// Returns the number of words up to its last pointer.
#[unsafe(export_name = "runtime.mapPointers")]
unsafe extern "C" fn map_pointers(address: usize, map: *mut u8, room: usize) -> usize {
    // SAFETY: the arguments come from a slice.
    let (map, mut words) = (unsafe { go::slice_mut(map, room) }, 0);
    let start = super::finalize::object_start(address);
    for_each_pointer_word(address, |at| {
        let word = (at - start) / 8;
        words = words.max(word + 1);
        if let Some(byte) = map.get_mut(word) {
            *byte = 1;
        }
    });
    words
}
