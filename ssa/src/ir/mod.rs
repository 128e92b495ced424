//! One package's go/ssa, with generics instantiated, as the Go helper exports it.
//!
//! The order of fields and variants is the wire format. Every symbol is final: `go:linkname` has
//! been applied. No type is an alias, a type parameter or untyped.

pub mod codec;
mod foreign;
mod instr;
mod query;
mod variables;

pub use foreign::*;
pub use instr::*;
pub use variables::*;

use crate::types::{TypeId, Types};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

index_types! {
    /// An index into [`Package::functions`].
    FuncId,
    /// An index into [`Package::globals`].
    GlobalId,
    /// An index into [`Package::files`].
    FileId,
    /// An index into [`Body::blocks`].
    BlockId,
    /// An index into [`Body::registers`].
    Reg,
    /// An index into [`Body::inlined`].
    InlineId
}

/// A package, with everything of other packages that it refers to.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Package {
    /// The prefix of its symbols: the import path, or `main` for a command.
    pub path: Arc<str>,
    /// Whether a debugger is to know its variables, and not only its lines.
    pub describes_variables: bool,
    /// Source files as tracebacks name them, after `//line` directives.
    pub files: Vec<Arc<str>>,
    pub types: Types,
    /// A symbol appears twice only if `go:linkname` gives it two declarations.
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    /// The non-empty method sets of each type that this package may write a descriptor or itab for.
    ///
    /// A package writes the descriptors of its own named types `T` and `*T`, and of every unnamed
    /// or [shared](crate::types::Named::shared) type that can be reached from those, from its map
    /// operations, and from the operands and results of `MakeInterface`, `ChangeInterface` and
    /// `TypeAssert`. Reaching a named type or a struct `T` reaches `*T` and their methods' signatures.
    /// It writes an itab for each `MakeInterface`.
    pub method_sets: Vec<MethodSet>,
    /// Initializes the variables and calls the `init` functions, but not those of imports.
    pub init: Option<FuncId>,
    pub foreign: Foreign,
}

/// Who defines a symbol, and who may refer to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Linkage {
    /// Another package or the runtime defines it.
    Imported,
    /// Defined here, for any package.
    Exported,
    /// Defined here, for this package: function literals and nameless data.
    Private,
    /// Defined by each package that uses it: generic instances, and wrappers that no named type owns.
    /// For a variable: renamed by `go:linkname`, so that a definition with data wins over this one.
    Shared,
    /// Shared, and kept even when unused here, since bodies that other packages inline refer to it.
    SharedExported,
    /// Defined elsewhere. The body is here only to be inlined.
    Copy,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub symbol: Arc<str>,
    /// The name that gc gives it in tracebacks, such as `main.(*T).M`, `main.F[...]` or `main.F.func1`.
    pub name: Arc<str>,
    /// The [`Package::path`] of the package that declares it.
    pub package: Arc<str>,
    /// A func type. A receiver is its first parameter.
    pub signature: TypeId,
    /// The types of the values that `MakeClosure` binds.
    pub free_vars: Vec<TypeId>,
    /// A declaration without a body is `Imported`, also in its own package.
    pub linkage: Linkage,
    pub pragmas: Pragmas,
    /// Where it is declared. A generated wrapper, and all of its code, is in [`llgo_abi::WRAPPER_FILE`].
    pub pos: Pos,
    pub body: Option<Body>,
}

/// The `//go:` directives of a function, known also where it is imported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pragmas {
    pub no_inline: bool,
    pub no_escape: bool,
    /// `uintptrkeepalive` or `uintptrescapes`.
    pub uintptr_keep_alive: bool,
    /// No directive: the function is assembly that calls no Go, and with its frame takes no more stack than an unchecked function may.
    pub short_assembly: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Body {
    /// The type of each register: first the parameters, then the free variables, then the rest.
    pub registers: Vec<TypeId>,
    /// The first is the entry, and has no predecessor.
    pub blocks: Vec<Block>,
    /// Where the function goes on after a recovered panic. It uses only `Alloc`s of the entry block.
    pub recover: Option<BlockId>,
    /// Calls whose bodies have been copied in. The helper leaves it empty.
    pub inlined: Vec<InlinedCall>,
    pub variables: Variables,
}

/// Phis, other instructions, and one terminator, in that order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Block {
    pub instrs: Vec<Instr>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InlinedCall {
    /// The callee's [`Function::name`].
    pub name: Arc<str>,
    pub call: Pos,
}

/// A line of source. Where go/ssa has none, the helper supplies the nearest that it knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pos {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
    /// The call through which this code came into the function.
    pub inlined: Option<InlineId>,
    /// It counts only where the code was not inlined.
    pub view: View,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Global {
    pub symbol: Arc<str>,
    /// The variable's type, not that of its address.
    pub ty: TypeId,
    pub linkage: Linkage,
    /// Its first contents by rising offset; the rest is zero. The helper fills it for `go:embed` and long tables.
    pub data: Vec<(u64, Datum)>,
}

/// A piece of a variable that is known before the program runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Datum {
    /// Any value but a register.
    Value(Value),
    Bytes(Arc<[u8]>),
    /// The address of a byte of a variable.
    Address(GlobalId, u64),
    /// The first word of an interface value.
    TypeWord {
        interface: TypeId,
        concrete: TypeId,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MethodSet {
    pub ty: TypeId,
    /// Sorted like an interface's methods.
    pub methods: Vec<Method>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Method {
    pub name: crate::types::Name,
    /// Without the receiver.
    pub signature: TypeId,
    /// Takes the type's value as its receiver.
    pub function: FuncId,
    /// Takes an interface's data word: `function` if the type is pointer-shaped, else the method of its pointer type.
    pub interface_function: FuncId,
}
