//! Source positions as the builder's locations, through blocks and the calls that were inlined.

use llgo_ssa::ir::{self, FileId, InlineId, Pos};
use llgo_ssa::{Builder, Location, Scope};
use rustc_hash::FxHashMap;

pub struct Locations<'p> {
    source: &'p ir::Package,
    body: &'p ir::Body,
    /// The function and then its blocks, as a view numbers them, each with the file that it starts in.
    own: Vec<(Scope<'p>, FileId)>,
    calls: FxHashMap<InlineId, Location<'p>>,
    callees: FxHashMap<(InlineId, FileId), Scope<'p>>,
    current: Option<Pos>,
}

impl<'p> Locations<'p> {
    pub fn new(b: &Builder<'_, 'p>, source: &'p ir::Package, function: &ir::Function, body: &'p ir::Body) -> Self {
        let file = |pos: Pos| &source.files[pos.file.index()];
        let mut own =
            vec![(b.debug_function(&function.name, file(function.pos), function.pos.line), function.pos.file)];
        for &start in &body.variables.scopes {
            let (parent, _) = own[usize::from(start.view.scope)];
            own.push((b.block_scope(parent, file(start), start.line), start.file));
        }
        Self { source, body, own, calls: FxHashMap::default(), callees: FxHashMap::default(), current: None }
    }

    /// Gives the code that follows this position.
    pub fn move_to(&mut self, b: &Builder<'_, 'p>, pos: Pos) {
        let line = Some(Pos { column: 0, view: ir::View { assignment: 0, ..pos.view }, ..pos });
        if std::mem::replace(&mut self.current, line) != line {
            b.di_set_current_debug_location(self.of(b, pos));
        }
    }

    pub fn of(&mut self, b: &Builder<'_, 'p>, pos: Pos) -> Location<'p> {
        let file = &self.source.files[pos.file.index()];
        let Some(id) = pos.inlined else {
            let &(scope, its_file) = self.own.get(usize::from(pos.view.scope)).unwrap_or(&self.own[0]);
            let scope = if its_file == pos.file { scope } else { b.scope_in_file(scope, file) };
            return b.location_in(scope, pos.line, None);
        };
        let inlined = &self.body.inlined[id.index()];
        let call = self.calls.get(&id).copied().unwrap_or_else(|| self.of(b, inlined.call));
        self.calls.insert(id, call);
        let callee = self.callees.entry((id, pos.file)).or_insert_with(|| b.inlined_function(&inlined.name, file, 0));
        b.location_in(*callee, pos.line, Some(call))
    }
}
