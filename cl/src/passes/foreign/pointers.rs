//! Func values and C function pointers.
//!
//! A value of a type under `llgo:type C` is a C function pointer. So is a plain func in a field of a struct under
//! that directive, or in a call of C. It is converted wherever it goes to or comes from there.

use super::{Binding, Rewriter, forwarding_body};
use llgo_ssa::ir::{self, ForeignOp, Instr, Op, Value};
use llgo_ssa::types::{TypeId, TypeKind};
use rustc_hash::FxHashSet;

impl Rewriter<'_, '_> {
    pub fn is_pointer(&self, ty: TypeId) -> bool {
        self.types().underlying(ty) == TypeId::UNSAFE_POINTER
            || matches!(self.types().structure(ty), TypeKind::Pointer(_))
    }

    fn is_marked(&self, ty: TypeId) -> bool {
        self.binder.package.foreign.c_types.contains(&ty)
    }

    pub fn is_func(&self, ty: TypeId) -> bool {
        matches!(self.types().structure(ty), TypeKind::Func(_))
    }

    fn is_go_func(&self, ty: TypeId) -> bool {
        self.is_func(ty) && !self.is_marked(ty)
    }

    /// The pointer that a func is, or is known to stand for.
    pub fn as_c_pointer(&self, value: &Value) -> Option<Value> {
        if self.is_marked(self.ty(value)) { Some(value.clone()) } else { self.c_pointers.get(&value.reg()?).cloned() }
    }

    /// Leaves alone what is no Go func.
    pub fn for_c(&mut self, value: Value) -> Value {
        let ty = self.ty(&value);
        if !self.is_go_func(ty) || matches!(value, Value::Const(..)) {
            return value;
        }
        match (self.as_c_pointer(&value), value.func().and_then(|id| self.binder.bound.get(&id)).cloned()) {
            (Some(pointer), _) => pointer,
            (_, Some(Binding::C(symbol))) => self.obtain(ForeignOp::AddressOf(symbol), Vec::new(), ty),
            _ => self.obtain(ForeignOp::FunctionForC, vec![value], ty),
        }
    }

    /// Emits an instruction whose result comes from C.
    pub fn emit_from_c(&mut self, instr: Instr) {
        let Some(result) = instr.result.filter(|result| self.is_go_func(self.body.registers[result.index()])) else {
            return self.output.push(instr);
        };
        let ty = self.body.registers[result.index()];
        let pointer = self.body.new_register(ty);
        self.output.push(Instr { result: Some(pointer), ..instr });

        let (types, pos) = (&self.binder.package.types, self.binder.wrapper_pos);
        let signature = types.signature(ty);
        let op = ForeignOp::CallC { symbol: None, fixed: signature.params.len() as u32 };
        let with_pointer = types.func(&[&[ty], &signature.params[..]].concat(), &signature.results);
        let (symbol, signature) = (format!("callPointer:{}", types.symbol(ty)), types.underlying(ty));
        let call = self.binder.declare(op.symbol(), &self.subject, with_pointer);
        let caller = self.binder.declare(symbol, &self.subject, signature);
        let package = &mut *self.binder.package;
        let (body, function) =
            (forwarding_body(&package.types, signature, Some(ty), call, pos), &mut package.functions[caller.index()]);
        (function.package, function.free_vars, function.linkage, function.body) =
            (package.path.clone(), vec![ty], ir::Linkage::Shared, Some(body));

        let closure = self.value(signature, Op::MakeClosure(caller), [Value::Reg(pointer)]);
        self.call_runtime("funcFromC", vec![closure, Value::Reg(pointer)], Some(result));
        self.c_pointers.insert(result, Value::Reg(pointer));
    }

    fn is_in_marked_struct(&self, address: &Value) -> bool {
        let field = self.lists.definition(address).filter(|instr| matches!(instr.op, Op::FieldAddr(_)));
        field.is_some_and(|field| self.is_marked(self.types().elem(self.ty(&field.args[0]))))
    }

    /// Emits any instruction but a call.
    pub fn convert_function_pointers(&mut self, mut instr: Instr) {
        let result = instr.result.map(|result| self.body.registers[result.index()]);
        match instr.op {
            Op::ChangeType if result.is_some_and(|ty| self.is_marked(ty)) => {
                instr.args[0] = self.for_c(instr.args[0].clone())
            }
            Op::Store if self.is_in_marked_struct(&instr.args[0]) => instr.args[1] = self.for_c(instr.args[1].clone()),
            Op::ChangeType | Op::Field(_) if self.is_marked(self.ty(&instr.args[0])) => return self.emit_from_c(instr),
            Op::Load if self.is_in_marked_struct(&instr.args[0]) => return self.emit_from_c(instr),
            _ => {}
        }
        self.output.push(instr);
    }

    /// Most pointers from C are only called or passed back.
    pub fn remove_unused_func_values(&mut self) {
        let used: FxHashSet<_> = self.body.instrs().flat_map(Instr::uses).collect();
        let is_unused = |result| self.c_pointers.contains_key(&result) && !used.contains(&result);
        self.body.blocks.iter_mut().for_each(|block| block.instrs.retain(|instr| !instr.result.is_some_and(is_unused)));
    }
}
