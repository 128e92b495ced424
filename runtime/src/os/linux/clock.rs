//! Clocks, read without entering the kernel where it offers a vDSO. They need a large stack.

use super::{machine, syscall};
use crate::os::process;
use core::ffi::{CStr, c_char};
use core::sync::atomic::{AtomicI64, AtomicUsize, Ordering::Relaxed};
use linux_raw_sys::general::{self as sys, __kernel_timespec as Timespec};
use linux_raw_sys::{auxvec, elf};

static CLOCK_GETTIME: AtomicUsize = AtomicUsize::new(0);

pub fn init() {
    // SAFETY: the kernel maps a well-formed image at this address.
    let function = process::auxiliary(auxvec::AT_SYSINFO_EHDR as usize)
        .filter(|&image| image != 0)
        .and_then(|image| unsafe { find_symbol(image, machine::CLOCK_GETTIME_SYMBOL) });
    CLOCK_GETTIME.store(function.unwrap_or(0), Relaxed);
}

/// `image` must be a shared object that is mapped whole.
unsafe fn find_symbol(image: usize, name: &CStr) -> Option<usize> {
    // SAFETY: every address below comes from the image's own tables.
    unsafe {
        let header = &*(image as *const elf::Elf_Ehdr);
        let segments =
            core::slice::from_raw_parts((image + header.e_phoff) as *const elf::Elf_Phdr, header.e_phnum.into());
        let segment = |kind| segments.iter().find(|segment| segment.p_type == kind);
        let load = segment(elf::PT_LOAD)?;
        let bias = (image + load.p_offset).wrapping_sub(load.p_vaddr);
        let dynamic = (image + segment(elf::PT_DYNAMIC)?.p_offset) as *const [usize; 2];
        let table = |tag| {
            let mut entries = (0..).map(|index| *dynamic.add(index)).take_while(|entry| entry[0] != elf::DT_NULL);
            entries.find(|entry| entry[0] == tag).map(|entry| bias.wrapping_add(entry[1]))
        };
        let (symbols, names) = (table(elf::DT_SYMTAB)?, table(elf::DT_STRTAB)?);
        // Only the classic hash table states the count. Without it, the names follow the symbols.
        let count = table(elf::DT_HASH).map_or(names.saturating_sub(symbols) / size_of::<elf::Elf_Sym>(), |hash| {
            *(hash as *const u32).add(1) as usize
        });
        core::slice::from_raw_parts(symbols as *const elf::Elf_Sym, count)
            .iter()
            .find(|symbol| CStr::from_ptr((names + symbol.st_name as usize) as *const c_char) == name)
            .map(|symbol| bias.wrapping_add(symbol.st_value))
    }
}

#[inline]
fn read(clock: u32) -> Timespec {
    let mut time = Timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: both forms fill `time`, and the address is that of the vDSO's function.
    unsafe {
        match CLOCK_GETTIME.load(Relaxed) {
            0 => _ = syscall!(__NR_clock_gettime, clock, &raw mut time),
            function => core::mem::transmute::<usize, extern "C" fn(u32, &mut Timespec)>(function)(clock, &mut time),
        }
    }
    time
}

#[inline]
fn nanos(clock: u32) -> i64 {
    let time = read(clock);
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}

#[inline]
pub fn monotonic_nanos() -> i64 {
    nanos(sys::CLOCK_MONOTONIC)
}

pub fn process_cpu_nanos() -> i64 {
    nanos(sys::CLOCK_PROCESS_CPUTIME_ID)
}

/// Seconds and nanoseconds since 1970.
#[inline]
pub fn wall() -> (i64, i64) {
    let time = read(sys::CLOCK_REALTIME);
    (time.tv_sec, time.tv_nsec)
}

/// How far the wall clock is ahead of the monotonic one. The two run at the same rate, and their coarse forms,
/// which change at the kernel's ticks and when the time is set, differ by the same amount and cost far less to read.
#[inline]
fn wall_offset() -> Option<i64> {
    // They add up to the coarse wall clock only if they belong together and are up to date.
    static LAST_TICK: AtomicI64 = AtomicI64::new(-1);
    static OFFSET: AtomicI64 = AtomicI64::new(0);
    let (tick, offset) = (LAST_TICK.load(Relaxed), OFFSET.load(Relaxed));
    if tick.wrapping_add(offset) == nanos(sys::CLOCK_REALTIME_COARSE) {
        return Some(offset);
    }
    let tick = nanos(sys::CLOCK_MONOTONIC_COARSE);
    let offset = nanos(sys::CLOCK_REALTIME_COARSE) - tick;
    (tick > 0 && tick == nanos(sys::CLOCK_MONOTONIC_COARSE)).then(|| {
        LAST_TICK.store(tick, Relaxed);
        OFFSET.store(offset, Relaxed);
        offset
    })
}

/// [`wall`] and [`monotonic_nanos`], for little more than the price of one.
#[inline]
pub fn wall_and_monotonic() -> ((i64, i64), i64) {
    let (offset, monotonic) = (wall_offset(), monotonic_nanos());
    let split = |nanos: i64| (nanos.div_euclid(1_000_000_000), nanos.rem_euclid(1_000_000_000));
    (offset.map_or_else(wall, |offset| split(monotonic + offset)), monotonic)
}

#[test]
fn the_derived_wall_clock_lies_between_two_readings() {
    let started = monotonic_nanos();
    while monotonic_nanos() - started < 50_000_000 {
        let readings = [wall(), wall_and_monotonic().0, wall()];
        assert!(readings.is_sorted(), "{readings:?}");
    }
}
