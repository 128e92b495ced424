//! A bounded first-in, first-out queue without locks. Only its owner adds; anyone may take.
//!
//! A taker reads slots and then claims them by moving `head`. If the owner has meanwhile reused a
//! slot, `head` has moved too and the claim fails, so a stale read is never acted on.

use core::sync::atomic::Ordering::*;
#[cfg(not(test))]
use core::sync::atomic::{AtomicU32, AtomicUsize};
#[cfg(test)]
use loom::sync::atomic::{AtomicU32, AtomicUsize};

/// `CAPACITY` is a power of two.
pub struct RunQueue<const CAPACITY: usize> {
    head: AtomicU32,
    tail: AtomicU32,
    slots: [AtomicUsize; CAPACITY],
}

impl<const CAPACITY: usize> Default for RunQueue<CAPACITY> {
    fn default() -> Self {
        Self { head: AtomicU32::new(0), tail: AtomicU32::new(0), slots: core::array::from_fn(|_| AtomicUsize::new(0)) }
    }
}

impl<const CAPACITY: usize> RunQueue<CAPACITY> {
    #[inline]
    fn slot(&self, position: u32) -> &AtomicUsize {
        &self.slots[position as usize % CAPACITY]
    }

    /// Only a hint, unless nobody else is using the queue.
    #[inline]
    pub fn length(&self) -> usize {
        let head = self.head.load(Acquire);
        (self.tail.load(Relaxed).wrapping_sub(head) as usize).min(CAPACITY)
    }

    /// For the owner. False if the queue is full.
    #[inline]
    pub fn push(&self, item: usize) -> bool {
        let tail = self.tail.load(Relaxed);
        if tail.wrapping_sub(self.head.load(Acquire)) as usize >= CAPACITY {
            return false;
        }
        self.slot(tail).store(item, Relaxed);
        self.tail.store(tail.wrapping_add(1), Release);
        true
    }

    /// For the owner.
    #[inline]
    pub fn pop(&self) -> Option<usize> {
        let (mut head, tail) = (self.head.load(Relaxed), self.tail.load(Relaxed));
        while head != tail {
            match self.head.compare_exchange(head, head.wrapping_add(1), AcqRel, Relaxed) {
                // Only the owner writes slots, so this one is still intact.
                Ok(_) => return Some(self.slot(head).load(Relaxed)),
                Err(moved) => head = moved,
            }
        }
        None
    }

    /// Moves the older half, rounded up, into `buffer`, which has room for half the capacity.
    pub fn take_half<'a>(&self, buffer: &'a mut [usize]) -> &'a [usize] {
        loop {
            let head = self.head.load(Acquire);
            let count = (self.tail.load(Acquire).wrapping_sub(head) as usize).div_ceil(2);
            if count == 0 {
                return &[];
            }
            // A larger count comes from a stale `head`, and the claim fails.
            let count = count.min(CAPACITY / 2);
            for (index, item) in buffer[..count].iter_mut().enumerate() {
                *item = self.slot(head.wrapping_add(index as u32)).load(Relaxed);
            }
            if self.head.compare_exchange(head, head.wrapping_add(count as u32), AcqRel, Relaxed).is_ok() {
                return &buffer[..count];
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RunQueue;
    use loom::{sync::Arc, thread};

    /// The owner wraps round a tiny queue while thieves are at it.
    fn each_item_is_taken_once(thieves: usize, items: usize) {
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(3);
        model.check(move || {
            let queue = Arc::new(RunQueue::<2>::default());
            let steal = |queue: Arc<RunQueue<2>>| thread::spawn(move || queue.take_half(&mut [0]).to_vec());
            let thieves: Vec<_> = (0..thieves).map(|_| steal(queue.clone())).collect();
            let mut taken = Vec::new();
            for item in 1..=items {
                while !queue.push(item) {
                    taken.extend(queue.pop());
                }
            }
            taken.extend(core::iter::from_fn(|| queue.pop()));
            assert!(taken.is_sorted());
            taken.extend(thieves.into_iter().flat_map(|thief| thief.join().unwrap()));
            taken.sort_unstable();
            assert!(taken.into_iter().eq(1..=items));
        });
    }

    #[test]
    fn one_thief() {
        each_item_is_taken_once(1, 5);
    }

    #[test]
    fn two_thieves() {
        each_item_is_taken_once(2, 3);
    }
}
