//! Go SSA, and a builder that turns Go's operations into LLVM IR.

pub mod ir;
pub mod types;
