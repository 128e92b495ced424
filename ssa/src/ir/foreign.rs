//! What a package has to do with C and Python.
//!
//! A directive that binds a declaration to `C.name`, `llgo.name` or `py.name` gives it the
//! symbol `C:name`, `llgo:name` or `py:module:name`, and takes away its body.

use super::FuncId;
use crate::AtomicOp;
use crate::types::TypeId;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Foreign {
    pub imports: Vec<DynamicImport>,
    /// The named types under `llgo:type C`: func types, and structs with fields of such.
    pub c_types: Vec<TypeId>,
    /// The functions under `//export` outside cgo, each with its C symbol.
    pub exports: Vec<(Arc<str>, FuncId)>,
    /// The constants `LLGoPackage` and `LLGoFiles`, or empty.
    pub kind: Arc<str>,
    pub files: Arc<str>,
}

/// A `//go:cgo_import_dynamic` directive.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DynamicImport {
    /// What the package's assembly calls it.
    pub local: Arc<str>,
    pub symbol: Arc<str>,
    pub library: Arc<str>,
}

/// What the passes make of uses of such declarations. Each is a call of a function whose symbol spells
/// the operation, so that other passes assume the worst of it, as of any unknown function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ForeignOp {
    /// `[arguments...]`, or without a symbol `[pointer, arguments...]`. Those after the first `fixed` are variadic.
    CallC {
        symbol: Option<Arc<str>>,
        fixed: u32,
    },
    /// The address of a C function.
    AddressOf(Arc<str>),
    /// `[func value]`: a C function pointer.
    FunctionForC,
    /// `[address]`.
    AtomicLoad,
    /// `[address, value]`.
    AtomicStore,
    /// `[address, old, new]`: the old value, and whether it was swapped.
    AtomicCompareAndSwap,
    /// `[address, operand]`: the old value.
    Atomic(AtomicOp),
    JumpBuffer,
    /// `[buffer]`.
    SetJump,
    /// Starts the interpreter, and imports a module if one is named.
    StartPython(Option<Arc<str>>),
    /// A module, and the name in it.
    PythonAttribute(Arc<str>, Arc<str>),
    /// `[function, values...]`.
    PythonCall,
    /// `[function, slice of objects]`.
    PythonCallSlice,
    /// `[value]`.
    PythonValue,
    /// `[values...]`.
    PythonList,
    /// `[values...]`.
    PythonTuple,
}

const OPERATION_MARK: &str = "foreign:";

impl ForeignOp {
    pub fn symbol(&self) -> String {
        format!("{OPERATION_MARK}{}", serde_json::json!(self))
    }

    pub fn of(symbol: &str) -> Option<Self> {
        serde_json::from_str(symbol.strip_prefix(OPERATION_MARK)?).ok()
    }
}
