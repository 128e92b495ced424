//! `make` and the growth of `append`. Capacities are gc's, since programs can see them.

use crate::go::{self, Pair};
use crate::heap::{self, Layout};
use crate::types::Type;
use crate::values::array_bytes;

#[unsafe(export_name = "runtime.makeslice")]
extern "C" fn make(element: &Layout, len: isize, capacity: isize) -> *mut u8 {
    if array_bytes(element, capacity).is_none() || len as usize > capacity as usize {
        let is_len_at_fault = array_bytes(element, len).is_none();
        go::panic_error(if is_len_at_fault { "makeslice: len out of range" } else { "makeslice: cap out of range" });
    }
    heap::allocate(element, capacity as usize)
}

/// The capacity to ask for: double while small, and easing towards a quarter more.
#[inline]
fn wanted_capacity(new_len: usize, old_capacity: usize) -> usize {
    const DOUBLING_LIMIT: usize = 256;
    if new_len > old_capacity * 2 {
        return new_len;
    }
    if old_capacity < DOUBLING_LIMIT {
        return old_capacity * 2;
    }
    let mut capacity = old_capacity;
    while capacity < new_len {
        capacity += (capacity + 3 * DOUBLING_LIMIT) / 4;
    }
    capacity
}

/// [`wanted_capacity`], raised to fill its size class. The element's size must not be zero.
#[inline]
fn grown_capacity(element: &Layout, new_len: usize, old_capacity: usize) -> Option<usize> {
    let bytes = array_bytes(element, wanted_capacity(new_len, old_capacity) as isize)?;
    let bytes = heap::rounded_size(bytes, element.pointer_bytes != 0);
    Some(if element.size.is_power_of_two() { bytes >> element.size.trailing_zeros() } else { bytes / element.size })
}

/// Moves the first `new_len - added` elements to a larger array. The next `added` have any contents.
#[unsafe(export_name = "runtime.growSlice")]
unsafe extern "C" fn grow(
    old: *const u8,
    new_len: usize,
    old_capacity: usize,
    added: usize,
    element: &Layout,
) -> Pair<*mut u8, usize> {
    let out_of_range = || go::panic_error("growslice: len out of range");
    if new_len > isize::MAX as usize {
        out_of_range();
    }
    if element.size == 0 {
        return Pair(heap::allocate(element, new_len), new_len);
    }
    let Some(capacity) = grown_capacity(element, new_len, old_capacity) else { out_of_range() };
    let (old_len, used_bytes) = (new_len - added, new_len * element.size);
    // SAFETY: the new array holds `capacity` elements, and the old one at least `old_len`.
    unsafe {
        let data = if element.pointer_bytes == 0 {
            allocate_with_zeroed_tail(used_bytes, capacity * element.size)
        } else {
            heap::allocate(element, capacity)
        };
        data.copy_from_nonoverlapping(old, old_len * element.size);
        Pair(data, capacity)
    }
}

/// Pointer-free memory of which the caller will fill the first `filled` bytes.
#[inline]
fn allocate_with_zeroed_tail(filled: usize, bytes: usize) -> *mut u8 {
    let data = heap::allocate_uninit(bytes);
    // SAFETY: the range is inside the new object.
    unsafe { data.add(filled).write_bytes(0, bytes - filled) };
    data
}

/// The data and capacity of a new byte slice whose `len` bytes the caller will fill.
#[inline]
pub fn bytes_to_fill(len: usize) -> Pair<*mut u8, usize> {
    let capacity = if len == 0 { 0 } else { heap::rounded_size(len, false) };
    Pair(allocate_with_zeroed_tail(len, capacity), capacity)
}

/// For `bytealg.MakeNoZero`, whose callers never show what they have not written.
#[unsafe(export_name = "runtime.allocateUninitialized")]
extern "C" fn allocate_uninitialized(len: usize) -> Pair<*mut u8, usize> {
    if len > heap::MAX_ALLOCATION_BYTES {
        go::panic_error("makeslice: len out of range");
    }
    let capacity = if len == 0 { 0 } else { heap::rounded_size(len, false) };
    Pair(heap::allocate_uninit(capacity), capacity)
}

/// For `reflect`: keeps all `old_capacity` elements, and zeroes the rest.
#[unsafe(export_name = "runtime.growZeroed")]
unsafe extern "C" fn grow_zeroed(
    element: &'static Type,
    old: *const u8,
    old_capacity: usize,
    new_len: usize,
) -> Pair<*mut u8, usize> {
    let added = new_len.wrapping_sub(old_capacity);
    // SAFETY: `reflect` passes a slice's array, and asks for more than it holds.
    unsafe {
        let grown = grow(old, new_len, old_capacity, added, element.heap_layout());
        grown.0.add(old_capacity * element.size).write_bytes(0, added * element.size);
        grown
    }
}

/// The checks of `unsafe.Slice`.
#[unsafe(export_name = "reflect.unsafeslice")]
extern "C" fn check_unsafe_slice(element: &Type, data: usize, len: isize) {
    let bytes = usize::try_from(len).ok().and_then(|len| len.checked_mul(element.size));
    if data == 0 && len > 0 {
        go::panic_error("unsafe.Slice: ptr is nil and len is not zero");
    } else if bytes.is_none_or(|bytes| bytes > data.wrapping_neg()) {
        go::panic_error("unsafe.Slice: len out of range");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rand::Rng;

    /// The capacities through which a slice passes when it is appended to one element at a time.
    fn capacities(element: &Layout) -> Vec<usize> {
        core::iter::successors(Some(0), |&old| grown_capacity(element, old + 1, old)).skip(1).take(14).collect()
    }

    #[test]
    fn capacities_are_those_of_gc() {
        assert_eq!(capacities(&Layout::of::<u64>(&0)), [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 848, 1280, 1792, 2560]);
        assert_eq!(
            capacities(&Layout::of::<[u64; 2]>(&1)),
            [1, 2, 4, 8, 16, 32, 71, 143, 303, 591, 1023, 1535, 2560, 3584]
        );
    }

    #[test]
    fn growth_is_sufficient_and_bounded() {
        let mut rng = Rng(3);
        for _ in 0..100_000 {
            let element = Layout { size: 1 + rng.below(300), ..Layout::of::<u8>(&0) };
            let old = rng.draw() as usize >> (34 + rng.below(30));
            let len = old + 1 + (rng.draw() as usize >> (34 + rng.below(30)));
            let capacity = grown_capacity(&element, len, old).unwrap();
            assert!(len <= capacity && capacity <= len * 3 + 8, "{old} -> {len}: {capacity}");
        }
        assert_eq!(grown_capacity(&Layout::of::<u64>(&0), 1 << 46, 0), None);
    }
}
