//! After marking, sorts the spans by their marks: empty ones become free
//! pages and those with room go to their class. No object is touched, so this is quick enough to do in the pause.

use super::class::CLASSES;
use super::refill::PAGES;
use super::size_class::PAGE_BYTES;
use super::space::{Kind, SPACE, Span};
use super::{marks::Marks, stats::Counts, stress};

/// A span is reused only if one slot in this many is free. Fuller ones cost a refill for every object or two.
const REUSE_RATIO: usize = 8;

/// What a collection left.
#[derive(Clone, Default)]
pub struct Survivors {
    pub objects: Counts,
    /// The part of those that may hold pointers.
    pub scanned_bytes: usize,
    pub stack_bytes: usize,
    /// The size of the spans that still hold objects or stacks.
    pub span_bytes: usize,
}

/// Marking must be over, and the world still stopped.
pub unsafe fn sweep(marks: Marks) -> Survivors {
    let mut survivors = Survivors::default();
    let mut pages = PAGES.lock();
    for (span, occupancy) in SPACE.spans() {
        // SAFETY: marking is over.
        let live = unsafe { marks.pack(&span, occupancy) };
        if stress::is_on() {
            // SAFETY: marking is over.
            unsafe { stress::poison_free_slots(&span, occupancy) };
        }
        let range = span.pages();
        if live == 0 {
            // SAFETY: nothing refers to the span.
            unsafe { SPACE.describe(range.clone(), Span::FREE) };
            pages.give_back(range);
            continue;
        }
        survivors.span_bytes += range.len() * PAGE_BYTES;
        survivors.scanned_bytes += if span.kind.has_pointers() { live * span.slot_bytes } else { 0 };
        let class = &CLASSES[span.class as usize];
        match span.kind {
            Kind::Stack => survivors.stack_bytes += live * span.slot_bytes,
            _ if span.is_large() => survivors.objects.add_large(&span),
            _ => survivors.objects.add_small(class, live as i64),
        }
        if (usize::from(span.slots) - live) * REUSE_RATIO >= span.slots.into() {
            // SAFETY: the world is stopped.
            unsafe { class.offer_span(span.first_page) };
        }
    }
    pages.restart_search();
    survivors
}
