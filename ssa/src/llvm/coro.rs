//! What coroutines need of LLVM and other code does not.

use super::{Block, Llvm, Ty, Val, raw_array};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMCallConv};

impl<'p> Llvm<'p> {
    /// `token none`.
    pub fn no_token(self) -> Val<'p> {
        Ty::new(unsafe { LLVMTokenTypeInContext(self.raw()) }).zero()
    }

    /// A struct, even of one part.
    pub fn record(self, parts: &[Ty<'p>]) -> Ty<'p> {
        Ty::new(unsafe { LLVMStructTypeInContext(self.raw(), raw_array(parts), parts.len() as u32, 0) })
    }
}

impl<'p> Ty<'p> {
    /// What a function type returns.
    pub fn result(self) -> Ty<'p> {
        Ty::new(unsafe { LLVMGetReturnType(self.0) })
    }

    /// The inverse of [`Llvm::returning`].
    pub fn parts(self) -> Vec<Ty<'p>> {
        use inkwell::llvm_sys::LLVMTypeKind::{LLVMStructTypeKind, LLVMVoidTypeKind};
        unsafe {
            match LLVMGetTypeKind(self.0) {
                LLVMVoidTypeKind => Vec::new(),
                LLVMStructTypeKind => (0..LLVMCountStructElementTypes(self.0))
                    .map(|index| Ty::new(LLVMStructGetTypeAtIndex(self.0, index)))
                    .collect(),
                _ => vec![self],
            }
        }
    }
}

impl<'p> Val<'p> {
    pub fn use_c_convention(self) {
        unsafe { LLVMSetFunctionCallConv(self.0, LLVMCallConv::LLVMCCallConv as u32) };
    }

    pub fn is_unsplit_coroutine(self) -> bool {
        let kind = Llvm::attribute_kind("presplitcoroutine");
        unsafe { !LLVMGetEnumAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, kind).is_null() }
    }

    /// What follows `llvm.coro.` in the name of the function that this instruction calls.
    pub fn coroutine_intrinsic(self) -> Option<String> {
        let is_call = unsafe { !LLVMIsACallInst(self.0).is_null() };
        let callee = is_call.then(|| Val::new(unsafe { LLVMGetCalledValue(self.0) }))?;
        callee.name().strip_prefix("llvm.coro.").map(String::from)
    }

    pub fn is_return(self) -> bool {
        unsafe { !LLVMIsAReturnInst(self.0).is_null() }
    }
}

impl<'p> Block<'p> {
    pub fn successors(self) -> Vec<Block<'p>> {
        let Some(last) = self.terminator() else { return Vec::new() };
        unsafe { (0..LLVMGetNumSuccessors(last.0)).map(|index| Block::new(LLVMGetSuccessor(last.0, index))).collect() }
    }
}
