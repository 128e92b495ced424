//! Gives meaning to the declarations that llgo's directives bind to C, to Python and to intrinsics.
//!
//! Each such function gets a body that calls itself, which serves where it is used as a value. Then every call
//! of one, in those bodies too, becomes [`ForeignOp`]s and plain instructions. This runs before all other passes.

mod calls;
mod intrinsics;
mod pointers;
mod variadic;

use llgo_ssa::ir::{self, Block, Body, Callee, Const, ForeignOp, FuncId, Instr, Linkage, Op, Pos, Reg, Value};
use llgo_ssa::types::{TypeId, Types};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone)]
enum Binding {
    C(Arc<str>),
    Intrinsic(Arc<str>),
    /// A module, and the name in it.
    Python(Arc<str>, Arc<str>),
}

impl Binding {
    fn of(symbol: &str) -> Option<Self> {
        match symbol.split_once(':')? {
            ("C", name) => Some(Self::C(name.into())),
            ("llgo", name) => Some(Self::Intrinsic(name.into())),
            ("py", path) => path.split_once(':').map(|(module, name)| Self::Python(module.into(), name.into())),
            _ => None,
        }
    }
}

/// Why a use cannot be compiled.
type Outcome<T = ()> = Result<T, String>;

struct Binder<'a> {
    package: &'a mut ir::Package,
    bound: FxHashMap<FuncId, Binding>,
    declared: FxHashMap<(String, TypeId), FuncId>,
    wrapper_pos: Pos,
    needs_python: bool,
    faults: Vec<String>,
}

/// One body on its way through the pass.
struct Rewriter<'a, 'b> {
    binder: &'a mut Binder<'b>,
    /// Its blocks are the old ones.
    body: Body,
    /// The instructions so far of the block at hand.
    output: Vec<Instr>,
    pos: Pos,
    /// The Go declaration that the instruction at hand uses.
    subject: Arc<str>,
    lists: variadic::Lists,
    /// For each func value that stands for a C function pointer, that pointer.
    c_pointers: FxHashMap<Reg, Value>,
    /// The list of what `alloca` and its kin have given out.
    frame_blocks: Option<Reg>,
}

/// Fails with a line for each use that cannot be compiled.
pub fn bind_foreign(package: &mut ir::Package) -> Result<(), String> {
    let functions = package.functions.iter().zip((0..).map(FuncId));
    let bound: FxHashMap<_, _> =
        functions.filter_map(|(function, id)| Some((id, Binding::of(&function.symbol)?))).collect();
    let has_python_variables = package.globals.iter().any(|global| Binding::of(&global.symbol).is_some());
    if bound.is_empty()
        && !has_python_variables
        && package.foreign.c_types.is_empty()
        && package.foreign.kind.is_empty()
    {
        return Ok(());
    }
    let file = super::import::Symbols::new(package).file(package, &llgo_abi::WRAPPER_FILE.into());
    let wrapper_pos = Pos { file, line: 1, column: 0, inlined: None, view: ir::View::default() };
    let (declared, faults) = Default::default();
    let mut binder = Binder { package, bound, declared, wrapper_pos, needs_python: false, faults };
    if matches!(binder.package.foreign.kind.split(':').next(), Some("decl" | "noinit" | "link")) {
        binder.package.init = None;
    }
    for id in (0..binder.package.functions.len()).map(FuncId::new) {
        binder.rewrite(id);
    }
    binder.start_python();
    if binder.faults.is_empty() { Ok(()) } else { Err(binder.faults.join("\n")) }
}

/// A body that passes its parameters, and ahead of them any free variable, to `callee`.
fn forwarding_body(types: &Types, signature: TypeId, free_var: Option<TypeId>, callee: FuncId, pos: Pos) -> Body {
    let signature = types.signature(signature);
    let mut body = Body { registers: signature.params.clone(), ..Body::default() };
    let params = (0..signature.params.len()).map(|index| Value::Reg(Reg::new(index)));
    let first = free_var.map(|ty| Value::Reg(body.new_register(ty)));
    let result = body.result_register(types, &signature.results);
    let args: Vec<_> = [Value::Func(callee)].into_iter().chain(first).chain(params).collect();
    let mut instrs = vec![Instr::new(result, Op::Call(Callee::Value), args, pos)];
    let mut results = Vec::from_iter(result.map(Value::Reg));
    if let [tuple] = &results[..]
        && signature.results.len() > 1
    {
        let parts = signature.results.iter().zip(0..).map(|(&ty, index)| {
            let part = body.new_register(ty);
            instrs.push(Instr::new(Some(part), Op::Extract(index), [tuple.clone()], pos));
            Value::Reg(part)
        });
        results = parts.collect();
    }
    instrs.push(Instr::new(None, Op::Return, results, pos));
    Body { blocks: vec![Block { instrs }], ..body }
}

