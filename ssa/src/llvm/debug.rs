//! DWARF: line tables, from which the traceback tables are made too, and variables with their types.

use super::{Block, Llvm, Meta, Val, raw_array};
use inkwell::debug_info::{DWARFEmissionKind, DWARFSourceLanguage, DebugInfoBuilder, debug_metadata_version};
use inkwell::llvm_sys::core::LLVMGetPoison;
use inkwell::llvm_sys::debuginfo::*;
use inkwell::llvm_sys::prelude::LLVMDIBuilderRef;
use inkwell::module::{FlagBehavior, Module};
use std::ptr::null_mut;

/// How much a package tells a debugger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugDetail {
    /// Functions and lines. Variables that are described are left out.
    Lines,
    Variables,
    /// Variables, and in each switch coroutine a `__coro_frame`.
    Frames,
}

/// A source function, a block in one, or the part of either that a `//line` directive puts in another file.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'p>(Meta<'p>);

/// A line in a [`Scope`], and the calls through which it was inlined.
#[derive(Clone, Copy, Debug)]
pub struct Location<'p>(pub(super) Meta<'p>);

#[derive(Clone, Copy, Debug)]
pub struct DebugType<'p>(Meta<'p>);

#[derive(Clone, Copy, Debug)]
pub struct Local<'p>(Meta<'p>);

/// `DW_ATE_*`.
#[derive(Clone, Copy)]
pub enum Encoding {
    Boolean = 2,
    Complex = 3,
    Float = 4,
    Signed = 5,
    Unsigned = 7,
    Byte = 8,
}

/// How a variable is found from a value.
#[derive(Clone, Copy)]
pub enum Access {
    Whole,
    /// The value is its address.
    Behind,
    Part {
        offset: u64,
        size: u64,
    },
}

/// On a step into a function, gdb goes by LLVM's end of the prologue only if this starts with `clang`.
const PRODUCER: &str = "clang compatible: llgo-rs";

const DW_TAG_STRUCTURE_TYPE: u32 = 0x13;
const DW_OP_DEREF: u64 = 0x06;
const DW_OP_LLVM_FRAGMENT: u64 = 0x1000;

pub struct DebugInfo<'p> {
    builder: DebugInfoBuilder<'p>,
    llvm: Llvm<'p>,
    unit: Meta<'p>,
    pub detail: DebugDetail,
}

impl<'p> DebugInfo<'p> {
    pub fn new(llvm: Llvm<'p>, module: &Module<'p>, package: &str, detail: DebugDetail, optimized: bool) -> Self {
        let version = llvm.0.i32_type().const_int(debug_metadata_version().into(), false);
        module.add_basic_value_flag("Debug Info Version", FlagBehavior::Warning, version);
        // lldb shows no variables for Go, and LLVM describes the frames of coroutines only for C++.
        let (language, kind) = match detail {
            DebugDetail::Lines => (DWARFSourceLanguage::C99, DWARFEmissionKind::LineTablesOnly),
            DebugDetail::Variables => (DWARFSourceLanguage::C99, DWARFEmissionKind::Full),
            DebugDetail::Frames => (DWARFSourceLanguage::CPlusPlus, DWARFEmissionKind::Full),
        };
        // Without this, line tables leave out the names of functions that have nothing inlined.
        let for_profiling = true;
        let (builder, unit) = module.create_debug_info_builder(
            true,
            language,
            package,
            "",
            PRODUCER,
            optimized,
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
        Self { builder, llvm, unit: Meta::new(unit.as_mut_ptr()), detail }
    }

    fn raw(&self) -> LLVMDIBuilderRef {
        self.builder.as_mut_ptr()
    }

    fn file(&self, name: &str) -> Meta<'p> {
        Meta::new(self.builder.create_file(name, "").as_mut_ptr())
    }

