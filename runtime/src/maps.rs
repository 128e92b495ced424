//! The common cases of finding, adding and deleting a key of four or eight plain bytes, or a string.
//!
//! The tables are those of `internal/runtime/maps`, which still does everything else: it makes and
//! grows them, iterates, and reports misuse. What is gained here is that the hash and the key's
//! comparison are inlined. Keys and elements are small enough to lie in the slots.

use crate::go::{GoString, Pair, export_as};
use crate::heap::{self, Layout};
use crate::types::Type;
use crate::{arch, hash, values};
use core::cell::Cell;
use core::ptr::null_mut;

#[repr(C)]
struct MapType {
    common: Type,
    key: &'static Type,
    element: &'static Type,
    group: *const Layout,
    hasher: usize,
    group_bytes: usize,
    slot_bytes: usize,
    element_offset: usize,
}

#[repr(C)]
struct Map {
    used: Cell<u64>,
    seed: u64,
    /// The tables, or the only group if there are none.
    directory: *mut u8,
    table_count: usize,
    global_depth: u8,
    global_shift: u8,
    writing: u8,
    tombstone_possible: Cell<bool>,
}

#[repr(C)]
struct Table {
    used: Cell<u16>,
    capacity: u16,
    growth_left: Cell<u16>,
    local_depth: u8,
    index: isize,
    groups: *mut u8,
    group_mask: usize,
}

// A group is eight control bytes and then eight slots. A full slot's byte is seven bits of its key's hash.
const CONTROL_BYTES: usize = 8;
const TAG_BITS: u32 = 7;
const EMPTY: u8 = 0x80;
const DELETED: u8 = 0xfe;
const EACH_BYTE: u64 = u64::from_ne_bytes([1; 8]);
const TOP_BITS: u64 = EACH_BYTE << 7;

#[derive(Clone, Copy)]
struct Slot {
    group: *mut u8,
    index: usize,
}

impl Slot {
    /// The first slot of `group` whose control byte is marked in `marks`.
    #[inline(always)]
    fn first(group: *mut u8, marks: u64) -> Option<Self> {
        (marks != 0).then(|| Self { group, index: marks.trailing_zeros() as usize / 8 })
    }

    #[inline(always)]
    fn control(self) -> *mut u8 {
        self.group.wrapping_add(self.index)
    }

    #[inline(always)]
    fn key(self, type_: &MapType) -> *mut u8 {
        self.group.wrapping_add(CONTROL_BYTES + self.index * type_.slot_bytes)
    }

    #[inline(always)]
    fn element(self, type_: &MapType) -> *mut u8 {
        self.key(type_).wrapping_add(type_.element_offset)
    }
}

#[inline(always)]
fn empty_marks(controls: u64) -> u64 {
    // Only the second bit tells `EMPTY` from `DELETED`.
    controls & !(controls << 6) & TOP_BITS
}

trait Key: Copy {
    /// What the map type's own hasher returns.
    unsafe fn hash(self, seed: u64) -> u64;
    unsafe fn equals(self, other: Self) -> bool;
}

macro_rules! plain_keys {
    ($($integer:ty),*) => {$(
        impl Key for $integer {
            #[inline(always)]
            unsafe fn hash(self, seed: u64) -> u64 {
                // SAFETY: these are the key's own bytes.
                unsafe { hash::hash_bytes((&raw const self).cast(), seed, size_of::<Self>()) }
            }

            #[inline(always)]
            unsafe fn equals(self, other: Self) -> bool {
                self == other
            }
        }
    )*};
}

plain_keys!(u32, u64);

impl Key for GoString {
    #[inline(always)]
    unsafe fn hash(self, seed: u64) -> u64 {
        // SAFETY: the caller keeps the string alive.
        unsafe { hash::hash_bytes(self.data, seed, self.len) }
    }

    #[inline(always)]
    unsafe fn equals(self, other: Self) -> bool {
        // SAFETY: both strings are alive and of this length.
        self.len == other.len
            && (self.data == other.data || unsafe { arch::bytes::mismatch(self.data, other.data, self.len) }.is_none())
    }
}

/// Where a search ended.
struct Search<'a> {
    table: Option<&'a Table>,
    tag: u8,
    /// The key's slot, or else the first free one on its way, if there is any.
    slot: Result<Slot, Option<Slot>>,
}

