//! Questions about finished code, for laying it out so that the linker can drop what is unused.

use super::Val;
use inkwell::llvm_sys::comdat::*;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMLinkage};

impl Val<'_> {
    pub fn is_switch(self) -> bool {
        unsafe { !LLVMIsASwitchInst(self.0).is_null() }
    }

    /// The value of a string attribute, if this is a call that has it.
    pub fn call_attr(self, key: &str) -> Option<String> {
        unsafe {
            if LLVMIsACallInst(self.0).is_null() {
                return None;
            }
            let (start, mut length) = (key.as_ptr().cast(), key.len() as u32);
            let attr = LLVMGetCallSiteStringAttribute(self.0, LLVMAttributeFunctionIndex, start, length);
            let value = (!attr.is_null()).then(|| LLVMGetStringAttributeValue(attr, &mut length))?;
            Some(String::from_utf8_lossy(std::slice::from_raw_parts(value.cast(), length as usize)).into_owned())
        }
    }

    pub fn is_strong_definition(self) -> bool {
        self.is_defined() && unsafe { LLVMGetLinkage(self.0) } == LLVMLinkage::LLVMExternalLinkage
    }

    /// Whether a variable holds plain bytes.
    pub fn is_bytes(self) -> bool {
        unsafe { !LLVMIsAConstantDataSequential(LLVMGetInitializer(self.0)).is_null() }
    }

    /// Whether this variable is a constant that LLVM would put in the section that all share. The
    /// linker takes apart those for C strings and for constants of a few sizes, so they do not count.
    pub fn is_loose_constant(self) -> bool {
        unsafe {
            let section = LLVMGetSection(self.0);
            if !self.is_defined() || LLVMIsGlobalConstant(self.0) == 0 || !(section.is_null() || *section == 0) {
                return false;
            }
            let contents = LLVMGetInitializer(self.0);
            if !self.is_bytes() || LLVMIsConstantString(contents) == 0 {
                return true;
            }
            let mut length = 0;
            let bytes = std::slice::from_raw_parts(LLVMGetAsString(contents, &mut length), length);
            bytes.iter().position(|&byte| byte == 0) != Some(length - 1) && !matches!(length, 4 | 8 | 16 | 32)
        }
    }

    /// Puts a function in a group of sections that stay or go together, unless it is in one.
    pub fn ensure_group(self) {
        unsafe {
            if LLVMGetComdat(self.0).is_null() {
                let group = LLVMGetOrInsertComdat(LLVMGetGlobalParent(self.0), LLVMGetValueName2(self.0, &mut 0));
                LLVMSetComdatSelectionKind(group, LLVMComdatSelectionKind::LLVMNoDuplicatesComdatSelectionKind);
                LLVMSetComdat(self.0, group);
            }
        }
    }
}
