//! Source positions as the builder's locations, through the calls that were inlined.

use llgo_ssa::ir::{self, FileId, InlineId, Pos};
use llgo_ssa::{Builder, Location, Scope};
use rustc_hash::FxHashMap;

pub struct Locations<'p> {
    source: &'p ir::Package,
    body: &'p ir::Body,
    own: Scope<'p>,
    scopes: FxHashMap<(Option<InlineId>, FileId), Scope<'p>>,
    /// The callee and the call, for each inlined call met so far.
    calls: FxHashMap<InlineId, (Scope<'p>, Location<'p>)>,
}

impl<'p> Locations<'p> {
    pub fn new(b: &Builder<'_, 'p>, source: &'p ir::Package, function: &ir::Function, body: &'p ir::Body) -> Self {
        let own = b.debug_function(&function.name, &source.files[function.pos.file.index()], function.pos.line);
        let scopes = FxHashMap::from_iter([((None, function.pos.file), own)]);
        Self { source, body, own, scopes, calls: FxHashMap::default() }
    }

    pub fn of(&mut self, b: &Builder<'_, 'p>, pos: Pos) -> Location<'p> {
        let file = &self.source.files[pos.file.index()];
        let call = pos.inlined.map(|id| {
            self.calls.get(&id).copied().unwrap_or_else(|| {
                let inlined = &self.body.inlined[id.index()];
                let call = (b.inlined_function(&inlined.name, file, pos.line), self.of(b, inlined.call));
                self.scopes.insert((pos.inlined, pos.file), call.0);
                self.calls.insert(id, call);
                call
            })
        });
        let function = call.map_or(self.own, |(callee, _)| callee);
        let scope = *self.scopes.entry((pos.inlined, pos.file)).or_insert_with(|| b.scope_in_file(function, file));
        b.location_in(scope, pos.line, call.map(|(_, location)| location))
    }
}
