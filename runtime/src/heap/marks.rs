//! The marks of the collection under way.
//!
//! Each slot gets a byte, so threads mark with plain stores; an atomic operation on a shared word of
//! bits would take a third of the time of marking. The bytes are dealt out afresh for each collection,
//! without gaps, and the sweep packs them into the bitmaps that allocation reads.

use super::size_class::PAGE_BYTES;
use super::space::{COMMITTED_BYTES, Occupancy, SPACE, Span};
use crate::{arch, fatal::fatal, lock::Lock, os};
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// Each span's bytes start at a multiple of this, the number that one instruction packs.
const UNIT: usize = 16;
/// Less than most heaps average, for guessing how many marks new objects will need.
const TYPICAL_SLOT_BYTES: usize = 32;
/// About the second-level cache of a core.
const CACHED_BYTES: usize = 2 << 20;
/// The top bit is the one that gets packed.
const MARKED: u8 = 0x80;

/// The address and size of the memory for the bytes. It is all zero between collections.
static MEMORY: Lock<(usize, usize)> = Lock::new((0, 0));

/// One slot's mark.
#[derive(Clone, Copy)]
pub struct Mark<'a>(&'a AtomicU8);

impl<'a> Mark<'a> {
    #[inline(always)]
    pub fn new(byte: &'a AtomicU8) -> Self {
        Self(byte)
    }

    #[inline(always)]
    pub fn is_set(self) -> bool {
        self.0.load(Relaxed) != 0
    }

    #[inline(always)]
    pub fn prefetch(self) {
        arch::prefetch(self.0.as_ptr() as usize);
    }

    #[inline(always)]
    pub fn set(self) {
        self.0.store(MARKED, Relaxed);
    }
}

/// Valid from [`Marks::deal`] until the next, or the sweep.
#[derive(Clone, Copy)]
pub struct Marks {
    bytes: *mut u8,
    /// For each page, the first unit of its span, or zero if it has none.
    first_units: *mut u32,
    pages: usize,
    /// The end of the units, and that of those which an earlier round dealt.
    units: u32,
    earlier_units: u32,
    /// Whether the program is running, and so making spans that have no marks.
    pub is_partial: bool,
}

/// Memory for at least `needed` marks and if need be for `wanted`, of which the first `kept` stay as they are.
fn make_room(needed: usize, wanted: usize, kept: usize) -> *mut u8 {
    let mut memory = MEMORY.lock();
    let is_unfit = if kept > 0 {
        needed > memory.1
    } else {
        wanted > memory.1 || wanted < memory.1 / 8 && memory.1 > os::memory::HUGE_PAGE_BYTES
    };
    if is_unfit {
        // Sizes double, so that a heap that grows or shrinks steadily seldom needs a new mapping.
        let bytes = wanted.next_power_of_two().max(os::memory::HUGE_PAGE_BYTES);
        let start = os::memory::map(bytes).unwrap_or_else(|| fatal("out of memory"));
        // Marks are read at random in every collection, which soon repays even a slow huge page.
        if needed > 4 * CACHED_BYTES {
            os::memory::prefer_huge_pages(start, bytes);
        } else if bytes > os::memory::HUGE_PAGE_BYTES {
            super::advise_table(start, bytes);
        }
        if memory.1 > 0 {
            // SAFETY: both mappings hold what is kept, and no marker is running.
            unsafe {
                (start as *mut u8).copy_from_nonoverlapping(memory.0 as *const u8, kept);
                os::memory::unmap(memory.0, memory.1);
            }
        }
        *memory = (start, bytes);
    }
    memory.0 as *mut u8
}

