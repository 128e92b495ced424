//! Functions and variables of a module, and a look at a function's code.

use super::{Attr, Block, Llvm, Ty, Val, raw_array};
use crate::ir::Linkage;
use inkwell::llvm_sys::comdat::{LLVMGetComdat, LLVMGetOrInsertComdat, LLVMSetComdat};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMCallConv, LLVMLinkage, LLVMUnnamedAddr, LLVMVisibility};
use inkwell::module::Module;
use std::ffi::CString;

/// A symbol as the linker may see it: `@` would start a version, and NUL would end it.
fn linker_name(symbol: &str) -> CString {
    CString::new(symbol.replace('@', "%40").replace('\0', "%00")).expect("each NUL is escaped")
}

impl<'p> Llvm<'p> {
    /// The function or variable called `symbol`.
    pub fn find(self, module: &Module<'p>, symbol: &str) -> Option<Val<'p>> {
        let name = linker_name(symbol);
        [LLVMGetNamedFunction, LLVMGetNamedGlobal]
            .iter()
            .find_map(|find| Val::unless_null(unsafe { find(module.as_mut_ptr(), name.as_ptr()) }))
    }

    pub fn add_function(self, module: &Module<'p>, symbol: &str, ty: Ty<'p>) -> Val<'p> {
        Val::new(unsafe { LLVMAddFunction(module.as_mut_ptr(), linker_name(symbol).as_ptr(), ty.0) })
    }

    pub fn add_global(self, module: &Module<'p>, symbol: &str, ty: Ty<'p>) -> Val<'p> {
        Val::new(unsafe { LLVMAddGlobal(module.as_mut_ptr(), ty.0, linker_name(symbol).as_ptr()) })
    }

    /// The intrinsic `name` at the given overloaded types.
    pub fn intrinsic(self, module: &Module<'p>, name: &str, overloads: &[Ty<'p>]) -> Val<'p> {
        let id = unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) };
        assert_ne!(id, 0, "LLVM has no intrinsic {name}");
        Val::new(unsafe { LLVMGetIntrinsicDeclaration(module.as_mut_ptr(), id, raw_array(overloads), overloads.len()) })
    }

    pub fn functions(self, module: &Module<'p>) -> impl Iterator<Item = Val<'p>> + use<'p> {
        let first = Val::unless_null(unsafe { LLVMGetFirstFunction(module.as_mut_ptr()) });
        std::iter::successors(first, |function| Val::unless_null(unsafe { LLVMGetNextFunction(function.0) }))
    }

    pub fn variables(self, module: &Module<'p>) -> impl Iterator<Item = Val<'p>> + use<'p> {
        let first = Val::unless_null(unsafe { LLVMGetFirstGlobal(module.as_mut_ptr()) });
        std::iter::successors(first, |variable| Val::unless_null(unsafe { LLVMGetNextGlobal(variable.0) }))
    }

    pub fn defined_functions(self, module: &Module<'p>) -> Vec<Val<'p>> {
        self.functions(module).filter(|function| function.is_defined()).collect()
    }
}

impl<'p> Val<'p> {
    pub(super) fn unless_null(raw: inkwell::llvm_sys::prelude::LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then(|| Self::new(raw))
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let bytes = unsafe { std::slice::from_raw_parts(LLVMGetValueName2(self.0, &mut length).cast(), length) };
        String::from_utf8_lossy(bytes).into_owned()
    }

    pub fn is_defined(self) -> bool {
        unsafe { LLVMIsDeclaration(self.0) == 0 }
    }

    pub fn is_used(self) -> bool {
        unsafe { !LLVMGetFirstUse(self.0).is_null() }
    }

