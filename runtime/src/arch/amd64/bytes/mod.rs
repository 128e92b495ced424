//! Searches and comparisons of bytes with vector instructions.
//!
//! Inputs of a vector or more are covered by whole vectors, of which the last overlaps the one
//! before. Short ones take SSE2 inline, and long ones AVX2 where there is any.

mod memory;
mod vector;

use super::cpu;
use vector::{Avx2, Sse2, Vector};

/// Below two of its vectors, AVX2 does not repay a call and a `vzeroupper`.
const AVX2_LEAST_BYTES: usize = 64;

#[inline(always)]
fn suits_avx2(len: usize) -> bool {
    len >= AVX2_LEAST_BYTES && cpu::has(cpu::AVX2)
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

            #[target_feature(enable = "avx2,bmi1,popcnt")]
            unsafe fn wide($($param: $type),*) -> $result {
                // SAFETY: this runs only where AVX2 is.
                unsafe { body::<Avx2>($($param),*) }
            }

            // SAFETY: the caller vouches for the memory, and `suits_avx2` for the instructions.
            unsafe { if suits_avx2($len) { wide($($param),*) } else { body::<Sse2>($($param),*) } }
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
        if len < Sse2::BYTES {
            lowest(vector::short_matches(data, len, byte))
        } else {
            find_byte_in_vectors(data, len, byte)
        }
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
        if len < Sse2::BYTES {
            vector::short_matches(data, len, byte).count_ones() as usize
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
        if len >= Sse2::BYTES {
            mismatch_in_vectors(left, right, len)
        } else if len == 0 || vector::is_near_page_end(left) || vector::is_near_page_end(right) {
            core::hint::cold_path();
            (0..len).find(|&at| *left.add(at) != *right.add(at))
        } else {
            // One path for every short length, since the lengths of strings are hard to predict.
            lowest(!vector::load_beyond(left).equal(vector::load_beyond(right)).bits() & ((1 << len) - 1))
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
        if places < Sse2::BYTES {
            verify(data, vector::short_matches(data, places, first_byte), needle)
        } else {
            find_in_vectors(data, places, needle)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rand::Rng;
    use core::sync::atomic::Ordering::Relaxed;

    /// Runs `check` on the baseline paths and then with all that this processor has.
    pub(super) fn with_each_feature_set(mut check: impl FnMut()) {
        static EXCLUSIVE: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _guard = EXCLUSIVE.lock();
        cpu::FEATURES.store(0, Relaxed);
        check();
        cpu::detect();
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
}
