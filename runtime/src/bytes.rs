//! Searches and comparisons of bytes with vector instructions.
//!
//! Inputs of a vector or more are covered by whole vectors, of which the last overlaps the one
//! before. Short ones take sixteen bytes at a time, inline, and long ones wider vectors where there are any.

use crate::arch::vector::{self, Narrow, load_beyond};

/// Every method needs its width's instructions, and `load` a whole vector of memory.
pub trait Vector: Copy {
    const BYTES: usize;
    unsafe fn load(data: *const u8) -> Self;
    unsafe fn splat(byte: u8) -> Self;
    /// All ones in the lanes that are equal.
    unsafe fn equal(self, other: Self) -> Self;
    unsafe fn and(self, other: Self) -> Self;
    unsafe fn or(self, other: Self) -> Self;
    unsafe fn not(self) -> Self;
    /// The top bit of each lane.
    unsafe fn bits(self) -> u32;
}

const SMALLEST_PAGE_BYTES: usize = 4096;

/// Whether a vector that starts at `data` would reach into the next page.
#[inline(always)]
fn is_near_page_end(data: *const u8) -> bool {
    data as usize % SMALLEST_PAGE_BYTES > SMALLEST_PAGE_BYTES - Narrow::BYTES
}

/// A bit for each of `len` bytes, fewer than sixteen, that equals `byte`.
#[inline(always)]
unsafe fn short_matches(data: *const u8, len: usize, byte: u8) -> u32 {
    if len == 0 {
        return 0;
    }
    // Near the end of a page the vector ends with the data, and elsewhere it starts with it.
    let before = if is_near_page_end(data) { Narrow::BYTES - len } else { 0 };
    // SAFETY: the load touches only pages that hold some of the data, and the other lanes are masked off.
    unsafe { load_beyond(data.wrapping_sub(before)).equal(Narrow::splat(byte)).bits() >> before & ((1 << len) - 1) }
}

#[inline(always)]
fn lowest(bits: u32) -> Option<usize> {
    (bits != 0).then(|| bits.trailing_zeros() as usize)
}

/// The first index below `len`, which is at least a vector, whose lane `test` sets.
/// `test` is given the offsets of whole vectors.
#[inline(always)]
unsafe fn first_lane<V: Vector>(len: usize, test: impl Fn(usize) -> V) -> Option<usize> {
    let mut at = 0;
    // SAFETY: the caller vouches for the instructions.
    unsafe {
        if let Some(lane) = lowest(test(0).bits()) {
            return Some(lane);
        }
        at += V::BYTES;
        while at + 4 * V::BYTES <= len {
            let pair = |at: usize| test(at).or(test(at + V::BYTES));
            if pair(at).or(pair(at + 2 * V::BYTES)).bits() != 0 {
                break;
            }
            at += 4 * V::BYTES;
        }
        while at < len {
            let start = at.min(len - V::BYTES);
            if let Some(lane) = lowest(test(start).bits()) {
                return Some(start + lane);
            }
            at += V::BYTES;
        }
    }
    None
}

