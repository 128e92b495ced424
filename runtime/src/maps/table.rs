//! The layout of the library's Swiss maps, and the search for a key in one.

use super::key::Key;
use crate::types::Type;
use core::cell::Cell;
use llgo_abi::Closure;

#[repr(C)]
pub struct MapType {
    common: Type,
    pub key: &'static Type,
    pub element: &'static Type,
    pub group: &'static Type,
    pub hasher: *const Closure,
    pub group_bytes: usize,
    pub slot_bytes: usize,
    pub element_offset: usize,
    flags: u32,
}

impl MapType {
    pub fn hash_may_panic(&self) -> bool {
        self.flags & 0b10 != 0
    }

    /// Whether its keys or its elements are too large to lie in the slots.
    pub fn is_indirect(&self) -> bool {
        self.flags & 0b1100 != 0
    }
}

#[repr(C)]
pub struct Map {
    pub used: Cell<u64>,
    pub seed: Cell<u64>,
    /// The tables, or the only group if there are none.
    pub directory: Cell<*mut u8>,
    pub table_count: Cell<usize>,
    /// How many of a hash's top bits choose the table, and how many do not.
    pub global_depth: Cell<u8>,
    pub global_shift: Cell<u8>,
    writing: Cell<u8>,
    pub tombstone_possible: Cell<bool>,
}

#[repr(C)]
pub struct Table {
    pub used: Cell<u16>,
    pub capacity: u16,
    pub growth_left: Cell<u16>,
    /// How many top bits the hashes of its keys share.
    pub local_depth: u8,
    /// Its first place in the directory, or [`Table::REPLACED`].
    pub index: Cell<isize>,
    pub groups: *mut u8,
    pub group_mask: usize,
}

// A group is eight control bytes and then eight slots. A full slot's byte is seven bits of its key's hash.
pub const GROUP_SLOTS: usize = 8;
const TAG_BITS: u32 = 7;
pub const EMPTY: u8 = 0x80;
pub const DELETED: u8 = 0xfe;
const EACH_BYTE: u64 = u64::from_ne_bytes([1; 8]);
const TOP_BITS: u64 = EACH_BYTE << 7;

/// A group of a live map. Its methods that give *marks* set the top bit in the byte of each slot that they mean.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Group(pub *mut u8);

impl Group {
    #[inline(always)]
    fn controls(self) -> u64 {
        // SAFETY: a group starts with its control bytes.
        unsafe { self.0.cast::<u64>().read() }
    }

    #[inline(always)]
    fn set_controls(self, controls: u64) {
        // SAFETY: as above.
        unsafe { self.0.cast::<u64>().write(controls) }
    }

    #[inline(always)]
    pub fn set_empty(self) {
        self.set_controls(EACH_BYTE * u64::from(EMPTY));
    }

    #[inline(always)]
    pub fn full_marks(self) -> u64 {
        !self.controls() & TOP_BITS
    }

    #[inline(always)]
    pub fn free_marks(self) -> u64 {
        self.controls() & TOP_BITS
    }

    #[inline(always)]
    pub fn empty_marks(self) -> u64 {
        // Only the second bit tells `EMPTY` from `DELETED`.
        self.controls() & !(self.controls() << 6) & TOP_BITS
    }

    /// The slots with this tag, and at worst some other full ones.
    #[inline(always)]
    pub fn tag_marks(self, tag: u8) -> u64 {
        let differences = self.controls() ^ (EACH_BYTE * u64::from(tag));
        differences.wrapping_sub(EACH_BYTE) & !differences & TOP_BITS
    }

    #[inline(always)]
    pub fn slots(self, mut marks: u64) -> impl Iterator<Item = Slot> {
        core::iter::from_fn(move || {
            let slot = (marks != 0).then(|| Slot { group: self, index: first_marked(marks) })?;
            marks &= marks - 1;
            Some(slot)
        })
    }
}

#[inline(always)]
pub fn first_marked(marks: u64) -> usize {
    marks.trailing_zeros() as usize / 8
}

#[inline(always)]
pub fn tag_of(hash: u64) -> u8 {
    hash as u8 & !EMPTY
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub group: Group,
    pub index: usize,
}

impl Slot {
    #[inline(always)]
    pub fn control(self) -> u8 {
        (self.group.controls() >> (self.index * 8)) as u8
    }

