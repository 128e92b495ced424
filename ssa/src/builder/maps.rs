//! Maps, which are the standard library's Swiss tables, and range loops.

use super::{Builder, Storage};
use crate::descriptor::MAX_MAP_SLOT_PART_BYTES;
use crate::llvm::Val;
use crate::types::{TypeId, WORD};
use crate::{Expr, Place};
use llgo_abi::{MAP_BYTES, MAP_ITERATOR_BYTES, RuntimeFn};

/// The state of a range over a map or a string.
#[derive(Clone, Debug)]
pub struct Iterator<'p> {
    collection: Expr<'p>,
    state: Val<'p>,
}

/// A larger group takes longer to zero than to allocate when it is needed.
const MAX_STACK_GROUP_BYTES: u64 = 512;

#[derive(Clone, Copy)]
enum KeyOperation {
    Access,
    Assign,
    Delete,
}

impl<'p> Builder<'_, 'p> {
    /// On the stack, the map comes with room for its first entries.
    pub fn make_map(&self, ty: TypeId, size_hint: Option<&Expr<'p>>, storage: Storage) -> Expr<'p> {
        let (types, hint) = (self.types, size_hint.map_or(self.word(0), |hint| self.widen(hint)));
        if storage == Storage::Heap {
            return Expr::new(ty, [self.runtime(RuntimeFn::MakeMap, &[self.package.descriptor(ty), hint])]);
        }
        let map = self.alloc(types.array(TypeId::UNSAFE_POINTER, MAP_BYTES as u64 / WORD), storage).address;
        let (_, group) = self.package.map_slot_and_group(types.key(ty), types.elem(ty));
        let fits = types.size_of(group) <= MAX_STACK_GROUP_BYTES;
        let group = if fits { self.alloc(group, storage).address } else { self.llvm.null() };
        self.runtime(RuntimeFn::InitMap, &[self.package.descriptor(ty), hint, map, group]);
        Expr::new(ty, [map])
    }

    fn call_with_key(&self, map: &Expr<'p>, key: &Expr<'p>, operation: KeyOperation) -> Val<'p> {
        use RuntimeFn::*;
        let (types, layout) = (self.types, self.types.layout(key.ty));
        let small_element = types.size_of(types.elem(map.ty)) <= MAX_MAP_SLOT_PART_BYTES;
        let [access, assign, delete] = match layout.size {
            _ if !small_element => [MapAccess, MapAssign, MapDelete],
            _ if types.is_string(key.ty) => [MapAccessString, MapAssignString, MapDeleteString],
            4 if layout.regular_memory => [MapAccess32, MapAssign32, MapDelete32],
            8 if layout.regular_memory && layout.pointer_bytes == 0 => [MapAccess64, MapAssign64, MapDelete64],
            8 if layout.regular_memory => [MapAccess64, MapAssignPointer, MapDelete64],
            _ => [MapAccess, MapAssign, MapDelete],
        };
        let function = match operation {
            KeyOperation::Access => access,
            KeyOperation::Assign => assign,
            KeyOperation::Delete => delete,
        };
        let mut args = vec![self.package.descriptor(map.ty), map.scalar()];
        match function {
            MapAccess | MapAssign | MapDelete => args.push(self.spill(key).address),
            MapAccessString | MapAssignString | MapDeleteString | MapAssignPointer => args.extend(key.parts.clone()),
            _ if layout.pointer_bytes > 0 => args.push(self.ir.address_of(key.scalar())),
            _ => {
                let bits = self.ir.load(self.llvm.int(layout.size as u32 * 8), self.spill(key).address).set_align(1);
                args.push(self.ir.resize(bits, 64, false));
            }
        }
        self.runtime(function, &args)
    }

    /// `map[key]`, and whether it is present.
    pub fn lookup(&self, map: &Expr<'p>, key: &Expr<'p>) -> [Expr<'p>; 2] {
        let call = self.call_with_key(map, key, KeyOperation::Access);
        let (slot, found) = (Place::new(self.types.elem(map.ty), self.ir.extract(call, 0)), self.ir.extract(call, 1));
        [self.or_zero(slot.ty, found, || self.borrow(slot)), Self::bool(found)]
    }

    /// The element for `key`, which is added if it is missing. It is good until the map changes.
    pub fn map_slot(&self, map: &Expr<'p>, key: &Expr<'p>) -> Place<'p> {
        Place::new(self.types.elem(map.ty), self.call_with_key(map, key, KeyOperation::Assign))
    }

    pub fn map_update(&self, map: &Expr<'p>, key: &Expr<'p>, value: &Expr<'p>) {
        self.store(self.map_slot(map, key), value);
    }

    pub(super) fn map_delete(&self, map: &Expr<'p>, key: &Expr<'p>) {
        self.call_with_key(map, key, KeyOperation::Delete);
    }

    pub(super) fn map_clear(&self, map: &Expr<'p>) {
        self.runtime(RuntimeFn::MapClear, &[self.package.descriptor(map.ty), map.scalar()]);
    }

    /// A map's first word counts its entries.
    pub(super) fn map_len(&self, map: &Expr<'p>) -> Expr<'p> {
        self.or_zero(TypeId::INT, self.ir.is_nonzero(map.scalar()), || {
            self.borrow(Place::new(TypeId::INT, map.scalar()))
        })
    }

    /// A copy of what `value` gives if `present`, and otherwise the zero value.
    pub(super) fn or_zero(&self, ty: TypeId, present: Val<'p>, value: impl FnOnce() -> Expr<'p>) -> Expr<'p> {
        let zero = self.package.program.zero(ty);
        if !self.types.in_memory(ty) {
            return Expr::new(ty, self.choose_list(present, None, || value().parts.to_vec(), || zero.parts.to_vec()));
        }
        let result = self.alloca(ty);
        let set = |value: &Expr<'p>| {
            self.store(result, value);
            []
        };
        self.choose(present, None, || set(&value()), || set(&zero));
        self.borrow(result)
    }

    /// Starts a range over a map or a string.
    pub fn range(&self, collection: &Expr<'p>) -> Iterator<'p> {
        let is_string = self.types.is_string(collection.ty);
        let size = if is_string { WORD } else { MAP_ITERATOR_BYTES as u64 };
        let state = self.frame_slot(size, WORD);
        self.ir.memset_zero(state, self.word(size));
        if !is_string {
            self.runtime(RuntimeFn::MapIterInit, &[self.package.descriptor(collection.ty), collection.scalar(), state]);
        }
        Iterator { collection: collection.clone(), state }
    }

    /// Whether there is another entry, and its key and value.
    pub fn next(&self, iterator: &Iterator<'p>) -> [Expr<'p>; 3] {
        let Iterator { collection, state } = iterator;
        if self.types.is_string(collection.ty) {
            return self.next_rune(collection, *state);
        }
        self.runtime(RuntimeFn::MapIterNext, &[*state]);
        let more = self.ir.is_nonzero(self.load_word(*state, 0));
        let part = |ty, offset| self.or_zero(ty, more, || self.borrow(Place::new(ty, self.load_word(*state, offset))));
        [Self::bool(more), part(self.types.key(collection.ty), 0), part(self.types.elem(collection.ty), WORD as usize)]
    }
}
