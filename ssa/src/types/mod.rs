//! Go types, interned so that identical types have one [`TypeId`].

mod kind;
mod layout;
mod names;
mod query;

pub use kind::*;
pub use layout::*;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::sync::{Arc, Mutex, OnceLock};

struct Entry {
    kind: TypeKind,
    /// For a named type. It is set after the type has its id, since it may refer back.
    underlying: OnceLock<TypeId>,
    layout: OnceLock<Layout>,
    symbol: OnceLock<Arc<str>>,
}

/// A table of types that only grows.
///
/// On the wire it is a sequence of `(TypeKind, Option<TypeId>)`, the second being a named type's
/// underlying type. The [`Basic`] types are left out: they take the first ids, in their order.
/// No type appears twice. Any entry may refer to a later one.
pub struct Types {
    entries: boxcar::Vec<Entry>,
    ids: Mutex<FxHashMap<TypeKind, TypeId>>,
}

impl Default for Types {
    fn default() -> Self {
        let types = Self { entries: boxcar::Vec::new(), ids: Mutex::default() };
        for basic in Basic::ALL {
            types.intern(TypeKind::Basic(basic));
        }
        types
    }
}

impl Types {
    /// The id of `kind`. A new named type needs [`Types::set_underlying`] before it is used.
    pub fn intern(&self, kind: TypeKind) -> TypeId {
        let mut ids = self.ids.lock().expect("interning does not panic");
        *ids.entry(kind).or_insert_with_key(|kind| {
            let (underlying, layout, symbol) = Default::default();
            TypeId(self.entries.push(Entry { kind: kind.clone(), underlying, layout, symbol }) as u32)
        })
    }

    pub fn set_underlying(&self, named: TypeId, underlying: TypeId) {
        self.entry(named).underlying.get_or_init(|| underlying);
    }

    fn entry(&self, ty: TypeId) -> &Entry {
        &self.entries[ty.0 as usize]
    }

    pub fn kind(&self, ty: TypeId) -> &TypeKind {
        &self.entry(ty).kind
    }

    pub fn underlying(&self, ty: TypeId) -> TypeId {
        self.entry(ty).underlying.get().copied().unwrap_or(ty)
    }

    pub fn ids(&self) -> impl Iterator<Item = TypeId> + use<> {
        (0..self.entries.count() as u32).map(TypeId)
    }

    /// Declares a named type, which needs [`Types::set_underlying`] before it is used.
    pub fn named(&self, package: &str, name: &str) -> TypeId {
        let short = package.rsplit('/').next().unwrap_or(package);
        let (symbol, display) = (format!("{package}.{name}").into(), format!("{short}.{name}").into());
        self.intern(TypeKind::Named(Named { symbol, display, package: Arc::from(package), shared: false }))
    }
}

impl std::fmt::Debug for Types {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_map().entries(self.ids().map(|ty| (ty.0, self.kind(ty)))).finish()
    }
}

impl Serialize for Types {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entries = self.ids().skip(Basic::ALL.len()).map(|ty| self.entry(ty));
        entries.map(|entry| (&entry.kind, entry.underlying.get())).collect::<Vec<_>>().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Types {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let types = Self::default();
        for (kind, underlying) in Vec::<(TypeKind, Option<TypeId>)>::deserialize(deserializer)? {
            let expected = types.entries.count();
            let ty = types.intern(kind);
            if ty.0 as usize != expected {
                return Err(serde::de::Error::custom(format_args!("{:?} is listed twice", types.kind(ty))));
            }
            if let Some(underlying) = underlying {
                types.set_underlying(ty, underlying);
            }
        }
        Ok(types)
    }
}
