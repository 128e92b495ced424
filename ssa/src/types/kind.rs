//! The structure of types. The order of fields and variants is the wire format.

use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A type in a [`super::Types`] table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TypeId(pub u32);

macro_rules! basic_types {
    ($($variant:ident $constant:ident $name:literal),*) => {
        /// The predeclared types but `error`. `byte` and `rune` are `Uint8` and `Int32`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Basic { $($variant),* }

        impl Basic {
            pub const ALL: [Self; 18] = [$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }
        }

        impl TypeId {
            $(pub const $constant: Self = Self(Basic::$variant as u32);)*
        }
    };
}

basic_types! {
    Bool BOOL "bool",
    Int INT "int",
    Int8 INT8 "int8",
    Int16 INT16 "int16",
    Int32 INT32 "int32",
    Int64 INT64 "int64",
    Uint UINT "uint",
    Uint8 UINT8 "uint8",
    Uint16 UINT16 "uint16",
    Uint32 UINT32 "uint32",
    Uint64 UINT64 "uint64",
    Uintptr UINTPTR "uintptr",
    Float32 FLOAT32 "float32",
    Float64 FLOAT64 "float64",
    Complex64 COMPLEX64 "complex64",
    Complex128 COMPLEX128 "complex128",
    String STRING "string",
    UnsafePointer UNSAFE_POINTER "unsafe.Pointer"
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TypeKind {
    Basic(Basic),
    Pointer(TypeId),
    Slice(TypeId),
    Array(TypeId, u64),
    /// Key and element.
    Map(TypeId, TypeId),
    Chan(ChanDir, TypeId),
    Struct(Vec<Field>),
    /// All methods, embedded ones too: exported first, then by name, then by package path.
    Interface(Vec<InterfaceMethod>),
    Func(Signature),
    /// The results of a call, or of an instruction such as `Next`.
    Tuple(Vec<TypeId>),
    Named(Named),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ChanDir {
    Both,
    Send,
    Receive,
}

/// The name of a field or method.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Name {
    pub text: Arc<str>,
    /// The package of a name that is not exported.
    pub package: Option<PackageName>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PackageName {
    /// As in [`crate::ir::Package::path`].
    pub path: Arc<str>,
    /// As in the package clause.
    pub name: Arc<str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    pub name: Name,
    pub ty: TypeId,
    pub embedded: bool,
    pub tag: Arc<[u8]>,
    /// The tag as `strconv.Quote` writes it, or empty.
    pub quoted_tag: Arc<str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct InterfaceMethod {
    pub name: Name,
    pub signature: TypeId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    /// A variadic parameter has its slice type.
    pub params: Vec<TypeId>,
    pub results: Vec<TypeId>,
    pub variadic: bool,
}

/// A defined type. Every package describes a given type with the same four values.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Named {
    /// Unique in a program, also among local types and instances.
    pub symbol: Arc<str>,
    /// What `reflect.Type.String` returns under gc.
    pub display: Arc<str>,
    /// The [`crate::ir::Package::path`] of its declaration; empty for `error`.
    pub package: Arc<str>,
    /// No one package owns its descriptor: `error`, instances, and types declared in generic functions.
    pub shared: bool,
}
