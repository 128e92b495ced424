//! A priority queue of deadlines, from which any entry can be removed.

use alloc::vec::Vec;
use core::cell::Cell;

/// Four children share a cache line, and the tree is half as deep as a binary one.
const ARITY: usize = 4;

/// An item remembers where it is in the queue.
pub trait Item: Copy {
    fn position(&self) -> &Cell<Option<u32>>;
}

pub struct Queue<T>(Vec<(i64, T)>);

impl<T: Item> Queue<T> {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn first(&self) -> Option<(i64, T)> {
        self.0.first().copied()
    }

    /// The first entry and its children, among which are others of the same time if there are any.
    pub fn front(&self) -> &[(i64, T)] {
        &self.0[..self.0.len().min(1 + ARITY)]
    }

    pub fn items(&self) -> impl Iterator<Item = T> {
        self.0.iter().map(|entry| entry.1)
    }

    /// Adds the item, or moves it if it is there already.
    pub fn set(&mut self, item: T, when: i64) {
        let position = item.position().get().map_or(self.0.len(), |position| position as usize);
        if position == self.0.len() {
            self.0.push((when, item));
        }
        self.settle(position, (when, item));
    }

    pub fn remove(&mut self, item: T) {
        let Some(position) = item.position().take() else { return };
        let last = self.0.pop().expect("an item with a position is in the queue");
        if (position as usize) < self.0.len() {
            self.settle(position as usize, last);
        }
    }

    fn place(&mut self, position: usize, entry: (i64, T)) {
        entry.1.position().set(Some(position as u32));
        self.0[position] = entry;
    }

    /// Fills the hole at `position` with `entry`, moving it up or down as order demands.
    fn settle(&mut self, mut position: usize, entry: (i64, T)) {
        while position > 0 && self.0[(position - 1) / ARITY].0 > entry.0 {
            self.place(position, self.0[(position - 1) / ARITY]);
            position = (position - 1) / ARITY;
        }
        loop {
            let children = position * ARITY + 1..self.0.len().min((position + 1) * ARITY + 1);
            match children.min_by_key(|&child| self.0[child].0) {
                Some(child) if self.0[child].0 < entry.0 => {
                    self.place(position, self.0[child]);
                    position = child;
                }
                _ => return self.place(position, entry),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rand::Rng;

    impl Item for &Cell<Option<u32>> {
        fn position(&self) -> &Cell<Option<u32>> {
            self
        }
    }

    #[test]
    fn the_first_is_always_the_earliest() {
        let items = vec![Cell::new(None); 100];
        let (mut rng, mut queue, mut model) = (Rng(3), Queue::new(), vec![None; items.len()]);
        for _ in 0..20_000 {
            let index = rng.below(items.len());
            model[index] = (rng.below(3) > 0).then(|| rng.below(500) as i64);
            match model[index] {
                Some(when) => queue.set(&items[index], when),
                None => queue.remove(&items[index]),
            }
            assert_eq!(queue.first().map(|first| first.0), model.iter().flatten().min().copied());
            assert_eq!(queue.items().count(), model.iter().flatten().count());
        }
    }
}
