//! Which pages are free. The lowest run that fits is taken, which keeps the top of the heap empty
//! and so able to go back to the OS.

use alloc::vec::Vec;
use core::ops::Range;

/// Pages in one word of a bitmap.
pub const GROUP_PAGES: usize = 64;
/// Longer runs share the last hint.
const HINTS: usize = 32;

/// Pages that one owner has taken.
pub struct Run {
    pub first_page: usize,
    /// The pages from this many on are known to hold zeros.
    pub dirty_pages: usize,
}

/// The free pages of one group, which a processor hands out without a lock.
#[derive(Default)]
pub struct Group {
    first_page: usize,
    free: u64,
    dirty: u64,
}

fn bits(range: Range<usize>) -> u64 {
    (u64::MAX >> (64 - range.len())) << range.start
}

/// The lowest position of `count` set bits in a row.
fn find_run(mut word: u64, count: usize) -> Option<usize> {
    let mut found = 1;
    while found < count && word != 0 {
        let step = found.min(count - found).min(63);
        word &= word >> step;
        found += step;
    }
    (word != 0).then(|| word.trailing_zeros() as usize)
}

/// The groups that a range touches, each with the mask of its pages in the range.
fn groups_of(pages: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    (pages.start / GROUP_PAGES..pages.end.div_ceil(GROUP_PAGES)).map(move |group| {
        let first = group * GROUP_PAGES;
        (group, bits(pages.start.max(first) - first..pages.end.min(first + GROUP_PAGES) - first))
    })
}

impl Group {
    pub fn is_empty(&self) -> bool {
        self.free == 0
    }

    /// The page after the group, if all of it is free and untouched.
    pub fn end_if_fresh(&self) -> Option<usize> {
        (self.free == u64::MAX && self.dirty == 0).then_some(self.first_page + GROUP_PAGES)
    }

    #[inline]
    pub fn take(&mut self, count: usize) -> Option<Run> {
        let start = find_run(self.free, count)?;
        let taken = bits(start..start + count);
        self.free &= !taken;
        Some(Run { first_page: self.first_page + start, dirty_pages: if self.dirty & taken == 0 { 0 } else { count } })
    }
}

#[derive(Default)]
pub struct Pages {
    free: Vec<u64>,
    /// Pages that may have been written since the OS supplied them.
    dirty: Vec<u64>,
    /// No run of `index + 1` free pages starts in a group before `hints[index]`.
    hints: [usize; HINTS],
}

impl Pages {
    pub const fn new() -> Self {
        Self { free: Vec::new(), dirty: Vec::new(), hints: [0; HINTS] }
    }

    /// Adds untouched groups at the top.
    pub fn grow(&mut self, groups: usize) {
        let last = self.free.len().saturating_sub(1);
        self.hints.iter_mut().for_each(|hint| *hint = last.min(*hint));
        self.free.resize(self.free.len() + groups, u64::MAX);
        self.dirty.resize(self.free.len(), 0);
    }

    /// The length of the free run that ends at the top.
    pub fn free_at_top(&self) -> usize {
        let whole = self.free.iter().rev().take_while(|&&word| word == u64::MAX).count();
        whole * GROUP_PAGES + self.free.iter().rev().nth(whole).map_or(0, |word| word.leading_ones() as usize)
    }

    fn find(&self, count: usize) -> Option<usize> {
        let mut carried = 0;
        for (group, &word) in self.free.iter().enumerate().skip(self.hints[count.min(HINTS) - 1]) {
            if carried + word.trailing_ones() as usize >= count {
                return Some(group * GROUP_PAGES - carried);
            }
            if let Some(start) = find_run(word, count) {
                return Some(group * GROUP_PAGES + start);
            }
            carried = if word == u64::MAX { carried + GROUP_PAGES } else { word.leading_ones() as usize };
        }
        None
    }

    pub fn take(&mut self, count: usize) -> Option<Run> {
        let first_page = self.find(count)?;
        if count <= HINTS {
            self.hints[count - 1] = first_page / GROUP_PAGES;
        }
        let mut dirty_pages = 0;
        for (group, mask) in groups_of(first_page..first_page + count) {
            if let Some(last) = (self.dirty[group] & mask).checked_ilog2() {
                dirty_pages = group * GROUP_PAGES + last as usize + 1 - first_page;
            }
            self.free[group] &= !mask;
            self.dirty[group] |= mask;
        }
        Some(Run { first_page, dirty_pages })
    }

