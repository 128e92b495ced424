//! Marking: one thread's walk over the object graph.
//!
//! An object is marked when it is found and scanned later. Tasks pass through a short queue on their
//! way off the stack, and are prefetched as they enter it, so several cache misses are under way at once.

use super::layout::{Pattern, for_each_bit};
use super::size_class::{HEADER_BYTES, PAGE_BYTES};
use super::space::{COMMITTED_BYTES, Kind, Object, SPACE, Space};
use super::{roots, workers};
use crate::arch;
use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;

/// About as many misses as a core can have outstanding.
const PREFETCH_DEPTH: usize = 16;
/// Large arrays and roots are scanned in pieces of this size, which other threads can take.
pub const PIECE_BYTES: usize = 16 << 10;
/// Tasks between looks at whether other threads want work: a few microseconds' worth.
const SHARE_INTERVAL: usize = 256;

/// Something to scan: an aligned address with one of the tags below, and a word whose meaning depends on that.
#[derive(Clone, Copy)]
pub struct Task {
    tagged: usize,
    detail: u64,
}

const TAG_MASK: usize = 7;
/// An object and the mask of its pointers.
const SHAPED: usize = 0;
/// A slot with a header, and its size.
const HEADED: usize = 1;
/// A large array, and the offset from which it is still to be scanned.
const LARGE_ARRAY: usize = 2;
/// Words that may be pointers, and their size in bytes.
const WORDS: usize = 3;
/// No address, and the index of a chunk of goroutine records.
const GOROUTINES: usize = 4;

impl Task {
    pub fn words(range: Range<usize>) -> Self {
        let start = range.start.next_multiple_of(8);
        Self { tagged: start | WORDS, detail: range.end.saturating_sub(start) as u64 }
    }

    pub fn goroutines(chunk: usize) -> Self {
        Self { tagged: GOROUTINES, detail: chunk as u64 }
    }
}

/// `address` must be readable and aligned. A goroutine in a system call may be writing there.
#[inline(always)]
unsafe fn load(address: usize) -> usize {
    // SAFETY: the caller vouches for the address.
    unsafe { (address as *const usize).read_volatile() }
}

pub struct Marker {
    space: Space,
    committed: usize,
    pub tasks: Vec<Task>,
    /// Whether other threads may be setting mark bits too.
    pub has_company: bool,
    /// The size of the roots that this marker has scanned.
    pub root_bytes: usize,
}

impl Marker {
    /// The world must stay stopped while the marker lives.
    pub unsafe fn new(tasks: Vec<Task>, has_company: bool) -> Self {
        Self { space: *SPACE, committed: COMMITTED_BYTES.load(Relaxed), tasks, has_company, root_bytes: 0 }
    }

    #[inline(always)]
    fn find(&self, address: usize) -> Option<Object> {
        self.space.find_within(self.committed, address)
    }

    /// Two threads may both find an object unmarked and scan it, which is harmless.
    #[inline(always)]
    fn mark_object(&mut self, object: Object) {
        let marks = object.mark_word.load(Relaxed);
        if marks & object.mark_bit != 0 {
            return;
        }
        if self.has_company {
            object.mark_word.fetch_or(object.mark_bit, Relaxed);
        } else {
            object.mark_word.store(marks | object.mark_bit, Relaxed);
        }
        self.mark_contents(object);
    }

    /// Marks what an object points at, but not the object.
    #[inline(always)]
    pub fn mark_contents(&mut self, Object { start, span, .. }: Object) {
        if span.kind == Kind::Shaped {
            self.tasks.push(Task { tagged: start | SHAPED, detail: span.pointers });
        } else if span.kind == Kind::Headed {
            self.tasks.push(Task { tagged: start | HEADED, detail: span.slot_bytes as u64 });
        } else if span.kind == Kind::LargeArray {
            self.tasks.push(Task { tagged: start | LARGE_ARRAY, detail: 0 });
        }
    }

