//! Type descriptors, laid out as `internal/abi` declares them.
//!
//! Descriptors live for good: the compiler's are static, and `reflect` caches those that it makes.
//! A type's identity is its descriptor's address.

pub mod itab;
mod links;
mod name;
pub mod offsets;
mod on_demand;

pub use name::Name;

use crate::go::{self, GoString, export_as};
use crate::heap::Layout;
use core::ops::Deref;
use llgo_abi::Closure;

/// The values of `internal/abi.Kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    Invalid,
    Bool,
    Int,
    Int8,
    Int16,
    Int32,
    Int64,
    Uint,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Uintptr,
    Float32,
    Float64,
    Complex64,
    Complex128,
    Array,
    Chan,
    Func,
    Interface,
    Map,
    Pointer,
    Slice,
    String,
    Struct,
    UnsafePointer,
}

impl Kind {
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Int | Self::Int8 | Self::Int16 | Self::Int32 | Self::Int64)
    }
}

/// Widens the aligned integer of 1, 2, 4 or 8 bytes at `data`.
#[inline]
pub unsafe fn read_integer(data: *const u8, bytes: usize, is_signed: bool) -> u64 {
    // SAFETY: the caller vouches for that many bytes.
    let value: u64 = unsafe {
        match bytes {
            1 => data.read().into(),
            2 => data.cast::<u16>().read().into(),
            4 => data.cast::<u32>().read().into(),
            _ => return data.cast::<u64>().read(),
        }
    };
    let spare_bits = 64 - bytes * 8;
    if is_signed { ((value << spare_bits) as i64 >> spare_bits) as u64 } else { value }
}

/// The bits of `internal/abi.TFlag`.
mod flag {
    pub const UNCOMMON: u8 = 1 << 0;
    pub const EXTRA_STAR: u8 = 1 << 1;
    pub const REGULAR_MEMORY: u8 = 1 << 3;
    pub const MASK_ON_DEMAND: u8 = 1 << 4;
    pub const DIRECT_INTERFACE: u8 = 1 << 5;
}

#[repr(C)]
pub struct Type {
    layout: Layout,
    string: i32,
    pointer_to_this: i32,
}

#[repr(C)]
struct List<T> {
    data: *const T,
    len: usize,
    capacity: usize,
}

#[repr(C)]
struct ArrayDetails {
    element: &'static Type,
    slice: *const Type,
    len: usize,
}

/// What follows the common part of a struct's or an interface's descriptor.
#[repr(C)]
struct Members<T> {
    package: Option<Name>,
    list: List<T>,
}

#[repr(C)]
pub struct Field {
    pub name: Name,
    pub type_: &'static Type,
    pub offset: usize,
}

#[repr(C)]
struct InterfaceMethod {
    name: i32,
    signature: i32,
}

#[repr(C)]
struct Method {
    name: i32,
    signature: i32,
    /// Takes an interface's data word as its receiver.
    interface_code: i32,
    direct_code: i32,
}

#[repr(C)]
struct Uncommon {
    package: i32,
    method_count: u16,
    exported_count: u16,
    methods_offset: u32,
    unused: u32,
}

impl Deref for Type {
    type Target = Layout;

    fn deref(&self) -> &Layout {
        &self.layout
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self, other)
    }
}

impl Type {
    pub fn address(&self) -> usize {
        &raw const *self as usize
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        // SAFETY: descriptors hold only the kinds of `internal/abi`, which `Kind` lists in order.
        unsafe { core::mem::transmute::<u8, Kind>(self.layout.kind) }
    }

    /// Whether equality and hashing may treat a value as plain bytes.
    pub fn is_regular_memory(&self) -> bool {
        self.flags & flag::REGULAR_MEMORY != 0
    }

    /// Whether an interface holds the value itself in its data word, rather than its address.
    pub fn is_direct(&self) -> bool {
        self.flags & flag::DIRECT_INTERFACE != 0
    }

    /// The `func(a, b unsafe.Pointer) bool` of a comparable type.
    pub fn equality(&self) -> Option<*const Closure> {
        (self.equal != 0).then_some(self.equal as *const Closure)
    }

