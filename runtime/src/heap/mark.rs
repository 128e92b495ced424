//! Marking: one thread's walk over the object graph.
//!
//! An object is marked when it is found and scanned later. The walk goes in batches, each in two loops:
//! one gathers the words in a hundred or so objects that point into the heap, and the other marks their
//! targets and queues the new ones. Neither branches on what it loads, so the CPU mispredicts little
//! and has many cache misses under way at once.

use super::layout::{Pattern, for_each_bit};
use super::marks::{Mark, Marks};
use super::size_class::{HEADER_BYTES, PAGE_BYTES};
use super::space::{COMMITTED_BYTES, Kind, Object, SPACE, Space};
use super::{roots, workers};
use crate::arch;
use alloc::vec::Vec;
use core::hint::select_unpredictable;
use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;

/// Enough objects to cover the latency of memory, and few enough that they and their targets stay in the first cache.
const BATCH_TASKS: usize = 128;
/// The most words that wait to be marked.
const BATCH_WORDS: usize = 512;
/// Large arrays and roots are scanned in pieces of this size, which other threads can take.
pub const PIECE_BYTES: usize = 16 << 10;

/// Something to scan: an aligned address with one of the tags below, and a word whose meaning depends on that.
#[derive(Clone, Copy)]
pub struct Task {
    tagged: usize,
    detail: u64,
}

const TAG_MASK: usize = 7;
/// Memory whose marked objects may have changed since they were scanned, and its size in bytes.
const WRITTEN: usize = 0;
/// An object, with its span's `pointers`.
const SHAPED: usize = Kind::Shaped as usize;
const HEADED: usize = Kind::Headed as usize;
const LARGE_ARRAY: usize = Kind::LargeArray as usize;
/// A large array, and the offset from which it is still to be scanned.
const REST_OF_ARRAY: usize = LARGE_ARRAY + 1;
/// Words that may be pointers, and their size in bytes.
const WORDS: usize = LARGE_ARRAY + 2;
/// No address, and the index of a chunk of goroutine records.
const GOROUTINES: usize = LARGE_ARRAY + 3;

const _: () = assert!(WRITTEN < SHAPED && GOROUTINES <= TAG_MASK);

impl Task {
    #[inline(always)]
    fn contents(object: Object) -> Self {
        Self { tagged: object.start | object.span.kind as usize, detail: object.span.pointers }
    }

    /// Starts to load both ends of what a small object has to scan. For other tasks it loads something harmless.
    #[inline(always)]
    fn prefetch(&self) {
        // The CPU sees for itself that a longer array is read in order.
        const MOST_BYTES: usize = 128;
        let last_pointer = (self.detail | 1).ilog2() as usize * 8;
        let last_word = (self.detail as usize).min(MOST_BYTES).saturating_sub(8);
        let extent = select_unpredictable(self.tagged & TAG_MASK == SHAPED, last_pointer, last_word);
        arch::prefetch(self.tagged);
        arch::prefetch((self.tagged & !TAG_MASK) + extent);
    }

    pub fn words(range: Range<usize>) -> Self {
        let start = range.start.next_multiple_of(8);
        Self { tagged: start | WORDS, detail: range.end.saturating_sub(start) as u64 }
    }

