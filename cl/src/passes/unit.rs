//! The package under the passes, with what is known about the functions that it calls.

use super::escape::Leaks;
use super::import::{Importer, Symbols};
use super::inline::Inlinable;
use super::specialize::{Specialization, Verdict};
use super::summary::{Summaries, Summary};
use llgo_ssa::ir::{self, Body, Builtin, Callee, FuncId, Op};
use llgo_ssa::types::TypeId;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use std::sync::Arc;

pub struct Unit<'a> {
    pub package: &'a mut ir::Package,
    pub symbols: Symbols,
    /// Of the package's own functions, as far as they are analysed.
    pub leaks: FxHashMap<FuncId, Leaks>,
    pub specializations: FxHashMap<Specialization, Verdict>,
    dependencies: &'a dyn Summaries,
    importers: FxHashMap<Arc<str>, Importer<'a>>,
    inlinable: FxHashMap<FuncId, Rc<Inlinable>>,
}

impl<'a> Unit<'a> {
    pub fn new(package: &'a mut ir::Package, dependencies: &'a dyn Summaries) -> Self {
        let (leaks, specializations, importers, inlinable) = Default::default();
        Self { symbols: Symbols::new(package), package, leaks, specializations, dependencies, importers, inlinable }
    }

    /// Runs `edit` on a function's body, if it has one, which is out of the package meanwhile.
    pub fn edit(&mut self, id: FuncId, edit: impl FnOnce(&mut Self, &mut Body)) {
        if let Some(mut body) = self.package.functions[id.index()].body.take() {
            edit(self, &mut body);
            self.package.functions[id.index()].body = Some(body);
        }
    }

    pub fn edit_all(&mut self, edit: impl Fn(&mut Self, &mut Body)) {
        (0..self.package.functions.len()).for_each(|index| self.edit(FuncId::new(index), &edit));
    }

    /// The position of all code in generated wrappers.
    pub fn wrapper_pos(&mut self) -> ir::Pos {
        let file = self.symbols.file(self.package, &llgo_abi::WRAPPER_FILE.into());
        ir::Pos { file, line: 1, column: 0, inlined: None, view: ir::View::default() }
    }

    pub fn add_wrapper(&mut self, role: &str, signature: TypeId, free_vars: Vec<TypeId>, body: Body) -> FuncId {
        let symbol: Arc<str> = format!("{}.{role}·{}", self.package.path, self.package.functions.len()).into();
        let wrapper = ir::Function {
            name: symbol.clone(),
            symbol,
            package: self.package.path.clone(),
            signature,
            free_vars,
            linkage: ir::Linkage::Private,
            pragmas: ir::Pragmas::default(),
            pos: self.wrapper_pos(),
            body: Some(body),
        };
        self.package.add_function(wrapper)
    }

    pub fn methods(&self, ty: TypeId) -> &[ir::Method] {
        self.symbols.method_set(ty).map_or(&[], |index| &self.package.method_sets[index].methods)
    }

    /// The summary that would know a function of another package.
    fn home(&self, id: FuncId) -> Option<&'a Summary> {
        let function = self.package.function(id);
        let foreign = function.linkage == ir::Linkage::Imported && function.package != self.package.path;
        foreign.then(|| self.dependencies.get(&function.package))?
    }

    fn imported_facts(&self, id: FuncId) -> Option<&'a super::summary::Facts> {
        self.home(id)?.facts(&self.package.function(id).symbol)
    }

    pub fn leaks(&self, id: FuncId) -> Option<&Leaks> {
        self.leaks.get(&id).or_else(|| Some(&self.imported_facts(id)?.leaks))
    }

    /// Whether deferring the function could stop a panic.
    pub fn may_recover(&self, id: FuncId) -> bool {
        let function = self.package.function(id);
        let Some(body) = &function.body else { return self.imported_facts(id).is_none_or(|facts| facts.may_recover) };
        let recover = Callee::Builtin(Builtin::Recover);
        // `recover` looks through wrappers, and through the one that `defer recover()` becomes.
        &*self.package.files[function.pos.file.index()] == llgo_abi::WRAPPER_FILE
            || body
                .instrs()
                .any(|instr| matches!(instr.op, Op::Call(callee) | Op::Defer { callee, .. } if callee == recover))
    }

    /// Lets callers inline one of the package's own functions as it is now.
    pub fn offer_for_inlining(&mut self, id: FuncId) {
        if let Some(inlinable) = Inlinable::new(self.package, id) {
            self.inlinable.insert(id, Rc::new(inlinable));
        }
    }

    pub fn own_inlinable(&self, id: FuncId) -> Option<Rc<Inlinable>> {
        self.package.function(id).body.as_ref().and(self.inlinable.get(&id).cloned())
    }

    /// Fetches a body of another package for [`Self::body_to_copy`], whatever it costs.
    pub fn import_body(&mut self, id: FuncId) {
        self.inlinable(id, u32::MAX);
    }

    pub fn body_to_copy(&self, id: FuncId) -> Option<&Body> {
        self.package.function(id).body.as_ref().or_else(|| Some(&self.inlinable.get(&id)?.body))
    }

    /// The body of a function that can be inlined at no more than `budget`.
    pub fn inlinable(&mut self, id: FuncId, budget: u32) -> Option<Rc<Inlinable>> {
        if let Some(known) = self.inlinable.get(&id) {
            return (known.cost <= budget).then(|| known.clone());
        }
        let (source, cost) = self.imported_facts(id)?.body.filter(|&(_, cost)| cost <= budget)?;
        let bodies = self.home(id)?.bodies();
        let importer = self.importers.entry(bodies.path.clone()).or_insert_with(|| Importer::new(bodies));
        let mut import = importer.to(self.package, &mut self.symbols);
        let signature = import.ty(bodies.function(source).signature);
        let body = import.body(bodies.function(source).body.as_ref()?);
        // `go:linkname` can declare a function with types other than its own.
        (signature == self.package.function(id).signature)
            .then(|| self.inlinable.entry(id).or_insert(Rc::new(Inlinable { body, cost })).clone())
    }
}
