//! The operations as far as one look at one group settles them, which is nine times in ten.
//! They have no loop and call nothing, so they need few registers. Each gives nothing if it cannot tell.
//!
//! The map must have keys of type `K` in its slots.

use super::key::Key;
use super::table::{EMPTY, Group, Map, MapType, Table, tag_of};

/// A map that may be searched, with the table, the first group and the tag of `key`.
#[inline(always)]
unsafe fn start<K: Key>(type_: &MapType, map: &Map, key: K) -> Option<(Option<&'static Table>, Group, u8)> {
    if !key.is_quick() || map.directory.get().is_null() || map.is_being_written() {
        return None;
    }
    // SAFETY: the caller vouches for the kind of key.
    let hash = unsafe { key.hash(type_, map.seed.get()) };
    let table = map.table_for(hash);
    Some((table, table.map_or(Group(map.directory.get()), |table| table.first_group(type_, hash)), tag_of(hash)))
}

/// The key's element, or null if it is missing.
#[inline(always)]
pub unsafe fn find<K: Key>(type_: &MapType, map: Option<&Map>, key: K) -> Option<*mut u8> {
    // SAFETY: a marked slot is full.
    unsafe {
        let (table, group, tag) = start(type_, map?, key)?;
        match group.slots(group.tag_marks(tag)).next() {
            Some(slot) => key.is_at(type_, slot.key(type_)).then(|| slot.element(type_)),
            None => (table.is_none() || group.empty_marks() != 0).then_some(core::ptr::null_mut()),
        }
    }
}

#[inline(always)]
pub unsafe fn assign<K: Key>(type_: &MapType, map: Option<&Map>, key: K) -> Option<*mut u8> {
    let map = map?;
    // SAFETY: a marked slot is full, and the key goes to a slot of the map.
    unsafe {
        let (table, group, tag) = start(type_, map, key)?;
        map.while_writing(
            #[inline(always)]
            || {
                let slot = if let Some(slot) = group.slots(group.tag_marks(tag)).next() {
                    key.is_at(type_, slot.key(type_)).then_some(slot)?
                } else {
                    // No search has gone past a group with an empty slot.
                    let slot = group.slots(group.free_marks()).next().filter(|slot| slot.control() == EMPTY)?;
                    map.fill(table, slot, tag)?
                };
                key.store(type_, slot.key(type_));
                Some(slot.element(type_))
            },
        )
    }
}
