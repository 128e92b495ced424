//! Declarations of the runtime's entry points, with all that LLVM may assume about them.

use crate::Package;
use crate::llvm::{Access, Llvm, Ty, Val};
use inkwell::module::Module;
use llgo_abi::{Effect, RuntimeFn, Word};

pub fn function_type(llvm: Llvm<'_>, function: RuntimeFn) -> Ty<'_> {
    let types = |words: &[Word]| -> Vec<Ty> {
        let ty = |word: &Word| match word {
            Word::Ptr => llvm.ptr(),
            Word::Int => llvm.int(64),
            Word::Bool => llvm.int(1),
            Word::Float => llvm.float(64),
        };
        words.iter().map(ty).collect()
    };
    llvm.returning(&types(function.results())).function(&types(function.params()))
}

/// Marks a declaration or a call with what the calling convention depends on.
pub fn apply_convention<'p>(llvm: Llvm<'p>, function: RuntimeFn, target: Val<'p>) {
    target.use_go_convention();
    for (index, _) in function.params().iter().enumerate().filter(|(_, word)| **word == Word::Bool) {
        target.add_param_attr(index, llvm.attr("zeroext"));
    }
    if function.effect() == Effect::ReturnsTwice {
        target.add_attrs(&[llvm.attr("returns_twice")]);
    }
}

/// The package that declares or defines an entry point in Go keeps its own declaration.
pub fn declare<'p>(llvm: Llvm<'p>, module: &Module<'p>, function: RuntimeFn) -> Val<'p> {
    llvm.find(module, function.symbol()).unwrap_or_else(|| {
        let value = llvm.add_function(module, function.symbol(), function_type(llvm, function));
        apply_convention(llvm, function, value);
        describe(llvm, function, value);
        value
    })
}

fn describe<'p>(llvm: Llvm<'p>, function: RuntimeFn, value: Val<'p>) {
    use RuntimeFn::*;
    // Merging two calls would lose the line of one.
    value.add_attrs(&[llvm.attr("nounwind"), llvm.attr("nomerge")]);
    let reads_and_panics = llvm.memory_attr(Access::Read, Access::ReadWrite, Access::Read);
    match function.effect() {
        Effect::Any | Effect::ReturnsTwice => {}
        Effect::Reads => {
            value.add_attrs(&[llvm.attr("willreturn"), llvm.memory_attr(Access::Read, Access::None, Access::Read)]);
        }
        // What deferred calls write is seen only after `MarkResume`, which may write anything.
        Effect::Panics => value.add_attrs(&[llvm.attr("noreturn"), llvm.attr("cold"), reads_and_panics]),
        Effect::Allocates => match function {
            Concat2 | Concat | BytesToString | StringToBytes | RunesToString | RuneToString => {
                value.add_attrs(&[llvm.memory_attr(Access::ReadWrite, Access::ReadWrite, Access::Read)]);
            }
            _ => value.add_attrs(&[reads_and_panics]),
        },
    }
    if matches!(function, NewObject | MakeSlice | MakeMap | MakeChan) {
        value.add_result_attr(llvm.attr("noalias"));
        value.add_result_attr(llvm.attr("nonnull"));
    }
}

impl<'p> Package<'p> {
    pub(crate) fn runtime_fn(&self, function: RuntimeFn) -> Val<'p> {
        declare(self.llvm, &self.module, function)
    }
}
