//! Free lists of addresses, with a small share for each processor so that most uses take no lock.

use crate::{lock::Lock, stack::on_system_stack};
use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How many addresses move at once, which spreads the cost of the lock thin.
pub const BATCH: usize = 32;

/// One processor's share. The address that was put last is taken first, while it is in the cache.
pub struct LocalPool {
    length: usize,
    items: [usize; 2 * BATCH],
}

impl Default for LocalPool {
    fn default() -> Self {
        Self { length: 0, items: [0; 2 * BATCH] }
    }
}

impl LocalPool {
    pub fn clear(&mut self) {
        self.length = 0;
    }
}

#[derive(Default)]
pub struct Pool {
    shared: Lock<Vec<usize>>,
    shared_length: AtomicUsize,
}

impl Pool {
    pub const fn new() -> Self {
        Self { shared: Lock::new(Vec::new()), shared_length: AtomicUsize::new(0) }
    }

    fn change_shared<R>(&self, change: impl FnOnce(&mut Vec<usize>) -> R) -> R {
        let mut shared = self.shared.lock();
        let result = change(&mut shared);
        self.shared_length.store(shared.len(), Relaxed);
        result
    }

    /// How many addresses no processor holds.
    #[inline]
    pub fn shared_length(&self) -> usize {
        self.shared_length.load(Relaxed)
    }

    #[inline]
    pub fn take(&self, local: &mut LocalPool) -> Option<usize> {
        if local.length == 0 && self.shared_length() > 0 {
            self.refill(local);
        }
        local.length = local.length.checked_sub(1)?;
        Some(local.items[local.length % (2 * BATCH)])
    }

    #[inline]
    pub fn put(&self, local: &mut LocalPool, item: usize) {
        if local.length >= 2 * BATCH {
            self.spill(local);
        }
        local.items[local.length] = item;
        local.length += 1;
    }

    #[cold]
    fn refill(&self, local: &mut LocalPool) {
        self.change_shared(|shared| {
            let rest = shared.len().saturating_sub(BATCH);
            local.length = shared.len() - rest;
            local.items[..local.length].copy_from_slice(&shared[rest..]);
            shared.truncate(rest);
        });
    }

    #[cold]
    fn spill(&self, local: &mut LocalPool) {
        self.put_shared(&local.items[..BATCH]);
        local.items.copy_within(BATCH.., 0);
        local.length = BATCH;
    }

    pub fn take_shared(&self) -> Option<usize> {
        self.change_shared(Vec::pop)
    }

    pub fn put_shared(&self, items: &[usize]) {
        on_system_stack(|| self.change_shared(|shared| shared.extend_from_slice(items)));
    }

    /// Forgets all that no processor holds.
    pub fn clear(&self) {
        self.change_shared(core::mem::take);
    }
}
