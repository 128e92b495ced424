//! Blocks, branches and phis.
//!
//! A phi of a value in registers is one LLVM phi for each scalar. One in memory is copied twice:
//! into a staging slot by each predecessor, and out of it by the block, so that phis which
//! feed each other all see the old values.

use super::Builder;
use crate::llvm::{Access, Val};
use crate::types::{TypeId, WORD};
use crate::{BasicBlock, Expr, Place};

/// A value that depends on the block that control came from.
pub struct Phi<'p> {
    pub value: Expr<'p>,
    staging: Option<Place<'p>>,
}

impl<'p> Builder<'_, 'p> {
    pub fn make_block(&self) -> BasicBlock<'p> {
        BasicBlock(self.new_block(c"block"))
    }

    pub fn make_blocks(&self, count: usize) -> Vec<BasicBlock<'p>> {
        (0..count).map(|_| self.make_block()).collect()
    }

    /// The block that the next operation goes in.
    pub fn block(&self) -> BasicBlock<'p> {
        BasicBlock(self.ir.block())
    }

    /// Goes on at the end of `block`, but before its terminator if it has one.
    pub fn set_block(&self, block: BasicBlock<'p>) {
        self.ir.move_to(block.0);
        self.ir.set_location(self.location.get());
    }

    pub fn jump(&self, target: BasicBlock<'p>) {
        self.ir.jump(target.0);
    }

    /// Goes on in a new block that LLVM keeps apart. Several of its passes are quadratic in the length of a block.
    pub fn split_block(&self) {
        let (ty, next) = (self.llvm.void().function(&[]), self.new_block(c"rest"));
        let touches_nothing = self.llvm.memory_attr(Access::None, Access::None, Access::None);
        self.ir.jump_through(ty, ty.assembly("", ""), next).add_attrs(&[touches_nothing]);
        self.ir.move_to(next);
    }

    /// A value that LLVM must compute, along with all that it points at, and then knows nothing about.
    pub fn observe(&self, value: &Expr<'p>) -> Expr<'p> {
        let hide = |part: Val<'p>| {
            let slot = self.frame_slot(WORD, WORD);
            let ty = self.llvm.void().function(&[self.llvm.ptr()]);
            self.ir.store(slot, part);
            self.ir.call(ty, ty.assembly("", "r,~{memory}"), &[slot]);
            self.ir.load(part.ty(), slot)
        };
        Expr::new(value.ty, value.parts.iter().copied().map(hide))
    }

    /// go/ssa's `If`.
    pub fn branch(&self, condition: &Expr<'p>, yes: BasicBlock<'p>, no: BasicBlock<'p>) {
        self.ir.branch(condition.scalar(), yes.0, no.0);
    }

    /// Branches on an integer. The cases are distinct constants.
    pub fn switch(&self, value: &Expr<'p>, cases: &[(Expr<'p>, BasicBlock<'p>)], default: BasicBlock<'p>) {
        let cases: Vec<_> = cases.iter().map(|(case, block)| (case.scalar(), block.0)).collect();
        self.ir.switch(value.scalar(), default.0, &cases);
    }

    pub fn unreachable(&self) {
        self.ir.unreachable();
    }

    /// go/ssa's `Return`.
    pub fn ret(&self, results: &[Expr<'p>]) {
        if !self.convention.results_in_memory {
            return self.ir.ret(&results.iter().flat_map(|result| result.parts.clone()).collect::<Vec<_>>());
        }
        let tuple = Place::new(self.convention.results, self.function.value.params()[0]);
        for (index, result) in results.iter().enumerate() {
            self.store(self.field_addr(tuple, index), result);
        }
        self.ir.ret(&[]);
    }

    /// A phi of the current block, which must hold only phis so far.
    pub fn phi(&self, ty: TypeId) -> Phi<'p> {
        if self.types.in_memory(ty) {
            let staging = self.alloca(ty);
            return Phi { value: self.load(staging), staging: Some(staging) };
        }
        self.aside.move_to_start(self.ir.block());
        let zero = self.package.program.zero(ty);
        Phi { value: Expr::new(ty, zero.parts.iter().map(|part| self.aside.phi(part.ty()))), staging: None }
    }

    /// Gives `phi` its value for one edge, from the block that holds the branch.
    pub fn add_incoming(&self, phi: &Phi<'p>, from: BasicBlock<'p>, value: &Expr<'p>) {
        match phi.staging {
            Some(staging) => {
                let current = self.block();
                self.set_block(from);
                self.store(staging, value);
                self.set_block(current);
            }
            None => phi.value.parts.iter().zip(&value.parts).for_each(|(phi, &part)| phi.add_incoming(part, from.0)),
        }
    }

    /// The results of `yes` or of `no`, of which only one runs.
    pub(super) fn choose<const N: usize>(
        &self,
        condition: Val<'p>,
        expected: Option<bool>,
        yes: impl FnOnce() -> [Val<'p>; N],
        no: impl FnOnce() -> [Val<'p>; N],
    ) -> [Val<'p>; N] {
        let mut results = self.choose_list(condition, expected, || yes().into(), || no().into()).into_iter();
        std::array::from_fn(|_| results.next().expect("both arms give N values"))
    }

    pub(super) fn choose_list(
        &self,
        condition: Val<'p>,
        expected: Option<bool>,
        yes: impl FnOnce() -> Vec<Val<'p>>,
        no: impl FnOnce() -> Vec<Val<'p>>,
    ) -> Vec<Val<'p>> {
        if let Some(known) = condition.as_int() {
            return if known != 0 { yes() } else { no() };
        }
        let [yes_block, no_block, join] = [c"then", c"else", c"join"].map(|name| self.new_block(name));
        let branch = self.ir.branch(condition, yes_block, no_block);
        if let Some(expected) = expected {
            super::checks::expect(self.llvm, branch, expected);
        }
        let end_arm = |values: Vec<Val<'p>>| {
            let end = self.ir.block();
            self.ir.jump(join);
            (values, end)
        };
        self.ir.move_to(yes_block);
        let (yes_values, yes_end) = end_arm(yes());
        self.ir.move_to(no_block);
        let (no_values, no_end) = end_arm(no());
        self.ir.move_to(join);
        let merge = |(yes, no): (Val<'p>, Val<'p>)| {
            let phi = self.ir.phi(yes.ty());
            phi.add_incoming(yes, yes_end);
            phi.add_incoming(no, no_end);
            phi
        };
        yes_values.into_iter().zip(no_values).map(merge).collect()
    }

    /// `first && second()`.
    pub(super) fn and_then(&self, first: Val<'p>, second: impl FnOnce() -> Val<'p>) -> Val<'p> {
        self.choose(first, None, || [second()], || [self.llvm.bool(false)])[0]
    }

    /// A loop that passes a value through `step` for each index below `count`.
    pub(crate) fn fold_indices(
        &self,
        count: u64,
        first: Val<'p>,
        step: impl FnOnce(Val<'p>, Val<'p>) -> Val<'p>,
    ) -> Val<'p> {
        let [head, body, done] = [c"loop", c"body", c"done"].map(|name| self.new_block(name));
        let start = self.ir.block();
        self.ir.jump(head);
        self.ir.move_to(head);
        let (index, value) = (self.ir.phi(self.llvm.int(64)), self.ir.phi(first.ty()));
        index.add_incoming(self.word(0), start);
        value.add_incoming(first, start);
        self.ir.branch(self.ir.below(index, self.word(count)), body, done);
        self.ir.move_to(body);
        let next = step(index, value);
        value.add_incoming(next, self.ir.block());
        index.add_incoming(self.ir.add_exact(index, self.word(1)), self.ir.block());
        self.ir.jump(head);
        self.ir.move_to(done);
        value
    }
}
