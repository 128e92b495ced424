//! C function pointers for Go func values. Each is a trampoline that supplies the value to a shim for its signature.

use crate::lock::RawLock;
use crate::{arch, go, heap};
use core::sync::atomic::{AtomicUsize, Ordering::*};

pub const CAPACITY: usize = 4096;

#[repr(C)]
pub struct Slot {
    value: AtomicUsize,
    shim: AtomicUsize,
}

/// A hash table that only grows.
pub static SLOTS: [Slot; CAPACITY] = [const { Slot { value: AtomicUsize::new(0), shim: AtomicUsize::new(0) } }; _];
static INSERTING: RawLock = RawLock::new();

/// A func value outside the heap has captured nothing, so a program has only so many.
#[unsafe(export_name = "runtime.functionForC")]
extern "C" fn function_for_c(value: usize, shim: usize) -> usize {
    if value == 0 {
        return 0;
    } else if heap::contains(value) {
        go::panic_error("a func value that has captured variables cannot become a C function pointer");
    }
    for index in (0..CAPACITY).map(|step| (value / 8 + step) % CAPACITY) {
        let slot = &SLOTS[index];
        if slot.value.load(Acquire) == 0 {
            INSERTING.lock();
            if slot.value.load(Relaxed) == 0 {
                slot.shim.store(shim, Relaxed);
                slot.value.store(value, Release);
            }
            INSERTING.unlock();
        }
        if slot.value.load(Acquire) == value && slot.shim.load(Relaxed) == shim {
            return arch::trampolines as *const () as usize + index * arch::TRAMPOLINE_BYTES;
        }
    }
    go::panic_error("more than 4096 Go functions have become C function pointers")
}
