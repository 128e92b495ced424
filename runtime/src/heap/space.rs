//! The heap's addresses, and the tables that lead from any address to its object.

use super::size_class::PAGE_BYTES;
use crate::os::{self, memory::HUGE_PAGE_BYTES};
use crate::{fatal::fatal, late::Late};
use core::ops::Range;
use core::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

/// Where gc has its heap. Few integers look like these addresses, so stacks hold few false pointers.
const PREFERRED_BASE: usize = 0xc0_0000_0000;
const MAX_BYTES: usize = 1 << 40;
const MIN_BYTES: usize = 16 << 20;

/// Where the pointers in a span's objects are.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// Nowhere.
    Plain = 0,
    /// The collector finds a stack segment's pointers through its goroutine.
    Stack,
    /// [`Span::pointers`] is a mask.
    Shaped,
    /// Each slot starts with a [`super::layout::Pattern`], and [`Span::pointers`] is the slot size.
    Headed,
    /// The one object is an array, and [`Span::pointers`] is its pattern.
    LargeArray,
}

impl Kind {
    #[inline(always)]
    pub fn has_pointers(self) -> bool {
        self as u8 >= Self::Shaped as u8
    }
}

/// Each page of a span has a copy of this. A free page has no slots.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Span {
    pub first_page: u32,
    /// 2^32 over the slot size, rounded up, or zero for a large object.
    pub reciprocal: u32,
    pub slot_bytes: usize,
    pub pointers: u64,
    /// Meaningless for a large object.
    pub class: u32,
    pub slots: u16,
    pub kind: Kind,
}

impl Span {
    pub const FREE: Self =
        Self { first_page: 0, reciprocal: 0, slot_bytes: 0, pointers: 0, class: 0, slots: 0, kind: Kind::Plain };

    pub fn page_count(&self) -> usize {
        (self.slot_bytes * usize::from(self.slots)).div_ceil(PAGE_BYTES)
    }

    pub fn pages(&self) -> Range<usize> {
        self.first_page as usize..self.first_page as usize + self.page_count()
    }

    pub fn is_large(&self) -> bool {
        self.reciprocal == 0
    }

    /// The slot at this distance from the span's start.
    #[inline(always)]
    pub fn slot_at(&self, offset: usize) -> usize {
        (offset * self.reciprocal as usize) >> 32
    }
}

/// For the span that starts at one page, a bit for each slot that survived the last collection.
#[repr(C, align(128))]
pub struct Occupancy(pub [AtomicU64; PAGE_BYTES / 8 / 64]);

impl Occupancy {
    /// The first slot from `from` on that is marked, or unmarked, or else `slots`.
    #[inline]
    fn seek(&self, marked: bool, mut from: usize, slots: usize) -> usize {
        while from < slots {
            let word = self.0[from / 64 % self.0.len()].load(Relaxed);
            let found = (if marked { word } else { !word }) >> (from % 64);
            if found != 0 {
                return slots.min(from + found.trailing_zeros() as usize);
            }
            from = (from | 63) + 1;
        }
        slots
    }

    /// The first run of unmarked slots from `from` on.
    #[inline]
    pub fn free_run(&self, from: usize, slots: usize) -> Option<Range<usize>> {
        let start = self.seek(false, from, slots);
        (start < slots).then(|| start..self.seek(true, start, slots))
    }
}

/// A slot, whether or not it is in use.
#[derive(Clone, Copy)]
pub struct Object {
    pub start: usize,
    pub span: &'static Span,
    /// The page through which it was found.
    pub page: usize,
    pub slot: usize,
}

#[derive(Clone, Copy)]
pub struct Space {
    pub base: usize,
    pub reserved_bytes: usize,
    /// Otherwise the addresses are only likely to stay free, and are mapped as they are needed.
    is_reserved: bool,
    spans: *mut Span,
    occupancies: *const Occupancy,
    /// For [`super::marks`].
    pub first_mark_units: *mut u32,
}