impl Marks {
    /// Gives a clear mark to each slot that has none among the `earlier` ones, and visits those slots' spans.
    /// It expects `coming_bytes` of new objects before the collection ends.
    ///
    /// The world must be stopped, and each span must be [packed](Self::pack) before the next collection.
    pub unsafe fn deal(earlier: Option<Self>, coming_bytes: usize, mut visit: impl FnMut(&Span)) -> Self {
        let pages = COMMITTED_BYTES.load(Relaxed) / PAGE_BYTES;
        // SAFETY: the table covers the committed pages, and no marker is running.
        let first_units = unsafe { core::slice::from_raw_parts_mut(SPACE.first_mark_units, pages) };
        first_units[earlier.map_or(0, |earlier| earlier.pages)..].fill(0);
        let earlier_units = earlier.map_or(1, |earlier| earlier.units);
        let (mut page, mut units) = (0, earlier_units);
        while page < pages {
            // SAFETY: the page is committed.
            let span = unsafe { SPACE.span(page) };
            if first_units[page] == 0 && span.slots != 0 {
                visit(span);
                first_units[span.pages()].fill(units);
                units = (units.checked_add(u32::from(span.slots).div_ceil(UNIT as u32)))
                    .unwrap_or_else(|| fatal("too many objects for the collector"));
            }
            page += 1;
        }
        let needed = units as usize * UNIT + PAGE_BYTES;
        let wanted = needed + (coming_bytes / TYPICAL_SLOT_BYTES).min(4 * needed);
        let bytes = make_room(needed, wanted, earlier.map_or(0, |earlier| earlier.units as usize * UNIT));
        Self { bytes, first_units: SPACE.first_mark_units, pages, units, earlier_units, is_partial: false }
    }

    /// Whether they are too many for the caches.
    #[inline(always)]
    pub fn are_many(self) -> bool {
        self.units as usize * UNIT > CACHED_BYTES
    }

    /// The same marks, for use while the program runs.
    pub fn while_running(self) -> Self {
        Self { is_partial: true, ..self }
    }

    #[inline(always)]
    fn first_unit(self, page: usize) -> u32 {
        // SAFETY: the table covers the pages that were committed.
        if page < self.pages { unsafe { *self.first_units.add(page) } } else { 0 }
    }

    /// Whether a page belongs to a span that has marks.
    #[inline(always)]
    pub fn covers(self, page: usize) -> bool {
        self.first_unit(page) != 0
    }

    /// Whether it had them in the last round too.
    pub fn covered_earlier(self, page: usize) -> bool {
        (1..self.earlier_units).contains(&self.first_unit(page))
    }

    /// `page` must belong to a span that has this slot.
    #[inline(always)]
    pub unsafe fn get(self, page: usize, slot: usize) -> Mark<'static> {
        // SAFETY: `deal` gave the span a byte for each slot.
        Mark(unsafe { AtomicU8::from_ptr(self.bytes.add(*self.first_units.add(page) as usize * UNIT + slot)) })
    }

    /// Moves a span's marks to its bitmap, and counts them. Marking must be over.
    #[inline]
    pub unsafe fn pack(self, span: &Span, occupancy: &Occupancy) -> usize {
        // SAFETY: `deal` gave the span these units, and nobody else is using them.
        let units: &mut [[u8; UNIT]] = unsafe {
            let first = self.get(span.first_page as usize, 0).0.as_ptr();
            core::slice::from_raw_parts_mut(first.cast(), usize::from(span.slots).div_ceil(UNIT))
        };
        let mut count = 0;
        for (word, units) in occupancy.0.iter().zip(units.chunks_mut(64 / UNIT)) {
            let bits = units.iter().rev().fold(0, |bits, unit| bits << UNIT | u64::from(arch::top_bits(unit)));
            // The bitmaps of spans that never have survivors then take no memory.
            if word.load(Relaxed) != bits {
                word.store(bits, Relaxed);
            }
            if bits != 0 {
                count += bits.count_ones() as usize;
                units.iter_mut().for_each(|unit| *unit = [0; UNIT]);
            }
        }
        count
    }
}

/// The memory that marks take.
pub fn mapped_bytes() -> usize {
    MEMORY.lock().1
}
