//! The targets that start with `llgo.`.

use super::{Outcome, Rewriter};
use llgo_ssa::AtomicOp;
use llgo_ssa::ir::{BinOp, Builtin, Callee, Const, ForeignOp, Instr, Op, Reg, Value};
use llgo_ssa::types::{TypeId, TypeKind};

/// What kind of type an operand or a result has.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Pointer,
    Integer,
    String,
    Other,
}

fn atomic(name: &str) -> Option<ForeignOp> {
    Some(ForeignOp::Atomic(match name.strip_prefix("atomic")? {
        "Load" => return Some(ForeignOp::AtomicLoad),
        "Store" => return Some(ForeignOp::AtomicStore),
        "CmpXchg" => return Some(ForeignOp::AtomicCompareAndSwap),
        "Xchg" => AtomicOp::Swap,
        "Add" => AtomicOp::Add,
        "Sub" => AtomicOp::Sub,
        "And" => AtomicOp::And,
        "Nand" => AtomicOp::Nand,
        "Or" => AtomicOp::Or,
        "Xor" => AtomicOp::Xor,
        "Max" => AtomicOp::Max,
        "Min" => AtomicOp::Min,
        "UMax" => AtomicOp::UMax,
        "UMin" => AtomicOp::UMin,
        _ => return None,
    }))
}

impl Rewriter<'_, '_> {
    fn class(&self, ty: TypeId) -> Class {
        match () {
            () if self.is_pointer(ty) => Class::Pointer,
            () if self.types().integer(ty).is_some() => Class::Integer,
            () if self.types().is_string(ty) => Class::String,
            () => Class::Other,
        }
    }

    pub fn intrinsic(&mut self, name: &str, mut args: Vec<Value>, result: Option<Reg>) -> Outcome {
        use Class::*;
        let classes: Vec<_> = args.iter().map(|arg| self.class(self.ty(arg))).collect();
        let ty = result.map(|result| self.body.registers[result.index()]);
        let string_data = Op::Call(Callee::Builtin(Builtin::UnsafeStringData));
        match (name, &classes[..], ty.map(|ty| self.class(ty))) {
            ("cstr", [String], Some(Pointer)) => {
                let Value::Const(_, Const::Str(text)) = &args[0] else {
                    return Err("takes only a constant string".into());
                };
                self.emit(
                    result,
                    string_data,
                    [Value::Const(TypeId::STRING, Const::Str([text, &[0][..]].concat().into()))],
                );
            }
            ("stringData", [String], Some(Pointer)) => self.emit(result, string_data, args),
            ("string", [Pointer], Some(String)) => self.call_runtime("gostring", args, result),
            ("string", [Pointer, Integer], Some(String)) => {
                args[1] = self.value(TypeId::INT, Op::Convert, [args[1].clone()]);
                self.call_runtime("gostringn", args, result);
            }
            ("alloca", [Integer], Some(Pointer)) => {
                let bytes = self.value(TypeId::UINTPTR, Op::Convert, args);
                self.allocate(name, vec![bytes], result);
            }
            ("allocaCStr", [String], Some(Pointer)) => self.allocate(name, args, result),
            ("allocaCStrs", [Other, Other], Some(Pointer))
                if self.ty(&args[0]) == self.types().slice(TypeId::STRING) =>
            {
                self.allocate(name, args, result)
            }
            ("allocaNew", [], Some(Pointer)) if ty.and_then(|ty| self.pointee(ty)).is_some() => {
                self.emit(result, Op::Alloc, [])
            }
            ("advance", [Pointer, Integer], Some(Pointer)) => {
                let address = self.advance(&args[0], &args[1]);
                self.emit(result, Op::ChangeType, [address]);
            }
            ("index", [Pointer, Integer], Some(_)) if self.pointee(self.ty(&args[0])) == ty => {
                let address = self.advance(&args[0], &args[1]);
                self.emit(result, Op::Load, [address]);
            }
            ("funcAddr", [Other], Some(Pointer)) => {
                let function =
                    if self.is_func(self.ty(&args[0])) { Some(args.remove(0)) } else { self.lists.unbox(&args[0]) };
                let pointer = self
                    .for_c(function.filter(|function| self.is_func(self.ty(function))).ok_or("takes only a function")?);
                self.emit(result, Op::ChangeType, [pointer]);
            }
            ("unreachable", [], None) => self.call_runtime("reachUnreachable", args, None),
            ("sigjmpbuf", [], Some(Pointer)) => self.perform(ForeignOp::JumpBuffer, args, result),
            ("sigsetjmp", [Pointer, Integer], Some(Integer)) => {
                let value = self.obtain(ForeignOp::SetJump, args, TypeId::INT32);
                self.emit(result, Op::Convert, [value]);
            }
            ("siglongjmp", [Pointer, Integer], None) => {
                args[1] = self.value(TypeId::INT32, Op::Convert, [args[1].clone()]);
                self.call_runtime("longJump", args, None);
            }
            ("pystr", [String], _) | ("pyList" | "pyTuple", ..) => {
                self.check_python_values(&args, result)?;
                let op = match name {
                    "pystr" => ForeignOp::PythonValue,
                    "pyList" => ForeignOp::PythonList,
                    _ => ForeignOp::PythonTuple,
                };
                self.perform(op, args, result);
            }
            _ if let Some(op) = atomic(name).filter(|op| self.suits_atomic(op, &args, ty)) => {
                self.perform(op, args, result)
            }
            _ => return Err(format!("is bound to llgo.{name}, which is no intrinsic of that signature")),
        }
        Ok(())
    }