    /// The range is of whole pages of the system.
    pub fn written(range: Range<usize>) -> Self {
        Self { tagged: range.start | WRITTEN, detail: range.len() as u64 }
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

/// Addresses in the heap that wait to be marked. Their count is passed beside them, to keep it in a register.
type Found = [usize; BATCH_WORDS];

pub struct Marker {
    space: Space,
    committed: usize,
    /// How far above the base an object can be. The heap of a running program grows.
    reach: usize,
    pub marks: Marks,
    pub tasks: Vec<Task>,
    /// Addresses that were found in pages without marks.
    pub deferred: Vec<usize>,
    /// Whether the helpers have been called.
    pub has_company: bool,
    /// Each pointer of a long array counts as a task too.
    tasks_done: usize,
    /// The size of the roots that this marker has scanned.
    pub root_bytes: usize,
}

impl Marker {
    /// The world must stay stopped while the marker lives, unless the marks are partial. Then it must be
    /// stopped for all but [`Self::mark_or_defer`] and [`Self::drain`], which must not meet a chunk of goroutines.
    pub unsafe fn new(marks: Marks, tasks: Vec<Task>, has_company: bool) -> Self {
        let committed = COMMITTED_BYTES.load(Relaxed);
        let reach = if marks.is_partial { SPACE.reserved_bytes } else { committed };
        Self {
            space: *SPACE,
            committed,
            reach,
            marks,
            tasks,
            deferred: Vec::new(),
            has_company,
            tasks_done: 0,
            root_bytes: 0,
        }
    }

    #[inline(always)]
    fn find(&self, address: usize) -> Option<Object> {
        self.space.find_within(self.committed, address)
    }

    #[inline(always)]
    fn mark_of(&self, object: Object) -> Mark<'static> {
        // SAFETY: the object's span has that page and slot.
        unsafe { self.marks.get(object.page, object.slot) }
    }

    /// Whether `address` is in an object that has not been marked.
    pub fn has_missed(&self, address: usize) -> bool {
        self.find(address).is_some_and(|object| !self.mark_of(object).is_set())
    }

    fn mark_object(&mut self, object: Object) {
        let mark = self.mark_of(object);
        if !mark.is_set() {
            mark.set();
            self.mark_contents(object);
        }
    }

    /// Marks what an object points at, but not the object.
    pub fn mark_contents(&mut self, object: Object) {
        if object.span.kind.has_pointers() {
            self.tasks.push(Task::contents(object));
        }
    }

    /// Marks the object that holds `address`, if there is one.
    #[inline]
    pub fn mark(&mut self, address: usize) {
        if let Some(object) = self.find(address) {
            self.mark_object(object);
        }
    }

    pub fn mark_or_defer(&mut self, address: usize) {
        if self.marks.covers(self.space.page_of(address)) { self.mark(address) } else { self.deferred.push(address) }
    }

    /// Defers the addresses in pages without marks, and returns the rest.
    #[inline(never)]
    fn defer_uncovered<'a>(&mut self, addresses: &'a mut [usize]) -> &'a [usize] {
        let (space, marks, mut kept) = (self.space, self.marks, 0);
        for index in 0..addresses.len() {
            let address = addresses[index];
            if marks.covers(space.page_of(address)) {
                addresses[kept] = address;
                kept += 1;
            } else {
                self.deferred.push(address);
            }
        }
        &addresses[..kept]
    }

    /// Takes the chunks of goroutines out of the tasks.
    pub fn take_goroutine_chunks(&mut self) -> Vec<usize> {
        self.tasks.extract_if(.., |task| task.tagged == GOROUTINES).map(|task| task.detail as usize).collect()
    }

    /// Queues again what an earlier round may have scanned in a range of the heap.
    fn queue_marked(&mut self, range: Range<usize>) {
        let mut address = range.start;
        while address < range.end {
            let page = self.space.page_of(address);
            let holder = if self.marks.covered_earlier(page) { self.find(address) } else { None };
            let Some(object) = holder.filter(|object| object.span.kind.has_pointers()) else {
                address = self.space.address(page + 1);
                continue;
            };
            let slots_left = usize::from(object.span.slots) - object.slot;
            let end = range.end.min(object.start + slots_left * object.span.slot_bytes);
            if object.span.is_large() {
                // Taking any word for a pointer saves finding where the elements start.
                self.tasks.extend(self.mark_of(object).is_set().then(|| Task::words(address..end.max(address))));
            } else {
                let starts = (object.start..end).step_by(object.span.slot_bytes);
                for (start, slot) in starts.zip(object.slot..) {
                    let object = Object { start, slot, ..object };
                    self.tasks.extend(self.mark_of(object).is_set().then(|| Task::contents(object)));
                }
            }
            address = end.next_multiple_of(PAGE_BYTES).max(self.space.address(page + 1));
        }
    }

    /// [`Self::mark`] for many addresses. Two threads may both find an object unmarked and scan it, which is harmless.
    #[inline(never)]
    fn mark_batch(&mut self, addresses: &mut [usize]) {
        let addresses = if self.marks.is_partial { self.defer_uncovered(addresses) } else { addresses };
        self.tasks.reserve(addresses.len());
        if self.marks.are_many() {
            // The loop below stores through what it loads, which keeps the CPU from running far ahead.
            // SAFETY: the addresses are committed.
            let objects = addresses.iter().filter_map(|&address| unsafe { self.space.find_committed(address) });
            objects.for_each(|object| self.mark_of(object).prefetch());
        }
        let (space, marks, spare) = (self.space, self.marks, Default::default());
        // The optimiser would drop a store that it can see is unused, and branch instead.
        let spare = Mark::new(core::hint::black_box(&spare));
        let (tasks, mut length) = (self.tasks.as_mut_ptr(), self.tasks.len());
        for &address in addresses {
            // SAFETY: the addresses are committed, an object's span has its page and slot, and there is room for the task.
            unsafe {
                let Some(object) = space.find_committed(address) else { continue };
                let mark = marks.get(object.page, object.slot);
                let is_new = !mark.is_set();
                // Storing again to a popular object's mark would take its cache line from other threads.
                select_unpredictable(is_new, mark, spare).set();
                let must_scan = is_new & object.span.kind.has_pointers();
                // In a large heap, it would be gone from the cache again by its turn.
                if !marks.are_many() {
                    arch::prefetch(select_unpredictable(must_scan, object.start, tasks as usize));
                }
                tasks.add(length).write(Task::contents(object));
                length += usize::from(must_scan);
            }
        }
        // SAFETY: the loop has written the tasks up to here.
        unsafe { self.tasks.set_len(length) };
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

    /// Adds the word at `slot` to the `count` that were found, if it points into the heap.
    #[inline(always)]
    unsafe fn gather(&mut self, found: &mut Found, count: &mut usize, slot: usize) {
        // SAFETY: the caller vouches for the slot.
        let word = unsafe { load(slot) };
        found[*count % BATCH_WORDS] = word;
        *count += usize::from(word.wrapping_sub(self.space.base) < self.reach);
        if *count == BATCH_WORDS {
            self.mark_batch(found);
            *count = 0;
            self.tasks_done += BATCH_WORDS;
        }
    }

    #[inline(never)]
    fn gather_unshaped(&mut self, found: &mut Found, mut count: usize, task: Task) -> usize {
        let (tag, start, detail) = (task.tagged & TAG_MASK, task.tagged & !TAG_MASK, task.detail as usize);
        // SAFETY: each task describes readable memory, and a header is zero, poison or a pattern once written there.
        unsafe {
            let (pattern, start, bytes, piece) = match tag {
                HEADED => (Pattern(load(start) as u64), start + HEADER_BYTES, detail - HEADER_BYTES, 0..detail),
                LARGE_ARRAY | REST_OF_ARRAY => {
                    let span = self.space.span(self.space.page_of(start));
                    let offset = if tag == LARGE_ARRAY { 0 } else { detail };
                    if offset + PIECE_BYTES < span.slot_bytes {
                        self.tasks.push(Task { tagged: start | REST_OF_ARRAY, detail: (offset + PIECE_BYTES) as u64 });
                    }
                    (Pattern(span.pointers), start, span.slot_bytes, offset..offset + PIECE_BYTES)
                }
                WORDS => {
                    self.root_bytes += detail;
                    (Pattern::EVERY_WORD, start, detail, 0..detail)
                }
                WRITTEN => {
                    self.queue_marked(start..start + detail);
                    return count;
                }
                _ => {
                    roots::scan_goroutines(self, detail);
                    return count;
                }
            };
            pattern.for_each_pointer(start, bytes, piece, |slot| self.gather(found, &mut count, slot));
        }
        count
    }

    /// Scans until this marker has no tasks or has done about `most_tasks`, giving some away when other
    /// threads want them. Returns how many it did.
    pub fn drain(&mut self, most_tasks: usize) -> usize {
        let (mut batch, mut found) = ([Task { tagged: 0, detail: 0 }; BATCH_TASKS], [0; BATCH_WORDS]);
        let earlier = self.tasks_done;
        while let Some(last) = self.tasks.last().filter(|_| self.tasks_done - earlier < most_tasks) {
            // A chunk of goroutines is a batch by itself, or there would be none left to share.
            let most = if last.tagged == GOROUTINES { 1 } else { BATCH_TASKS };
            let (size, mut count) = (self.tasks.len().min(most), 0);
            for task in &mut batch[..size] {
                *task = self.pop();
            }
            if self.marks.are_many() {
                batch[..size].iter().for_each(Task::prefetch);
            }
            for &task in &batch[..size] {
                if task.tagged & TAG_MASK == SHAPED {
                    let start = task.tagged - SHAPED;
                    // SAFETY: the mask lies within the object.
                    for_each_bit(task.detail, |word| unsafe { self.gather(&mut found, &mut count, start + word * 8) });
                } else {
                    count = self.gather_unshaped(&mut found, count, task);
                }
            }
            self.mark_batch(&mut found[..count]);
            self.tasks_done += size;
            if self.tasks.len() > 1 {
                workers::share(self, self.tasks_done);
            }
        }
        self.tasks_done - earlier
    }

    #[inline(always)]
    fn pop(&mut self) -> Task {
        let last = self.tasks.last().expect("the batch is no larger than the stack");
        // SAFETY: they are references. The words may just have been stored one by one, and one load of both would stall.
        let task = unsafe {
            Task { tagged: load(&raw const last.tagged as usize), detail: load(&raw const last.detail as usize) as u64 }
        };
        self.tasks.pop();
        task
    }
}
