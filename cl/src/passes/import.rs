//! Copies bodies from one package's tables to another's: into a summary, and out of it.

use llgo_ssa::ir::{self, Body, FileId, FuncId, GlobalId, Linkage, Op, Pos, Value};
use llgo_ssa::types::{TypeId, TypeKind, Types};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// Finds a package's entries by name.
#[derive(Default)]
pub struct Symbols {
    functions: FxHashMap<(Arc<str>, TypeId), FuncId>,
    globals: FxHashMap<(Arc<str>, TypeId), GlobalId>,
    files: FxHashMap<Arc<str>, FileId>,
    method_sets: FxHashMap<TypeId, usize>,
}

impl Symbols {
    pub fn new(package: &ir::Package) -> Self {
        let functions = package.functions.iter().zip(0..).map(|(f, id)| ((f.symbol.clone(), f.signature), FuncId(id)));
        let globals = package.globals.iter().zip(0..).map(|(v, id)| ((v.symbol.clone(), v.ty), GlobalId(id)));
        Self {
            functions: functions.collect(),
            globals: globals.collect(),
            files: package.files.iter().cloned().zip((0..).map(FileId)).collect(),
            method_sets: package.method_sets.iter().map(|set| set.ty).zip(0..).collect(),
        }
    }

    pub fn method_set(&self, ty: TypeId) -> Option<usize> {
        self.method_sets.get(&ty).copied()
    }

    pub fn file(&mut self, package: &mut ir::Package, name: &Arc<str>) -> FileId {
        *self.files.entry(name.clone()).or_insert_with(|| {
            package.files.push(name.clone());
            FileId::new(package.files.len() - 1)
        })
    }
}

/// What has been copied from one source so far.
pub struct Importer<'a> {
    source: &'a ir::Package,
    method_sets: FxHashMap<TypeId, &'a ir::MethodSet>,
    types: FxHashMap<TypeId, TypeId>,
    visited_method_sets: FxHashSet<TypeId>,
    functions: FxHashMap<FuncId, FuncId>,
    /// Source functions in the order in which they were first needed.
    pub needed: Vec<FuncId>,
    /// Bodies keep what a debugger is told of them, as those that are not for inlining must.
    pub keeps_variables: bool,
}

/// An [`Importer`] at work on its target.
pub struct Import<'i, 'a> {
    state: &'i mut Importer<'a>,
    target: &'i mut ir::Package,
    symbols: &'i mut Symbols,
    /// Source types whose methods must follow, once no type is half copied.
    pending_method_sets: Vec<TypeId>,
}

impl<'a> Importer<'a> {
    pub fn new(source: &'a ir::Package) -> Self {
        let method_sets = source.method_sets.iter().map(|set| (set.ty, set)).collect();
        let (types, visited_method_sets, functions, needed) = Default::default();
        Self { source, method_sets, types, visited_method_sets, functions, needed, keeps_variables: false }
    }

    pub fn to<'i>(&'i mut self, target: &'i mut ir::Package, symbols: &'i mut Symbols) -> Import<'i, 'a> {
        Import { state: self, target, symbols, pending_method_sets: Vec::new() }
    }
}

/// The symbol under which other packages reach a function of `package`. Two packages may hold
/// private functions of one name that differ, in their copies of a generic instance.
pub fn public_symbol(package: &str, function: &ir::Function) -> Arc<str> {
    match function.linkage {
        Linkage::Private if *function.package != *package || function.symbol.contains('[') => {
            format!("{} in {package}", function.symbol).into()
        }
        _ => function.symbol.clone(),
    }
}

impl Import<'_, '_> {
    pub fn ty(&mut self, ty: TypeId) -> TypeId {
        if let Some(&known) = self.state.types.get(&ty) {
            return known;
        }
        let types: &Types = &self.state.source.types;
        let kind = types.kind(ty).map(|part| self.ty(part));
        let copy = self.target.types.intern(kind);
        self.state.types.insert(ty, copy);
        let unowned = match types.kind(ty) {
            TypeKind::Named(named) => {
                if named.shared || self.target.types.underlying(copy) == copy {
                    let underlying = self.ty(types.underlying(ty));
                    self.target.types.set_underlying(copy, underlying);
                }
                named.shared
            }
            kind => matches!(kind, TypeKind::Struct(_)),
        };
        if unowned {
            self.pending_method_sets.extend([ty, types.pointer(ty)]);
        }
        copy
    }

