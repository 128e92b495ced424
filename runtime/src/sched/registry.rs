//! All goroutine records, live or free.

use super::goroutine::{Goroutine, Status};
use super::processor::Processor;
use crate::{lock::Lock, pool::Pool, stack::on_system_stack};
use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Records are made, and scanned by the collector, this many at a time.
const CHUNK_RECORDS: usize = 64;

static CHUNKS: Lock<Vec<&'static [Goroutine]>> = Lock::new(Vec::new());
static CHUNK_COUNT: AtomicUsize = AtomicUsize::new(0);
static FREE: Pool = Pool::new();

pub fn chunk_count() -> usize {
    CHUNK_COUNT.load(Relaxed)
}

pub fn chunk(index: usize) -> &'static [Goroutine] {
    CHUNKS.lock()[index]
}

#[cold]
fn add_chunk() {
    on_system_stack(|| {
        let chunk: &[Goroutine] = (0..CHUNK_RECORDS).map(|_| Goroutine::default()).collect::<Vec<_>>().leak();
        CHUNKS.lock().push(chunk);
        CHUNK_COUNT.fetch_add(1, Relaxed);
        // The pool gives out its last address first.
        let addresses: [usize; CHUNK_RECORDS] =
            core::array::from_fn(|index| &raw const chunk[CHUNK_RECORDS - 1 - index] as usize);
        FREE.put_shared(&addresses);
    });
}

/// A dead goroutine's record with every field at its default. The thread must hold `processor`, if there is one.
#[inline]
pub(super) fn obtain(processor: Option<&Processor>) -> &'static Goroutine {
    loop {
        // SAFETY: the processor is ours, and so is a record from the pool.
        unsafe {
            let free = processor.map_or_else(|| FREE.take_shared(), |own| FREE.take(&mut *own.free_records.get()));
            if let Some(record) = free {
                (record as *mut Goroutine).write(Goroutine::default());
                return &*(record as *const Goroutine);
            }
        }
        add_chunk();
    }
}

/// The thread must hold `processor`.
#[inline]
pub(super) fn release(processor: &Processor, goroutine: &'static Goroutine) {
    goroutine.set_status(Status::Dead);
    // SAFETY: the processor is ours.
    FREE.put(unsafe { &mut *processor.free_records.get() }, &raw const *goroutine as usize);
}

/// The number of goroutines, too high by up to 64 for each processor. It costs two loads.
#[inline]
pub fn rough_goroutine_count() -> usize {
    (chunk_count() * CHUNK_RECORDS).saturating_sub(FREE.shared_length())
}

/// Visits each live goroutine. The world should be stopped or frozen.
pub fn for_each_goroutine(visit: impl FnMut(&'static Goroutine)) {
    (0..chunk_count()).flat_map(chunk).filter(|goroutine| goroutine.status() != Status::Dead).for_each(visit);
}
