//! The heap profile: a sample of the allocations, counted by call stack and size.
//!
//! Each allocated byte is a trial, as in gc, and pprof scales the counts on that basis. The fast path
//! knows nothing of this. A refill draws how many objects go by before the next sample, and ends the
//! cursor's run there. Trials are independent, so a draw that a collection cuts short is simply forgotten.
//!
//! A program that has no way to read the profile takes no samples.

use super::{mark::Marker, stats};
use crate::profile::DEPTH;
use crate::traceback::{self, Calls, Pc};
use crate::{lock::Lock, rand, stack::on_system_stack};
use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};
use core::sync::atomic::{AtomicIsize, Ordering::Relaxed};

/// `runtime.heapRecord`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Record {
    stack: usize,
    depth: usize,
    object_bytes: usize,
    allocated: usize,
    freed: usize,
}

struct Profile {
    /// As of the last collection, so that what is allocated and not freed was live then.
    records: Vec<Record>,
    indices: BTreeMap<(&'static [Pc], usize), usize>,
    /// The address and record of each sampled object that has not been freed.
    objects: Vec<(usize, usize)>,
    /// How many of those the records count.
    counted: usize,
}

static PROFILE: Lock<Profile> =
    Lock::new(Profile { records: Vec::new(), indices: BTreeMap::new(), objects: Vec::new(), counted: 0 });

/// Only the reader refers to this, so the linker keeps it in just the programs that can read the profile.
#[cfg_attr(target_os = "linux", unsafe(link_section = ".data.heap_profile"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__heap_profile"))]
static mut READER_IS_LINKED: u8 = 1;

unsafe extern "C" {
    #[link_name = "runtime.MemProfileRate"]
    safe static RATE: AtomicIsize;
    #[cfg_attr(target_os = "linux", link_name = "go:heap_profile.start")]
    #[cfg_attr(target_os = "macos", link_name = "\x01section$start$__DATA$__heap_profile")]
    static MARK_START: u8;
    #[cfg_attr(target_os = "linux", link_name = "go:heap_profile.end")]
    #[cfg_attr(target_os = "macos", link_name = "\x01section$end$__DATA$__heap_profile")]
    static MARK_END: u8;
}

#[inline]
pub fn is_on() -> bool {
    (&raw const MARK_START).addr() < (&raw const MARK_END).addr() && RATE.load(Relaxed) > 0
}

/// How many objects of this size go by before one is sampled.
pub fn draw_gap(object_bytes: usize) -> usize {
    let rate = RATE.load(Relaxed);
    if rate == 1 {
        return 0;
    }
    let uniform = ((rand::next() >> 11) + 1) as f64 / (1u64 << 53) as f64;
    (-libm::log(uniform) * rate as f64) as usize / object_bytes
}

/// Adds an object that the running goroutine has just been given.
#[cold]
#[inline(never)]
pub fn add(object: usize, object_bytes: usize) {
    let calls = Calls::here();
    on_system_stack(|| {
        let mut buffer = [Pc(0); DEPTH];
        let depth = traceback::record(calls, 0, &mut buffer);
        let mut profile = PROFILE.lock();
        let known: &BTreeMap<(&[Pc], usize), usize> = &profile.indices;
        let index = known.get(&(&buffer[..depth], object_bytes)).copied().unwrap_or_else(|| {
            let (stack, index): (&[Pc], _) = (Box::leak(buffer[..depth].into()), profile.records.len());
            profile.records.push(Record {
                stack: stack.as_ptr() as usize,
                depth,
                object_bytes,
                allocated: 0,
                freed: 0,
            });
            profile.indices.insert((stack, object_bytes), index);
            index
        });
        profile.objects.push((object, index));
    });
}

impl Profile {
    fn count_new_objects(&mut self) {
        self.objects[self.counted..].iter().for_each(|&(_, index)| self.records[index].allocated += 1);
        self.counted = self.objects.len();
    }
}

/// Brings the records up to date, once a collection has marked all that stays.
pub fn count_survivors(marker: &Marker) {
    let profile = &mut *PROFILE.lock();
    profile.count_new_objects();
    let dead = profile.objects.extract_if(.., |&mut (object, _)| marker.has_missed(object));
    dead.for_each(|(_, index)| profile.records[index].freed += 1);
    profile.counted = profile.objects.len();
}

/// False past the last record. Until the first collection, every object counts as live.
#[unsafe(export_name = "runtime.readHeapRecord")]
extern "C" fn read_record(index: usize, result: &mut Record) -> bool {
    // SAFETY: nothing writes to it.
    unsafe { (&raw const READER_IS_LINKED).read_volatile() };
    on_system_stack(|| {
        let mut profile = PROFILE.lock();
        if index == 0 && stats::collections() == 0 {
            profile.count_new_objects();
        }
        profile.records.get(index).map(|record| *result = *record).is_some()
    })
}
