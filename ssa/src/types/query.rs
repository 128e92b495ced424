//! Making composite types and taking them apart. Asking for a part that a type lacks is a bug, and panics.

use super::{Basic, Field, InterfaceMethod, Name, PackageName, ScalarKind, Signature, TypeId, TypeKind, Types};
use std::sync::Arc;

impl Name {
    /// The name `text` as package `package` declares it.
    pub fn new(package: &str, text: &str) -> Self {
        let name = package.rsplit('/').next().unwrap_or(package).into();
        let package = (!text.starts_with(char::is_uppercase)).then(|| PackageName { path: package.into(), name });
        Self { text: text.into(), package }
    }

    pub fn is_blank(&self) -> bool {
        &*self.text == "_"
    }
}

impl Types {
    pub fn pointer(&self, element: TypeId) -> TypeId {
        self.intern(TypeKind::Pointer(element))
    }

    pub fn slice(&self, element: TypeId) -> TypeId {
        self.intern(TypeKind::Slice(element))
    }

    pub fn array(&self, element: TypeId, length: u64) -> TypeId {
        self.intern(TypeKind::Array(element, length))
    }

    pub fn tuple(&self, parts: &[TypeId]) -> TypeId {
        self.intern(TypeKind::Tuple(parts.to_vec()))
    }

    pub fn func(&self, params: &[TypeId], results: &[TypeId]) -> TypeId {
        self.intern(TypeKind::Func(Signature { params: params.to_vec(), results: results.to_vec(), variadic: false }))
    }

    pub fn any(&self) -> TypeId {
        self.intern(TypeKind::Interface(Vec::new()))
    }

    /// A struct, declared in `package`, without tags or embedded fields.
    pub fn struct_of(&self, package: &str, fields: &[(&str, TypeId)]) -> TypeId {
        let field = |&(name, ty): &(&str, TypeId)| Field {
            name: Name::new(package, name),
            ty,
            embedded: false,
            tag: Arc::default(),
            quoted_tag: Arc::default(),
        };
        self.intern(TypeKind::Struct(fields.iter().map(field).collect()))
    }

    /// The kind of the underlying type.
    pub fn structure(&self, ty: TypeId) -> &TypeKind {
        self.kind(self.underlying(ty))
    }

    fn lacks(&self, ty: TypeId, part: &str) -> ! {
        panic!("type {} has no {part}", self.display(ty))
    }

    pub fn basic(&self, ty: TypeId) -> Option<Basic> {
        match self.structure(ty) {
            TypeKind::Basic(basic) => Some(*basic),
            _ => None,
        }
    }

    pub fn is_string(&self, ty: TypeId) -> bool {
        self.underlying(ty) == TypeId::STRING
    }

    pub fn is_interface(&self, ty: TypeId) -> bool {
        matches!(self.structure(ty), TypeKind::Interface(_))
    }

    /// The width of an integer type, and whether it is signed.
    pub fn integer(&self, ty: TypeId) -> Option<(u32, bool)> {
        self.basic(ty)?;
        match self.layout(ty).scalars.as_ref()?[0].kind {
            ScalarKind::Int { bits, signed } => Some((bits, signed)),
            ScalarKind::Uintptr => Some((64, false)),
            _ => None,
        }
    }

    pub fn is_signed(&self, ty: TypeId) -> bool {
        self.integer(ty).is_some_and(|(_, signed)| signed)
    }

    pub fn is_float(&self, ty: TypeId) -> bool {
        matches!(self.basic(ty), Some(Basic::Float32 | Basic::Float64))
    }

    pub fn is_complex(&self, ty: TypeId) -> bool {
        matches!(self.basic(ty), Some(Basic::Complex64 | Basic::Complex128))
    }

    /// What a pointer points at, or the element of a container.
    pub fn elem(&self, ty: TypeId) -> TypeId {
        match self.structure(ty) {
            TypeKind::Pointer(element)
            | TypeKind::Slice(element)
            | TypeKind::Array(element, _)
            | TypeKind::Map(_, element)
            | TypeKind::Chan(_, element) => *element,
            TypeKind::Basic(Basic::String) => TypeId::UINT8,
            TypeKind::Basic(Basic::Complex64) => TypeId::FLOAT32,
            TypeKind::Basic(Basic::Complex128) => TypeId::FLOAT64,
            _ => self.lacks(ty, "element"),
        }
    }

    pub fn key(&self, ty: TypeId) -> TypeId {
        match self.structure(ty) {
            TypeKind::Map(key, _) => *key,
            _ => self.lacks(ty, "key"),
        }
    }

    /// The number of fields of a struct or tuple, or the length of an array.
    pub fn member_count(&self, ty: TypeId) -> u64 {
        match self.structure(ty) {
            TypeKind::Array(_, length) => *length,
            _ => self.layout(ty).offsets.len() as u64,
        }
    }

    /// The type and offset of a field or element.
    pub fn member(&self, ty: TypeId, index: u64) -> (TypeId, u64) {
        match self.structure(ty) {
            TypeKind::Array(element, _) => (*element, index * self.size_of(*element)),
            TypeKind::Struct(fields) => (fields[index as usize].ty, self.offset_of(ty, index as usize)),
            TypeKind::Tuple(parts) => (parts[index as usize], self.offset_of(ty, index as usize)),
            _ => self.lacks(ty, "members"),
        }
    }

    pub fn field(&self, ty: TypeId, index: usize) -> TypeId {
        self.member(ty, index as u64).0
    }

    pub fn signature(&self, ty: TypeId) -> &Signature {
        match self.structure(ty) {
            TypeKind::Func(signature) => signature,
            _ => self.lacks(ty, "signature"),
        }
    }

    pub fn interface_methods(&self, ty: TypeId) -> &[InterfaceMethod] {
        match self.structure(ty) {
            TypeKind::Interface(methods) => methods,
            _ => self.lacks(ty, "interface methods"),
        }
    }

    /// Whether a value of `ty` has a part, other than through a pointer, for which `test` holds.
    pub fn contains(&self, ty: TypeId, test: &impl Fn(TypeId) -> bool) -> bool {
        match self.structure(ty) {
            TypeKind::Array(element, _) => self.contains(*element, test),
            TypeKind::Struct(fields) => fields.iter().any(|field| self.contains(field.ty, test)),
            _ => test(ty),
        }
    }
}

impl TypeKind {
    /// The same structure over other types. A named type has no parts.
    pub fn map(&self, mut replace: impl FnMut(TypeId) -> TypeId) -> Self {
        let mut kind = self.clone();
        let parts: Vec<&mut TypeId> = match &mut kind {
            Self::Basic(_) | Self::Named(_) => Vec::new(),
            Self::Pointer(part) | Self::Slice(part) | Self::Array(part, _) | Self::Chan(_, part) => vec![part],
            Self::Map(key, element) => vec![key, element],
            Self::Struct(fields) => fields.iter_mut().map(|field| &mut field.ty).collect(),
            Self::Interface(methods) => methods.iter_mut().map(|method| &mut method.signature).collect(),
            Self::Func(signature) => signature.params.iter_mut().chain(&mut signature.results).collect(),
            Self::Tuple(parts) => parts.iter_mut().collect(),
        };
        for part in parts {
            *part = replace(*part);
        }
        kind
    }
}
