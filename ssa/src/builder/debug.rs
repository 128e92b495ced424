//! What a debugger is told about a function: its lines, scopes and variables. None of it adds code.

use super::Builder;
use crate::llvm::{DebugAccess, DebugDetail, Local, Location, Scope};
use crate::types::TypeId;
use crate::{Expr, OptLevel, Place};

/// A parameter or local variable of the source.
#[derive(Clone, Copy, Debug)]
pub struct DebugVariable<'p> {
    local: Local<'p>,
    ty: TypeId,
    declared_at: Location<'p>,
}

impl<'p> Builder<'_, 'p> {
    /// Names the function for tracebacks and debuggers. Call it before adding any code.
    pub fn debug_function(&self, name: &str, file: &str, line: u32) -> Scope<'p> {
        let scope = self.package.debug.function(name, file, line, self.package.program.level != OptLevel::O0);
        self.package.debug.attach(self.function.value, scope);
        self.di_set_current_debug_location(self.location_in(scope, line, None));
        scope
    }

    /// A scope for code that was copied in from another function. All copies share it.
    pub fn inlined_function(&self, name: &str, file: &str, line: u32) -> Scope<'p> {
        let mut known = self.package.inlined_functions.borrow_mut();
        *known.entry((name.into(), file.into())).or_insert_with(|| self.package.debug.function(name, file, line, true))
    }

    /// A block with variables of its own.
    pub fn block_scope(&self, parent: Scope<'p>, file: &str, line: u32) -> Scope<'p> {
        self.package.debug.block(parent, file, line)
    }

    /// The part of a scope that lies in another file.
    pub fn scope_in_file(&self, scope: Scope<'p>, file: &str) -> Scope<'p> {
        self.package.debug.in_file(scope, file)
    }

    /// Line 0 is for code that belongs to no statement, where a debugger does not stop.
    pub fn location_in(&self, scope: Scope<'p>, line: u32, inlined_at: Option<Location<'p>>) -> Location<'p> {
        self.package.debug.location(scope, line, inlined_at)
    }

    /// Sets the source position of the code that follows.
    pub fn di_set_current_debug_location(&self, location: Location<'p>) {
        self.location.set(location);
        self.ir.set_location(location);
    }

    /// The parameter at `index`, counting from 0. `at` must be in the function's own scope.
    pub fn di_param(&self, name: &str, ty: TypeId, index: u32, at: Location<'p>) -> DebugVariable<'p> {
        let local = self.package.debug.local(name, self.package.debug_type(ty), at, Some(index + 1));
        DebugVariable { local, ty, declared_at: at }
    }

    /// A local variable, which is seen in the scope of `at`.
    pub fn di_var_auto(&self, name: &str, ty: TypeId, at: Location<'p>) -> DebugVariable<'p> {
        let local = self.package.debug.local(name, self.package.debug_type(ty), at, None);
        DebugVariable { local, ty, declared_at: at }
    }

    /// Says that a slot of the frame holds the variable, or else its address, for all its life.
    pub fn di_declare(&self, variable: DebugVariable<'p>, slot: Place<'p>) {
        let access = if slot.ty == variable.ty { DebugAccess::Whole } else { DebugAccess::Behind };
        self.package.debug.declare(variable.local, slot.address, access, variable.declared_at, self.ir.block());
    }

    /// Says that the variable has this value from here on, or one that is not known.
    pub fn di_value(&self, variable: DebugVariable<'p>, value: Option<&Expr<'p>>) {
        let (layout, parts) = (self.types.layout(variable.ty), value.map_or(&[][..], |value| &value.parts));
        let describe = |part, access| {
            self.package.debug.value(variable.local, part, access, variable.declared_at, self.ir.block());
        };
        match (layout.scalars.as_deref(), parts) {
            (_, []) => describe(None, DebugAccess::Whole),
            (None, &[address, ..]) => describe(Some(address), DebugAccess::Behind),
            (Some([only]), &[part]) if only.kind.size() == layout.size => describe(Some(part), DebugAccess::Whole),
            (Some(scalars), parts) => scalars.iter().zip(parts).for_each(|(scalar, &part)| {
                describe(Some(part), DebugAccess::Part { offset: scalar.offset, size: scalar.kind.size() });
            }),
        }
    }

    /// Says that the variable is at `place` from here on.
    pub fn di_value_at(&self, variable: DebugVariable<'p>, place: Place<'p>) {
        let (address, block) = (Some(place.address), self.ir.block());
        self.package.debug.value(variable.local, address, DebugAccess::Behind, variable.declared_at, block);
    }

    /// Names a coroutine's promise, and with that its member of `__coro_frame`.
    pub(super) fn declare_promise(&self, slot: Place<'p>) {
        if self.package.debug.detail == DebugDetail::Frames {
            self.di_declare(self.di_var_auto("__promise", slot.ty, self.location.get()), slot);
        }
    }
}