// SAFETY: `init` sets it at start-up.
pub static SPACE: Late<Space> = unsafe { Late::unset() };

/// How much of the reservation is usable. It only grows.
pub static COMMITTED_BYTES: AtomicUsize = AtomicUsize::new(0);

/// The size of the tables for a heap of `bytes`.
pub fn table_bytes(bytes: usize) -> usize {
    bytes / PAGE_BYTES * (size_of::<Occupancy>() + size_of::<Span>() + size_of::<u32>())
}

impl Space {
    /// A heap of up to `bytes` at `base`, with its tables just below.
    fn at(base: usize, bytes: usize, is_reserved: bool) -> Self {
        let [occupancies, spans, first_mark_units] = Self::tables(base, bytes).map(|(start, _)| start);
        let (spans, occupancies) = (spans as *mut Span, occupancies as *const Occupancy);
        Self { base, reserved_bytes: bytes, is_reserved, spans, occupancies, first_mark_units: first_mark_units as _ }
    }

    /// The address of each table, and the size of its entries.
    fn tables(mut end: usize, bytes: usize) -> [(usize, usize); 3] {
        [size_of::<Occupancy>(), size_of::<Span>(), size_of::<u32>()].map(|entry_bytes| {
            end -= (bytes / PAGE_BYTES * entry_bytes).next_multiple_of(HUGE_PAGE_BYTES);
            (end, entry_bytes)
        })
    }

    fn reserve(bytes: usize) -> Option<Self> {
        let below = table_bytes(bytes) + 4 * HUGE_PAGE_BYTES;
        let start = os::memory::reserve(below + bytes)?;
        Some(Self::at((start + below) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, bytes, true))
    }

    /// Makes these offsets of the heap usable, with their parts of the tables. They must follow all earlier ones.
    pub unsafe fn commit(&self, offsets: Range<usize>) -> bool {
        let parts = Self::tables(self.base, self.reserved_bytes).into_iter().chain([(self.base, PAGE_BYTES)]);
        let ranges = parts.map(|(start, entry_bytes)| {
            let address =
                |offset: usize| start + (offset / PAGE_BYTES * entry_bytes).next_multiple_of(os::memory::PAGE_BYTES);
            address(offsets.start)..address(offsets.end)
        });
        let commit = |range: &Range<usize>| match () {
            () if range.is_empty() => true,
            // SAFETY: the range is part of our reservation.
            () if self.is_reserved => unsafe { os::memory::commit(range.start, range.len()) },
            () => os::memory::map_at(range.start, range.len()),
        };
        let done = ranges.clone().take_while(commit).count();
        let is_whole = done == ranges.clone().count();
        for range in ranges.take(done).filter(|range| !is_whole && !self.is_reserved && !range.is_empty()) {
            // SAFETY: the mapping is new. A later try must find its addresses free.
            unsafe { os::memory::unmap(range.start, range.len()) };
        }
        is_whole
    }
}

/// Systems hand out addresses far from [`PREFERRED_BASE`], so a heap there reserves nothing. That keeps it clear
/// of limits on address space, and of emulators that keep a record for each page.
pub unsafe fn init() {
    let probe = PREFERRED_BASE - os::memory::PAGE_BYTES + MAX_BYTES / 4;
    let space = if os::memory::map_at(probe, os::memory::PAGE_BYTES) {
        // SAFETY: the mapping is ours and unused.
        unsafe { os::memory::unmap(probe, os::memory::PAGE_BYTES) };
        Some(Space::at(PREFERRED_BASE, MAX_BYTES, false))
    } else {
        core::iter::successors(Some(MAX_BYTES), |bytes| Some(bytes / 2))
            .take_while(|&bytes| bytes >= MIN_BYTES)
            .find_map(Space::reserve)
    };
    // SAFETY: this is start-up.
    unsafe { SPACE.set(space.unwrap_or_else(|| fatal("runtime: cannot reserve address space for the heap"))) };
}

