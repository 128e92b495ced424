//! What the heap needs to know of a type.

use core::ops::Range;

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

/// Where the pointers are in each element of an array, in one word: the address of a [`Layout`], or,
/// with the low bit set, a count of words in the rest of the low byte and their mask above it.
/// Zero, the header of a slot that was never used, has no pointers.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Pattern(pub u64);

const MAX_INLINE_WORDS: usize = 56;

impl Pattern {
    pub const EVERY_WORD: Self = Self(1 << 8 | 1 << 1 | 1);

    #[inline]
    pub fn of(layout: &Layout) -> Self {
        let words = layout.size / 8;
        if words > MAX_INLINE_WORDS {
            return Self(&raw const *layout as u64);
        }
        // SAFETY: a layout with pointers has at least one word of mask.
        Self(unsafe { layout.mask.read_unaligned() } << 8 | (words as u64) << 1 | 1)
    }

    /// Visits the address of each pointer in the elements of the array at `start` that begin within
    /// `piece`, a range of offsets, and end within `bytes`.
    ///
    /// The pattern must be zero, odd, or the address of a layout.
    #[inline(always)]
    pub unsafe fn for_each_pointer(
        self,
        start: usize,
        bytes: usize,
        piece: Range<usize>,
        mut visit: impl FnMut(usize),
    ) {
        let elements = |size: usize| {
            let first = if piece.start == 0 { 0 } else { piece.start.next_multiple_of(size) };
            let end = piece.end.min((bytes + 1).saturating_sub(size));
            core::iter::successors(Some(start + first), move |element| Some(element + size))
                .take_while(move |&element| element < start + end)
        };
        if self.0 & 1 != 0 {
            let (size, mask) = (usize::from(self.0 as u8 >> 1) * 8, self.0 >> 8);
            elements(size).for_each(|element| for_each_bit(mask, |word| visit(element + word * 8)));
        } else if self.0 != 0 {
            // SAFETY: the caller vouches for the address.
            let layout = unsafe { &*(self.0 as *const Layout) };
            for element in elements(layout.size) {
                for index in 0..layout.pointer_bytes.div_ceil(64 * 8) {
                    // SAFETY: the mask covers the prefix in whole words.
                    let mask = unsafe { layout.mask.add(index).read_unaligned() };
                    for_each_bit(mask, |word| visit(element + (index * 64 + word) * 8));
                }
            }
        }
    }
}

#[inline(always)]
pub fn for_each_bit(mut bits: u64, mut visit: impl FnMut(usize)) {
    while bits != 0 {
        visit(bits.trailing_zeros() as usize);
        bits &= bits - 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rand::Rng;

    #[test]
    fn pieces_of_an_array_visit_each_pointer_once() {
        let mut rng = Rng(1);
        for _ in 0..500 {
            let (words, count) = (1 + rng.below(150), 1 + rng.below(20));
            let mut mask = [0u64; 3];
            let pointers: Vec<usize> = (0..words).filter(|&word| word == 0 || rng.below(3) == 0).collect();
            pointers.iter().for_each(|word| mask[word / 64] |= 1 << (word % 64));
            let pointer_bytes = pointers.last().unwrap() * 8 + 8;
            let layout = Layout { size: words * 8, pointer_bytes, mask: mask.as_ptr(), ..Layout::of::<u64>(&1) };
            let (bytes, step) = ((count * words + rng.below(words)) * 8, 8 + 8 * rng.below(300));

            let mut seen = Vec::new();
            for offset in (0..bytes).step_by(step) {
                // SAFETY: the layout is alive.
                unsafe { Pattern::of(&layout).for_each_pointer(800, bytes, offset..offset + step, |at| seen.push(at)) };
            }
            let expected =
                (0..count).flat_map(|index| pointers.iter().map(move |word| 800 + (index * words + word) * 8));
            assert_eq!(seen, expected.collect::<Vec<_>>());
        }
    }
}