    /// Takes all that is free in the lowest group that has any.
    pub fn take_group(&mut self) -> Option<Group> {
        let group = self.find(1)? / GROUP_PAGES;
        self.hints[0] = group;
        let taken = Group { first_page: group * GROUP_PAGES, free: self.free[group], dirty: self.dirty[group] };
        self.dirty[group] |= core::mem::take(&mut self.free[group]);
        Some(taken)
    }

    pub fn give_back_group(&mut self, group: Group) {
        if !group.is_empty() {
            self.free[group.first_page / GROUP_PAGES] |= group.free;
            self.dirty[group.first_page / GROUP_PAGES] &= group.dirty | !group.free;
            self.hints = [0; HINTS];
        }
    }

    /// Frees pages. Call [`Self::restart_search`] after the last.
    pub fn give_back(&mut self, pages: Range<usize>) {
        groups_of(pages).for_each(|(group, mask)| self.free[group] |= mask);
    }

    pub fn restart_search(&mut self) {
        self.hints = [0; HINTS];
    }

    pub fn are_dirty(&self, pages: Range<usize>) -> bool {
        groups_of(pages).all(|(group, mask)| self.dirty[group] & mask == mask)
    }

    /// The pages that have memory behind them, free or not.
    pub fn resident(&self) -> usize {
        self.dirty.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Has `release` zero the highest free stretches, in aligned units of `unit` groups, until at most
    /// `keep` pages are resident or there are no more.
    pub fn shrink(&mut self, keep: usize, unit: usize, mut release: impl FnMut(Range<usize>) -> bool) {
        let mut resident = self.resident();
        for first in (0..self.free.len() / unit).rev().map(|index| index * unit) {
            let groups = first..first + unit;
            let dirty: usize = self.dirty[groups.clone()].iter().map(|word| word.count_ones() as usize).sum();
            if resident <= keep {
                return;
            }
            if dirty > 0
                && self.free[groups.clone()].iter().all(|&word| word == u64::MAX)
                && release(first * GROUP_PAGES..groups.end * GROUP_PAGES)
            {
                self.dirty[groups].fill(0);
                resident -= dirty;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rand::Rng;

    /// Checks each step against a page-by-page model: the lowest fit, no overlap, and no false claim of zeros.
    #[test]
    fn agrees_with_a_simple_model() {
        for seed in 0..40 {
            let mut rng = Rng(seed);
            let (mut pages, mut group) = (Pages::new(), Group::default());
            let (mut free, mut written, mut runs) = (Vec::new(), Vec::new(), Vec::<Range<usize>>::new());
            for _ in 0..400 {
                let most = [2, 12, 200][rng.below(3)];
                let count = 1 + rng.below(most);
                let run = match rng.below(10) {
                    0 => {
                        for run in runs.extract_if(.., |_| rng.below(2) == 0) {
                            free[run.clone()].fill(true);
                            pages.give_back(run);
                        }
                        (0..64)
                            .filter(|bit| group.free >> bit & 1 != 0)
                            .for_each(|bit| free[group.first_page + bit] = true);
                        pages.give_back_group(core::mem::take(&mut group));
                        pages.restart_search();
                        pages.shrink(rng.below(free.len()), 1 + rng.below(2), |range| {
                            assert!(free[range.clone()].iter().all(|&is_free| is_free));
                            written[range].fill(false);
                            true
                        });
                        continue;
                    }
                    1..4 if group.is_empty() => {
                        if let Some(taken) = pages.take_group() {
                            group = taken;
                            free[group.first_page..][..GROUP_PAGES].fill(false);
                        }
                        continue;
                    }
                    1..4 => group.take(count),
                    _ => {
                        let run = pages.take(count);
                        let lowest = free.windows(count).position(|window| window.iter().all(|&is_free| is_free));
                        assert_eq!(run.as_ref().map(|run| run.first_page), lowest);
                        if run.is_none() {
                            assert_eq!(pages.free_at_top(), free.iter().rev().take_while(|&&is_free| is_free).count());
                            pages.grow(2);
                            free.resize(free.len() + 2 * GROUP_PAGES, true);
                            written.resize(free.len(), false);
                        }
                        run
                    }
                };
                let Some(Run { first_page, dirty_pages }) = run else { continue };
                let range = first_page..first_page + count;
                assert!(runs.iter().all(|other| other.end <= range.start || range.end <= other.start));
                assert!(!written[first_page + dirty_pages..range.end].contains(&true));
                free[range.clone()].fill(false);
                written[range.clone()].fill(true);
                runs.push(range);
            }
        }
    }
}
