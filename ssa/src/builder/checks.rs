//! Run-time checks. Each is a branch to a block of its own that panics, so that it has its own line.

use super::Builder;
use crate::llvm::{Llvm, Val};
use crate::{Expr, Place};
use llgo_abi::{BOUNDS_UNSIGNED, Bounds, Fault, RuntimeFn};
use std::ffi::CStr;

/// Tells LLVM which way a branch nearly always goes.
pub fn expect<'p>(llvm: Llvm<'p>, branch: Val<'p>, taken: bool) {
    // The weights that clang gives `__builtin_expect`.
    let [yes, no] = if taken { [2000, 1] } else { [1, 2000] }.map(|weight| llvm.int(32).int(weight).meta());
    llvm.annotate(branch, "prof", llvm.meta_node(&[llvm.meta_string("branch_weights"), yes, no]));
}

/// An index or bound as 64 bits, and whether a failure prints it as signed.
#[derive(Clone, Copy)]
pub struct Bound<'p> {
    pub value: Val<'p>,
    pub signed: bool,
}

impl<'p> Builder<'_, 'p> {
    /// Goes on if `holds`, and otherwise calls `panic`. Returns the branch, if one is needed.
    pub(super) fn check(&self, holds: Val<'p>, name: &CStr, panic: RuntimeFn, args: &[Val<'p>]) -> Option<Val<'p>> {
        if holds.as_int() == Some(1) {
            return None;
        }
        let (failed, passed) = (self.new_block(name), self.new_block(c"ok"));
        let branch = self.ir.branch(holds, passed, failed);
        self.ir.move_to(failed);
        self.runtime(panic, args);
        self.ir.unreachable();
        self.ir.move_to(passed);
        Some(branch)
    }

    pub(super) fn check_fault(&self, holds: Val<'p>, fault: Fault) {
        self.check(holds, c"fault", RuntimeFn::PanicFault, &[self.word(fault as u64)]);
    }

    pub(super) fn bound(&self, x: &Expr<'p>) -> Bound<'p> {
        Bound { value: self.widen(x), signed: self.types.is_signed(x.ty) }
    }

    /// Checks `x < limit` for an index, and `x <= limit` otherwise. `limit` is not negative,
    /// so one unsigned comparison also refuses a negative `x`.
    pub(super) fn check_bound(&self, test: Bounds, x: Bound<'p>, limit: Val<'p>) {
        if test != Bounds::Index && (x.value.is_zero() || x.value == limit) {
            return;
        }
        let holds = if test == Bounds::Index { self.ir.below(x.value, limit) } else { self.ir.at_most(x.value, limit) };
        let code = test as usize + if x.signed { 0 } else { BOUNDS_UNSIGNED };
        self.check(holds, c"bounds", RuntimeFn::PanicBounds, &[x.value, limit, self.word(code as u64)]);
    }

    /// Panics if a pointer, func or interface is nil.
    pub fn check_not_nil(&self, x: &Expr<'p>) {
        if let Some(branch) = self.check(self.ir.is_nonzero(x.parts[0]), c"nil", RuntimeFn::PanicNil, &[]) {
            self.llvm.annotate(branch, "make.implicit", self.llvm.meta_node(&[]));
        }
    }

    /// What a pointer points at. Panics if it is nil.
    pub fn deref(&self, pointer: &Expr<'p>) -> Place<'p> {
        self.check_not_nil(pointer);
        self.deref_unchecked(pointer)
    }

    /// What a pointer points at, where it is known not to be nil.
    pub fn deref_unchecked(&self, pointer: &Expr<'p>) -> Place<'p> {
        Place::new(self.types.elem(pointer.ty), pointer.scalar())
    }
}