impl Map {
    /// Whether it has slots, and no writer that the library must report.
    #[inline(always)]
    fn is_ready(&self) -> bool {
        // SAFETY: the field is there. The read is volatile because it is meant to see a racing goroutine.
        !self.directory.is_null() && unsafe { (&raw const self.writing).read_volatile() } == 0
    }

    /// The map must be [ready](Self::is_ready), and have keys of type `K`.
    #[inline(always)]
    unsafe fn search<K: Key>(&self, type_: &MapType, key: K) -> Search<'_> {
        // SAFETY: the directory has a table for each prefix of a hash, and the mask keeps to its groups.
        unsafe {
            let hash = key.hash(self.seed);
            let table = (self.table_count != 0).then(|| {
                let prefix = if self.table_count == 1 { 0 } else { hash.wrapping_shr(self.global_shift.into()) };
                self.directory.cast::<&Table>().add(prefix as usize).read()
            });
            let (groups, mask) = table.map_or((self.directory, 0), |table| (table.groups, table.group_mask));
            let tag = hash as u8 & !EMPTY;
            let (mut position, mut step, mut free) = ((hash >> TAG_BITS) as usize, 0, None);
            loop {
                let group = groups.add((position & mask) * type_.group_bytes);
                let controls = group.cast::<u64>().read();
                // This marks the bytes that equal the tag, and at worst some other full slots.
                let differences = controls ^ (EACH_BYTE * u64::from(tag));
                let mut marks = differences.wrapping_sub(EACH_BYTE) & !differences & TOP_BITS;
                while let Some(slot) = Slot::first(group, marks) {
                    if key.equals(slot.key(type_).cast::<K>().read_unaligned()) {
                        return Search { table, tag, slot: Ok(slot) };
                    }
                    marks &= marks - 1;
                }
                free = free.or(Slot::first(group, controls & TOP_BITS));
                if empty_marks(controls) != 0 || table.is_none() {
                    return Search { table, tag, slot: Err(free) };
                }
                step += 1;
                position += step;
            }
        }
    }

    /// The element for `key`, which is added if need be, or nothing if the map must grow first.
    #[inline(always)]
    unsafe fn place<K: Key>(&self, type_: &MapType, key: K) -> Option<*mut u8> {
        // SAFETY: the caller meets the terms of `search`, which gives one of the map's slots.
        unsafe {
            let Search { table, tag, slot } = self.search(type_, key);
            let slot = slot.ok().or_else(|| {
                let free = slot.err()??;
                if let Some(table) = table {
                    table.growth_left.set(table.growth_left.get().checked_sub((*free.control() == EMPTY).into())?);
                    table.used.set(table.used.get() + 1);
                }
                self.used.set(self.used.get() + 1);
                *free.control() = tag;
                Some(free)
            })?;
            // An equal string replaces the old one, which may be part of something large.
            slot.key(type_).cast::<K>().write_unaligned(key);
            heap::wrote_pointers(slot.key(type_), type_.key, 1);
            Some(slot.element(type_))
        }
    }
}

/// Runs `write` with the map marked, so that other goroutines' operations fail.
#[inline(always)]
unsafe fn while_writing<T>(map: *mut Map, write: impl FnOnce(&Map) -> T) -> T {
    // SAFETY: the caller vouches for the map, and no reference to it lives across the marking.
    unsafe {
        (&raw mut (*map).writing).write_volatile(1);
        let result = write(&*map);
        (&raw mut (*map).writing).write_volatile(0);
        result
    }
}

/// The library's version of an operation.
type Library<K, Result> = unsafe extern "C" fn(&MapType, *mut Map, K) -> Result;
type Found = Pair<*mut u8, bool>;

#[inline(always)]
unsafe fn find<K: Key>(type_: &MapType, map: *mut Map, key: K, library: Library<K, Found>) -> Found {
    // SAFETY: compiled code passes a map of this type, or nil.
    unsafe {
        match map.as_ref() {
            Some(map) if map.is_ready() => match map.search(type_, key).slot {
                Ok(slot) => Pair(slot.element(type_), true),
                Err(_) => Pair(null_mut(), false),
            },
            _ => library(type_, map, key),
        }
    }
}

#[inline(always)]
unsafe fn assign<K: Key>(type_: &MapType, map: *mut Map, key: K, library: Library<K, *mut u8>) -> *mut u8 {
    // SAFETY: compiled code passes a map of this type, or nil.
    unsafe {
        let element = if map.as_ref().is_some_and(Map::is_ready) {
            while_writing(
                map,
                #[inline(always)]
                |map| map.place(type_, key),
            )
        } else {
            None
        };
        element.unwrap_or_else(|| library(type_, map, key))
    }
}

