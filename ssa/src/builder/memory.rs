//! Loads, stores, and the members of structs and arrays.
//!
//! A value in registers moves scalar by scalar. One in memory is copied, also by a load, so that
//! it cannot see a later store.
//!
//! Alias information has two classes. *References* are pointers and the lengths beside them.
//! *Numbers* are what no use of `unsafe` that its documentation allows can lay over a reference:
//! floats, narrow integers, and the integers in the elements of slices. The rest may alias anything.

use super::Builder;
use crate::convention::LENGTH_LIMIT;
use crate::llvm::Val;
use crate::types::{Scalar, ScalarKind, TypeId, WORD};
use crate::{Expr, Place};
use llgo_abi::Bounds;

/// An array this short may be standing in for a slice header.
const HEADER_WORDS: u64 = 3;

impl<'p> Builder<'_, 'p> {
    /// Room in the frame, neither zeroed nor shared.
    pub fn alloca(&self, ty: TypeId) -> Place<'p> {
        Place::new(ty, self.frame_slot(self.types.size_of(ty), self.types.align_of(ty)))
    }

    pub(super) fn frame_slot(&self, size: u64, align: u64) -> Val<'p> {
        self.aside.move_to(self.frame_block);
        self.aside.alloca(size, align)
    }

    fn describe_access(&self, access: Val<'p>, place: Place<'p>, kind: ScalarKind) {
        access.set_align(kind.size());
        let class = match kind {
            ScalarKind::Pointer | ScalarKind::TypeWord | ScalarKind::Length => "reference",
            ScalarKind::Int { bits: 64, .. } if !place.in_element => return,
            ScalarKind::Uintptr => return,
            ScalarKind::Bool | ScalarKind::Int { .. } | ScalarKind::Float { .. } => "number",
        };
        let (llvm, start) = (self.llvm, self.word(0).meta());
        let class = llvm.meta_node(&[llvm.meta_string(class), llvm.meta_node(&[llvm.meta_string("go")]), start]);
        llvm.annotate(access, "tbaa", llvm.meta_node(&[class, class, start]));
    }

    fn load_scalar(&self, place: Place<'p>, scalar: Scalar) -> Val<'p> {
        let is_bool = scalar.kind == ScalarKind::Bool;
        let ty = if is_bool { self.llvm.int(8) } else { self.package.program.scalar_type(scalar.kind) };
        let value = self.ir.load(ty, self.ir.offset(place.address, scalar.offset));
        self.describe_access(value, place, scalar.kind);
        if scalar.kind == ScalarKind::Length {
            self.llvm.annotate(
                value,
                "range",
                self.llvm.meta_node(&[0, LENGTH_LIMIT].map(|end| self.word(end).meta())),
            );
        }
        if is_bool { self.ir.is_nonzero(value) } else { value }
    }

    pub fn load(&self, place: Place<'p>) -> Expr<'p> {
        if !self.types.in_memory(place.ty) {
            return self.borrow(place);
        }
        let copy = self.alloca(place.ty);
        self.store(copy, &self.borrow(place));
        self.borrow(copy)
    }

    /// Loads without copying a value in memory. The result is good until `place` is written to.
    pub fn borrow(&self, place: Place<'p>) -> Expr<'p> {
        match &self.types.layout(place.ty).scalars {
            Some(scalars) => Expr::new(place.ty, scalars.iter().map(|&scalar| self.load_scalar(place, scalar))),
            None => Expr::new(place.ty, [place.address]),
        }
    }

    /// This, [`Self::copy_elements`] and the atomics make every write of a Go pointer.
    pub fn store(&self, place: Place<'p>, value: &Expr<'p>) {
        let Some(scalars) = &self.types.layout(place.ty).scalars else {
            return match value.parts[..] {
                [source] => self.copy_elements(place.ty, place.address, source, self.word(1)),
                _ => self.clear_elements(place.ty, place.address, self.word(1)),
            };
        };
        assert_eq!(scalars.len(), value.parts.len(), "the value does not fit the place");
        value.parts.iter().enumerate().for_each(|(index, &part)| self.store_scalar(place, index, part));
    }

    pub(super) fn store_scalar(&self, place: Place<'p>, index: usize, part: Val<'p>) {
        let scalar = self.types.layout(place.ty).scalars.as_ref().expect("the value is in registers")[index];
        let part = if scalar.kind == ScalarKind::Bool { self.ir.resize(part, 8, false) } else { part };
        let access = self.ir.store(self.ir.offset(place.address, scalar.offset), part);
        self.describe_access(access, place, scalar.kind);
    }

    fn bytes_of(&self, element: TypeId, count: Val<'p>) -> Val<'p> {
        match self.types.size_of(element) {
            1 => count,
            size => self.ir.mul_exact(count, self.word(size)),
        }
    }

    pub(super) fn copy_elements(&self, element: TypeId, to: Val<'p>, from: Val<'p>, count: Val<'p>) {
        self.ir.memmove(to, from, self.bytes_of(element, count));
    }

    pub(super) fn clear_elements(&self, element: TypeId, start: Val<'p>, count: Val<'p>) {
        self.ir.memset_zero(start, self.bytes_of(element, count));
    }

    /// The same value, but no longer in memory that belongs to the caller.
    pub fn detach(&self, value: &Expr<'p>) -> Expr<'p> {
        if self.types.in_memory(value.ty) { self.load(self.spill(value)) } else { value.clone() }
    }

    /// A place that holds `value`, only to be read.
    pub(super) fn spill(&self, value: &Expr<'p>) -> Place<'p> {
        if let (true, &[address]) = (self.types.in_memory(value.ty), &value.parts[..]) {
            return Place::new(value.ty, address);
        }
        let slot = self.alloca(value.ty);
        self.store(slot, value);
        slot
    }

    /// A pointer at `offset` in a record of the runtime.
    pub(super) fn load_word(&self, record: Val<'p>, offset: usize) -> Val<'p> {
        self.ir.load(self.llvm.ptr(), self.ir.offset(record, offset as u64)).set_align(WORD)
    }

    pub(super) fn store_word(&self, record: Val<'p>, offset: usize, value: Val<'p>) {
        self.ir.store(self.ir.offset(record, offset as u64), value).set_align(WORD);
    }

    /// `pointer + count` elements, as in C.
    pub fn advance(&self, pointer: &Expr<'p>, count: &Expr<'p>) -> Expr<'p> {
        let untyped = self.types.basic(pointer.ty).is_some();
        let stride = if untyped { 1 } else { self.types.size_of(self.types.elem(pointer.ty)) };
        Expr::new(pointer.ty, [self.ir.wrapping_element(pointer.scalar(), stride, self.widen(count))])
    }

    pub fn field_addr(&self, place: Place<'p>, index: usize) -> Place<'p> {
        let (ty, offset) = self.types.member(place.ty, index as u64);
        // A struct that is an element may still be a `reflect.SliceHeader`, or its like.
        let is_address = |part| self.types.has_pointers(part) || self.types.underlying(part) == TypeId::UINTPTR;
        let header_like = || self.types.contains(place.ty, &is_address);
        Place { ty, address: self.ir.offset(place.address, offset), in_element: place.in_element && !header_like() }
    }

    /// A field of a struct, or an element of an array at a constant index within bounds.
    pub fn field(&self, value: &Expr<'p>, index: usize) -> Expr<'p> {
        let (ty, offset) = self.types.member(value.ty, index as u64);
        match &self.types.layout(value.ty).scalars {
            Some(scalars) => {
                let inside = offset..offset + self.types.size_of(ty);
                let parts = scalars.iter().zip(&value.parts).filter(|(scalar, _)| inside.contains(&scalar.offset));
                Expr::new(ty, parts.map(|(_, &part)| part))
            }
            None if value.parts.is_empty() => self.package.program.zero(ty),
            None => self.borrow(self.field_addr(self.spill(value), index)),
        }
    }

    pub(crate) fn element(&self, data: Val<'p>, ty: TypeId, index: Val<'p>) -> Place<'p> {
        Place { ty, address: self.ir.element(data, self.types.size_of(ty), index), in_element: true }
    }

    fn checked_element(&self, data: Val<'p>, ty: TypeId, index: &Expr<'p>, length: Val<'p>) -> Place<'p> {
        let index = self.bound(index);
        self.check_bound(Bounds::Index, index, length);
        self.element(data, ty, index.value)
    }

    /// An element of a slice.
    pub fn index_addr(&self, slice: &Expr<'p>, index: &Expr<'p>) -> Place<'p> {
        let [data, length] = slice.data_and_len();
        self.checked_element(data, self.types.elem(slice.ty), index, length)
    }

    /// An element of an array variable.
    pub fn array_index_addr(&self, array: Place<'p>, index: &Expr<'p>) -> Place<'p> {
        let length = self.types.member_count(array.ty);
        let element = self.checked_element(array.address, self.types.elem(array.ty), index, self.word(length));
        Place { in_element: length > HEADER_WORDS, ..element }
    }

    /// An element of an array value, or a byte of a string.
    pub fn index(&self, x: &Expr<'p>, index: &Expr<'p>) -> Expr<'p> {
        if self.types.is_string(x.ty) {
            return self.borrow(self.index_addr(x, index));
        }
        match self.widen(index).as_int() {
            Some(known) if known < self.types.member_count(x.ty) => self.field(x, known as usize),
            _ => self.borrow(self.array_index_addr(self.spill(x), index)),
        }
    }
}