    /// It stores the whole word, because loading that just after a store of one byte would stall.
    #[inline(always)]
    pub fn set_control(self, control: u8) {
        self.group.set_controls(self.group.controls() ^ u64::from(self.control() ^ control) << (self.index * 8));
    }

    #[inline(always)]
    pub fn key(self, type_: &MapType) -> *mut u8 {
        self.group.0.wrapping_add(GROUP_SLOTS + self.index * type_.slot_bytes)
    }

    #[inline(always)]
    pub fn element(self, type_: &MapType) -> *mut u8 {
        self.key(type_).wrapping_add(type_.element_offset)
    }
}

/// The groups in the order in which a key with this hash tries them, without end.
#[inline(always)]
fn probe(type_: &MapType, groups: *mut u8, mask: usize, hash: u64) -> impl FnMut() -> Group {
    let (mut position, mut step) = ((hash >> TAG_BITS) as usize, 0);
    move || {
        position += step;
        step += 1;
        Group(groups.wrapping_add((position & mask) * type_.group_bytes))
    }
}

impl Table {
    pub const REPLACED: isize = -1;

    #[inline(always)]
    pub fn group(&self, type_: &MapType, index: usize) -> Group {
        Group(self.groups.wrapping_add((index & self.group_mask) * type_.group_bytes))
    }

    #[inline(always)]
    pub fn first_group(&self, type_: &MapType, hash: u64) -> Group {
        probe(type_, self.groups, self.group_mask, hash)()
    }

    #[inline(always)]
    pub fn first_free_slot(&self, type_: &MapType, hash: u64) -> Slot {
        let mut next_group = probe(type_, self.groups, self.group_mask, hash);
        loop {
            let group = next_group();
            if let Some(slot) = group.slots(group.free_marks()).next() {
                return slot;
            }
        }
    }
}

impl Map {
    #[inline(always)]
    pub fn is_being_written(&self) -> bool {
        // SAFETY: the field is there. The read is volatile because it is meant to see a racing goroutine.
        unsafe { self.writing.as_ptr().read_volatile() != 0 }
    }

    /// Runs `write` with the map marked, so that other goroutines' operations fail.
    #[inline(always)]
    pub fn while_writing<T>(&self, write: impl FnOnce() -> T) -> T {
        // SAFETY: the field is there.
        let mark = |value| unsafe { self.writing.as_ptr().write_volatile(value) };
        mark(1);
        let result = write();
        mark(0);
        result
    }

    /// Nothing for a map of one group.
    #[inline(always)]
    pub fn table_for(&self, hash: u64) -> Option<&'static Table> {
        // With one table the shift is 64, which the CPU takes as none, and the mask then leaves nothing.
        let mask = self.table_count.get().checked_sub(1)?;
        let index = hash.wrapping_shr(self.global_shift.get().into()) as usize & mask;
        // SAFETY: the directory has that many tables.
        Some(unsafe { self.directory.get().cast::<&Table>().add(index).read() })
    }

    /// Takes a free slot of `table`, or of the only group, unless the table must grow first.
    #[inline(always)]
    pub fn fill(&self, table: Option<&Table>, slot: Slot, tag: u8) -> Option<Slot> {
        if let Some(table) = table {
            table.growth_left.set(table.growth_left.get().checked_sub((slot.control() == EMPTY).into())?);
            table.used.update(|used| used + 1);
        }
        self.used.update(|used| used + 1);
        slot.set_control(tag);
        Some(slot)
    }

    /// The map must have slots, and keys of type `K`. `table` must be the one for `hash`, which is the key's.
    #[inline(always)]
    pub unsafe fn search<K: Key>(&self, type_: &MapType, table: Option<&Table>, key: K, hash: u64) -> Option<Slot> {
        let (groups, mask) = table.map_or((self.directory.get(), 0), |table| (table.groups, table.group_mask));
        let mut next_group = probe(type_, groups, mask, hash);
        loop {
            let group = next_group();
            for slot in group.slots(group.tag_marks(tag_of(hash))) {
                // SAFETY: a full slot holds a key.
                if unsafe { key.is_at(type_, slot.key(type_)) } {
                    return Some(slot);
                }
            }
            if group.empty_marks() != 0 || table.is_none() {
                return None;
            }
        }
    }
}
