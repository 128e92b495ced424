//! Functions and their blocks.

use crate::ir::Linkage;
use crate::llvm::{Block, Val};
use crate::types::TypeId;
use crate::{Builder, Package};

/// A function that is declared, and may get a body.
#[derive(Clone, Copy, Debug)]
pub struct Function<'p> {
    pub(crate) value: Val<'p>,
    /// A func type, with any receiver as its first parameter.
    pub signature: TypeId,
    /// For a closure, the tuple of its code address and its free variables.
    pub(crate) closure: Option<TypeId>,
}

/// A block of a function. Run-time checks continue in blocks of their own, so code that starts
/// in one block may end in another: see [`Builder::block`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BasicBlock<'p>(pub(crate) Block<'p>);

impl<'p> Function<'p> {
    /// Its symbol.
    pub fn name(self) -> String {
        self.value.name()
    }

    pub fn has_body(self) -> bool {
        self.value.is_defined()
    }

    /// Whether code or data refers to it so far.
    pub fn is_used(self) -> bool {
        self.value.is_used()
    }

    /// Defines the function, and returns a builder at its first block. Until
    /// [`Builder::debug_function`] names its source, it counts as a generated wrapper.
    pub fn make_body<'a>(self, package: &'a Package<'p>, linkage: Linkage) -> Builder<'a, 'p> {
        assert!(!self.has_body(), "{} is defined twice", self.name());
        let llvm = package.llvm;
        package.define(self.value, linkage, ".text");
        self.value.add_attrs(&[
            llvm.attr("nounwind"),
            llvm.attr("noredzone"),
            // Aligning the stack would take more of it than the check knows of.
            llvm.string_attr("no-realign-stack", ""),
            llvm.string_attr("frame-pointer", "non-leaf"),
            llvm.string_attr("disable-tail-calls", "true"),
            llvm.string_attr("tune-cpu", "generic"),
            // The runtime has only `memcpy` and its kin, but LLVM would turn loops into these.
            llvm.string_attr("no-builtin-strlen", ""),
            llvm.string_attr("no-builtin-wcslen", ""),
        ]);
        Builder::new(package, self)
    }
}
