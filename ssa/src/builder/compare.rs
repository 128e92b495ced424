//! Equality and order. Members are compared no further than the first difference. Interfaces keep their
//! place in the order, since comparing them can panic. Between them, the bytes of strings come last.

use super::Builder;
use crate::ir::BinOp;
use crate::llvm::{IntCompare, RealCompare, Val};
use crate::types::{Basic, TypeId, TypeKind};
use crate::{Expr, Place};
use llgo_abi::RuntimeFn;

impl<'p> Builder<'_, 'p> {
    pub(super) fn equal(&self, x: &Expr<'p>, y: &Expr<'p>) -> Val<'p> {
        if self.types.in_memory(x.ty) {
            let [x, y] = [x, y].map(|operand| self.spill(operand));
            let addresses = [x, y].map(|place| place.pointer(TypeId::UNSAFE_POINTER));
            return self.call_function(self.package.equal_function(x.ty), &addresses)[0].scalar();
        }
        match self.types.structure(x.ty) {
            TypeKind::Basic(Basic::String) => self.equal_strings(x, y),
            TypeKind::Interface(_) => self.equal_interfaces(x, y),
            TypeKind::Struct(_) | TypeKind::Array(..) => {
                let members = |index| [x, y].map(|operand| self.field(operand, index));
                self.equal_members(x.ty, members, |index| self.equal(&self.field(x, index), &self.field(y, index)))
            }
            _ if self.types.is_complex(x.ty) => {
                let [real, imaginary] = [0, 1].map(|part| self.equal_scalars(x.parts[part], y.parts[part]));
                self.ir.and(real, imaginary)
            }
            // A slice is compared only with nil.
            _ => self.equal_scalars(x.parts[0], y.parts[0]),
        }
    }

    fn equal_scalars(&self, x: Val<'p>, y: Val<'p>) -> Val<'p> {
        if x.ty().is_float() { self.ir.compare_floats(RealCompare::LLVMRealOEQ, x, y) } else { self.ir.eq(x, y) }
    }

    /// `strings` gives the two sides of a member that is a string, and `equal` compares any member.
    fn equal_members(
        &self,
        ty: TypeId,
        strings: impl Fn(usize) -> [Expr<'p>; 2],
        equal: impl Fn(usize) -> Val<'p>,
    ) -> Val<'p> {
        let count = if self.types.size_of(ty) == 0 { 0 } else { self.types.member_count(ty) as usize };
        let is_blank = |index: usize| matches!(self.types.structure(ty), TypeKind::Struct(fields) if fields[index].name.is_blank());
        let member = |index: usize| self.types.member(ty, index as u64).0;
        let cannot_panic = |index| !self.types.contains(member(index), &|part| self.types.is_interface(part));
        let is_string = |index| self.types.is_string(member(index));
        let equal_at_a_glance = |index| match is_string(index).then(|| strings(index)) {
            Some([x, y]) => self.ir.eq(x.parts[1], y.parts[1]),
            None => equal(index),
        };

        let compared: Vec<_> = (0..count).filter(|&index| !is_blank(index)).collect();
        let mut so_far = self.llvm.bool(true);
        for run in compared.chunk_by(|&first, &second| cannot_panic(first) && cannot_panic(second)) {
            for &index in run {
                so_far = self.and_then(so_far, || equal_at_a_glance(index));
            }
            for &index in run.iter().filter(|&&index| is_string(index)) {
                so_far = self.and_then(so_far, || equal(index));
            }
        }
        so_far
    }

    pub(crate) fn equal_places(&self, x: Place<'p>, y: Place<'p>) -> Val<'p> {
        let layout = self.types.layout(x.ty);
        match self.types.structure(x.ty) {
            _ if layout.regular_memory => self.equal_bytes(x.address, y.address, self.word(layout.size)),
            TypeKind::Struct(_) => self.equal_members(
                x.ty,
                |index| [x, y].map(|operand| self.borrow(self.field_addr(operand, index))),
                |index| self.equal_places(self.field_addr(x, index), self.field_addr(y, index)),
            ),
            &TypeKind::Array(element, length) => self.fold_indices(length, self.llvm.bool(true), |index, so_far| {
                let [x, y] = [x, y].map(|array| self.element(array.address, element, index));
                self.and_then(so_far, || self.equal_places(x, y))
            }),
            _ => self.equal(&self.borrow(x), &self.borrow(y)),
        }
    }

    /// LLVM knows `bcmp`, and expands it for small constant sizes.
    fn equal_bytes(&self, x: Val<'p>, y: Val<'p>, size: Val<'p>) -> Val<'p> {
        if size.is_zero() {
            return self.llvm.bool(true);
        }
        let (llvm, module) = (self.llvm, &self.package.module);
        let ty = llvm.int(32).function(&[llvm.ptr(), llvm.ptr(), llvm.int(64)]);
        let bcmp = llvm.find(module, "bcmp").unwrap_or_else(|| llvm.add_function(module, "bcmp", ty));
        self.ir.is_zero(self.ir.call(ty, bcmp, &[x, y, size]))
    }

    fn equal_strings(&self, x: &Expr<'p>, y: &Expr<'p>) -> Val<'p> {
        let ([x, x_length], [y, y_length]) = (x.split(), y.split());
        let length = if x_length.is_constant() { x_length } else { y_length };
        let same_length = self.ir.eq(x_length, y_length);
        if length.is_zero() { same_length } else { self.and_then(same_length, || self.equal_bytes(x, y, length)) }
    }

    fn equal_interfaces(&self, x: &Expr<'p>, y: &Expr<'p>) -> Val<'p> {
        if x.parts[0].is_zero() || y.parts[0].is_zero() {
            return self.ir.eq(x.parts[0], y.parts[0]);
        }
        let ty = self.dynamic_type(x);
        self.and_then(self.ir.eq(ty, self.dynamic_type(y)), || {
            let by_value = || [self.equal_data_words(ty, x.parts[1], y.parts[1])];
            self.choose(self.ir.is_zero(ty), None, || [self.llvm.bool(true)], by_value)[0]
        })
    }

    /// `x < y` and its kin, for integers, floats and strings.
    pub(super) fn order(&self, op: BinOp, x: &Expr<'p>, y: &Expr<'p>) -> Val<'p> {
        use {IntCompare::*, RealCompare::*};
        let (signed, unsigned, float) = match op {
            BinOp::Lt => (LLVMIntSLT, LLVMIntULT, LLVMRealOLT),
            BinOp::Le => (LLVMIntSLE, LLVMIntULE, LLVMRealOLE),
            BinOp::Gt => (LLVMIntSGT, LLVMIntUGT, LLVMRealOGT),
            _ => (LLVMIntSGE, LLVMIntUGE, LLVMRealOGE),
        };
        if self.types.is_string(x.ty) {
            let sign = self.runtime(RuntimeFn::CompareStrings, &[x.data_and_len(), y.data_and_len()].concat());
            self.ir.compare(signed, sign, self.word(0))
        } else if self.types.is_float(x.ty) {
            self.ir.compare_floats(float, x.scalar(), y.scalar())
        } else {
            self.ir.compare(if self.types.is_signed(x.ty) { signed } else { unsigned }, x.scalar(), y.scalar())
        }
    }
}
