//! Go's types as a debugger sees them. Strings, slices and interfaces are structs with gc's field names.

use crate::llvm::{DebugType, Encoding};
use crate::types::{Basic, TypeId, TypeKind, WORD};
use crate::{Global, Package};

impl<'p> Package<'p> {
    /// Tells a debugger of a variable, under its symbol and, within the package, under its plain name.
    pub fn di_global(&self, global: Global<'p>, symbol: &str) {
        if self.types.size_of(global.ty) == 0 {
            return;
        }
        let (variable, ty) = (global.place().address, self.debug_type(global.ty));
        self.debug.global(variable, symbol, ty, false);
        if let Some((_, name)) = symbol.rsplit_once('.') {
            self.debug.global(variable, name, ty, true);
        }
    }

    pub(crate) fn debug_type(&self, ty: TypeId) -> DebugType<'p> {
        if let Some(&known) = self.debug_types.borrow().get(&ty) {
            return known;
        }
        let described = match self.types.kind(ty) {
            TypeKind::Named(named) => self.debug.recursive_type(|stand_in| {
                self.debug_types.borrow_mut().insert(ty, stand_in);
                let underlying = self.types.underlying(ty);
                match self.types.kind(underlying) {
                    TypeKind::Struct(_) => self.debug_structure(underlying, &named.symbol),
                    _ if self.is_endless(ty) => self.debug.struct_type(&named.symbol, self.types.size_of(ty), &[]),
                    _ => self.debug.alias_type(&named.symbol, self.debug_structure_of(underlying)),
                }
            }),
            _ => self.debug_structure_of(ty),
        };
        self.debug_types.borrow_mut().insert(ty, described);
        described
    }

    /// Whether a type leads back to itself through no struct, as `type P *P` does. lldb would follow it for ever.
    fn is_endless(&self, ty: TypeId) -> bool {
        let mut seen = vec![ty];
        while let TypeKind::Pointer(next) | TypeKind::Array(next, _) = self.types.structure(seen[seen.len() - 1]) {
            if seen.contains(next) {
                return *next == ty;
            }
            seen.push(*next);
        }
        false
    }

    fn debug_structure_of(&self, ty: TypeId) -> DebugType<'p> {
        self.debug_structure(ty, &self.types.display(ty))
    }

    fn debug_structure(&self, ty: TypeId, name: &str) -> DebugType<'p> {
        let (debug, types, size) = (&self.debug, self.types, self.types.size_of(ty));
        let pointer = |target| debug.pointer_type(Some(self.debug_type(target)));
        let words = |name, fields: &[(&str, DebugType<'p>)]| {
            let members = fields.iter().zip(0..).map(|(&(name, ty), index)| (name, ty, index * WORD, WORD));
            debug.struct_type(name, fields.len() as u64 * WORD, &members.collect::<Vec<_>>())
        };
        let (int, address) = (|| self.debug_type(TypeId::INT), || debug.pointer_type(None));
        match types.kind(ty) {
            TypeKind::Basic(Basic::String) => words(name, &[("str", pointer(TypeId::UINT8)), ("len", int())]),
            TypeKind::Basic(Basic::UnsafePointer) | TypeKind::Map(..) | TypeKind::Chan(..) => {
                debug.alias_type(name, address())
            }
            TypeKind::Basic(basic) => debug.basic_type(name, size, self.encoding(*basic, ty)),
            TypeKind::Pointer(target) => pointer(*target),
            TypeKind::Slice(element) => words(name, &[("array", pointer(*element)), ("len", int()), ("cap", int())]),
            TypeKind::Array(element, length) => debug.array_type(self.debug_type(*element), *length, size),
            TypeKind::Interface(methods) if methods.is_empty() => {
                words("runtime.eface", &[("_type", address()), ("data", address())])
            }
            TypeKind::Interface(_) => words("runtime.iface", &[("tab", address()), ("data", address())]),
            TypeKind::Func(_) => {
                debug.alias_type(name, debug.pointer_type(Some(words("runtime.funcval", &[("fn", address())]))))
            }
            TypeKind::Struct(fields) => {
                let members = fields.iter().zip(&types.layout(ty).offsets).map(|(field, &offset)| {
                    (&*field.name.text, self.debug_type(field.ty), offset, types.size_of(field.ty))
                });
                debug.struct_type(name, size, &members.collect::<Vec<_>>())
            }
            TypeKind::Tuple(_) | TypeKind::Named(_) => debug.struct_type(name, size, &[]),
        }
    }

    fn encoding(&self, basic: Basic, ty: TypeId) -> Encoding {
        match basic {
            Basic::Bool => Encoding::Boolean,
            Basic::Uint8 => Encoding::Byte,
            Basic::Float32 | Basic::Float64 => Encoding::Float,
            Basic::Complex64 | Basic::Complex128 => Encoding::Complex,
            _ if self.types.is_signed(ty) => Encoding::Signed,
            _ => Encoding::Unsigned,
        }
    }
}
