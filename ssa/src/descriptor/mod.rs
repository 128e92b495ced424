//! Type descriptors and allocation layouts, in the form of `internal/abi`.
//!
//! The package that declares a named type writes its descriptor and that of its pointer type.
//! Every other descriptor is written by each package that needs it, and merged by the linker.

mod itab;
mod names;

pub use itab::{ITAB_METHODS_OFFSET, ITAB_TYPE_OFFSET};

use crate::ir::Linkage;
use crate::llvm::Val;
use crate::references::{Key, MethodTable};
use crate::types::{Basic, ChanDir, Name, Named, TypeId, TypeKind, WORD};
use crate::{Data, Function, Package};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

/// One entry of a method set.
#[derive(Clone, Debug)]
pub struct Method<'p> {
    pub name: Name,
    /// Without the receiver.
    pub signature: TypeId,
    /// Takes the type's value as its receiver.
    pub function: Function<'p>,
    /// Takes an interface's data word as its receiver.
    pub interface_function: Function<'p>,
}

#[derive(Default)]
pub struct Descriptors<'p> {
    method_sets: RefCell<FxHashMap<TypeId, Rc<[Method<'p>]>>>,
    addresses: RefCell<FxHashMap<TypeId, Val<'p>>>,
    unwritten: RefCell<Vec<TypeId>>,
    pub written: RefCell<Written>,
}

/// What the link must know of a package's descriptors and itabs.
#[derive(Default)]
pub struct Written {
    /// The symbols of the descriptors that reflect must be able to find by name.
    pub linked_types: Vec<String>,
    pub method_tables: Vec<MethodTable>,
}

/// In a descriptor and in an itab alike.
pub const HASH_OFFSET: u64 = 16;
pub const TYPE_FLAGS_OFFSET: u64 = 20;
pub const REGULAR_MEMORY: u64 = 8;
pub const POINTER_SHAPED: u64 = 32;
/// Maps keep larger keys and elements behind pointers.
pub const MAX_MAP_SLOT_PART_BYTES: u64 = 128;

const UNCOMMON_BYTES: u64 = 16;
const METHOD_BYTES: u64 = 16;
const MAP_GROUP_SLOTS: u64 = 8;

/// The fields among a descriptor's first that an allocation layout leaves zero.
#[derive(Default)]
struct Identity<'p> {
    hash: u64,
    type_flags: u64,
    kind: u64,
    equal: Option<Val<'p>>,
}

fn flags(bits: &[(bool, u64)]) -> u64 {
    bits.iter().filter(|(set, _)| *set).map(|(_, bit)| bit).sum()
}

fn kind_number(kind: &TypeKind) -> u64 {
    match kind {
        TypeKind::Array(..) => 17,
        TypeKind::Chan(..) => 18,
        TypeKind::Func(_) => 19,
        TypeKind::Interface(_) => 20,
        TypeKind::Map(..) => 21,
        TypeKind::Pointer(_) => 22,
        TypeKind::Slice(_) => 23,
        TypeKind::Basic(Basic::String) => 24,
        TypeKind::Struct(_) => 25,
        TypeKind::Basic(Basic::UnsafePointer) => 26,
        TypeKind::Basic(basic) => *basic as u64 + 1,
        TypeKind::Tuple(_) | TypeKind::Named(_) => unreachable!("{kind:?} is not the structure of a value"),
    }
}

impl<'p> Package<'p> {
    /// Records the methods of `ty`, sorted like an interface's, before any descriptor or itab needs them.
    pub fn set_methods(&self, ty: TypeId, methods: Vec<Method<'p>>) {
        self.descriptors.method_sets.borrow_mut().insert(ty, methods.into());
    }

    fn methods(&self, ty: TypeId) -> Rc<[Method<'p>]> {
        self.descriptors.method_sets.borrow().get(&ty).cloned().unwrap_or_default()
    }