/// Whether an address is in a part of the heap that has ever been used.
#[inline]
pub fn contains(address: usize) -> bool {
    address.wrapping_sub(SPACE.base) < COMMITTED_BYTES.load(Relaxed)
}

impl Space {
    #[inline(always)]
    pub fn address(&self, page: usize) -> usize {
        self.base + page * PAGE_BYTES
    }

    #[inline(always)]
    pub fn page_of(&self, address: usize) -> usize {
        (address - self.base) / PAGE_BYTES
    }

    /// `page` must be committed, here and below.
    #[inline(always)]
    pub unsafe fn span(&self, page: usize) -> &'static Span {
        // SAFETY: the table covers what is committed, and zeros are a free page.
        unsafe { &*self.spans.add(page) }
    }

    #[inline(always)]
    pub unsafe fn occupancy(&self, page: usize) -> &'static Occupancy {
        // SAFETY: as above.
        unsafe { &*self.occupancies.add(page) }
    }

    /// The caller must own the pages.
    #[inline]
    pub unsafe fn describe(&self, pages: Range<usize>, span: Span) {
        // SAFETY: the table covers what is committed, and only the pages' owner uses these entries.
        pages.for_each(|page| unsafe { self.spans.add(page).write(span) });
    }

    /// The slot that holds `address`, which may be any number. `committed` is a value of [`COMMITTED_BYTES`].
    #[inline(always)]
    pub fn find_within(&self, committed: usize, address: usize) -> Option<Object> {
        // SAFETY: the address is committed.
        (address.wrapping_sub(self.base) < committed).then(|| unsafe { self.find_committed(address) })?
    }

    /// The same for an address that is known to be committed.
    #[inline(always)]
    pub unsafe fn find_committed(&self, address: usize) -> Option<Object> {
        let offset = address - self.base;
        // SAFETY: the page is committed.
        unsafe {
            let span = self.span(offset / PAGE_BYTES);
            let span_offset = span.first_page as usize * PAGE_BYTES;
            let slot = span.slot_at(offset - span_offset);
            (slot < usize::from(span.slots)).then(|| Object {
                start: self.base + span_offset + slot * span.slot_bytes,
                span,
                page: offset / PAGE_BYTES,
                slot,
            })
        }
    }

    pub fn find(&self, address: usize) -> Option<Object> {
        self.find_within(COMMITTED_BYTES.load(Relaxed), address)
    }

    /// Each span, in address order. The world must be stopped.
    pub fn spans(self) -> impl Iterator<Item = (Span, &'static Occupancy)> {
        let (mut page, end) = (0, COMMITTED_BYTES.load(Relaxed) / PAGE_BYTES);
        core::iter::from_fn(move || {
            // SAFETY: the pages are committed.
            unsafe {
                let first = (page..end).find(|&page| self.span(page).slots != 0)?;
                page = first + self.span(first).page_count();
                Some((*self.span(first), self.occupancy(first)))
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rand::Rng;

    #[test]
    fn free_runs_are_exactly_the_unmarked_slots() {
        let mut rng = Rng(2);
        for _ in 0..2000 {
            let (slots, density) = (1 + rng.below(1024), rng.below(101));
            let marked: Vec<bool> = (0..slots).map(|_| rng.below(100) < density).collect();
            let marks = Occupancy(Default::default());
            for slot in (0..slots).filter(|&slot| marked[slot]) {
                marks.0[slot / 64].fetch_or(1 << (slot % 64), Relaxed);
            }
            let runs: Vec<_> =
                core::iter::successors(marks.free_run(0, slots), |run| marks.free_run(run.end, slots)).collect();
            assert!(runs.windows(2).all(|pair| pair[0].end < pair[1].start));
            assert!(runs.into_iter().flatten().eq((0..slots).filter(|&slot| !marked[slot])));
        }
    }
}
