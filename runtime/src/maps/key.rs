//! The kinds of key, each with its hash and its comparison.

use super::table::MapType;
use crate::go::{Any, GoString};
use crate::types::{Kind, Type, itab::Itab};
use crate::{arch, bytes, hash, values};

/// In each method, the map's keys must be of this kind, and `slot` must be the address of one.
pub trait Key: Copy {
    /// Whether hashing and comparing it take no loop and no call.
    fn is_quick(self) -> bool {
        false
    }
    /// What the map type's own hasher returns.
    unsafe fn hash(self, type_: &MapType, seed: u64) -> u64;
    /// The same for any key of the map.
    unsafe fn hash_at(type_: &MapType, slot: *const u8, seed: u64) -> u64;
    unsafe fn is_at(self, type_: &MapType, slot: *const u8) -> bool;
    unsafe fn store(self, type_: &MapType, slot: *mut u8);
}

/// A key that is passed by value.
trait Small: Copy {
    fn is_short(self) -> bool {
        true
    }
    unsafe fn hash(self, seed: u64) -> u64;
    unsafe fn equals(self, other: Self) -> bool;
}

impl<K: Small> Key for K {
    #[inline(always)]
    fn is_quick(self) -> bool {
        self.is_short()
    }

    #[inline(always)]
    unsafe fn hash(self, _: &MapType, seed: u64) -> u64 {
        // SAFETY: the caller keeps the key alive.
        unsafe { Small::hash(self, seed) }
    }

    #[inline(always)]
    unsafe fn hash_at(_: &MapType, slot: *const u8, seed: u64) -> u64 {
        // SAFETY: the slot holds such a key.
        unsafe { Small::hash(slot.cast::<K>().read_unaligned(), seed) }
    }

    #[inline(always)]
    unsafe fn is_at(self, _: &MapType, slot: *const u8) -> bool {
        // SAFETY: as above.
        unsafe { self.equals(slot.cast::<K>().read_unaligned()) }
    }

    #[inline(always)]
    unsafe fn store(self, _: &MapType, slot: *mut u8) {
        // SAFETY: as above.
        unsafe { slot.cast::<K>().write_unaligned(self) }
    }
}

