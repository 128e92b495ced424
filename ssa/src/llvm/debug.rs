//! Line tables, from which the traceback tables are made.

use super::{Block, Llvm, Meta, Val};
use inkwell::debug_info::{DWARFEmissionKind, DWARFSourceLanguage, DebugInfoBuilder, debug_metadata_version};
use inkwell::llvm_sys::debuginfo::*;
use inkwell::module::{FlagBehavior, Module};
use std::ptr::null_mut;

/// A source function, or the part of one that a `//line` directive puts in another file.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'p>(Meta<'p>);

/// A line in a [`Scope`], and the calls through which it was inlined.
#[derive(Clone, Copy, Debug)]
pub struct Location<'p>(pub(super) Meta<'p>);

pub struct DebugInfo<'p> {
    builder: DebugInfoBuilder<'p>,
    llvm: Llvm<'p>,
    describes_frames: bool,
}

impl<'p> DebugInfo<'p> {
    pub fn new(llvm: Llvm<'p>, module: &Module<'p>, package: &str, describes_frames: bool) -> Self {
        let version = llvm.0.i32_type().const_int(debug_metadata_version().into(), false);
        module.add_basic_value_flag("Debug Info Version", FlagBehavior::Warning, version);
        // LLVM describes the frames of coroutines only for C++.
        let (language, kind) = match describes_frames {
            true => (DWARFSourceLanguage::CPlusPlus, DWARFEmissionKind::Full),
            false => (DWARFSourceLanguage::Go, DWARFEmissionKind::LineTablesOnly),
        };
        // Without this, line tables leave out the names of functions that have nothing inlined.
        let for_profiling = true;
        let (builder, _) = module.create_debug_info_builder(
            true,
            language,
            package,
            "",
            "llgo-rs",
            true,
            "",
            0,
            "",
            kind,
            0,
            false,
            for_profiling,
            "",
            "",
        );
        Self { builder, llvm, describes_frames }
    }

    pub fn function(&self, name: &str, file: &str, line: u32) -> Scope<'p> {
        let (builder, file) = (self.builder.as_mut_ptr(), self.builder.create_file(file, "").as_mut_ptr());
        let (name, length, no_name) = (name.as_ptr().cast(), name.len(), c"".as_ptr());
        Scope(Meta::new(unsafe {
            let ty = LLVMDIBuilderCreateSubroutineType(builder, file, null_mut(), 0, 0);
            LLVMDIBuilderCreateFunction(builder, file, name, length, no_name, 0, file, line, ty, 0, 1, line, 0, 1)
        }))
    }

    pub fn attach(&self, function: Val<'p>, scope: Scope<'p>) {
        unsafe { LLVMSetSubprogram(function.0, scope.0.0) };
    }

    pub fn in_file(&self, scope: Scope<'p>, file: &str) -> Scope<'p> {
        let file = self.builder.create_file(file, "").as_mut_ptr();
        Scope(Meta::new(unsafe { LLVMDIBuilderCreateLexicalBlockFile(self.builder.as_mut_ptr(), scope.0.0, file, 0) }))
    }

    pub fn location(&self, scope: Scope<'p>, line: u32, inlined_at: Option<Location<'p>>) -> Location<'p> {
        let inlined_at = inlined_at.map_or(null_mut(), |call| call.0.0);
        Location(Meta::new(unsafe {
            LLVMDIBuilderCreateDebugLocation(self.llvm.raw(), line, 0, scope.0.0, inlined_at)
        }))
    }

    /// Names a coroutine's promise, and with that its member of `__coro_frame`.
    pub fn declare_promise(&self, slot: Val<'p>, type_name: &str, size: u64, at: Location<'p>, block: Block<'p>) {
        if !self.describes_frames {
            return;
        }
        let (builder, name) = (self.builder.as_mut_ptr(), "__promise");
        let (type_start, type_length, none) = (type_name.as_ptr().cast(), type_name.len(), null_mut());
        unsafe {
            let (scope, line) = (LLVMDILocationGetScope(at.0.0), LLVMDILocationGetLine(at.0.0));
            let (file, bits, members, no_id) = (LLVMDIScopeGetFile(scope), size * 8, null_mut(), c"".as_ptr());
            let ty = LLVMDIBuilderCreateStructType(
                builder,
                file,
                type_start,
                type_length,
                file,
                line,
                bits,
                0,
                0,
                none,
                members,
                0,
                0,
                none,
                no_id,
                0,
            );
            let (start, length) = (name.as_ptr().cast(), name.len());
            let variable = LLVMDIBuilderCreateAutoVariable(builder, scope, start, length, file, line, ty, 0, 0, 0);
            let whole = LLVMDIBuilderCreateExpression(builder, null_mut(), 0);
            LLVMDIBuilderInsertDeclareRecordAtEnd(builder, slot.0, variable, whole, at.0.0, block.0);
        }
    }

    pub fn finish(&self) {
        self.builder.finalize();
    }
}
