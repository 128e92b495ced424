//! The marks of the collection under way.
//!
//! Each slot gets a byte, so threads mark with plain stores; an atomic operation on a shared word of
//! bits would take a third of the time of marking. The bytes are dealt out afresh for each collection,
//! without gaps, and the sweep packs them into the bitmaps that allocation reads.

use super::size_class::PAGE_BYTES;
use super::space::{Occupancy, SPACE, Span};
use crate::{arch, fatal::fatal, lock::Lock, os};
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// Each span's bytes start at a multiple of this, the number that one instruction packs.
const UNIT: usize = 16;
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
    pub fn set(self) {
        self.0.store(MARKED, Relaxed);
    }
}

/// Valid from [`Marks::deal`] until the sweep.
#[derive(Clone, Copy)]
pub struct Marks {
    bytes: *mut u8,
    /// For each page, the first unit of its span.
    first_units: *mut u32,
}

impl Marks {
    /// Gives every slot a clear mark. The world must be stopped, and each span must be [packed](Self::pack) before it starts.
    pub unsafe fn deal() -> Self {
        let mut units = 0;
        for (span, _) in SPACE.spans() {
            let first = u32::try_from(units).unwrap_or_else(|_| fatal("too many objects for the collector"));
            // SAFETY: the table covers the reservation.
            span.pages().for_each(|page| unsafe { SPACE.first_mark_units.add(page).write(first) });
            units += usize::from(span.slots).div_ceil(UNIT);
        }
        let (needed, mut memory) = (units * UNIT + PAGE_BYTES, MEMORY.lock());
        // Sizes double, so that a heap that grows or shrinks steadily seldom needs a new mapping.
        if needed > memory.1 || needed < memory.1 / 8 && memory.1 > os::memory::HUGE_PAGE_BYTES {
            let bytes = needed.next_power_of_two().max(os::memory::HUGE_PAGE_BYTES);
            if memory.1 > 0 {
                // SAFETY: no marks are in use.
                unsafe { os::memory::unmap(memory.0, memory.1) };
            }
            *memory = (os::memory::map(bytes).unwrap_or_else(|| fatal("out of memory")), bytes);
            if bytes > os::memory::HUGE_PAGE_BYTES {
                super::advise_table(memory.0, bytes);
            }
        }
        Self { bytes: memory.0 as *mut u8, first_units: SPACE.first_mark_units }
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
            word.store(bits, Relaxed);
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