#[inline(always)]
unsafe fn delete<K: Key>(type_: &MapType, map: *mut Map, key: K, library: Library<K, ()>) {
    // SAFETY: compiled code passes a map of this type, or nil, and the search gives one of its slots.
    unsafe {
        // A map that becomes empty gets a new seed.
        if !map.as_ref().is_some_and(|map| map.is_ready() && map.used.get() > 1) {
            return library(type_, map, key);
        }
        while_writing(map, |map| {
            let Search { table, slot: Ok(slot), .. } = map.search(type_, key) else { return };
            slot.key(type_).write_bytes(0, size_of::<K>());
            values::clear(type_.element, slot.element(type_));
            map.used.set(map.used.get() - 1);
            // Searches for other keys may have passed through a group that was full.
            let leaves_tombstone = table.is_some() && empty_marks(slot.group.cast::<u64>().read()) == 0;
            *slot.control() = if leaves_tombstone { DELETED } else { EMPTY };
            if let Some(table) = table {
                table.used.set(table.used.get() - 1);
                table.growth_left.set(table.growth_left.get() + u16::from(!leaves_tombstone));
                map.tombstone_possible.set(map.tombstone_possible.get() | leaves_tombstone);
            }
        });
    }
}

/// Does `$operation`, with the library's function `$symbol` for what that leaves.
macro_rules! or_library {
    ($operation:ident($type_:ident, $map:ident, $key:ident: $key_type:ty) -> $result:ty, $symbol:literal) => {{
        unsafe extern "C" {
            #[link_name = $symbol]
            fn library(type_: &MapType, map: *mut Map, key: $key_type) -> $result;
        }
        // SAFETY: the entry point has the same contract.
        unsafe { $operation($type_, $map, $key, library) }
    }};
}

export_as!(["runtime.mapFind32"] fn(type_: &MapType, map: *mut Map, key: u32) -> Pair<*mut u8, bool> {
    or_library!(find(type_, map, key: u32) -> Found, "runtime.mapaccess2_fast32")
});
export_as!(["runtime.mapFind64"] fn(type_: &MapType, map: *mut Map, key: u64) -> Pair<*mut u8, bool> {
    or_library!(find(type_, map, key: u64) -> Found, "runtime.mapaccess2_fast64")
});
export_as!(["runtime.mapFindString"] fn(type_: &MapType, map: *mut Map, key: GoString) -> Pair<*mut u8, bool> {
    or_library!(find(type_, map, key: GoString) -> Found, "runtime.mapaccess2_faststr")
});
export_as!(["runtime.mapAssign32"] fn(type_: &MapType, map: *mut Map, key: u32) -> *mut u8 {
    or_library!(assign(type_, map, key: u32) -> *mut u8, "runtime.mapassign_fast32")
});
export_as!(["runtime.mapAssign64"] fn(type_: &MapType, map: *mut Map, key: u64) -> *mut u8 {
    or_library!(assign(type_, map, key: u64) -> *mut u8, "runtime.mapassign_fast64")
});
export_as!(["runtime.mapAssignPointer"] fn(type_: &MapType, map: *mut Map, key: u64) -> *mut u8 {
    or_library!(assign(type_, map, key: u64) -> *mut u8, "runtime.mapassign_fast64ptr")
});
export_as!(["runtime.mapAssignString"] fn(type_: &MapType, map: *mut Map, key: GoString) -> *mut u8 {
    or_library!(assign(type_, map, key: GoString) -> *mut u8, "runtime.mapassign_faststr")
});
export_as!(["runtime.mapDelete32"] fn(type_: &MapType, map: *mut Map, key: u32) {
    or_library!(delete(type_, map, key: u32) -> (), "runtime.mapdelete_fast32")
});
export_as!(["runtime.mapDelete64"] fn(type_: &MapType, map: *mut Map, key: u64) {
    or_library!(delete(type_, map, key: u64) -> (), "runtime.mapdelete_fast64")
});
export_as!(["runtime.mapDeleteString"] fn(type_: &MapType, map: *mut Map, key: GoString) {
    or_library!(delete(type_, map, key: GoString) -> (), "runtime.mapdelete_faststr")
});
