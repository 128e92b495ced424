//! The common cases of finding, adding and deleting a key, of growing a map and of ranging over one.
//!
//! The tables are those of `internal/runtime/maps`, which still does everything else: it makes, clears and clones
//! them, serves `reflect`, handles keys and elements that do not lie in the slots, and reports misuse.
//! What is gained here is that the hash and the key's comparison are inlined.

mod grow;
mod iterate;
mod key;
mod quick;
mod table;

use crate::go::{GoString, Pair, export_as};
use crate::{rand, values};
use core::ptr::null_mut;
use key::{BoxedWord, Bytes, FromAddress, Key, Opaque};
use table::{DELETED, EMPTY, Group, Map, MapType, Slot, Table, tag_of};

/// An element, and whether there is one in the lowest bit. As a `bool` that would be masked, at the cost of tail calls.
type Found = Pair<*mut u8, usize>;

const MISSING: Found = Pair(null_mut(), 0);

// In each operation the map must have keys of type `K` in its slots, and `library` is the library's version.

#[inline(always)]
unsafe fn find<K: Key>(type_: &MapType, map: Option<&Map>, key: K, library: impl FnOnce() -> Found) -> Found {
    let Some(map) = map.filter(|map| map.used.get() != 0) else {
        return if type_.hash_may_panic() { library() } else { MISSING };
    };
    if map.is_being_written() {
        return library();
    }
    // SAFETY: a map with entries has slots.
    unsafe {
        let hash = key.hash(type_, map.seed.get());
        map.search(type_, map.table_for(hash), key, hash).map_or(MISSING, |slot| Pair(slot.element(type_), 1))
    }
}

/// Takes a free slot for a key that the map lacks, unless it must grow first. The map must have slots.
#[inline(always)]
fn claim(type_: &MapType, map: &Map, table: Option<&Table>, hash: u64) -> Option<Slot> {
    let slot = if let Some(table) = table {
        table.first_free_slot(type_, hash)
    } else {
        let group = Group(map.directory.get());
        group.slots(group.free_marks()).next()?
    };
    map.fill(table, slot, tag_of(hash))
}

/// Like [`claim`], for a map with no slots or no room. It gives the slot's key, or null to leave it to the library.
#[inline(never)]
unsafe fn grow_and_claim<K: Key>(type_: &MapType, map: &Map, hash: u64) -> *mut u8 {
    if map.directory.get().is_null() {
        map.add_first_group(type_);
    }
    loop {
        let table = map.table_for(hash);
        if let Some(slot) = claim(type_, map, table, hash) {
            return slot.key(type_);
        }
        // SAFETY: the caller vouches for the keys, and has marked the map.
        if !unsafe { map.grow::<K>(type_, table) } {
            return null_mut();
        }
    }
}

#[inline(always)]
unsafe fn assign<K: Key>(type_: &MapType, map: Option<&Map>, key: K, library: impl FnOnce() -> *mut u8) -> *mut u8 {
    let Some(map) = map.filter(|map| !map.is_being_written()) else { return library() };
    // SAFETY: the search is of a map with slots, and the key goes to one of them.
    unsafe {
        // If this panics, the map is not left marked.
        let hash = key.hash(type_, map.seed.get());
        let place = map.while_writing(
            #[inline(always)]
            || {
                let table = map.table_for(hash);
                let slot = if map.directory.get().is_null() {
                    None
                } else {
                    map.search(type_, table, key, hash).or_else(|| claim(type_, map, table, hash))
                };
                slot.map_or_else(|| grow_and_claim::<K>(type_, map, hash), |slot| slot.key(type_))
            },
        );
        if place.is_null() {
            return library();
        }
        // An equal key replaces the old one, which may be part of a large string, or the other zero.
        key.store(type_, place);
        place.add(type_.element_offset)
    }
}

#[inline(always)]
unsafe fn delete<K: Key>(type_: &MapType, map: Option<&Map>, key: K, library: impl FnOnce()) {
    let Some(map) = map.filter(|map| map.used.get() != 0 && !map.is_being_written()) else { return library() };
    // SAFETY: a map with entries has slots, and the search gives one of them.
    unsafe {
        let hash = key.hash(type_, map.seed.get());
        map.while_writing(|| {
            let table = map.table_for(hash);
            let Some(slot) = map.search(type_, table, key, hash) else { return };
            if type_.key.pointer_bytes != 0 {
                values::clear(type_.key, slot.key(type_));
            }
            values::clear(type_.element, slot.element(type_));
            map.used.update(|used| used - 1);
            // Searches for other keys may have passed through a group that was full.
            let leaves_tombstone = table.is_some() && slot.group.empty_marks() == 0;
            slot.set_control(if leaves_tombstone { DELETED } else { EMPTY });
            if let Some(table) = table {
                table.used.update(|used| used - 1);
                table.growth_left.update(|left| left + u16::from(!leaves_tombstone));
                map.tombstone_possible.update(|is_possible| is_possible | leaves_tombstone);
            }
            // What was learnt of the old seed is then of no use for making keys collide.
            if map.used.get() == 0 {
                map.seed.set(rand::next());
            }
        });
    }
}

/// What each operation gives if [`quick`] settles it.
macro_rules! quickly {
    (find $arguments:tt) => {
        quick::find $arguments.map(|element| Pair(element, usize::from(!element.is_null())))
    };
    (assign $arguments:tt) => {
        quick::assign $arguments
    };
    (delete $arguments:tt) => {
        None
    };
}