/// Defines `$name`, which runs `$body` with `V` as the widest vector that suits `$len` bytes.
macro_rules! with_widest_vector {
    ($(#[$doc:meta])* fn $name:ident[$len:ident]($($param:ident: $type:ty),*) -> $result:ty $body:block) => {
        $(#[$doc])*
        #[inline(always)]
        unsafe fn $name($($param: $type),*) -> $result {
            #[inline(always)]
            unsafe fn body<V: Vector>($($param: $type),*) -> $result $body

            // SAFETY: the caller vouches for the memory.
            unsafe { vector::with_widest!($len, body($($param: $type),*) -> $result) }
        }
    };
}

with_widest_vector! {
    fn find_byte_in_vectors[len](data: *const u8, len: usize, byte: u8) -> Option<usize> {
        // SAFETY: `first_lane` stays within `len`.
        unsafe { first_lane(len, |at| V::load(data.add(at)).equal(V::splat(byte))) }
    }
}

/// `data` must point at `len` bytes.
#[inline(always)]
pub unsafe fn find_byte(data: *const u8, len: usize, byte: u8) -> Option<usize> {
    // SAFETY: each path gets the lengths that it handles.
    unsafe {
        if len < Narrow::BYTES { lowest(short_matches(data, len, byte)) } else { find_byte_in_vectors(data, len, byte) }
    }
}

with_widest_vector! {
    fn count_in_vectors[len](data: *const u8, len: usize, byte: u8) -> usize {
        // SAFETY: each vector lies within `len`, which is at least one.
        let matches = |at: usize| unsafe { V::load(data.add(at)).equal(V::splat(byte)).bits() };
        let mut count = (u64::from(matches(len - V::BYTES)) >> (V::BYTES - len % V::BYTES)).count_ones() as usize;
        for index in 0..len / V::BYTES {
            count += matches(index * V::BYTES).count_ones() as usize;
        }
        count
    }
}

/// `data` must point at `len` bytes.
#[inline]
pub unsafe fn count_byte(data: *const u8, len: usize, byte: u8) -> usize {
    // SAFETY: each path gets the lengths that it handles.
    unsafe {
        if len < Narrow::BYTES {
            short_matches(data, len, byte).count_ones() as usize
        } else {
            count_in_vectors(data, len, byte)
        }
    }
}

with_widest_vector! {
    fn mismatch_in_vectors[len](left: *const u8, right: *const u8, len: usize) -> Option<usize> {
        // SAFETY: `first_lane` stays within `len`.
        unsafe { first_lane(len, |at| V::load(left.add(at)).equal(V::load(right.add(at))).not()) }
    }
}

/// The first index at which two ranges of `len` bytes differ.
#[inline(always)]
pub unsafe fn mismatch(left: *const u8, right: *const u8, len: usize) -> Option<usize> {
    // SAFETY: the loads lie within `len`, or in the pages where the ranges start with the rest masked off.
    unsafe {
        if len >= Narrow::BYTES {
            mismatch_in_vectors(left, right, len)
        } else if len == 0 {
            None
        } else if is_near_page_end(left) || is_near_page_end(right) {
            core::hint::cold_path();
            (0..len).find(|&at| *left.add(at) != *right.add(at))
        } else {
            // One path for every short length, since the lengths of strings are hard to predict.
            lowest(!load_beyond(left).equal(load_beyond(right)).bits() & ((1 << len) - 1))
        }
    }
}

/// The first of the `candidates`, as bits, at which `needle` follows `data`.
#[inline(always)]
unsafe fn verify(data: *const u8, mut candidates: u32, needle: &[u8]) -> Option<usize> {
    while let Some(at) = lowest(candidates) {
        // SAFETY: the caller offers only places where the needle would fit.
        if unsafe { mismatch(data.add(at), needle.as_ptr(), needle.len()) }.is_none() {
            return Some(at);
        }
        candidates &= candidates - 1;
    }
    None
}

with_widest_vector! {
    /// Tries the `places`, at least a vector of them, where the needle's first and last bytes both match.
    fn find_in_vectors[places](data: *const u8, places: usize, needle: &[u8]) -> Option<usize> {
        let last = needle.len() - 1;
        let mut at = 0;
        // SAFETY: the needle fits at each place.
        unsafe {
            let (first_byte, last_byte) = (V::splat(needle[0]), V::splat(needle[last]));
            while at < places {
                let start = data.add(at.min(places - V::BYTES));
                let candidates = V::load(start).equal(first_byte).and(V::load(start.add(last)).equal(last_byte));
                if let Some(lane) = verify(start, candidates.bits(), needle) {
                    return Some(start.offset_from_unsigned(data) + lane);
                }
                at += V::BYTES;
            }
        }
        None
    }
}

/// The first place of a needle. The worst case is the product of the lengths, so it should be short.
pub fn find(text: &[u8], needle: &[u8]) -> Option<usize> {
    let Some(&first_byte) = needle.first() else { return Some(0) };
    let (data, places) = (text.as_ptr(), text.len().checked_sub(needle.len())? + 1);
    // SAFETY: the needle fits at each of the places.
    unsafe {
        if places < Narrow::BYTES {
            let last = needle.len() - 1;
            let ends = short_matches(data.add(last), places, needle[last]);
            verify(data, short_matches(data, places, first_byte) & ends, needle)
        } else {
            find_in_vectors(data, places, needle)
        }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::rand::Rng;

    /// Runs `check` on the baseline paths and then with all that this processor has.
    pub(crate) fn with_each_feature_set(mut check: impl FnMut()) {
        static EXCLUSIVE: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _guard = EXCLUSIVE.lock();
        crate::arch::cpu::forget();
        check();
        crate::arch::cpu::detect();
        check();
    }

    #[test]
    fn searches_agree_with_plain_loops() {
        let mut rng = Rng(5);
        // Spans several pages, so that short loads meet the ends of some.
        let arena: Vec<u8> = (0..20_000).map(|index| rng.below(2 + index / 100) as u8).collect();
        with_each_feature_set(|| {
            for _ in 0..200_000 {
                let longest = [20, 80, 600][rng.below(3)];
                let text = &arena[rng.below(19_000)..][..rng.below(longest)];
                let (data, len, byte) = (text.as_ptr(), text.len(), rng.below(8) as u8);
                let needle = &arena[text.as_ptr() as usize - arena.as_ptr() as usize + rng.below(len + 9)..]
                    [..1 + rng.below(40)];
                let mut other = text.to_vec();
                let changed = Some(rng.below(len * 2)).filter(|&at| at < len).inspect(|&at| other[at] ^= 0x40);
                // SAFETY: the slices cover the bytes.
                unsafe {
                    assert_eq!(find_byte(data, len, byte), text.iter().position(|&each| each == byte));
                    assert_eq!(count_byte(data, len, byte), text.iter().filter(|&&each| each == byte).count());
                    assert_eq!(mismatch(data, other.as_ptr(), len), changed);
                }
                assert_eq!(find(text, needle), text.windows(needle.len()).position(|window| window == needle));
            }
        });
    }

    unsafe extern "C" {
        fn llgo_move_bytes(to: *mut u8, from: *const u8, len: usize) -> *mut u8;
        fn llgo_set_bytes(to: *mut u8, byte: i32, len: usize) -> *mut u8;
    }

    #[test]
    fn moves_and_fills_agree_with_the_c_library() {
        let mut rng = Rng(9);
        let pattern: Vec<u8> = (0..12_000).map(|_| rng.draw() as u8).collect();
        with_each_feature_set(|| {
            for round in 0..60_000 {
                let (longest, farthest) = ([40, 300, 5000][round % 3], [10, 200, 6000][round / 3 % 3]);
                let (len, from, to) = (rng.below(longest), rng.below(farthest), rng.below(farthest));
                let (mut actual, mut expected) = (pattern.clone(), pattern.clone());
                let base = actual.as_mut_ptr();
                expected.copy_within(from..from + len, to);
                // SAFETY: both ranges lie in the vector.
                unsafe { assert_eq!(llgo_move_bytes(base.add(to), base.add(from), len), base.add(to)) };
                assert!(actual == expected, "{len} bytes from {from} to {to}");
                expected[from..from + len].fill(round as u8);
                // SAFETY: as above.
                unsafe { assert_eq!(llgo_set_bytes(base.add(from), round as i32, len), base.add(from)) };
                assert!(actual == expected, "{len} bytes at {from}");
            }
        });
    }
}
