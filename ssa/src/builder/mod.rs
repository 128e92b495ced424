//! Builds one function's code. Each Go feature has a file that says how it is lowered.

mod alloc;
mod arith;
mod c;
mod call;
mod chans;
mod checks;
mod compare;
mod control;
mod convert;
pub mod coro;
mod defer;
mod interfaces;
mod intrinsics;
mod maps;
mod memory;
mod print;
mod python;
mod slices;
mod strings;
mod thread;

pub use alloc::{Storage, define_inline_allocation};
pub use c::{CFunction, runs_on_c_stack};
pub use chans::SelectState;
pub use control::Phi;
pub use maps::Iterator;

use crate::convention::Convention;
use crate::llvm::{Block, Emitter, Llvm, Location, Scope, Val};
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
        let scope = package.debug.function(&function.name(), llgo_abi::WRAPPER_FILE, 1);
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
        builder.set_location(builder.location.get());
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

    /// Names the function for tracebacks. Call it before adding any code.
    pub fn debug_function(&self, name: &str, file: &str, line: u32) -> Scope<'p> {
        let scope = self.inlined_function(name, file, line);
        self.package.debug.attach(self.function.value, scope);
        self.set_location(self.location_in(scope, line, None));
        scope
    }

    /// A scope for code that was copied in from another function.
    pub fn inlined_function(&self, name: &str, file: &str, line: u32) -> Scope<'p> {
        self.package.debug.function(name, file, line)
    }

    /// The part of a function that lies in another file.
    pub fn scope_in_file(&self, scope: Scope<'p>, file: &str) -> Scope<'p> {
        self.package.debug.in_file(scope, file)
    }

    pub fn location_in(&self, scope: Scope<'p>, line: u32, inlined_at: Option<Location<'p>>) -> Location<'p> {
        self.package.debug.location(scope, line, inlined_at)
    }

    /// Sets the source position of the code that follows.
    pub fn set_location(&self, location: Location<'p>) {
        self.location.set(location);
        self.ir.set_location(location);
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
