//! The common step of a range over a map: to the next entry of a table or group that is still the map's.
//! The library starts each table, and deals with those that were replaced on the way.

use super::table::{GROUP_SLOTS, Group, Map, MapType, Slot, Table, first_marked};
use core::ptr::null_mut;

/// `maps.Iter`. It visits the slots of a table from `offset` on, and round to the start.
#[repr(C)]
struct Iterator {
    key: *mut u8,
    element: *mut u8,
    type_: &'static MapType,
    map: Option<&'static Map>,
    offset: usize,
    directory_offset: usize,
    clears: u64,
    global_depth: u8,
    /// Negative if the map had only a group.
    directory_index: isize,
    table: Option<&'static Table>,
    /// That of the last entry, or the only one.
    group: Group,
    /// The slots of the table that have been visited.
    visited: usize,
}

const _: () = assert!(size_of::<Iterator>() == llgo_abi::MAP_ITERATOR_BYTES);

unsafe extern "C" {
    #[link_name = "runtime.mapIterStep"]
    fn library_step(iterator: &mut Iterator);
}

impl Iterator {
    #[inline(always)]
    fn stop_at(&mut self, slot: Slot, visited: usize) {
        (self.key, self.element) = (slot.key(self.type_), slot.element(self.type_));
        (self.group, self.visited) = (slot.group, visited + 1);
    }

    #[inline(always)]
    fn step_in_group(&mut self) {
        let marks = self.group.full_marks().rotate_right((self.offset % GROUP_SLOTS * 8) as u32);
        match marks.unbounded_shr(self.visited as u32 * 8) {
            0 => (self.key, self.element) = (null_mut(), null_mut()),
            marks => {
                let visited = self.visited + first_marked(marks);
                self.stop_at(
                    Slot { group: self.group, index: visited.wrapping_add(self.offset) % GROUP_SLOTS },
                    visited,
                );
            }
        }
    }

    /// False at the end of the table, of which an entry must have been visited.
    #[inline(always)]
    fn step_in_table(&mut self, table: &Table) -> bool {
        let (mut group, mut visited, capacity) = (self.group, self.visited, usize::from(table.capacity));
        let passed = visited.wrapping_add(self.offset).wrapping_sub(1) % GROUP_SLOTS;
        let mut marks = group.full_marks() >> 8 >> (passed * 8);
        if marks == 0 {
            visited += GROUP_SLOTS - 1 - passed;
            loop {
                group = table.group(self.type_, visited.wrapping_add(self.offset) / GROUP_SLOTS);
                marks = group.full_marks();
                if marks != 0 || visited >= capacity {
                    break;
                }
                visited += GROUP_SLOTS;
            }
        }
        visited += first_marked(marks);
        if visited >= capacity {
            self.visited = capacity;
            return false;
        }
        self.stop_at(Slot { group, index: visited.wrapping_add(self.offset) % GROUP_SLOTS }, visited);
        true
    }
}

#[unsafe(export_name = "runtime.mapIterNext")]
unsafe extern "C" fn next(iterator: &mut Iterator) {
    // The iterator of an empty map has a null key from the start.
    let Some(map) = iterator.map else { return };
    if !map.is_being_written() && !iterator.type_.is_indirect() {
        let current = iterator.table;
        match current {
            Some(table) if table.index.get() != Table::REPLACED && iterator.step_in_table(table) => return,
            None if map.table_count.get() == 0 => return iterator.step_in_group(),
            _ => {}
        }
    }
    // SAFETY: the iterator is as the library would have left it.
    unsafe { library_step(iterator) }
}
