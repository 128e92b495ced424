//! Making room in a map, by the library's rules. What is replaced stays as it was, since iterators go on reading it.

use super::key::Key;
use super::table::{GROUP_SLOTS, Group, Map, MapType, Table, tag_of};
use crate::heap::{self, Layout};
use core::cell::Cell;

/// A table with this many slots splits in two instead of doubling.
const MAX_CAPACITY: usize = 1024;

static TABLE: Layout = Layout::of::<Table>(&(1 << (core::mem::offset_of!(Table, groups) / 8)));
static POINTER: Layout = Layout::of::<&Table>(&1);

unsafe extern "C" {
    /// [`heap::allocate`] behind a stack check. The frames here and those of the allocator would not fit the reserve together.
    #[link_name = "runtime.allocateForMap"]
    safe fn allocate_for_map(layout: &Layout, count: usize) -> *mut u8;
}

#[unsafe(export_name = "runtime.allocateArray")]
extern "C" fn allocate_array(layout: &Layout, count: usize) -> *mut u8 {
    heap::allocate(layout, count)
}

/// How many of its slots a table may fill.
fn most_used(capacity: usize) -> usize {
    capacity / GROUP_SLOTS * (GROUP_SLOTS - 1)
}

#[inline(always)]
fn new_groups(type_: &MapType, count: usize) -> *mut u8 {
    let groups = allocate_for_map(type_.group.heap_layout(), count);
    (0..count).for_each(|index| Group(groups.wrapping_add(index * type_.group_bytes)).set_empty());
    groups
}

#[inline(never)]
fn new_table(type_: &MapType, capacity: usize, local_depth: u8) -> &'static Table {
    let (groups, table) = (new_groups(type_, capacity / GROUP_SLOTS), allocate_for_map(&TABLE, 1).cast::<Table>());
    let (growth_left, group_mask) = (Cell::new(most_used(capacity) as u16), capacity / GROUP_SLOTS - 1);
    let (used, index) = Default::default();
    // SAFETY: the memory is new.
    unsafe {
        table.write(Table { used, capacity: capacity as u16, growth_left, local_depth, index, groups, group_mask });
        &*table
    }
}

/// Copies the entries of `count` groups to new tables: to the second those whose hash has the bit `chooser`.
#[inline(never)]
unsafe fn copy_entries<K: Key>(
    type_: &MapType,
    seed: u64,
    groups: *mut u8,
    count: usize,
    to: [&Table; 2],
    chooser: u64,
) {
    let (mut total, mut in_second) = (0, 0);
    for group in (0..count).map(|index| Group(groups.wrapping_add(index * type_.group_bytes))) {
        for old in group.slots(group.full_marks()) {
            // SAFETY: a full slot holds a key, and the new tables have room for all. The commonest sizes avoid a call.
            unsafe {
                let hash = K::hash_at(type_, old.key(type_), seed);
                let is_second = hash & chooser != 0;
                let new = to[usize::from(is_second)].first_free_slot(type_, hash);
                new.set_control(tag_of(hash));
                let copy = |bytes| new.key(type_).copy_from_nonoverlapping(old.key(type_), bytes);
                match type_.slot_bytes {
                    8 => copy(8),
                    16 => copy(16),
                    24 => copy(24),
                    32 => copy(32),
                    bytes => copy(bytes),
                }
                (total, in_second) = (total + 1, in_second + u16::from(is_second));
            }
        }
    }
    for (table, count) in to.into_iter().zip([total - in_second, in_second]) {
        table.used.update(|used| used + count);
        table.growth_left.update(|left| left - count);
    }
}

impl Map {
    /// The map must have tables.
    unsafe fn tables(&self) -> &'static [Cell<&'static Table>] {
        // SAFETY: the directory has that many.
        unsafe { core::slice::from_raw_parts(self.directory.get().cast(), self.table_count.get()) }
    }

    fn set_directory(&self, directory: *mut &Table, depth: u8) {
        self.directory.set(directory.cast());
        self.table_count.set(1 << depth);
        self.global_depth.set(depth);
        self.global_shift.set(64 - depth);
    }

    #[inline(never)]
    unsafe fn double_directory(&self) {
        let doubled = allocate_for_map(&POINTER, 2 * self.table_count.get()).cast::<&Table>();
        // SAFETY: the map has tables, and the new directory two places for each.
        for (index, table) in unsafe { self.tables() }.iter().map(Cell::get).enumerate().rev() {
            // SAFETY: as above.
            unsafe { doubled.add(2 * index).cast::<[&Table; 2]>().write([table; 2]) };
            table.index.set(2 * index as isize);
        }
        self.set_directory(doubled, self.global_depth.get() + 1);
    }

    /// Gives a table its places in the directory, from `index` on. Returns the next.
    unsafe fn install(&self, table: &'static Table, index: usize) -> usize {
        let end = index + (1 << (self.global_depth.get() - table.local_depth));
        table.index.set(index as isize);
        // SAFETY: the map has tables.
        (unsafe { self.tables() })[index..end].iter().for_each(|place| place.set(table));
        end
    }

    #[inline(always)]
    pub fn add_first_group(&self, type_: &MapType) {
        self.directory.set(new_groups(type_, 1));
    }

    /// Replaces a full table, or else the only group. False if the library should clear out its tombstones instead.
    /// The map must have keys of type `K`, and be marked as being written.
    #[inline(always)]
    pub unsafe fn grow<K: Key>(&self, type_: &MapType, full: Option<&Table>) -> bool {
        // SAFETY: the groups are the map's, and the new tables have twice the room.
        unsafe {
            let Some(full) = full else {
                let table = new_table(type_, 2 * GROUP_SLOTS, 0);
                copy_entries::<K>(type_, self.seed.get(), self.directory.get(), 1, [table; 2], 0);
                self.start_directory(table);
                return true;
            };
            let capacity = usize::from(full.capacity);
            if most_used(capacity).saturating_sub(full.used.get().into()) * 10 >= capacity {
                return false;
            }
            let splits = capacity == MAX_CAPACITY;
            let depth = full.local_depth + u8::from(splits);
            let first = new_table(type_, MAX_CAPACITY.min(2 * capacity), depth);
            let (second, chooser) =
                if splits { (new_table(type_, capacity, depth), 1 << (64 - depth)) } else { (first, 0) };
            copy_entries::<K>(type_, self.seed.get(), full.groups, full.group_mask + 1, [first, second], chooser);
            if depth > self.global_depth.get() {
                self.double_directory();
            }
            let next = self.install(first, full.index.replace(Table::REPLACED) as usize);
            if splits {
                self.install(second, next);
            }
            true
        }
    }

    #[inline(never)]
    fn start_directory(&self, table: &'static Table) {
        let directory = allocate_for_map(&POINTER, 1).cast::<&Table>();
        // SAFETY: the memory is new.
        unsafe { directory.write(table) };
        self.set_directory(directory, 0);
    }
}