impl Binder<'_> {
    /// A function that is defined elsewhere. `name` is what errors call it.
    fn declare(&mut self, symbol: String, name: &Arc<str>, signature: TypeId) -> FuncId {
        *self.declared.entry((symbol.clone(), signature)).or_insert_with(|| {
            self.package.add_function(ir::Function {
                symbol: symbol.into(),
                name: name.clone(),
                package: "".into(),
                signature,
                free_vars: Vec::new(),
                linkage: Linkage::Imported,
                pragmas: ir::Pragmas::default(),
                pos: self.wrapper_pos,
                body: None,
            })
        })
    }

    fn rewrite(&mut self, id: FuncId) {
        let (types, function) = (&self.package.types, &mut self.package.functions[id.index()]);
        let is_bound = self.bound.contains_key(&id);
        if is_bound {
            function.symbol = format!("link:{}:{}", function.symbol, types.symbol(function.signature)).into();
            (function.package, function.linkage, function.pos) =
                (self.package.path.clone(), Linkage::Shared, self.wrapper_pos);
            function.body = Some(forwarding_body(types, function.signature, None, id, self.wrapper_pos));
        }
        let Some(body) = function.body.take() else { return };
        let (is_generated, needed_python) = (function.pos.file == self.wrapper_pos.file, self.needs_python);
        let (lists, pos) = (variadic::Lists::of(types, &body), self.wrapper_pos);
        let (output, subject, c_pointers) = Default::default();
        let rewriter = Rewriter { binder: self, body, output, pos, subject, lists, c_pointers, frame_blocks: None };
        self.package.functions[id.index()].body = Some(rewriter.run(is_generated));
        // Whoever uses such a wrapper starts Python.
        self.needs_python = needed_python || self.needs_python && !is_generated;
    }

    fn start_python(&mut self) {
        let module = self.package.foreign.kind.strip_prefix("py.").map(Arc::from);
        if module.is_none() && !self.needs_python {
            return;
        }
        let (path, procedure) = (self.package.path.clone(), self.package.types.func(&[], &[]));
        let start = self.declare(ForeignOp::StartPython(module).symbol(), &path, procedure);
        let mut body = forwarding_body(&self.package.types, procedure, None, start, self.wrapper_pos);
        if let Some(init) = self.package.init.and_then(|init| self.package.functions[init.index()].body.as_mut()) {
            return init.blocks[0].instrs.insert(0, body.blocks[0].instrs.remove(0));
        }
        let init = self.declare(format!("{path}.init·python"), &format!("{path}.init").into(), procedure);
        let function = &mut self.package.functions[init.index()];
        (function.package, function.linkage, function.body) = (path, Linkage::Exported, Some(body));
        self.package.init = Some(init);
    }
}

impl Rewriter<'_, '_> {
    fn run(mut self, is_generated: bool) -> Body {
        let mut blocks = Vec::new();
        for block in self.body.blocks.clone() {
            for instr in block.instrs {
                self.pos = instr.pos;
                let before = self.output.len();
                let Err(fault) = self.instr(instr.clone()) else { continue };
                let message = format!("{} {fault}", self.subject);
                self.output.truncate(before);
                // A wrapper that nobody asked for must not stop the build.
                if is_generated {
                    self.call_runtime(
                        "throw",
                        vec![Value::Const(TypeId::STRING, Const::Str(message.as_bytes().into()))],
                        instr.result,
                    );
                } else {
                    self.binder.faults.push(format!("{}: {message}", self.binder.package.position(instr.pos)));
                }
            }
            blocks.push(Block { instrs: std::mem::take(&mut self.output) });
        }
        self.body.blocks = blocks;
        self.lists.remove_unpacked(&mut self.body);
        self.remove_unused_func_values();
        self.hold_frame_blocks();
        self.body
    }

    fn types(&self) -> &Types {
        &self.binder.package.types
    }

    fn ty(&self, value: &Value) -> TypeId {
        self.binder.package.type_of(&self.body, value)
    }

    fn emit(&mut self, result: Option<Reg>, op: Op, args: impl Into<Vec<Value>>) {
        self.output.push(Instr::new(result, op, args, self.pos));
    }

    fn value(&mut self, ty: TypeId, op: Op, args: impl Into<Vec<Value>>) -> Value {
        let result = self.body.new_register(ty);
        self.emit(Some(result), op, args);
        Value::Reg(result)
    }

    /// The operands of a call of `symbol`, which is declared to suit them and the result.
    fn operands(&mut self, symbol: String, args: Vec<Value>, result: Option<Reg>) -> Vec<Value> {
        let params: Vec<_> = args.iter().map(|arg| self.ty(arg)).collect();
        let results =
            result.map_or(Vec::new(), |result| match self.types().kind(self.body.registers[result.index()]) {
                llgo_ssa::types::TypeKind::Tuple(parts) => parts.clone(),
                _ => vec![self.body.registers[result.index()]],
            });
        let signature = self.types().func(&params, &results);
        [vec![Value::Func(self.binder.declare(symbol, &self.subject, signature))], args].concat()
    }

    fn call_runtime(&mut self, name: &str, args: Vec<Value>, result: Option<Reg>) {
        let operands = self.operands(format!("runtime.{name}"), args, result);
        self.emit(result, Op::Call(Callee::Value), operands);
    }

    fn perform(&mut self, op: ForeignOp, args: Vec<Value>, result: Option<Reg>) {
        let operands = self.operands(op.symbol(), args, result);
        self.emit(result, Op::Call(Callee::Value), operands);
    }

    fn obtain(&mut self, op: ForeignOp, args: Vec<Value>, ty: TypeId) -> Value {
        let result = self.body.new_register(ty);
        self.perform(op, args, Some(result));
        Value::Reg(result)
    }
}
