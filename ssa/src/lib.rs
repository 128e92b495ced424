//! Go SSA, and a builder that turns Go's operations into LLVM IR.
//!
//! A [`Program`] owns the LLVM context and the target. It makes [`Package`]s, one LLVM module each.
//! A package makes [`Global`]s and [`Function`]s, and a function's [`Builder`] has a method for
//! each of Go's operations, run-time checks included. The code follows `docs/abi.md`.
//!
//! ```
//! use llgo_ssa::ir::{BinOp, Linkage};
//! use llgo_ssa::types::{TypeId, Types};
//! use llgo_ssa::{OptLevel, Program};
//!
//! let types = Types::default();
//! let program = Program::new(&types, OptLevel::O2);
//! let package = program.new_package("calc");
//! let int = TypeId::INT;
//! let add = package.new_func("calc.Add", types.func(&[int, int], &[int]), &[]);
//! let b = add.make_body(&package, Linkage::Exported);
//! b.ret(&[b.bin_op(BinOp::Add, &b.param(0), &b.param(1))]);
//! drop(b);
//! assert!(package.finish()?.to_string().contains("add i64 %0, %1"));
//! # Ok::<(), llgo_ssa::Error>(())
//! ```
//!
//! Operands must have the types that Go asks for; anything else is a bug in the caller, and panics.
//! [`ir`] is the form in which the Go helper exports a package. It does not depend on the builder.

mod builder;
mod c_abi;
mod convention;
mod data;
mod debug_types;
mod descriptor;
mod emit;
mod expr;
mod function;
mod intrinsic;
pub mod ir;
mod llvm;
mod package;
mod program;
pub mod references;
mod runtime_fn;
mod type_functions;
pub mod types;

pub use builder::DebugVariable;
pub use builder::coro::{
    Async, AsyncFunctionPointer, AsyncResume, CoId, CoResults, CoSave, Continuations, CoroutineRule, PromiseLayout,
    Retcon, RetconOnce, Switch,
};
pub use builder::{Builder, CFunction, Iterator, Phi, SelectState, Storage};
pub use data::Data;
pub use descriptor::Method;
pub use emit::{Error, Module, Objects};
pub use expr::{Expr, Place};
pub use function::{BasicBlock, Function};
pub use intrinsic::{AtomicOp, Extension, Intrinsic};
pub use llgo_abi::{Arch, Os, Target};
pub use llvm::{DebugDetail, Location, Scope};
pub use package::{Global, Package};
pub use program::{OptLevel, Program};
