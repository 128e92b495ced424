//! Following the uses of values in finished code.

use super::{Block, Llvm, Val};
use inkwell::llvm_sys::core::*;

impl<'p> Val<'p> {
    /// One for each use.
    pub fn users(self) -> impl Iterator<Item = Val<'p>> {
        let unless_null = |raw: inkwell::llvm_sys::prelude::LLVMUseRef| (!raw.is_null()).then_some(raw);
        let first = unless_null(unsafe { LLVMGetFirstUse(self.0) });
        let uses = std::iter::successors(first, move |&raw| unless_null(unsafe { LLVMGetNextUse(raw) }));
        uses.map(|raw| Val::new(unsafe { LLVMGetUser(raw) }))
    }

    pub fn operands(self) -> impl Iterator<Item = Val<'p>> {
        let count = unsafe { LLVMGetNumOperands(self.0) } as u32;
        (0..count).map(move |index| Val::new(unsafe { LLVMGetOperand(self.0, index) }))
    }

    /// Where this call is to put its results, if that is in memory.
    pub fn result_address(self) -> Option<Val<'p>> {
        let attr = unsafe { LLVMGetCallSiteEnumAttribute(self.0, 1, Llvm::attribute_kind("sret")) };
        self.operands().next().filter(|_| !attr.is_null())
    }

    pub fn is_load(self) -> bool {
        unsafe { !LLVMIsALoadInst(self.0).is_null() }
    }

    /// Whether this instruction adds a constant to an address.
    pub fn is_constant_offset(self) -> bool {
        let is_offset = unsafe { !LLVMIsAGetElementPtrInst(self.0).is_null() };
        is_offset && self.operands().skip(1).all(Val::is_constant)
    }

    /// Whether this instruction starts or ends the use of a slot in the frame.
    pub fn is_lifetime_marker(self) -> bool {
        self.callee().is_some() && self.operands().last().is_some_and(|it| it.name().starts_with("llvm.lifetime."))
    }

    pub fn block(self) -> Block<'p> {
        Block::new(unsafe { LLVMGetInstructionParent(self.0) })
    }

    /// This instruction and the rest of its block.
    pub fn and_following(self) -> impl Iterator<Item = Val<'p>> {
        std::iter::successors(Some(self), |instr| Val::unless_null(unsafe { LLVMGetNextInstruction(instr.0) }))
    }

    pub fn set_volatile(self) {
        unsafe { LLVMSetVolatile(self.0, 1) };
    }
}

impl<'p> Block<'p> {
    pub fn only_predecessor(self) -> Option<Block<'p>> {
        let mut jumps = Val::new(unsafe { LLVMBasicBlockAsValue(self.0) }).users();
        let first = jumps.next().filter(|jump| unsafe { !LLVMIsATerminatorInst(jump.0).is_null() })?;
        jumps.next().is_none().then(|| first.block())
    }
}
