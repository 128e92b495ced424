//! The LLVM context, the target, and constants.

use crate::llvm::{DebugDetail, Llvm, Ty};
use crate::types::{ScalarKind, TypeId, Types};
use crate::{Expr, Package};
use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::targets::{self, CodeModel, InitializationConfig, RelocMode, TargetMachine, TargetTriple};
use llgo_abi::{Arch, Target};

/// How hard to optimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum OptLevel {
    O0,
    O1,
    #[default]
    O2,
    O3,
}

/// What packages that are built on one thread share.
pub struct Program<'t> {
    pub(crate) context: Context,
    pub(crate) machine: TargetMachine,
    pub(crate) level: OptLevel,
    target: Target,
    types: &'t Types,
}

/// Settings that LLVM offers only as process-wide options.
const LLVM_OPTIONS: &[&std::ffi::CStr] = &[
    c"llgo-rs",
    c"-enable-implicit-null-checks",
    // Arguments that are pushed would not count towards the frame size that the stack check uses.
    c"-no-x86-call-frame-opt",
    // It turns `min`, `max` and the like in loops into branches, which data makes unpredictable.
    c"-x86-cmov-converter=false",
    // The pass that folds nil checks crashes in this analysis on a load whose address is a select. The
    // option reaches only code generation, which still tells apart frame slots, offsets and alias classes.
    c"-disable-basic-aa",
];

fn initialize_llvm() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        targets::Target::initialize_x86(&InitializationConfig::default());
        targets::Target::initialize_aarch64(&InitializationConfig::default());
        let options: Vec<_> = LLVM_OPTIONS.iter().map(|option| option.as_ptr()).collect();
        // SAFETY: the options are static C strings, and no other thread is inside LLVM yet.
        unsafe {
            inkwell::llvm_sys::support::LLVMParseCommandLineOptions(
                options.len() as i32,
                options.as_ptr(),
                c"".as_ptr(),
            );
        }
    });
}

/// LLVM's name of the processor, and its features.
fn processor(target: Target) -> (&'static str, &'static str) {
    // Darwin clears x18 at any time. A preempted goroutine goes on by a jump through x14.
    match (target.arch, target.level) {
        (Arch::Amd64, 1) => ("x86-64", ""),
        (Arch::Amd64, 2) => ("x86-64-v2", ""),
        (Arch::Amd64, 3) => ("x86-64-v3", ""),
        (Arch::Amd64, _) => ("x86-64-v4", ""),
        (Arch::Arm64, 1) => ("generic", "+reserve-x18,+reserve-x14"),
        (Arch::Arm64, _) => ("generic", "+reserve-x18,+reserve-x14,+lse"),
    }
}

impl<'t> Program<'t> {
    /// A program for linux/amd64, whose types are those of `types`.
    pub fn new(types: &'t Types, level: OptLevel) -> Self {
        Self::for_target(types, level, Target::default())
    }

    /// Objects are ELF for every target, so that Darwin gets the same calling convention, tables and linker
    /// passes as Linux. They become Mach-O only once they are linked together.
    pub fn for_target(types: &'t Types, level: OptLevel, target: Target) -> Self {
        initialize_llvm();
        let triple = TargetTriple::create(&format!("{}-unknown-linux-gnu", target.arch.machine()));
        let (cpu, features) = processor(target);
        let addresses = if target.is_position_independent() { RelocMode::PIC } else { RelocMode::Static };
        let codegen_level = match level {
            OptLevel::O0 => OptimizationLevel::None,
            OptLevel::O1 => OptimizationLevel::Less,
            OptLevel::O2 => OptimizationLevel::Default,
            OptLevel::O3 => OptimizationLevel::Aggressive,
        };
        let machine = targets::Target::from_triple(&triple)
            .ok()
            .and_then(|back_end| {
                back_end.create_target_machine(&triple, cpu, features, codegen_level, addresses, CodeModel::Small)
            })
            .expect("LLVM is linked with both back ends");
        Self { context: Context::create(), machine, level, target, types }
    }

    /// Leaves blocks and registers without names, which only a reader of the IR needs, and LLVM is quicker without.
    pub fn discard_local_names(&self) {
        // SAFETY: the context is alive.
        unsafe { inkwell::llvm_sys::core::LLVMContextSetDiscardValueNames(self.context.raw(), 1) };
    }

    /// `path` is the prefix of the package's symbols.
    pub fn new_package(&self, path: &str) -> Package<'_> {
        self.new_package_with(path, DebugDetail::Lines)
    }

    /// The same, with debug info that gives each switch coroutine a `__coro_frame` variable.
    pub fn new_package_describing_frames(&self, path: &str) -> Package<'_> {
        self.new_package_with(path, DebugDetail::Frames)
    }

    pub fn new_package_with(&self, path: &str, detail: DebugDetail) -> Package<'_> {
        Package::new(self, path, detail)
    }

    pub fn target(&self) -> Target {
        self.target
    }

    /// Makes and measures types: `size_of`, `align_of`, `offset_of`, `pointer`, `slice`, `elem`, `field` and so on.
    pub fn types(&self) -> &'t Types {
        self.types
    }

    pub(crate) fn llvm(&self) -> Llvm<'_> {
        Llvm(&self.context)
    }

    /// The type of a scalar in a register.
    pub(crate) fn scalar_type(&self, kind: ScalarKind) -> Ty<'_> {
        let llvm = self.llvm();
        match kind {
            ScalarKind::Bool => llvm.int(1),
            ScalarKind::Int { bits, .. } => llvm.int(bits),
            ScalarKind::Uintptr | ScalarKind::Length => llvm.int(64),
            ScalarKind::Float { bits } => llvm.float(bits),
            ScalarKind::Pointer | ScalarKind::TypeWord => llvm.ptr(),
        }
    }

    /// The zero value of any type.
    pub fn zero(&self, ty: TypeId) -> Expr<'_> {
        let scalars = self.types.layout(ty).scalars.iter().flatten();
        Expr::new(ty, scalars.map(|scalar| self.scalar_type(scalar.kind).zero()))
    }

    /// The same as [`Program::zero`], for the types that have a `nil`.
    pub fn nil(&self, ty: TypeId) -> Expr<'_> {
        self.zero(ty)
    }

    pub fn bool_val(&self, value: bool) -> Expr<'_> {
        Expr::new(TypeId::BOOL, [self.llvm().bool(value)])
    }

    /// The low bits of `value` as the integer type `ty`.
    pub fn int_val(&self, value: u64, ty: TypeId) -> Expr<'_> {
        Expr::new(ty, [self.zero(ty).scalar().ty().int(value)])
    }

    pub fn float_val(&self, value: f64, ty: TypeId) -> Expr<'_> {
        Expr::new(ty, [self.zero(ty).scalar().ty().float(value)])
    }

    pub fn complex_val(&self, real: f64, imaginary: f64, ty: TypeId) -> Expr<'_> {
        Expr::new(ty, [real, imaginary].map(|part| self.float_val(part, self.types.elem(ty)).scalar()))
    }
}
