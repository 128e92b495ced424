//! The classes of small objects: one without pointers and one with a header for each size, a few for
//! stack segments, and one for each shape in the program.

use super::size_class::{self, HEADER_BYTES, MAX_BYTES_BESIDE_HEADER, PAGE_BYTES, SIZES};
use super::space::{Kind, Span};
use crate::late::Late;
use alloc::{boxed::Box, vec::Vec};
use core::cell::UnsafeCell;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use llgo_abi::Shape;

/// The smallest leaves 1.7 KiB above the reserve, and with its goroutine's record takes 1.3 times what gc needs.
pub const STACK_SLOT_BYTES: [usize; 4] = [3 << 10, (8 << 10) + 320, (16 << 10) + 320, (32 << 10) + 320];

pub const FIRST_PLAIN: usize = 0;
pub const FIRST_HEADED: usize = FIRST_PLAIN + SIZES.len();
pub const FIRST_STACK: usize = FIRST_HEADED + SIZES.len();
pub const FIRST_SHAPED: usize = FIRST_STACK + STACK_SLOT_BYTES.len();

/// Up to this size, objects without pointers are zeroed a run at a time, which costs less than a call
/// for each. Larger ones are zeroed when allocated, if the caller needs it.
pub const MAX_PREZEROED_BYTES: usize = 256;

/// A span has at least this many slots, so that refills are rare, unless that takes more than [`ROOMY_SPAN_BYTES`].
const MIN_SLOTS: usize = 8;
const ROOMY_SPAN_BYTES: usize = 64 << 10;

pub struct Class {
    /// What each span of the class looks like, but for its position.
    pub span: Span,
    pub is_prezeroed: bool,
    /// Where statistics count these objects: an index into [`SIZES`].
    pub size_index: u8,
    /// The first pages of the spans that the last collection left with room. Only the collector writes here.
    reusable: UnsafeCell<Vec<u32>>,
    reused: AtomicUsize,
}

// SAFETY: `init` sets it at start-up.
pub static CLASSES: Late<Box<[Class]>> = unsafe { Late::unset() };

fn slots_for(slot_bytes: usize) -> usize {
    let mut bytes = PAGE_BYTES;
    while (bytes / slot_bytes < MIN_SLOTS && bytes < ROOMY_SPAN_BYTES) || bytes % slot_bytes > bytes / 8 {
        bytes += PAGE_BYTES;
    }
    bytes / slot_bytes
}

impl Class {
    fn new(class: usize, kind: Kind, slot_bytes: usize, pointers: u64) -> Self {
        let reciprocal = (1usize << 32).div_ceil(slot_bytes) as u32;
        let slots = slots_for(slot_bytes) as u16;
        Self {
            span: Span { first_page: 0, reciprocal, slot_bytes, pointers, class: class as u32, slots, kind },
            is_prezeroed: class >= FIRST_SHAPED || kind == Kind::Headed || slot_bytes <= MAX_PREZEROED_BYTES,
            size_index: size_class::index(slot_bytes.min(size_class::MAX_SMALL_BYTES)) as u8,
            reusable: UnsafeCell::default(),
            reused: AtomicUsize::new(0),
        }
    }

    /// Claims a span that has room.
    pub fn reuse_span(&self) -> Option<usize> {
        // SAFETY: the list changes only while the world is stopped.
        let reusable = unsafe { &*self.reusable.get() };
        if self.reused.load(Relaxed) >= reusable.len() {
            return None;
        }
        reusable.get(self.reused.fetch_add(1, Relaxed)).map(|&page| page as usize)
    }

    /// The world must be stopped, here and below.
    pub unsafe fn forget_spans(&self) {
        self.reused.store(0, Relaxed);
        // SAFETY: nothing else is running.
        unsafe { (*self.reusable.get()).clear() };
    }

    pub unsafe fn offer_span(&self, first_page: u32) {
        // SAFETY: nothing else is running.
        unsafe { (*self.reusable.get()).push(first_page) };
    }
}

#[inline]
pub fn shapes() -> &'static [Shape] {
    crate::image::section!("shapes", Shape)
}

fn classes_for(shapes: &[Shape]) -> Box<[Class]> {
    let sizes = || SIZES.into_iter().map(usize::from);
    let with_header = |size| if size <= MAX_BYTES_BESIDE_HEADER { size + HEADER_BYTES } else { size };
    let shape_kind = |shape: &Shape| if shape.pointers == 0 { Kind::Plain } else { Kind::Shaped };
    (sizes().map(|size| (Kind::Plain, size, 0)))
        .chain(sizes().map(|size| (Kind::Headed, with_header(size), with_header(size) as u64)))
        .chain(STACK_SLOT_BYTES.map(|size| (Kind::Stack, size, 0)))
        .chain(shapes.iter().map(|shape| (shape_kind(shape), shape.size, shape.pointers)))
        .enumerate()
        .map(|(class, (kind, size, pointers))| Class::new(class, kind, size, pointers))
        .collect()
}

pub unsafe fn init() {
    // SAFETY: this is start-up.
    unsafe { CLASSES.set(classes_for(shapes())) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_of_every_span_finds_its_slot() {
        let shapes: Vec<_> = (1..=64).map(|words| Shape { size: words * 8, pointers: 1 }).collect();
        for Class { span, .. } in classes_for(&shapes) {
            assert!((1..=PAGE_BYTES / 8).contains(&span.slots.into()));
            for offset in 0..span.page_count() * PAGE_BYTES {
                assert_eq!(span.slot_at(offset), offset / span.slot_bytes, "slots of {}", span.slot_bytes);
            }
        }
    }
}