    pub fn function(&self, name: &str, file: &str, line: u32, optimized: bool) -> Scope<'p> {
        let (builder, file, optimized) = (self.raw(), self.file(file).0, optimized.into());
        let (name, length, no_name) = (name.as_ptr().cast(), name.len(), c"".as_ptr());
        Scope(Meta::new(unsafe {
            let ty = LLVMDIBuilderCreateSubroutineType(builder, file, null_mut(), 0, 0);
            LLVMDIBuilderCreateFunction(
                builder, file, name, length, no_name, 0, file, line, ty, 0, 1, line, 0, optimized,
            )
        }))
    }

    pub fn attach(&self, function: Val<'p>, scope: Scope<'p>) {
        unsafe { LLVMSetSubprogram(function.0, scope.0.0) };
    }

    pub fn block(&self, parent: Scope<'p>, file: &str, line: u32) -> Scope<'p> {
        Scope(Meta::new(unsafe { LLVMDIBuilderCreateLexicalBlock(self.raw(), parent.0.0, self.file(file).0, line, 0) }))
    }

    pub fn in_file(&self, scope: Scope<'p>, file: &str) -> Scope<'p> {
        Scope(Meta::new(unsafe { LLVMDIBuilderCreateLexicalBlockFile(self.raw(), scope.0.0, self.file(file).0, 0) }))
    }

    pub fn location(&self, scope: Scope<'p>, line: u32, inlined_at: Option<Location<'p>>) -> Location<'p> {
        let inlined_at = inlined_at.map_or(null_mut(), |call| call.0.0);
        Location(Meta::new(unsafe {
            LLVMDIBuilderCreateDebugLocation(self.llvm.raw(), line, 0, scope.0.0, inlined_at)
        }))
    }

    pub fn basic_type(&self, name: &str, size: u64, encoding: Encoding) -> DebugType<'p> {
        DebugType(Meta::new(unsafe {
            LLVMDIBuilderCreateBasicType(self.raw(), name.as_ptr().cast(), name.len(), size * 8, encoding as u32, 0)
        }))
    }

    pub fn pointer_type(&self, target: Option<DebugType<'p>>) -> DebugType<'p> {
        let target = target.map_or(null_mut(), |ty| ty.0.0);
        DebugType(Meta::new(unsafe { LLVMDIBuilderCreatePointerType(self.raw(), target, 64, 0, 0, c"".as_ptr(), 0) }))
    }

    pub fn array_type(&self, element: DebugType<'p>, length: u64, size: u64) -> DebugType<'p> {
        DebugType(Meta::new(unsafe {
            let mut range = LLVMDIBuilderGetOrCreateSubrange(self.raw(), 0, length as i64);
            LLVMDIBuilderCreateArrayType(self.raw(), size * 8, 0, element.0.0, &mut range, 1)
        }))
    }

    pub fn alias_type(&self, name: &str, ty: DebugType<'p>) -> DebugType<'p> {
        let (start, length, none) = (name.as_ptr().cast(), name.len(), null_mut());
        DebugType(Meta::new(unsafe { LLVMDIBuilderCreateTypedef(self.raw(), ty.0.0, start, length, none, 0, none, 0) }))
    }

    /// Each member has its name, type, offset and size.
    pub fn struct_type(&self, name: &str, size: u64, members: &[(&str, DebugType<'p>, u64, u64)]) -> DebugType<'p> {
        let (builder, none) = (self.raw(), null_mut());
        let member = |&(name, ty, offset, size): &(&str, DebugType, u64, u64)| unsafe {
            let (start, length) = (name.as_ptr().cast(), name.len());
            LLVMDIBuilderCreateMemberType(builder, none, start, length, none, 0, size * 8, 0, offset * 8, 0, ty.0.0)
        };
        let members: Vec<_> = members.iter().map(member).collect();
        let (start, length, list, count) =
            (name.as_ptr().cast(), name.len(), raw_array(&members), members.len() as u32);
        let (bits, no_id) = (size * 8, c"".as_ptr());
        DebugType(Meta::new(unsafe {
            LLVMDIBuilderCreateStructType(
                builder, none, start, length, none, 0, bits, 0, 0, none, list, count, 0, none, no_id, 0,
            )
        }))
    }

    /// A type that may refer to itself. `define` is handed a stand-in, which it must not keep.
    pub fn recursive_type(&self, define: impl FnOnce(DebugType<'p>) -> DebugType<'p>) -> DebugType<'p> {
        let (tag, empty, none) = (DW_TAG_STRUCTURE_TYPE, c"".as_ptr(), null_mut());
        let stand_in = unsafe {
            LLVMDIBuilderCreateReplaceableCompositeType(self.raw(), tag, empty, 0, none, none, 0, 0, 0, 0, 0, empty, 0)
        };
        let ty = define(DebugType(Meta::new(stand_in)));
        unsafe { LLVMMetadataReplaceAllUsesWith(stand_in, ty.0.0) };
        ty
    }

    /// A variable declared `at`. Parameters count from 1.
    pub fn local(&self, name: &str, ty: DebugType<'p>, at: Location<'p>, parameter: Option<u32>) -> Local<'p> {
        let (builder, start, length, ty) = (self.raw(), name.as_ptr().cast(), name.len(), ty.0.0);
        Local(Meta::new(unsafe {
            let (scope, line) = (LLVMDILocationGetScope(at.0.0), LLVMDILocationGetLine(at.0.0));
            let file = LLVMDIScopeGetFile(scope);
            match parameter {
                Some(n) => LLVMDIBuilderCreateParameterVariable(builder, scope, start, length, n, file, line, ty, 1, 0),
                None => LLVMDIBuilderCreateAutoVariable(builder, scope, start, length, file, line, ty, 1, 0, 0),
            }
        }))
    }

    fn expression(&self, access: Access) -> Meta<'p> {
        let operations = match access {
            Access::Whole => &[][..],
            Access::Behind => &[DW_OP_DEREF],
            Access::Part { offset, size } => &[DW_OP_LLVM_FRAGMENT, offset * 8, size * 8],
        };
        Meta::new(unsafe { LLVMDIBuilderCreateExpression(self.raw(), raw_array(operations), operations.len()) })
    }

    /// Says that `access` of what lies at `address` is the variable, for all its life.
    pub fn declare(&self, local: Local<'p>, address: Val<'p>, access: Access, at: Location<'p>, block: Block<'p>) {
        let access = self.expression(access).0;
        unsafe { LLVMDIBuilderInsertDeclareRecordAtEnd(self.raw(), address.0, local.0.0, access, at.0.0, block.0) };
    }

    /// Says that `access` of `value` is the variable from here on. Without a value, it is not known.
    pub fn value(&self, local: Local<'p>, value: Option<Val<'p>>, access: Access, at: Location<'p>, block: Block<'p>) {
        let value = value.map_or_else(|| unsafe { LLVMGetPoison(self.llvm.int(8).0) }, |value| value.0);
        let access = self.expression(access).0;
        unsafe { LLVMDIBuilderInsertDbgValueRecordAtEnd(self.raw(), value, local.0.0, access, at.0.0, block.0) };
    }

    /// `is_local` has the name mean this variable only, or first, within the package.
    pub fn global(&self, variable: Val<'p>, name: &str, ty: DebugType<'p>, is_local: bool) {
        let (start, length, whole) = (name.as_ptr().cast(), name.len(), self.expression(Access::Whole).0);
        let (unit, none, is_local) = (self.unit.0, null_mut(), is_local.into());
        unsafe {
            let description = LLVMDIBuilderCreateGlobalVariableExpression(
                self.raw(),
                unit,
                start,
                length,
                start,
                0,
                none,
                0,
                ty.0.0,
                is_local,
                whole,
                none,
                0,
            );
            inkwell::llvm_sys::core::LLVMGlobalAddDebugInfo(variable.0, description);
        }
    }

    pub fn finish(&self) {
        self.builder.finalize();
    }
}