/// Does `$operation`, with the library's function `$symbol` for what that leaves.
macro_rules! or_library {
    ($operation:ident($type_:ident, $map:ident, $key:ident: $key_type:ty) -> $result:ty, $symbol:literal) => {{
        unsafe extern "C" {
            #[link_name = $symbol]
            fn library(type_: &MapType, map: Option<&Map>, key: $key_type) -> $result;
        }
        #[inline(never)]
        unsafe extern "C" fn in_full(type_: &MapType, map: Option<&Map>, key: $key_type) -> $result {
            // SAFETY: the entry point has the same contract.
            unsafe { $operation(type_, map, key, || library(type_, map, key)) }
        }
        // SAFETY: as above.
        unsafe { quickly!($operation($type_, $map, $key)).unwrap_or_else(|| in_full($type_, $map, $key)) }
    }};
}

/// The same for a key of any type, given by its address.
macro_rules! by_kind_of_key {
    ($operation:ident($type_:ident, $map:ident, $key:ident) -> $result:ty, $symbol:literal) => {{
        unsafe extern "C" {
            #[link_name = $symbol]
            fn library(type_: &MapType, map: Option<&Map>, key: *const u8) -> $result;
        }
        #[inline(never)]
        unsafe extern "C" fn in_full<K: FromAddress>(type_: &MapType, map: Option<&Map>, key: *const u8) -> $result {
            // SAFETY: the entry point has the same contract, and has chosen the kind.
            unsafe { $operation(type_, map, K::at(type_, key), || library(type_, map, key)) }
        }
        /// A function for each kind, which saves only the registers that it needs.
        #[inline(never)]
        unsafe extern "C" fn with<K: FromAddress>(type_: &MapType, map: Option<&Map>, key: *const u8) -> $result {
            // SAFETY: as above.
            unsafe {
                quickly!($operation(type_, map, K::at(type_, key))).unwrap_or_else(|| in_full::<K>(type_, map, key))
            }
        }
        // SAFETY: compiled code passes the address of a key of the map.
        unsafe {
            match $type_.key.size {
                _ if $type_.is_indirect() => library($type_, $map, $key),
                _ if !$type_.key.is_regular_memory() => match BoxedWord::new($type_, $key) {
                    Some(_) => with::<BoxedWord>($type_, $map, $key),
                    None => in_full::<Opaque>($type_, $map, $key),
                },
                16 => with::<u128>($type_, $map, $key),
                1 => with::<u8>($type_, $map, $key),
                2 => with::<u16>($type_, $map, $key),
                _ => in_full::<Bytes>($type_, $map, $key),
            }
        }
    }};
}

export_as!(["runtime.mapFind"] fn(type_: &MapType, map: Option<&Map>, key: *const u8) -> Pair<*mut u8, usize> {
    by_kind_of_key!(find(type_, map, key) -> Found, "runtime.mapaccess2")
});
export_as!(["runtime.mapAssign"] fn(type_: &MapType, map: Option<&Map>, key: *const u8) -> *mut u8 {
    by_kind_of_key!(assign(type_, map, key) -> *mut u8, "runtime.mapassign")
});
export_as!(["runtime.mapDelete"] fn(type_: &MapType, map: Option<&Map>, key: *const u8) {
    by_kind_of_key!(delete(type_, map, key) -> (), "runtime.mapdelete")
});
export_as!(["runtime.mapFind32"] fn(type_: &MapType, map: Option<&Map>, key: u32) -> Pair<*mut u8, usize> {
    or_library!(find(type_, map, key: u32) -> Found, "runtime.mapaccess2_fast32")
});
export_as!(["runtime.mapFind64"] fn(type_: &MapType, map: Option<&Map>, key: u64) -> Pair<*mut u8, usize> {
    or_library!(find(type_, map, key: u64) -> Found, "runtime.mapaccess2_fast64")
});
export_as!(["runtime.mapFindString"] fn(type_: &MapType, map: Option<&Map>, key: GoString) -> Pair<*mut u8, usize> {
    or_library!(find(type_, map, key: GoString) -> Found, "runtime.mapaccess2_faststr")
});
export_as!(["runtime.mapAssign32"] fn(type_: &MapType, map: Option<&Map>, key: u32) -> *mut u8 {
    or_library!(assign(type_, map, key: u32) -> *mut u8, "runtime.mapassign_fast32")
});
export_as!(["runtime.mapAssign64"] fn(type_: &MapType, map: Option<&Map>, key: u64) -> *mut u8 {
    or_library!(assign(type_, map, key: u64) -> *mut u8, "runtime.mapassign_fast64")
});
export_as!(["runtime.mapAssignPointer"] fn(type_: &MapType, map: Option<&Map>, key: u64) -> *mut u8 {
    or_library!(assign(type_, map, key: u64) -> *mut u8, "runtime.mapassign_fast64ptr")
});
export_as!(["runtime.mapAssignString"] fn(type_: &MapType, map: Option<&Map>, key: GoString) -> *mut u8 {
    or_library!(assign(type_, map, key: GoString) -> *mut u8, "runtime.mapassign_faststr")
});
export_as!(["runtime.mapDelete32"] fn(type_: &MapType, map: Option<&Map>, key: u32) {
    or_library!(delete(type_, map, key: u32) -> (), "runtime.mapdelete_fast32")
});
export_as!(["runtime.mapDelete64"] fn(type_: &MapType, map: Option<&Map>, key: u64) {
    or_library!(delete(type_, map, key: u64) -> (), "runtime.mapdelete_fast64")
});
export_as!(["runtime.mapDeleteString"] fn(type_: &MapType, map: Option<&Map>, key: GoString) {
    or_library!(delete(type_, map, key: GoString) -> (), "runtime.mapdelete_faststr")
});