    /// The one package that writes the descriptor of `ty`, if there is one.
    fn owner(&self, ty: TypeId) -> Option<&'p str> {
        self.named_part(ty).filter(|named| !named.shared).map(|named| &*named.package)
    }

    /// The `T` of a named type `T` or of `*T`.
    fn named_part(&self, ty: TypeId) -> Option<&'p Named> {
        let named = if let TypeKind::Pointer(element) = self.types.kind(ty) { *element } else { ty };
        if let TypeKind::Named(named) = self.types.kind(named) { Some(named) } else { None }
    }

    /// Writes the descriptors of the package's own named types, for other packages to refer to.
    pub fn export_types(&self) {
        for ty in self.types.ids().filter(|&ty| self.owner(ty) == Some(self.path())) {
            self.descriptor(ty);
        }
    }

    pub(crate) fn descriptor(&self, ty: TypeId) -> Val<'p> {
        *self.descriptors.addresses.borrow_mut().entry(ty).or_insert_with(|| {
            let symbol = format!("type:{}", self.types.symbol(ty));
            let foreign = self.owner(ty).is_some_and(|owner| owner != self.path());
            if !foreign {
                self.descriptors.unwritten.borrow_mut().push(ty);
            }
            let contents = if foreign { self.llvm.bytes(WORD) } else { self.llvm.unfinished() };
            self.llvm.add_global(&self.module, &symbol, contents).set_constant().set_align(WORD)
        })
    }

    /// Writes the descriptors that have been asked for, which may put more functions to use.
    pub fn write_descriptors(&self) {
        while let Some(ty) = { self.descriptors.unwritten.borrow_mut().pop() } {
            let base = self.descriptor(ty);
            base.fill(self.describe(ty, base).parts());
            self.define_constant(base, if self.owner(ty).is_some() { Linkage::Exported } else { Linkage::Shared });
            let unnamed =
                !matches!(self.types.kind(ty), TypeKind::Basic(_) | TypeKind::Named(_) | TypeKind::Interface(_));
            if unnamed && self.owner(ty).is_none() {
                self.descriptors.written.borrow_mut().linked_types.push(base.name());
            }
        }
    }

    fn note_method_table(&self, owner: Val<'p>, offset: u64, entry_bytes: u64, methods: &[Method<'p>]) {
        if methods.is_empty() {
            return;
        }
        let mut written = self.descriptors.written.borrow_mut();
        let key = |it: &Method| (Key::of_method(self.types, &it.name, it.signature), it.name.package.is_none());
        let methods = methods.iter().map(key).collect();
        written.method_tables.push(MethodTable { symbol: owner.name(), offset, entry_bytes, methods });
    }

    /// A descriptor with only what the allocator reads. It keeps no methods alive.
    pub(crate) fn allocation_layout(&self, ty: TypeId) -> Val<'p> {
        let (layout, mask) = (self.types.layout(ty), self.pointer_mask_bytes(ty));
        let symbol = format!("layout:{}.{}.{:x}", layout.size, layout.align, xxhash_rust::xxh3::xxh3_128(&mask));
        self.shared_constant(&symbol, |data| {
            self.describe_memory(ty, data, Identity::default());
            data.word(0);
        })
    }

    fn pointer_mask_bytes(&self, ty: TypeId) -> Vec<u8> {
        self.types.pointer_mask(ty).iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    fn type_hash(&self, ty: TypeId) -> u64 {
        self.types.hash(ty).into()
    }

    /// The fields from `Size_` to `GCData`.
    fn describe_memory(&self, ty: TypeId, data: &mut Data<'p>, identity: Identity<'p>) {
        let Identity { hash, type_flags, kind, equal } = identity;
        let (layout, mask) = (self.types.layout(ty), self.pointer_mask_bytes(ty));
        data.word(layout.size).word(layout.pointer_bytes).int(hash, 4).int(type_flags, 1);
        data.int(layout.align, 1).int(layout.align, 1).int(kind, 1);
        data.address(equal.unwrap_or(self.llvm.null()));
        data.address(if mask.is_empty() { self.llvm.null() } else { self.plain_constant(&mask, WORD) });
    }

    fn describe(&self, ty: TypeId, base: Val<'p>) -> Data<'p> {
        let (types, methods) = (self.types, self.methods(ty));
        let package = match types.kind(ty) {
            TypeKind::Named(named) => Some(&*named.package),
            TypeKind::Basic(Basic::UnsafePointer) => Some("unsafe"),
            TypeKind::Pointer(_) if !methods.is_empty() => self.named_part(ty).map(|named| &*named.package),
            _ => None,
        };
        let uncommon = package.is_some() || !methods.is_empty();
        let layout = types.layout(ty);
        let type_flags = flags(&[
            (uncommon, 1),
            (matches!(types.kind(ty), TypeKind::Basic(_) | TypeKind::Named(_)), 4),
            (layout.regular_memory, REGULAR_MEMORY),
            (types.is_pointer_shaped(ty), POINTER_SHAPED),
        ]);
        let pointer_has_methods = || !self.methods(types.pointer(ty)).is_empty();
        let knows_pointer = match types.kind(ty) {
            TypeKind::Named(_) => true,
            TypeKind::Struct(_) => pointer_has_methods(),
            _ => false,
        };

        let mut data = Data::new(self.program);
        let equal = layout.comparable.then(|| self.code_holder(self.equal_function(ty).value));
        let kind = kind_number(types.structure(ty));
        self.describe_memory(ty, &mut data, Identity { hash: self.type_hash(ty), type_flags, kind, equal });
        data.distance(base, self.type_name(ty));
        data.distance(base, knows_pointer.then(|| self.descriptor(types.pointer(ty))));

        let uncommon_bytes = if uncommon { UNCOMMON_BYTES } else { 0 };
        let list_bytes = self.describe_structure(ty, base, uncommon_bytes, &mut data);
        if uncommon {
            let exported = methods.iter().filter(|method| method.name.package.is_none()).count();
            data.distance(base, package.filter(|path| !path.is_empty()).map(|path| self.plain_name(path)));
            data.int(methods.len() as u64, 2).int(exported as u64, 2).int(UNCOMMON_BYTES + list_bytes, 4).int(0, 4);
        }
        self.describe_list(ty, base, &mut data);
        self.note_method_table(base, data.size(), METHOD_BYTES, &methods);
        // `reflect` resolves the method names of `T` against `*T` too, so an odd distance says whose they are.
        let own_method_mark = u64::from(!matches!(types.kind(ty), TypeKind::Pointer(_)));
        for method in methods.iter() {
            let name = self.llvm.offset(self.method_name(&method.name, package), own_method_mark);
            data.distance(base, name).distance(base, self.descriptor(method.signature));
            data.distance(base, method.interface_function.value).distance(base, method.function.value);
        }
        data
    }

    /// Adds what is particular to the kind. Returns the size of the list that [`Self::describe_list`] adds.
    fn describe_structure(&self, ty: TypeId, base: Val<'p>, uncommon_bytes: u64, data: &mut Data<'p>) -> u64 {
        let list_header = |data: &mut Data<'p>, count: usize| {
            let start = self.llvm.offset(base, data.size() + 3 * WORD + uncommon_bytes);
            data.address(start).word(count as u64).word(count as u64);
            count as u64
        };
        match self.types.structure(ty) {
            TypeKind::Pointer(element) | TypeKind::Slice(element) => data.address(self.descriptor(*element)),
            TypeKind::Array(element, length) => data
                .address(self.descriptor(*element))
                .address(self.descriptor(self.types.slice(*element)))
                .word(*length),
            TypeKind::Chan(direction, element) => data.address(self.descriptor(*element)).word(match direction {
                ChanDir::Receive => 1,
                ChanDir::Send => 2,
                ChanDir::Both => 3,
            }),
            TypeKind::Map(key, element) => self.describe_map(*key, *element, data),
            TypeKind::Func(signature) => {
                let (params, results) = (signature.params.len() as u64, signature.results.len() as u64);
                data.int(params, 2).int(results | flags(&[(signature.variadic, 1 << 15)]), 2).int(0, 4);
                return (params + results) * WORD;
            }
            TypeKind::Interface(methods) => return list_header(data.word(0), methods.len()) * WORD,
            TypeKind::Struct(fields) => {
                let package = fields.iter().find_map(|field| field.name.package.as_ref());
                data.address(package.map_or(self.llvm.null(), |package| self.plain_name(&package.path)));
                return list_header(data, fields.len()) * 3 * WORD;
            }
            _ => data,
        };
        0
    }

    /// Adds the parameters, interface methods or fields.
    fn describe_list(&self, ty: TypeId, base: Val<'p>, data: &mut Data<'p>) {
        match self.types.structure(ty) {
            TypeKind::Func(signature) => {
                for &part in signature.params.iter().chain(&signature.results) {
                    data.address(self.descriptor(part));
                }
            }
            TypeKind::Interface(methods) => {
                for method in methods {
                    data.distance(base, self.method_name(&method.name, None))
                        .distance(base, self.descriptor(method.signature));
                }
            }
            TypeKind::Struct(fields) => {
                for (field, &offset) in fields.iter().zip(&self.types.layout(ty).offsets) {
                    data.address(self.field_name(field)).address(self.descriptor(field.ty)).word(offset);
                }
            }
            _ => {}
        }
    }

    /// The types of a map's slot, and of a group of slots.
    pub(crate) fn map_slot_and_group(&self, key: TypeId, element: TypeId) -> (TypeId, TypeId) {
        let types = self.types;
        let in_slot = |ty| if types.size_of(ty) > MAX_MAP_SLOT_PART_BYTES { TypeId::UNSAFE_POINTER } else { ty };
        let slot = types.struct_of("", &[("Key", in_slot(key)), ("Elem", in_slot(element))]);
        (slot, types.struct_of("", &[("Ctrl", TypeId::UINT64), ("Slots", types.array(slot, MAP_GROUP_SLOTS))]))
    }

    fn describe_map<'d>(&self, key: TypeId, element: TypeId, data: &'d mut Data<'p>) -> &'d mut Data<'p> {
        let types = self.types;
        let indirect = |ty| types.size_of(ty) > MAX_MAP_SLOT_PART_BYTES;
        let (slot, group) = self.map_slot_and_group(key, element);
        data.address(self.descriptor(key)).address(self.descriptor(element)).address(self.allocation_layout(group));
        data.address(self.code_holder(self.hash_function(key)));
        data.word(types.size_of(group)).word(types.size_of(slot)).word(types.offset_of(slot, 1));
        let equal_keys_can_differ = types.contains(key, &|part| !types.layout(part).regular_memory);
        let hash_can_panic = types.contains(key, &|part| types.is_interface(part));
        data.word(flags(&[(equal_keys_can_differ, 1), (hash_can_panic, 2), (indirect(key), 4), (indirect(element), 8)]))
    }
}