    /// The type as `%T` prints it.
    pub fn string(&self) -> &'static [u8] {
        let text = Name::from_offset(self, self.string).map_or(&[][..], Name::text);
        if self.flags & flag::EXTRA_STAR != 0 { &text[1..] } else { text }
    }

    /// What lies `offset` bytes past the common part. It must be a `T`.
    unsafe fn trailer<T>(&self, offset: usize) -> &'static T {
        // SAFETY: the caller knows the descriptor's shape, and descriptors live for good.
        unsafe { &*((self.address() + size_of::<Self>() + offset) as *const T) }
    }

    fn details_bytes(&self) -> usize {
        match self.kind() {
            Kind::Pointer | Kind::Slice | Kind::Func => 8,
            Kind::Chan => 16,
            Kind::Array => size_of::<ArrayDetails>(),
            Kind::Struct | Kind::Interface => size_of::<Members<Field>>(),
            // Key, element, group, hasher, three sizes and the flags.
            Kind::Map => 64,
            _ => 0,
        }
    }

    fn uncommon(&self) -> Option<&'static Uncommon> {
        // SAFETY: the flag says that this part follows the details of the kind.
        (self.flags & flag::UNCOMMON != 0).then(|| unsafe { self.trailer(self.details_bytes()) })
    }

    fn methods(&self) -> &'static [Method] {
        self.uncommon().map_or(&[], |uncommon| {
            let first = &raw const *uncommon as usize + uncommon.methods_offset as usize;
            // SAFETY: the uncommon part gives the place and count of the methods.
            unsafe { go::slice(first as *const Method, uncommon.method_count.into()) }
        })
    }

    /// The element type of a pointer, slice, array or channel.
    pub fn element(&self) -> &'static Type {
        assert!(matches!(self.kind(), Kind::Pointer | Kind::Slice | Kind::Array | Kind::Chan));
        // SAFETY: the details of these kinds start with the element type.
        unsafe { self.trailer::<&Type>(0) }
    }

    pub fn array_len(&self) -> usize {
        assert!(self.kind() == Kind::Array);
        // SAFETY: the kind was checked.
        unsafe { self.trailer::<ArrayDetails>(0) }.len
    }

    fn members<T: 'static>(&self, kind: Kind) -> &'static [T] {
        assert!(self.kind() == kind);
        // SAFETY: both callers pair the kind with its type of member.
        unsafe {
            let list = &self.trailer::<Members<T>>(0).list;
            go::slice(list.data, list.len)
        }
    }

    pub fn fields(&self) -> &'static [Field] {
        self.members(Kind::Struct)
    }

    fn interface_methods(&self) -> &'static [InterfaceMethod] {
        self.members(Kind::Interface)
    }

    /// Whether an interface type's first word is an itab rather than a type.
    pub fn has_itab(&self) -> bool {
        !self.interface_methods().is_empty()
    }

    /// The parameter and result types of a func type.
    pub fn signature(&self) -> (&'static [&'static Type], &'static [&'static Type]) {
        const VARIADIC: u16 = 1 << 15;
        assert!(self.kind() == Kind::Func);
        // SAFETY: a func type has two counts, perhaps an uncommon part, and then that many types.
        unsafe {
            let [params, results] = *self.trailer::<[u16; 2]>(0);
            let skipped = self.details_bytes() + self.uncommon().map_or(0, size_of_val);
            let first = (self.address() + size_of::<Self>() + skipped) as *const &Type;
            go::slice(first, usize::from(params) + usize::from(results & !VARIADIC)).split_at(params.into())
        }
    }

    /// The import path of the package that declares the type, or its unexported members.
    pub fn package_path(&self) -> &'static [u8] {
        let name = match (self.uncommon(), self.kind()) {
            (Some(uncommon), _) => Name::from_offset(self, uncommon.package),
            // SAFETY: the details of both kinds start with the package.
            (None, Kind::Struct | Kind::Interface) => unsafe { self.trailer::<Members<Field>>(0) }.package,
            _ => None,
        };
        name.map_or(&[], Name::text)
    }
}

export_as!(["runtime.typeString", "internal/runtime/maps.typeString"] fn(type_: &Type) -> GoString {
    type_.string().into()
});

#[unsafe(export_name = "runtime.typePackagePath")]
extern "C" fn type_package_path(type_: &Type) -> GoString {
    type_.package_path().into()
}
