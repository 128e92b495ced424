//! The block of cursors through which one processor allocates.
//!
//! A signal can preempt Go code between its load and its store of a cursor. Such a goroutine takes the
//! whole block with it and its processor gets another, so no one else bumps that cursor meanwhile.

use super::class::{self, CLASSES, Class, FIRST_SHAPED};
use crate::{arch::VectorRegisters, lock::Lock, pool::Pool};
use alloc::vec::Vec;
use core::alloc::Layout;
use core::cell::{Cell, UnsafeCell};
use core::ops::Range;

/// The runtime's view of [`llgo_abi::Cursor`]. `end` is zero when the cursor has no span.
#[repr(C, align(16))]
pub struct Cursor {
    pub next: Cell<usize>,
    pub end: Cell<usize>,
}

const _: () = assert!(size_of::<Cursor>() == size_of::<llgo_abi::Cursor>());

impl Cursor {
    /// Added to `end` when the run stops short of an object for the heap profile. No slot is as small as this.
    pub(super) const SAMPLE_FOLLOWS: usize = 1;

    pub(super) fn run_end(&self) -> usize {
        self.end.get() & !Self::SAMPLE_FOLLOWS
    }

    #[inline(always)]
    pub fn bump(&self, bytes: usize) -> Option<usize> {
        let start = self.next.get();
        (start + bytes <= self.end.get()).then(|| {
            self.next.set(start + bytes);
            start
        })
    }
}

/// A cursor for each class follows these fields.
#[repr(C)]
pub struct Cursors {
    /// The rest of the state of the preempted goroutine that holds the block.
    pub vector_registers: UnsafeCell<VectorRegisters>,
    /// Whether a preempted goroutine holds the block.
    pub is_held: Cell<bool>,
    cursors: [Cursor; 0],
}

static ALL: Lock<Vec<&'static Cursors>> = Lock::new(Vec::new());
static SPARE: Pool = Pool::new();

impl Cursors {
    /// A block that nobody uses. Call it on the system stack.
    pub fn obtain() -> &'static Self {
        let block = SPARE.take_shared().unwrap_or_else(|| {
            let bytes = size_of::<Self>() + CLASSES.len() * size_of::<Cursor>();
            // SAFETY: the size is not zero, zeros are a valid block, and the allocator never returns null.
            unsafe {
                let block = alloc::alloc::alloc_zeroed(Layout::from_size_align_unchecked(bytes, align_of::<Self>()));
                ALL.lock().push(&*block.cast());
                block as usize
            }
        });
        // SAFETY: blocks are never freed.
        unsafe { &*(block as *const Self) }
    }

    pub fn give_up(&'static self) {
        SPARE.put_shared(&[&raw const *self as usize]);
    }

    /// `class` must be an index into [`CLASSES`].
    #[inline(always)]
    pub(super) unsafe fn get(&self, class: usize) -> &Cursor {
        // SAFETY: `obtain` made room for each class.
        unsafe { &*(self.first() as *const Cursor).add(class) }
    }

    #[inline(always)]
    fn first(&self) -> usize {
        self.cursors.as_ptr() as usize
    }

    /// The value of [`llgo_abi::ThreadHeader::cursor_bias`] that selects this block.
    pub fn bias(&self) -> usize {
        (self.first() + FIRST_SHAPED * size_of::<Cursor>()).wrapping_sub(class::shapes().as_ptr() as usize)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&'static Class, &Cursor)> {
        // SAFETY: the indices are those of the classes.
        CLASSES.iter().enumerate().map(|(index, class)| (class, unsafe { self.get(index) }))
    }

    pub(super) fn vector_range(&self) -> Range<usize> {
        let start = self.vector_registers.get() as usize;
        start..start + size_of::<VectorRegisters>()
    }

    /// Visits every block. The world must be stopped.
    pub(super) fn for_each(visit: impl FnMut(&'static Self)) {
        ALL.lock().iter().copied().for_each(visit);
    }

    /// Takes away every span, for a collection. The holder of a block may have loaded an `end` already
    /// and go on to use the slot at `next`, so that stays, and is a root.
    pub(super) fn reset(&self) {
        for (_, cursor) in self.iter() {
            cursor.end.set(0);
            if !self.is_held.get() {
                cursor.next.set(0);
            }
        }
    }
}
