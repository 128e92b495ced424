//! The fast paths of allocation.

use super::class::{self, FIRST_HEADED, FIRST_PLAIN, FIRST_SHAPED, MAX_PREZEROED_BYTES};
use super::layout::{Layout, Pattern};
use super::refill::{allocate_large, refill};
use super::size_class::{self, HEADER_BYTES, MAX_BYTES_BESIDE_HEADER, MAX_SMALL_BYTES};
use super::{ZERO_BASE, space::Kind};
use crate::sched::thread;
use llgo_abi::Shape;

/// `class` must exist and have slots of `slot_bytes`.
#[inline(always)]
unsafe fn bump(class: usize, slot_bytes: usize) -> *mut u8 {
    // SAFETY: the caller vouches for the class.
    unsafe { thread::cursors().get(class) }.bump(slot_bytes).unwrap_or_else(|| refill(class)) as *mut u8
}

/// `bytes` is from 1 to [`MAX_SMALL_BYTES`].
#[inline(always)]
fn allocate_plain(bytes: usize) -> *mut u8 {
    let (index, slot_bytes) = size_class::lookup(bytes);
    // SAFETY: there is a plain class for each size.
    unsafe { bump(FIRST_PLAIN + index, slot_bytes) }
}

#[inline(never)]
fn allocate_unusual_bytes(bytes: usize, zeroed: bool) -> *mut u8 {
    match bytes {
        0 => (&raw const ZERO_BASE).cast_mut().cast(),
        1..=MAX_SMALL_BYTES => {
            let object = allocate_plain(bytes);
            if zeroed {
                // SAFETY: the slot is ours and at least this large.
                unsafe { object.write_bytes(0, bytes) };
            }
            object
        }
        _ => allocate_large(bytes, Kind::Plain, 0, zeroed),
    }
}

/// Zeroed memory that will hold no pointers.
#[inline]
pub fn allocate_bytes(bytes: usize) -> *mut u8 {
    if (1..=MAX_PREZEROED_BYTES).contains(&bytes) { allocate_plain(bytes) } else { allocate_unusual_bytes(bytes, true) }
}

/// Memory that will hold no pointers, with any contents.
#[inline]
pub fn allocate_uninit(bytes: usize) -> *mut u8 {
    if (1..=MAX_SMALL_BYTES).contains(&bytes) { allocate_plain(bytes) } else { allocate_unusual_bytes(bytes, false) }
}

/// `count` zeroed values. The caller has checked that their size does not overflow. Never null.
#[inline]
pub fn allocate(layout: &Layout, count: usize) -> *mut u8 {
    let bytes = layout.size * count;
    if layout.pointer_bytes == 0 || bytes == 0 {
        return allocate_bytes(bytes);
    }
    let pattern = Pattern::of(layout);
    let (index, slot_bytes) = if bytes <= MAX_BYTES_BESIDE_HEADER {
        let (index, size) = size_class::lookup(bytes);
        (index, size + HEADER_BYTES)
    } else if bytes <= MAX_SMALL_BYTES - HEADER_BYTES {
        size_class::lookup(bytes + HEADER_BYTES)
    } else {
        return allocate_large(bytes, Kind::LargeArray, pattern.0, true);
    };
    // SAFETY: there is a headed class for each size, with slots as computed above.
    unsafe {
        let slot = bump(FIRST_HEADED + index, slot_bytes);
        slot.cast::<Pattern>().write(pattern);
        slot.add(HEADER_BYTES)
    }
}

#[unsafe(export_name = "runtime.allocShape")]
extern "C" fn allocate_shape(shape: &Shape) -> *mut u8 {
    let index = (&raw const *shape as usize - class::shapes().as_ptr() as usize) / size_of::<Shape>();
    // SAFETY: there is a class for each shape.
    unsafe { bump(FIRST_SHAPED + index, shape.size) }
}

#[unsafe(export_name = "runtime.newobject")]
extern "C" fn new_object(layout: &Layout) -> *mut u8 {
    allocate(layout, 1)
}