    fn pointee(&self, ty: TypeId) -> Option<TypeId> {
        if let TypeKind::Pointer(element) = self.types().structure(ty) { Some(*element) } else { None }
    }

    fn suits_atomic(&self, op: &ForeignOp, args: &[Value], result: Option<TypeId>) -> bool {
        let Some(ty) = args.first().and_then(|address| self.pointee(self.ty(address))) else { return false };
        let (operands, wanted) = match op {
            ForeignOp::AtomicLoad => (0, Some(ty)),
            ForeignOp::AtomicStore => (1, None),
            ForeignOp::AtomicCompareAndSwap => (2, Some(self.types().tuple(&[ty, TypeId::BOOL]))),
            _ => (1, Some(ty)),
        };
        let has_operands = args.len() == 1 + operands && args[1..].iter().all(|arg| self.ty(arg) == ty);
        has_operands && result == wanted && matches!(self.class(ty), Class::Integer | Class::Pointer)
    }

    fn advance(&mut self, pointer: &Value, count: &Value) -> Value {
        let size = self.pointee(self.ty(pointer)).map_or(1, |element| self.types().size_of(element));
        let count = self.value(TypeId::INT, Op::Convert, [count.clone()]);
        let bytes =
            self.value(TypeId::INT, Op::Binary(BinOp::Mul), [count, Value::Const(TypeId::INT, Const::Int(size))]);
        let start = self.value(TypeId::UNSAFE_POINTER, Op::Convert, [pointer.clone()]);
        let address = self.value(TypeId::UNSAFE_POINTER, Op::Call(Callee::Builtin(Builtin::UnsafeAdd)), [start, bytes]);
        self.value(self.ty(pointer), Op::Convert, [address])
    }

    /// A goroutine's stack has no room for a frame of unknown size, so the memory comes from the heap.
    fn allocate(&mut self, name: &str, args: Vec<Value>, result: Option<Reg>) {
        let ty = self.types().pointer(TypeId::UNSAFE_POINTER);
        let list = *self.frame_blocks.get_or_insert_with(|| self.body.new_register(ty));
        self.call_runtime(name, [vec![Value::Reg(list)], args].concat(), result);
    }

    pub fn hold_frame_blocks(&mut self) {
        let Some(list) = self.frame_blocks else { return };
        let release = self.operands("runtime.releaseBlocks".into(), vec![Value::Reg(list)], None);
        self.body.blocks[0].instrs.insert(0, Instr::new(Some(list), Op::Alloc, [], self.pos));
        // The list is made in the entry block, which the block for recovering does not follow.
        let recover = self.body.recover.map(|block| block.index());
        for (_, block) in self.body.blocks.iter_mut().enumerate().filter(|&(index, _)| Some(index) != recover) {
            if let Some(&Instr { op: Op::Return, pos, .. }) = block.instrs.last() {
                block
                    .instrs
                    .insert(block.instrs.len() - 1, Instr::new(None, Op::Call(Callee::Value), release.clone(), pos));
            }
        }
    }
}