    /// The type of a function, or of a variable's contents.
    pub fn value_type(self) -> Ty<'p> {
        Ty::new(unsafe { LLVMGlobalGetValueType(self.0) })
    }

    /// Sets the linkage. Copies that the linker merges each get a group, so that the losers go whole.
    pub fn set_linkage(self, linkage: Linkage) -> Self {
        let linkage = match linkage {
            Linkage::Imported | Linkage::Exported => LLVMLinkage::LLVMExternalLinkage,
            Linkage::Private if self.name().is_empty() => LLVMLinkage::LLVMPrivateLinkage,
            Linkage::Private => LLVMLinkage::LLVMInternalLinkage,
            Linkage::Shared => LLVMLinkage::LLVMLinkOnceODRLinkage,
            Linkage::SharedExported => LLVMLinkage::LLVMWeakODRLinkage,
            Linkage::Copy => LLVMLinkage::LLVMAvailableExternallyLinkage,
        };
        unsafe {
            LLVMSetLinkage(self.0, linkage);
            if matches!(linkage, LLVMLinkage::LLVMLinkOnceODRLinkage | LLVMLinkage::LLVMWeakODRLinkage) {
                let name = linker_name(&self.name());
                LLVMSetComdat(self.0, LLVMGetOrInsertComdat(LLVMGetGlobalParent(self.0), name.as_ptr()));
            }
        }
        self
    }

    /// Says that the symbol is in the same executable or library, so that no table stands between.
    pub fn set_hidden(self) {
        unsafe {
            if !matches!(LLVMGetLinkage(self.0), LLVMLinkage::LLVMPrivateLinkage | LLVMLinkage::LLVMInternalLinkage) {
                LLVMSetVisibility(self.0, LLVMVisibility::LLVMHiddenVisibility);
            }
        }
    }

    pub fn has_string_attr(self, key: &str) -> bool {
        let (start, length) = (key.as_ptr().cast(), key.len() as u32);
        unsafe { !LLVMGetStringAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, start, length).is_null() }
    }

    /// Lets another definition take this one's place.
    pub fn set_weak(self) {
        unsafe { LLVMSetLinkage(self.0, LLVMLinkage::LLVMWeakAnyLinkage) };
    }

    /// Keeps or drops this variable together with `owner`.
    pub fn attach_to(self, llvm: Llvm<'p>, owner: Val<'p>) {
        unsafe { LLVMSetComdat(self.0, LLVMGetComdat(owner.0)) };
        llvm.annotate(self, "associated", llvm.meta_node(&[owner.meta()]));
    }

    pub fn set_section(self, section: &str) -> Self {
        unsafe { LLVMSetSection(self.0, linker_name(section).as_ptr()) };
        self
    }

    pub fn set_constant(self) -> Self {
        unsafe { LLVMSetGlobalConstant(self.0, 1) };
        self
    }

    pub fn set_address_insignificant(self) -> Self {
        unsafe { LLVMSetUnnamedAddress(self.0, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr) };
        self
    }

    pub fn set_initializer(self, contents: Val<'p>) -> Self {
        unsafe { LLVMSetInitializer(self.0, contents.0) };
        self
    }

    /// Gives a variable of an [unfinished](Llvm::unfinished) type its packed contents.
    pub fn fill(self, parts: &[Val<'p>]) {
        let (ty, count) = (self.value_type().0, parts.len() as u32);
        let part_types: Vec<Ty> = parts.iter().map(|part| part.ty()).collect();
        unsafe {
            LLVMStructSetBody(ty, raw_array(&part_types), count, 1);
            LLVMSetInitializer(self.0, LLVMConstNamedStruct(ty, raw_array(parts), count));
        }
    }

    fn is_function(self) -> bool {
        unsafe { !LLVMIsAFunction(self.0).is_null() }
    }

    /// On a function or a call, like the attribute methods below.
    pub fn use_go_convention(self) {
        let set = if self.is_function() { LLVMSetFunctionCallConv } else { LLVMSetInstructionCallConv };
        unsafe { set(self.0, LLVMCallConv::LLVMSwiftCallConv as u32) };
    }

    fn add_attr_at(self, index: u32, attr: Attr<'p>) {
        let add = if self.is_function() { LLVMAddAttributeAtIndex } else { LLVMAddCallSiteAttribute };
        unsafe { add(self.0, index, attr.0) };
    }

    pub fn add_attrs(self, attrs: &[Attr<'p>]) {
        attrs.iter().for_each(|&attr| self.add_attr_at(LLVMAttributeFunctionIndex, attr));
    }

    pub fn add_result_attr(self, attr: Attr<'p>) {
        self.add_attr_at(0, attr);
    }

    pub fn add_param_attr(self, param: usize, attr: Attr<'p>) {
        self.add_attr_at(param as u32 + 1, attr);
    }

    /// Whether a parameter has a register of its own, outside the order of the others.
    pub fn has_own_register(self, param: usize) -> bool {
        ["sret", "nest"].iter().any(|name| unsafe {
            !LLVMGetEnumAttributeAtIndex(self.0, param as u32 + 1, Llvm::attribute_kind(name)).is_null()
        })
    }

    pub fn params(self) -> Vec<Val<'p>> {
        unsafe { (0..LLVMCountParams(self.0)).map(|index| Val::new(LLVMGetParam(self.0, index))).collect() }
    }

    /// Puts bytes before a function's entry, and code at it.
    pub fn set_preamble(self, before_entry: Val<'p>, at_entry: Val<'p>) {
        unsafe {
            LLVMSetPrefixData(self.0, before_entry.0);
            LLVMSetPrologueData(self.0, at_entry.0);
        }
    }

    pub fn blocks(self) -> impl Iterator<Item = Block<'p>> {
        let unless_null =
            |raw: inkwell::llvm_sys::prelude::LLVMBasicBlockRef| (!raw.is_null()).then(|| Block::new(raw));
        let first = unless_null(unsafe { LLVMGetFirstBasicBlock(self.0) });
        std::iter::successors(first, move |block| unless_null(unsafe { LLVMGetNextBasicBlock(block.0) }))
    }

    /// What this instruction calls, if it is a call.
    pub fn callee(self) -> Option<Callee<'p>> {
        Val::unless_null(unsafe { LLVMIsACallInst(self.0) })?;
        let callee = Val::new(unsafe { LLVMGetCalledValue(self.0) });
        Some(match callee.is_function() {
            true if unsafe { LLVMGetIntrinsicID(callee.0) } != 0 => Callee::Inline,
            true => Callee::Function(callee),
            false if unsafe { LLVMIsAInlineAsm(callee.0) }.is_null() => Callee::Unknown,
            false => Callee::Inline,
        })
    }

    /// The size of the slot that this instruction makes in the frame, if it makes one.
    pub fn frame_slot_bytes(self) -> Option<u64> {
        use inkwell::llvm_sys::target::{LLVMABISizeOfType, LLVMGetModuleDataLayout};
        Val::unless_null(unsafe { LLVMIsAAllocaInst(self.0) })?;
        Some(unsafe {
            let module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(self.0)));
            LLVMABISizeOfType(LLVMGetModuleDataLayout(module), LLVMGetAllocatedType(self.0))
        })
    }
}

pub enum Callee<'p> {
    /// An intrinsic or assembly.
    Inline,
    Function(Val<'p>),
    Unknown,
}

impl<'p> Block<'p> {
    pub fn instructions(self) -> impl Iterator<Item = Val<'p>> {
        Val::unless_null(unsafe { LLVMGetFirstInstruction(self.0) }).into_iter().flat_map(Val::and_following)
    }

    pub fn terminator(self) -> Option<Val<'p>> {
        Val::unless_null(unsafe { LLVMGetBasicBlockTerminator(self.0) })
    }
}
