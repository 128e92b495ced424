//! Allocating, copying and clearing values whose type is known only at run time.

use crate::go::{self, export_as};
use crate::heap::{self, Layout};
use crate::types::Type;

/// Copies one value. The two may overlap.
#[inline]
pub unsafe fn copy(layout: &Layout, to: *mut u8, from: *const u8) {
    // SAFETY: the caller vouches for a value at each address. The commonest sizes avoid a call.
    unsafe {
        match layout.size {
            0 => {}
            8 => to.copy_from(from, 8),
            16 => to.copy_from(from, 16),
            size => to.copy_from(from, size),
        }
    }
}

#[inline]
pub unsafe fn clear(layout: &Layout, at: *mut u8) {
    // SAFETY: the caller vouches for a value there.
    unsafe {
        match layout.size {
            0 => {}
            8 => at.write_bytes(0, 8),
            16 => at.write_bytes(0, 16),
            size => at.write_bytes(0, size),
        }
    }
}

/// The size of `count` values, if there can be that many.
#[inline]
pub fn array_bytes(layout: &Layout, count: isize) -> Option<usize> {
    usize::try_from(count).ok()?.checked_mul(layout.size).filter(|&bytes| bytes <= heap::MAX_ALLOCATION_BYTES)
}

export_as!([
    "reflect.unsafe_New",
    "internal/reflectlite.unsafe_New",
    "internal/runtime/maps.newobject",
] fn(type_: &'static Type) -> *mut u8 {
    heap::allocate(type_.heap_layout(), 1)
});

export_as!(["reflect.unsafe_NewArray", "internal/runtime/maps.newarray"] fn(type_: &'static Type, count: isize) -> *mut u8 {
    if array_bytes(type_, count).is_none() {
        go::panic_plain("runtime: allocation size out of range");
    }
    heap::allocate(type_.heap_layout(), count as usize)
});

export_as!([
    "runtime.typedmemmove",
    "reflect.typedmemmove",
    "internal/reflectlite.typedmemmove",
    "internal/runtime/maps.typedmemmove",
] fn(type_: &Type, to: *mut u8, from: *const u8) {
    // SAFETY: the library passes two values of the type.
    unsafe { copy(type_, to, from) }
});

export_as!(["reflect.typedmemclr", "internal/runtime/maps.typedmemclr"] fn(type_: &Type, at: *mut u8) {
    // SAFETY: the library passes a value of the type.
    unsafe { clear(type_, at) }
});

#[unsafe(export_name = "reflect.typedmemclrpartial")]
unsafe extern "C" fn clear_part(_type: &Type, at: *mut u8, _offset: usize, bytes: usize) {
    // SAFETY: `at` is the start of the part, which lies inside a value.
    unsafe { at.write_bytes(0, bytes) }
}

#[unsafe(export_name = "reflect.typedarrayclear")]
unsafe extern "C" fn clear_array(element: &Type, at: *mut u8, count: usize) {
    // SAFETY: `reflect` passes a slice's data and length.
    unsafe { at.write_bytes(0, count * element.size) }
}

/// `reflect` uses it only for bytes without pointers, and for the frames of calls in progress.
#[unsafe(export_name = "reflect.memmove")]
unsafe extern "C" fn move_bytes(to: *mut u8, from: *const u8, bytes: usize) {
    // SAFETY: `reflect` passes two ranges of that size.
    unsafe { to.copy_from(from, bytes) }
}

/// The builtin `copy`.
#[unsafe(export_name = "reflect.typedslicecopy")]
unsafe extern "C" fn copy_slice(
    element: &Type,
    to: *mut u8,
    to_len: usize,
    _to_capacity: usize,
    from: *const u8,
    from_len: usize,
) -> usize {
    let count = to_len.min(from_len);
    // SAFETY: both slices have that many elements.
    unsafe { to.copy_from(from, count * element.size) };
    count
}
