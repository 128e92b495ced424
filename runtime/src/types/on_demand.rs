//! Pointer masks for the large arrays and structs that `reflect` makes without one.
//!
//! Such a type's `GCData` points at an empty word, in which we keep a complete [`Layout`].

use super::{Kind, Type, flag};
use crate::{heap::Layout, stack::on_system_stack};
use alloc::{boxed::Box, vec};
use core::sync::atomic::{AtomicPtr, Ordering::*};

impl Type {
    /// The layout with which to allocate a type that may come from `reflect`.
    #[inline]
    pub fn heap_layout(&'static self) -> &'static Layout {
        if self.flags & flag::MASK_ON_DEMAND == 0 { self } else { self.built_layout() }
    }

    #[cold]
    fn built_layout(&self) -> &'static Layout {
        // SAFETY: `reflect` allocated the word for this use, and only this function touches it.
        let slot = unsafe { &*self.mask.cast::<AtomicPtr<Layout>>() };
        if slot.load(Acquire).is_null() {
            // Threads that race here build equal layouts, and any of them will do.
            slot.store(on_system_stack(|| Box::into_raw(Box::new(self.build_layout()))), Release);
        }
        // SAFETY: the slot holds a leaked layout by now.
        unsafe { &*slot.load(Acquire) }
    }

    fn build_layout(&self) -> Layout {
        let mask = vec![0u64; (self.pointer_bytes / 8).div_ceil(64)].leak();
        self.mark_pointers(0, mask);
        Layout { flags: self.flags & !flag::MASK_ON_DEMAND, mask: mask.as_ptr(), ..self.layout }
    }

    fn mark_pointers(&self, offset: usize, mask: &mut [u64]) {
        if self.flags & flag::MASK_ON_DEMAND == 0 {
            for word in 0..self.pointer_bytes / 8 {
                // SAFETY: this type's own mask has a bit for each word of the prefix.
                let byte = unsafe { self.mask.cast::<u8>().add(word / 8).read() };
                let at = offset / 8 + word;
                mask[at / 64] |= u64::from(byte >> (word % 8) & 1) << (at % 64);
            }
        } else if self.kind() == Kind::Array {
            let element = self.element();
            (0..self.array_len()).for_each(|index| element.mark_pointers(offset + index * element.size, mask));
        } else {
            self.fields().iter().for_each(|field| field.type_.mark_pointers(offset + field.offset, mask));
        }
    }
}
