//! Stack segments and their reuse.
//!
//! Segments are objects of the Go heap that only a goroutine's stack keeps alive. Free lists hold those of
//! finished goroutines until the next collection, which drops the lists and so frees the memory for any use.

use super::{RESERVE_BYTES, on_system_stack};
use crate::fatal::fatal;
use crate::pool::{LocalPool, Pool};
use crate::sched::{self, Goroutine, thread};
use crate::{heap, os};
use core::cell::Cell;
use core::ops::Range;

/// They double through the sizes that thousands of a server's goroutines reach, and then grow faster. The small
/// ones are not powers of two, or the tops of all stacks would compete for the same few sets of the cache.
const SIZES: [usize; 12] = {
    let [first, second, third, fourth] = heap::STACK_SLOT_BYTES;
    [first, second, third, fourth, 64 << 10, 128 << 10, 512 << 10, 2 << 20, 8 << 20, 32 << 20, 128 << 20, 512 << 20]
};
/// Sizes below this index are kept for each processor.
const LOCAL_SIZES: usize = heap::STACK_SLOT_BYTES.len();
/// Growth stops here unless one frame needs more, to bound what a deep stack takes beyond its need.
const LARGEST_STEP: usize = 9;

/// Like a C program's. Pages that it never touches cost nothing.
const MAIN_BYTES: usize = 8 << 20;

/// The lowest word of each segment in stress mode.
const CANARY: u64 = 0x5afe_57ac_c0de_d00d;

/// The header at the top of a segment. Frames start just below it.
#[repr(C, align(16))]
pub struct Segment {
    pub limit: usize,
    pub older: Option<&'static Segment>,
    pub newer: Cell<Option<&'static Segment>>,
    /// The end of the frames in the older segment, while this one is in use.
    pub older_stack_pointer: Cell<usize>,
    /// The size of this segment and all older ones.
    pub chain_bytes: usize,
    /// An index into [`SIZES`], or `None` for memory from outside the heap.
    size: Option<u8>,
}

/// A processor's free segments.
#[derive(Default)]
pub struct Local([LocalPool; LOCAL_SIZES]);

static FREE: [Pool; SIZES.len()] = [const { Pool::new() }; SIZES.len()];

impl Segment {
    /// The memory must be unused, and stay so but for this segment.
    #[inline]
    unsafe fn place(start: usize, bytes: usize, size: Option<u8>, older: Option<&'static Self>) -> &'static Self {
        let header = (start + bytes - size_of::<Self>()) as *mut Self;
        let chain_bytes = bytes + older.map_or(0, |older| older.chain_bytes);
        let (newer, older_stack_pointer) = Default::default();
        // SAFETY: both ends are inside the memory, whose size is a multiple of the header's alignment.
        unsafe {
            if heap::stress::is_on() {
                (start as *mut u64).write(CANARY);
            }
            header.write(Self { limit: start + RESERVE_BYTES, older, newer, older_stack_pointer, chain_bytes, size });
            &*header
        }
    }

    #[inline]
    fn obtain(size: usize, older: Option<&'static Self>) -> &'static Self {
        // SAFETY: this thread holds the processor, and nothing below uses its segments.
        let free = match unsafe { &mut *thread::processor().segments.get() }.0.get_mut(size) {
            Some(local) => FREE[size].take(local),
            None => FREE[size].take_shared(),
        };
        let start = free.unwrap_or_else(|| on_system_stack(|| heap::allocate_stack(size, SIZES[size])));
        // SAFETY: the memory was free.
        unsafe { Self::place(start, SIZES[size], Some(size as u8), older) }
    }

    /// The memory below the header.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.limit - RESERVE_BYTES..&raw const *self as usize
    }

    pub fn and_older(&'static self) -> impl Iterator<Item = &'static Self> {
        core::iter::successors(Some(self), |segment| segment.older)
    }

    pub(super) fn check_canary(&self) {
        // SAFETY: the word is the segment's first.
        if unsafe { (self.range().start as *const u64).read() } != CANARY {
            fatal("code without a stack check ran past the reserve");
        }
    }

    /// Replaces the newer segments by one with `needed` bytes above its limit.
    pub(super) fn attach_newer(&'static self, needed: usize) {
        release_from(self.newer.take());
        let step = self.size.map_or(LARGEST_STEP, |size| LARGEST_STEP.min(usize::from(size) + 1));
        let size = (step..SIZES.len()).find(|&size| SIZES[size] >= needed + RESERVE_BYTES + size_of::<Self>());
        self.newer.set(Some(Self::obtain(size.unwrap_or_else(|| fatal("stack overflow")), Some(self))));
    }
}

/// The size of first segments. While goroutines are few they get room enough never to grow,
/// at a cost of at most 10 MiB in all; a crowd gets the smallest.
#[inline]
fn first_size() -> usize {
    match sched::rough_goroutine_count() {
        ..=96 => 3,
        97..=1024 => 1,
        _ => 0,
    }
}

pub fn first_segment_bytes() -> usize {
    SIZES[first_size()]
}

#[inline]
pub fn attach_first(goroutine: &Goroutine) {
    goroutine.segment.set(Some(Segment::obtain(first_size(), None)));
}

pub fn attach_main(goroutine: &Goroutine) {
    let start = os::memory::map_sparse(MAIN_BYTES).unwrap_or_else(|| fatal("runtime: out of memory"));
    // SAFETY: the mapping is new and stays.
    goroutine.segment.set(Some(unsafe { Segment::place(start, MAIN_BYTES, None, None) }));
}

#[inline]
fn release_from(mut next: Option<&'static Segment>) {
    // SAFETY: this thread holds the processor, and nothing below uses its segments.
    let local = unsafe { &mut *thread::processor().segments.get() };
    while let Some(segment) = next {
        next = segment.newer.get();
        if heap::stress::is_on() {
            segment.check_canary();
        }
        let Some(size) = segment.size.map(usize::from) else { continue };
        match local.0.get_mut(size) {
            Some(local) => FREE[size].put(local, segment.range().start),
            None => FREE[size].put_shared(&[segment.range().start]),
        }
    }
}

/// Frees the stack of a goroutine that has left it for good.
#[inline]
pub fn release(goroutine: &Goroutine) {
    release_from(goroutine.segment.take().and_then(|newest| newest.and_older().last()));
}

/// Empties the free lists, whose segments the collection under way will not mark. The world must be stopped.
pub unsafe fn forget_free_segments() {
    FREE.iter().for_each(Pool::clear);
    for processor in sched::processor::all_ever() {
        // SAFETY: no processor is running.
        unsafe { &mut *processor.segments.get() }.0.iter_mut().for_each(LocalPool::clear);
    }
}