    fn method_sets(&mut self) {
        while let Some(ty) = self.pending_method_sets.pop() {
            let Some(&set) = self.state.method_sets.get(&ty) else { continue };
            let ty = self.ty(ty);
            if self.symbols.method_set(ty).is_some() || !self.state.visited_method_sets.insert(ty) {
                continue;
            }
            let copy = |method: &ir::Method| ir::Method {
                name: method.name.clone(),
                signature: self.ty(method.signature),
                function: self.function(method.function),
                interface_function: self.function(method.interface_function),
            };
            let methods = set.methods.iter().map(copy).collect();
            self.symbols.method_sets.insert(ty, self.target.method_sets.len());
            self.target.method_sets.push(ir::MethodSet { ty, methods });
        }
    }

    /// The target's declaration of a function.
    pub fn function(&mut self, id: FuncId) -> FuncId {
        if let Some(&known) = self.state.functions.get(&id) {
            return known;
        }
        let source = self.state.source;
        let function = source.function(id);
        let declaration = ir::Function {
            symbol: public_symbol(&source.path, function),
            name: function.name.clone(),
            // The package that compiled a function is the one that has its summary.
            package: if function.linkage == Linkage::Imported { &function.package } else { &source.path }.clone(),
            signature: self.ty(function.signature),
            free_vars: function.free_vars.iter().map(|&ty| self.ty(ty)).collect(),
            linkage: Linkage::Imported,
            pragmas: function.pragmas,
            pos: self.pos(function.pos),
            body: None,
        };
        let copy = *self
            .symbols
            .functions
            .entry((declaration.symbol.clone(), declaration.signature))
            .or_insert_with(|| self.target.add_function(declaration));
        self.state.functions.insert(id, copy);
        self.state.needed.push(id);
        copy
    }

    /// Also copies the method sets that its signature may need.
    pub fn function_with_methods(&mut self, id: FuncId) {
        self.function(id);
        self.method_sets();
    }

    fn global(&mut self, id: GlobalId) -> GlobalId {
        let global = &self.state.source.globals[id.index()];
        let (symbol, ty) = (global.symbol.clone(), self.ty(global.ty));
        *self.symbols.globals.entry((symbol.clone(), ty)).or_insert_with(|| {
            self.target.globals.push(ir::Global { symbol, ty, linkage: Linkage::Imported, data: Vec::new() });
            GlobalId::new(self.target.globals.len() - 1)
        })
    }

    fn pos(&mut self, pos: Pos) -> Pos {
        let file = self.symbols.file(self.target, &self.state.source.files[pos.file.index()]);
        Pos { file, view: if self.state.keeps_variables { pos.view } else { ir::View::default() }, ..pos }
    }

    fn variables(&mut self, source: &ir::Variables) -> ir::Variables {
        let mut copy = if self.state.keeps_variables { source.clone() } else { ir::Variables::default() };
        self.target.describes_variables |= !copy.declared.is_empty();
        copy.scopes.iter_mut().for_each(|start| *start = self.pos(*start));
        for variable in &mut copy.declared {
            (variable.ty, variable.pos) = (self.ty(variable.ty), self.pos(variable.pos));
        }
        for assignment in &mut copy.assignments {
            assignment.pos = assignment.pos.map(|pos| self.pos(pos));
            assignment.value = match assignment.value.take() {
                Some(Value::Const(ty, constant)) => Some(Value::Const(self.ty(ty), constant)),
                Some(Value::Global(id)) => Some(Value::Global(self.global(id))),
                // To mention a function is to have it copied.
                value => value.filter(|value| value.func().is_none()),
            };
        }
        copy
    }

    pub fn body(&mut self, source: &Body) -> Body {
        let mut body = Body { variables: self.variables(&source.variables), ..source.clone() };
        body.registers.iter_mut().for_each(|ty| *ty = self.ty(*ty));
        body.inlined.iter_mut().for_each(|inlined| inlined.call = self.pos(inlined.call));
        for instr in body.instrs_mut() {
            instr.pos = self.pos(instr.pos);
            match &mut instr.op {
                Op::MakeClosure(id) => *id = self.function(*id),
                Op::TypeAssert { asserted, .. } => *asserted = self.ty(*asserted),
                Op::MakeInterface => self.pending_method_sets.push(self.state.source.type_of(source, &instr.args[0])),
                _ => {}
            }
            for arg in &mut instr.args {
                match arg {
                    Value::Reg(_) => {}
                    Value::Const(ty, _) => *ty = self.ty(*ty),
                    Value::Func(id) => *id = self.function(*id),
                    Value::Global(id) => *id = self.global(*id),
                }
            }
        }
        self.method_sets();
        body
    }
}
