//! Builds one function's code. Each Go feature has a file that says how it is lowered.

mod alloc;
mod arith;
mod assembly;
mod c;
mod call;
mod chans;
mod checks;
mod compare;
mod control;
mod convert;
pub mod coro;
mod debug;
mod defer;
mod interfaces;
mod intrinsics;
mod maps;
mod memory;
mod print;
mod python;
mod registers;
mod slices;
mod strings;
mod thread;

pub use alloc::{Storage, define_inline_allocation};
pub use c::{CFunction, runs_on_c_stack};
pub use chans::SelectState;
pub use control::Phi;
pub use debug::DebugVariable;
pub use maps::Iterator;

use crate::convention::Convention;
use crate::llvm::{Block, Emitter, Llvm, Location, Val};
use crate::types::{TypeId, Types};
use crate::{Expr, Function, Package, Place};
use std::cell::{Cell, OnceCell};

/// Adds Go's operations to a function, each at the end of the current block.
pub struct Builder<'a, 'p> {
    pub(crate) package: &'a Package<'p>,
    pub(crate) types: &'p Types,
    llvm: Llvm<'p>,
    function: Function<'p>,
    convention: Convention<'p>,
    params: Vec<Expr<'p>>,
    ir: Emitter<'p>,
    /// Adds to places other than the current one: the frame, and the phis of a block.
    aside: Emitter<'p>,
    /// Holds the frame's slots, and nothing else.
    frame_block: Block<'p>,
    location: Cell<Location<'p>>,
    defer_frame: OnceCell<Val<'p>>,
    resume_point: OnceCell<Val<'p>>,
    coroutine: coro::Progress<'p>,
}

impl<'a, 'p> Builder<'a, 'p> {
    pub(crate) fn new(package: &'a Package<'p>, function: Function<'p>) -> Self {
        let (llvm, types) = (package.llvm, package.types);
        let convention = Convention::new(package.program, function.signature, function.closure.is_some());
        let mut incoming = function.value.params().into_iter().skip(convention.results_in_memory.into());
        let params =
            types.signature(function.signature).params.iter().map(|&ty| {
                Expr::new(ty, incoming.by_ref().take(types.layout(ty).scalars.as_ref().map_or(1, Vec::len)))
            });
        let scope = package.debug.function(&function.name(), llgo_abi::WRAPPER_FILE, 1, true);
        let builder = Self {
            package,
            types,
            llvm,
            function,
            params: params.collect(),
            convention,
            ir: Emitter::new(llvm),
            aside: Emitter::new(llvm),
            frame_block: llvm.append_block(function.value, c"frame"),
            location: Cell::new(package.debug.location(scope, 1, None)),
            defer_frame: OnceCell::new(),
            resume_point: OnceCell::new(),
            coroutine: coro::Progress::default(),
        };
        let entry = builder.new_block(c"entry");
        builder.aside.move_to(builder.frame_block);
        builder.aside.jump(entry);
        builder.ir.move_to(entry);
        package.debug.attach(function.value, scope);
        builder.di_set_current_debug_location(builder.location.get());
        builder
    }

    pub fn function(&self) -> Function<'p> {
        self.function
    }

    pub fn param(&self, index: usize) -> Expr<'p> {
        self.params[index].clone()
    }

    /// Loads a variable that [`Builder::make_closure`] bound.
    pub fn free_var(&self, index: usize) -> Expr<'p> {
        let closure = self.function.closure.expect("only a closure has free variables");
        let context = *self.function.value.params().last().expect("a closure takes its func value");
        self.borrow(self.field_addr(Place::new(closure, context), index + 1))
    }

    /// Keeps LLVM from inlining the function.
    pub fn forbid_inlining(&self) {
        self.function.value.add_attrs(&[self.llvm.attr("noinline")]);
    }

    /// Has the function compiled for size, and quickly, since it runs once.
    pub fn mark_run_once(&self) {
        self.function.value.add_attrs(&[self.llvm.attr("optnone"), self.llvm.attr("noinline")]);
    }

    fn new_block(&self, name: &std::ffi::CStr) -> Block<'p> {
        self.llvm.append_block(self.function.value, name)
    }

    pub(crate) fn word(&self, value: u64) -> Val<'p> {
        self.llvm.word(value)
    }

    /// An integer of any type as 64 bits.
    fn widen(&self, x: &Expr<'p>) -> Val<'p> {
        self.ir.resize(x.scalar(), 64, self.types.is_signed(x.ty))
    }

    fn int(value: Val<'p>) -> Expr<'p> {
        Expr::new(TypeId::INT, [value])
    }

    fn bool(value: Val<'p>) -> Expr<'p> {
        Expr::new(TypeId::BOOL, [value])
    }
}
