//! Interfaces: a descriptor or an itab, and a data word that is either a pointer-shaped value or
//! the address of a copy that is never written to.

use super::{Builder, Storage};
use crate::descriptor::{
    HASH_OFFSET, ITAB_METHODS_OFFSET, ITAB_TYPE_OFFSET, POINTER_SHAPED, REGULAR_MEMORY, TYPE_FLAGS_OFFSET,
};
use crate::emit::CALLED_METHOD;
use crate::ir::BinOp;
use crate::llvm::{Ty, Val};
use crate::references::Key;
use crate::types::{ScalarKind, TypeId, WORD};
use crate::{Data, Expr, Place};
use llgo_abi::RuntimeFn;

/// Integers below this are boxed in a shared table, as under gc.
const SMALL_INTEGERS: u64 = 256;

impl<'p> Builder<'_, 'p> {
    /// `storage` is for the copy of `value`, if one is needed.
    pub fn make_interface(&self, ty: TypeId, value: &Expr<'p>, storage: Storage) -> Expr<'p> {
        Expr::new(ty, [self.package.type_word(ty, value.ty).scalar(), self.data_word(value, storage)])
    }

    fn data_word(&self, value: &Expr<'p>, storage: Storage) -> Val<'p> {
        let layout = self.types.layout(value.ty);
        let copy = || {
            let copy = self.alloc_unzeroed(value.ty, storage);
            self.store(copy, value);
            [copy.address]
        };
        match layout.scalars.as_deref() {
            _ if self.types.is_pointer_shaped(value.ty) => value.scalar(),
            Some([_, ..]) if value.parts.iter().all(|part| part.is_constant()) => {
                self.package.constant(Data::new(self.package.program).value(value).constant(), layout.align)
            }
            Some([only])
                if storage == Storage::Heap
                    && layout.size == only.kind.size()
                    && !matches!(only.kind, ScalarKind::Float { .. }) =>
            {
                let bits = self.ir.resize(value.scalar(), 64, false);
                let table = self.package.shared_constant("go:smallIntegers", |data| {
                    (0..SMALL_INTEGERS).for_each(|integer| _ = data.word(integer));
                });
                let small = match layout.size {
                    1 => self.llvm.bool(true),
                    _ => self.ir.below(bits, self.word(SMALL_INTEGERS)),
                };
                self.choose(small, None, || [self.ir.element(table, WORD, bits)], copy)[0]
            }
            _ => copy()[0],
        }
    }

    /// Reads from a descriptor or an itab.
    fn load_constant(&self, ty: Ty<'p>, record: Val<'p>, offset: u64) -> Val<'p> {
        let field = self.ir.load(ty, self.ir.offset(record, offset));
        self.llvm.annotate(field, "invariant.load", self.llvm.meta_node(&[]));
        field
    }

    fn load_from_itab(&self, itab: Val<'p>, offset: u64) -> Val<'p> {
        self.load_constant(self.llvm.ptr(), itab, offset)
    }

    /// The hash of the type that an interface holds, or 0.
    pub fn type_hash(&self, x: &Expr<'p>) -> Expr<'p> {
        let (word, ty) = (x.parts[0], self.llvm.int(32));
        let hash = || [self.load_constant(ty, word, HASH_OFFSET)];
        Expr::new(TypeId::UINT32, self.choose(self.ir.is_zero(word), None, || [ty.zero()], hash))
    }

    /// Compares the data words of two interfaces that both hold the type `descriptor`.
    pub(super) fn equal_data_words(&self, descriptor: Val<'p>, x: Val<'p>, y: Val<'p>) -> Val<'p> {
        let (ir, byte) = (&self.ir, self.llvm.int(8));
        let pointer_flags = byte.int(POINTER_SHAPED | REGULAR_MEMORY);
        let flags = ir.and(self.load_constant(byte, descriptor, TYPE_FLAGS_OFFSET), pointer_flags);
        let by_value = || [self.runtime(RuntimeFn::EqualDynamic, &[descriptor, x, y])];
        self.choose(ir.eq(flags, pointer_flags), None, || [ir.eq(x, y)], by_value)[0]
    }

    /// The descriptor of what an interface holds, or null.
    pub(super) fn dynamic_type(&self, x: &Expr<'p>) -> Val<'p> {
        let word = x.parts[0];
        if self.types.interface_methods(x.ty).is_empty() {
            return word;
        }
        let from_itab = || [self.load_from_itab(word, ITAB_TYPE_OFFSET)];
        self.choose(self.ir.is_zero(word), None, || [self.llvm.null()], from_itab)[0]
    }

    /// The first word of `x` as interface `ty`, or null if it does not implement that.
    fn find_type_word(&self, ty: TypeId, x: &Expr<'p>) -> Val<'p> {
        match self.types.interface_methods(ty) {
            methods if methods == self.types.interface_methods(x.ty) => x.parts[0],
            [] => self.dynamic_type(x),
            _ => self.runtime(RuntimeFn::FindItab, &[self.package.descriptor(ty), self.dynamic_type(x)]),
        }
    }

    /// Converts to an interface that the operand's type implements.
    pub fn change_interface(&self, ty: TypeId, x: &Expr<'p>) -> Expr<'p> {
        Expr::new(ty, [self.find_type_word(ty, x), x.parts[1]])
    }

    /// Whether `x` holds an `asserted`, and how to take it out if so.
    fn test_type(&self, x: &Expr<'p>, asserted: TypeId) -> (Val<'p>, impl FnOnce() -> Expr<'p>) {
        let type_word = self.types.is_interface(asserted).then(|| self.find_type_word(asserted, x));
        let holds = match type_word {
            Some(word) => self.ir.is_nonzero(word),
            None => self.ir.eq(self.dynamic_type(x), self.package.descriptor(asserted)),
        };
        let data = x.parts[1];
        (holds, move || match type_word {
            Some(word) => Expr::new(asserted, [word, data]),
            None if self.types.is_pointer_shaped(asserted) => Expr::new(asserted, [data]),
            None => self.borrow(Place::new(asserted, data)),
        })
    }

    /// `x.(asserted)`.
    pub fn type_assert(&self, x: &Expr<'p>, asserted: TypeId) -> Expr<'p> {
        let (holds, value) = self.test_type(x, asserted);
        let types = [self.dynamic_type(x), self.package.descriptor(asserted), self.package.descriptor(x.ty)];
        self.check(holds, c"mismatch", RuntimeFn::PanicAssertion, &types);
        self.or_zero(asserted, self.llvm.bool(true), value)
    }

    /// `value, ok := x.(asserted)`.
    pub fn type_assert_ok(&self, x: &Expr<'p>, asserted: TypeId) -> [Expr<'p>; 2] {
        let (holds, value) = self.test_type(x, asserted);
        [self.or_zero(asserted, holds, value), Self::bool(holds)]
    }

    /// `x == value` or `x != value`, for a value that is not an interface.
    pub fn compare_contents(&self, op: BinOp, x: &Expr<'p>, value: &Expr<'p>) -> Expr<'p> {
        let (holds, contents) = self.test_type(x, value.ty);
        let equal = self.and_then(holds, || self.equal(&contents(), value));
        Self::bool(if op == BinOp::Eq { equal } else { self.ir.not(equal) })
    }

    /// Calls the method at `index` of an interface that is known not to be nil.
    pub fn imethod(&self, receiver: &Expr<'p>, index: usize, args: &[Expr<'p>]) -> Vec<Expr<'p>> {
        let [itab, data] = receiver.split();
        let method = &self.types.interface_methods(receiver.ty)[index];
        let signature = self.types.signature(method.signature);
        let with_receiver =
            self.types.func(&[&[TypeId::UNSAFE_POINTER], &signature.params[..]].concat(), &signature.results);
        let code = self.load_from_itab(itab, ITAB_METHODS_OFFSET + index as u64 * WORD);
        let Key(key) = Key::of_method(self.types, &method.name, method.signature);
        let args = [&[Expr::new(TypeId::UNSAFE_POINTER, [data])], args].concat();
        self.call_with_attrs(
            with_receiver,
            code,
            None,
            &args,
            &[self.llvm.string_attr(CALLED_METHOD, &key.to_string())],
        )
    }
}
