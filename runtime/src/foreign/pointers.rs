//! What cgo's checks ask about pointers. Objects never move, so a pin only excuses an object from those checks.

use crate::go::export_as;
use crate::{heap, lock::Lock, stack::on_system_stack};
use alloc::collections::BTreeMap;

/// How often each object is pinned, by its start.
static PINS: Lock<BTreeMap<usize, isize>> = Lock::new(BTreeMap::new());

fn is_unpinned(address: usize) -> bool {
    heap::contains(address) && on_system_stack(|| !PINS.lock().contains_key(&heap::object_start(address)))
}

export_as!(["runtime.countPin"] fn(address: usize, change: isize) {
    on_system_stack(|| {
        let (start, mut pins) = (heap::object_start(address), PINS.lock());
        let count = pins.remove(&start).unwrap_or(0) + change;
        if count > 0 {
            pins.insert(start, count);
        }
    });
});

export_as!(["runtime.isUnpinned"] fn(address: usize) -> bool { is_unpinned(address) });

export_as!(["runtime.holdsUnpinned"] fn(address: usize) -> bool {
    let mut holds = false;
    // SAFETY: the words are those of a live object.
    heap::for_each_pointer_word(address, |word| holds |= is_unpinned(unsafe { *(word as *const usize) }));
    holds
});
