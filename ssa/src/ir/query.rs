//! Small questions about instructions and bodies, and the edits that keep them well formed.

use super::{Block, BlockId, Body, Callee, Const, FuncId, Instr, Op, Package, Pos, Reg, Value};
use crate::Intrinsic;
use crate::types::{TypeId, Types};

impl Package {
    pub fn function(&self, id: FuncId) -> &super::Function {
        &self.functions[id.index()]
    }

    pub fn add_function(&mut self, function: super::Function) -> FuncId {
        self.functions.push(function);
        FuncId::new(self.functions.len() - 1)
    }

    /// The operation that a call stands for, if it is no real call.
    pub fn intrinsic(&self, instr: &Instr) -> Option<Intrinsic> {
        Intrinsic::of(&self.function(instr.static_callee()?).symbol)
    }

    /// The type of an operand in `body`.
    pub fn type_of(&self, body: &Body, value: &Value) -> TypeId {
        match value {
            Value::Reg(reg) => body.registers[reg.index()],
            Value::Const(ty, _) => *ty,
            Value::Func(id) => self.function(*id).signature,
            Value::Global(id) => self.types.pointer(self.globals[id.index()].ty),
        }
    }

    /// `file:line:column`, to open a message with.
    pub fn position(&self, pos: Pos) -> String {
        format!("{}:{}:{}", self.files[pos.file.index()], pos.line, pos.column)
    }
}

impl Body {
    pub fn instrs(&self) -> impl Iterator<Item = &Instr> {
        self.blocks.iter().flat_map(|block| &block.instrs)
    }

    pub fn instrs_mut(&mut self) -> impl Iterator<Item = &mut Instr> {
        self.blocks.iter_mut().flat_map(|block| &mut block.instrs)
    }

    pub fn is_coroutine(&self) -> bool {
        self.blocks[0].instrs.iter().any(|instr| instr.op == Op::Coroutine(super::CoroutineOp::Promise))
    }

    pub fn new_register(&mut self, ty: TypeId) -> Reg {
        self.registers.push(ty);
        Reg::new(self.registers.len() - 1)
    }

    /// A register for a call that returns `results`, if it needs one.
    pub fn result_register(&mut self, types: &Types, results: &[TypeId]) -> Option<Reg> {
        match results {
            [] => None,
            [only] => Some(self.new_register(*only)),
            _ => Some(self.new_register(types.tuple(results))),
        }
    }
}

impl Block {
    /// A block appears twice if both ways of an `If` lead to it.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> + use<> {
        let targets = match self.instrs.last().map(|instr| &instr.op) {
            Some(Op::Jump(target)) => [Some(*target), None],
            Some(Op::If(yes, no)) => [Some(*yes), Some(*no)],
            _ => [None, None],
        };
        targets.into_iter().flatten()
    }
}

impl Instr {
    pub fn new(result: Option<Reg>, op: Op, args: impl Into<Vec<Value>>, pos: Pos) -> Self {
        Self { result, op, args: args.into(), on_stack: false, pos }
    }

    /// The registers among the operands.
    pub fn uses(&self) -> impl Iterator<Item = Reg> {
        self.args.iter().filter_map(Value::reg)
    }

    /// Its result and the registers among its operands.
    pub fn registers_mut(&mut self) -> impl Iterator<Item = &mut Reg> {
        let operands = self.args.iter_mut().filter_map(|arg| if let Value::Reg(reg) = arg { Some(reg) } else { None });
        self.result.iter_mut().chain(operands)
    }

    /// Drops a phi's operands from the predecessors that fail `keep`.
    pub fn retain_edges(&mut self, keep: impl Fn(BlockId) -> bool) {
        if let Op::Phi(predecessors) = &mut self.op {
            let edges = predecessors.drain(..).zip(self.args.drain(..));
            (*predecessors, self.args) = edges.filter(|&(from, _)| keep(from)).unzip();
        }
    }

    /// The functions that it names.
    pub fn functions(&self) -> impl Iterator<Item = FuncId> {
        let closure = if let Op::MakeClosure(id) = self.op { Some(id) } else { None };
        closure.into_iter().chain(self.args.iter().filter_map(Value::func))
    }

    /// The function that a `Call` names.
    pub fn static_callee(&self) -> Option<FuncId> {
        if self.op == Op::Call(Callee::Value) { self.args[0].func() } else { None }
    }

    /// The blocks that it jumps to, or that a phi lists.
    pub fn blocks_mut(&mut self) -> Vec<&mut BlockId> {
        match &mut self.op {
            Op::Jump(target) => vec![target],
            Op::If(yes, no) => vec![yes, no],
            Op::Phi(predecessors) => predecessors.iter_mut().collect(),
            _ => Vec::new(),
        }
    }
}

impl Value {
    pub fn reg(&self) -> Option<Reg> {
        if let Self::Reg(reg) = self { Some(*reg) } else { None }
    }

    pub fn func(&self) -> Option<FuncId> {
        if let Self::Func(id) = self { Some(*id) } else { None }
    }

    pub fn int(&self) -> Option<u64> {
        if let Self::Const(_, Const::Int(value)) = self { Some(*value) } else { None }
    }
}