    /// Marks the object that holds `address`, if there is one.
    #[inline(always)]
    pub fn mark(&mut self, address: usize) {
        if let Some(object) = self.find(address) {
            self.mark_object(object);
        }
    }

    /// Marks what a word from a register or a frame may stand for. Optimised loops keep pointers to the
    /// end of an array, or to an element before its first. Such an array has at least two elements, so
    /// the distance is at most half its size, and a plain pointer to one object never marks the next.
    fn mark_derived(&mut self, address: usize) {
        if address.wrapping_sub(self.space.base - PAGE_BYTES) > self.committed + PAGE_BYTES {
            return;
        }
        self.mark(address - 1);
        let holder = self.find(address);
        holder.inspect(|&object| self.mark_object(object));
        let end = holder.map_or(0, |object| object.start + object.span.slot_bytes);
        let following = self.find(end).filter(|next| next.start == end).or_else(|| {
            // There is slack at the end of a span, or a free page.
            self.find(end.max(address + 1).next_multiple_of(PAGE_BYTES))
        });
        if let Some(next) = following.filter(|next| next.start.wrapping_sub(address) <= next.span.slot_bytes / 2) {
            self.mark_object(next);
        }
    }

    /// Scans frames or saved registers. Words that point into `own`, the same stack, are passed over.
    pub unsafe fn scan_frames(&mut self, frames: Range<usize>, own: Range<usize>) {
        self.root_bytes += frames.len();
        for slot in frames.step_by(8) {
            // SAFETY: the caller vouches for the range.
            let word = unsafe { load(slot) };
            if !own.contains(&word) {
                self.mark_derived(word);
            }
        }
    }

    #[inline(always)]
    fn scan(&mut self, task: Task) {
        let start = task.tagged & !TAG_MASK;
        if task.tagged & TAG_MASK == SHAPED {
            // SAFETY: the mask lies within the object.
            for_each_bit(task.detail, |word| self.mark(unsafe { load(start + word * 8) }));
        } else {
            self.scan_unshaped(task.tagged & TAG_MASK, start, task.detail as usize);
        }
    }

    #[inline(never)]
    fn scan_unshaped(&mut self, tag: usize, start: usize, detail: usize) {
        // SAFETY: each task describes readable memory, and a header is zero, poison or a pattern once written there.
        unsafe {
            let (pattern, start, bytes, piece) = match tag {
                HEADED => (load(start) as u64, start + HEADER_BYTES, detail - HEADER_BYTES, 0..detail),
                LARGE_ARRAY => {
                    let span = self.space.span(self.space.page_of(start));
                    if detail + PIECE_BYTES < span.slot_bytes {
                        self.tasks.push(Task { tagged: start | LARGE_ARRAY, detail: (detail + PIECE_BYTES) as u64 });
                    }
                    (span.pointers, start, span.slot_bytes, detail..detail + PIECE_BYTES)
                }
                WORDS => {
                    self.root_bytes += detail;
                    return (0..detail / 8).for_each(|word| self.mark(load(start + word * 8)));
                }
                _ => return roots::scan_goroutines(self, detail),
            };
            Pattern(pattern).for_each_pointer(start, bytes, piece, |slot| self.mark(load(slot)));
        }
    }

    /// Scans until this marker has no tasks, giving some away when other threads want them.
    pub fn drain(&mut self) {
        let mut queue = [Task { tagged: 0, detail: 0 }; PREFETCH_DEPTH];
        let (mut entered, mut left) = (0, 0);
        loop {
            while entered - left < PREFETCH_DEPTH
                && let Some(task) = self.tasks.pop()
            {
                arch::prefetch(task.tagged);
                queue[entered % PREFETCH_DEPTH] = task;
                entered += 1;
            }
            if entered == left {
                return;
            }
            self.scan(queue[left % PREFETCH_DEPTH]);
            left += 1;
            if left % SHARE_INTERVAL == 0 {
                workers::share(self, left);
            }
        }
    }
}