macro_rules! plain_keys {
    ($($integer:ty),*) => {$(
        impl Small for $integer {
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

plain_keys!(u8, u16, u32, u64, u128);

impl Small for GoString {
    #[inline(always)]
    fn is_short(self) -> bool {
        self.len < 16
    }

    #[inline(always)]
    unsafe fn hash(self, seed: u64) -> u64 {
        // SAFETY: the caller keeps the string alive.
        unsafe { hash::hash_bytes(self.data, seed, self.len) }
    }

    #[inline(always)]
    unsafe fn equals(self, other: Self) -> bool {
        // SAFETY: both strings are alive and of this length.
        self.len == other.len
            && (self.data == other.data || unsafe { bytes::mismatch(self.data, other.data, self.len) }.is_none())
    }
}

/// The address of a key that is plain bytes.
#[derive(Clone, Copy)]
pub struct Bytes(pub *const u8);

impl Key for Bytes {
    #[inline(always)]
    unsafe fn hash(self, type_: &MapType, seed: u64) -> u64 {
        // SAFETY: the key has that size.
        unsafe { hash::hash_bytes(self.0, seed, type_.key.size) }
    }

    #[inline(always)]
    unsafe fn hash_at(type_: &MapType, slot: *const u8, seed: u64) -> u64 {
        // SAFETY: the slot holds a key.
        unsafe { Self(slot).hash(type_, seed) }
    }

    #[inline(always)]
    unsafe fn is_at(self, type_: &MapType, slot: *const u8) -> bool {
        // SAFETY: both keys have that size.
        unsafe { bytes::mismatch(self.0, slot, type_.key.size) }.is_none()
    }

    #[inline(always)]
    unsafe fn store(self, type_: &MapType, slot: *mut u8) {
        // SAFETY: as above.
        unsafe { values::copy(type_.key, slot, self.0) }
    }
}

/// The address of any key. Its type's own functions hash and compare it, and the hash may panic.
#[derive(Clone, Copy)]
pub struct Opaque(pub *const u8);

impl Key for Opaque {
    #[inline(always)]
    unsafe fn hash(self, type_: &MapType, seed: u64) -> u64 {
        // SAFETY: the hasher takes the address of a key, and a seed.
        unsafe { arch::call_closure_with(type_.hasher, [self.0 as usize, seed as usize, 0, 0]).0 as u64 }
    }

    #[inline(always)]
    unsafe fn hash_at(type_: &MapType, slot: *const u8, seed: u64) -> u64 {
        // SAFETY: the slot holds a key.
        unsafe { Self(slot).hash(type_, seed) }
    }

    #[inline(always)]
    unsafe fn is_at(self, type_: &MapType, slot: *const u8) -> bool {
        // SAFETY: a key's type is comparable, and only the result's low bit is defined.
        unsafe { arch::call_closure_with(type_.key.equal as _, [self.0 as usize, slot as usize, 0, 0]).0 & 1 != 0 }
    }

    #[inline(always)]
    unsafe fn store(self, type_: &MapType, slot: *mut u8) {
        // SAFETY: both are keys.
        unsafe { values::copy(type_.key, slot, self.0) }
    }
}

/// An interface that holds a pointer or a word of plain bytes, as those of most maps do.
#[derive(Clone, Copy)]
pub struct BoxedWord {
    words: [usize; 2],
    type_: &'static Type,
    value: u64,
}

/// The value in an interface of either form.
#[inline(always)]
unsafe fn open(interface: &Type, at: *const u8) -> Any {
    // SAFETY: the caller vouches for the interface, whose first word is null, a type or an itab.
    unsafe {
        let any = at.cast::<Any>().read();
        if interface.has_itab() {
            Any { type_: at.cast::<Option<&Itab>>().read().map(|itab| itab.type_), ..any }
        } else {
            any
        }
    }
}

impl BoxedWord {
    /// `key` must be the address of a key of the map.
    #[inline(always)]
    pub unsafe fn new(map_type: &MapType, key: *const u8) -> Option<Self> {
        // SAFETY: the key is an interface when it is read as one, and its value has eight bytes.
        unsafe {
            let any = (map_type.key.kind() == Kind::Interface).then(|| open(map_type.key, key))?;
            let type_ = any.type_.filter(|type_| type_.is_regular_memory() && type_.size == 8)?;
            Some(Self { words: key.cast::<[usize; 2]>().read(), type_, value: Self::value(type_, any.data) })
        }
    }

    #[inline(always)]
    unsafe fn value(type_: &Type, data: *mut u8) -> u64 {
        // SAFETY: the caller passes the data word of an interface that holds this type.
        if type_.is_direct() { data as u64 } else { unsafe { data.cast::<u64>().read_unaligned() } }
    }
}

impl Key for BoxedWord {
    fn is_quick(self) -> bool {
        true
    }

    #[inline(always)]
    unsafe fn hash(self, _: &MapType, seed: u64) -> u64 {
        // SAFETY: an integer refers to nothing.
        unsafe { Small::hash(self.value, hash::seed_for_type(seed, self.type_)) }
    }

    #[inline(always)]
    unsafe fn hash_at(type_: &MapType, slot: *const u8, seed: u64) -> u64 {
        // SAFETY: the slot holds a key.
        unsafe { Self::new(type_, slot).map_or_else(|| Opaque(slot).hash(type_, seed), |key| key.hash(type_, seed)) }
    }

    #[inline(always)]
    unsafe fn is_at(self, type_: &MapType, slot: *const u8) -> bool {
        // SAFETY: the slot holds an interface, whose value is read only if it has our type.
        unsafe {
            let other = open(type_.key, slot);
            other.type_ == Some(self.type_) && Self::value(self.type_, other.data) == self.value
        }
    }

    #[inline(always)]
    unsafe fn store(self, _: &MapType, slot: *mut u8) {
        // SAFETY: the slot is for an interface.
        unsafe { slot.cast::<[usize; 2]>().write(self.words) }
    }
}

pub trait FromAddress: Key {
    /// `address` must be that of a key of this kind.
    unsafe fn at(type_: &MapType, address: *const u8) -> Self;
}

impl<K: Small> FromAddress for K {
    #[inline(always)]
    unsafe fn at(_: &MapType, address: *const u8) -> Self {
        // SAFETY: the caller vouches for the key.
        unsafe { address.cast::<K>().read_unaligned() }
    }
}

impl FromAddress for Bytes {
    unsafe fn at(_: &MapType, address: *const u8) -> Self {
        Self(address)
    }
}

impl FromAddress for Opaque {
    unsafe fn at(_: &MapType, address: *const u8) -> Self {
        Self(address)
    }
}

impl FromAddress for BoxedWord {
    #[inline(always)]
    unsafe fn at(type_: &MapType, address: *const u8) -> Self {
        // SAFETY: the caller vouches for the kind.
        unsafe { Self::new(type_, address).unwrap_unchecked() }
    }
}
