//! Small facts and services that the standard library asks of the runtime.

use crate::go::{GoString, Pair, export_as};
use crate::{os, rand, sched};

export_as!(["internal/runtime/maps.rand"] fn() -> u64 { rand::next() });
export_as!(["runtime.randn"] fn(bound: u32) -> u32 { rand::below(bound as usize) as u32 });

export_as!(["syscall.Getpagesize"] fn() -> usize { os::process::page_size() });
export_as!(["syscall.Exit"] fn(status: isize) -> ! { sched::exit_program(status as i32) });

/// Stores as many of the strings as there is room for, and counts them all.
unsafe fn list(strings: impl ExactSizeIterator<Item = &'static [u8]>, to: *mut GoString, room: usize) -> usize {
    let count = strings.len();
    // SAFETY: the caller vouches for the room. The strings are outside the heap.
    unsafe { crate::go::slice_mut(to, room) }.iter_mut().zip(strings).for_each(|(slot, text)| *slot = text.into());
    count
}

export_as!(["runtime.listArguments"] fn(to: *mut GoString, room: usize) -> usize {
    // SAFETY: the arguments come from a slice.
    unsafe { list(os::process::arguments(), to, room) }
});

export_as!(["runtime.listEnvironment"] fn(to: *mut GoString, room: usize) -> usize {
    // SAFETY: the arguments come from a slice.
    unsafe { list(os::process::environment(), to, room) }
});

export_as!(["runtime.startupVariable"] fn(name: GoString) -> GoString {
    // SAFETY: the caller keeps the string alive.
    core::str::from_utf8(unsafe { name.bytes() }).ok().and_then(os::process::variable).unwrap_or_default().into()
});

export_as!(["runtime.auxiliaryVector"] fn() -> Pair<*const usize, usize> {
    let words = os::process::auxiliary_vector();
    Pair(words.as_ptr(), words.len())
});

/// Each small integer at its own index, so that a reference to one needs no allocation.
pub static SMALL_INTEGERS: [u64; 256] = {
    let mut integers = [0; 256];
    let mut index = 0;
    while index < integers.len() {
        integers[index] = index as u64;
        index += 1;
    }
    integers
};

export_as!(["runtime.getStaticuint64s"] fn() -> &'static [u64; 256] { &SMALL_INTEGERS });

/// Where gc's linker records the checksum of the FIPS 140 module. Ours is empty, so a program
/// that is started in FIPS mode says that it has no checksum, and stops.
#[unsafe(export_name = "go:fipsinfo")]
static FIPS_RECORD: [u64; 15] = [0; 15];
