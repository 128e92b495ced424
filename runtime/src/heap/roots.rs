//! Where marking starts.

use super::cursors::Cursors;
use super::mark::{Marker, PIECE_BYTES, Task};
use crate::sched::{self, Status};
use crate::{image, lock::Lock, stack, time};
use alloc::vec::Vec;
use core::ops::Range;

static EXTRA: Lock<Vec<Range<usize>>> = Lock::new(Vec::new());

/// Has the collector treat each word of a static or leaked range as a possible pointer.
pub fn add_root(start: *const u8, bytes: usize) {
    stack::on_system_stack(|| EXTRA.lock().push(start as usize..start as usize + bytes));
}

/// Where the package variables that hold pointers are.
pub fn variables() -> [Range<usize>; 2] {
    [image::section!("data", u8), image::section!("bss", u8)]
        .map(|bytes| bytes.as_ptr_range().start as usize..bytes.as_ptr_range().end as usize)
}

/// Gives the marker every root but those of finalizers and their kin.
pub fn add_all(marker: &mut Marker) {
    for range in variables().iter().chain(EXTRA.lock().iter()) {
        let pieces = range.clone().step_by(PIECE_BYTES).map(|start| start..range.end.min(start + PIECE_BYTES));
        marker.tasks.extend(pieces.map(Task::words));
    }
    time::timer::for_each_queued(|timer| marker.mark(timer));
    sched::bubble::for_each_root(|address| marker.mark(address));
    Cursors::for_each(|cursors| {
        if cursors.is_held.get() {
            cursors.iter().for_each(|(_, cursor)| marker.mark(cursor.next.get()));
            // SAFETY: the range is part of the block.
            unsafe { marker.scan_frames(cursors.vector_range(), 0..0) };
        }
    });
    marker.tasks.extend((0..sched::registry::chunk_count()).map(Task::goroutines));
}

/// Scans the records and stacks of one chunk of goroutines.
pub fn scan_goroutines(marker: &mut Marker, chunk: usize) {
    let chunk = sched::registry::chunk(chunk);
    // Each stack is a miss in the cache, and most are short.
    chunk.iter().for_each(sched::Goroutine::prefetch_stack);
    for goroutine in chunk.iter().filter(|goroutine| goroutine.status() != Status::Dead) {
        goroutine.pointers().for_each(|word| marker.mark(word));
        // SAFETY: the ranges are a thread's saved registers and the used parts of a stack.
        unsafe {
            if let Some(registers) = goroutine.syscall_registers() {
                marker.scan_frames(registers as usize..registers.add(1) as usize, 0..0);
            }
            stack::trim_and_visit(goroutine, |segment, frames| {
                marker.mark(segment.limit);
                marker.scan_frames(frames, segment.range());
            });
        }
    }
}
