//! The equality and hash functions that descriptors point at.

use crate::ir::Linkage;
use crate::llvm::Val;
use crate::types::{Basic, TypeId, TypeKind};
use crate::{Builder, Expr, Function, Package, Place};
use llgo_abi::RuntimeFn;

impl<'p> Package<'p> {
    /// Declares a shared function for `ty`, and has `build` define it the first time.
    fn type_function(
        &self,
        verb: &str,
        ty: TypeId,
        signature: TypeId,
        build: impl FnOnce(&Builder<'_, 'p>),
    ) -> Function<'p> {
        let layout = self.types.layout(ty);
        let symbol = match layout.regular_memory {
            true => format!("{verb}:{} bytes", layout.size),
            false => format!("{verb}:{}", self.types.symbol(self.types.underlying(ty))),
        };
        let function = self.new_func(&symbol, signature, &[]);
        if !function.has_body() {
            build(&function.make_body(self, Linkage::Shared));
        }
        function
    }

    /// `func(x, y unsafe.Pointer) bool` for a comparable type.
    pub(crate) fn equal_function(&self, ty: TypeId) -> Function<'p> {
        let signature = self.types.func(&[TypeId::UNSAFE_POINTER; 2], &[TypeId::BOOL]);
        self.type_function("equal", ty, signature, |b| {
            let [x, y] = [0, 1].map(|index| Place::new(ty, b.param(index).scalar()));
            b.ret(&[Expr::new(TypeId::BOOL, [b.equal_places(x, y)])]);
        })
    }

    /// `func(key unsafe.Pointer, seed uintptr) uintptr` for a comparable type.
    pub(crate) fn hash_function(&self, ty: TypeId) -> Val<'p> {
        if let Some(function) = self.runtime_hash(ty) {
            return self.runtime_fn(function);
        }
        let signature = self.types.func(&[TypeId::UNSAFE_POINTER, TypeId::UINTPTR], &[TypeId::UINTPTR]);
        let build = |b: &Builder<'_, 'p>| {
            let hash = b.hash_members(Place::new(ty, b.param(0).scalar()), b.param(1).scalar());
            b.ret(&[Expr::new(TypeId::UINTPTR, [hash])]);
        };
        self.type_function("hash", ty, signature, build).value
    }

    fn runtime_hash(&self, ty: TypeId) -> Option<RuntimeFn> {
        let layout = self.types.layout(ty);
        Some(match self.types.structure(ty) {
            _ if layout.regular_memory && layout.size == 4 => RuntimeFn::Hash32,
            _ if layout.regular_memory && layout.size == 8 => RuntimeFn::Hash64,
            TypeKind::Basic(Basic::String) => RuntimeFn::HashString,
            TypeKind::Basic(Basic::Float32) => RuntimeFn::HashFloat32,
            TypeKind::Basic(Basic::Float64) => RuntimeFn::HashFloat64,
            TypeKind::Interface(methods) if methods.is_empty() => RuntimeFn::HashEmptyInterface,
            TypeKind::Interface(_) => RuntimeFn::HashInterface,
            _ => return None,
        })
    }
}

impl<'p> Builder<'_, 'p> {
    fn hash(&self, key: Place<'p>, seed: Val<'p>) -> Val<'p> {
        match self.package.runtime_hash(key.ty) {
            Some(function) => self.runtime(function, &[key.address, seed]),
            None => self.hash_members(key, seed),
        }
    }

    fn hash_members(&self, key: Place<'p>, seed: Val<'p>) -> Val<'p> {
        let layout = self.types.layout(key.ty);
        match self.types.structure(key.ty) {
            _ if layout.regular_memory => {
                self.runtime(RuntimeFn::HashMemory, &[key.address, seed, self.word(layout.size)])
            }
            TypeKind::Struct(fields) => (0..fields.len())
                .filter(|&index| !fields[index].name.is_blank())
                .fold(seed, |seed, index| self.hash(self.field_addr(key, index), seed)),
            _ => {
                let count = if self.types.is_complex(key.ty) { 2 } else { self.types.member_count(key.ty) };
                let element = self.types.elem(key.ty);
                self.fold_indices(count, seed, |index, seed| self.hash(self.element(key.address, element, index), seed))
            }
        }
    }
}
