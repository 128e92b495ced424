//! Dispatches each instruction to the builder.

use super::coroutine::well_formed;
use super::function::{Lowered, Lowering};
use llgo_ssa::ir::{Callee, ForeignOp, Instr, Op, Value};
use llgo_ssa::types::{TypeId, TypeKind};
use llgo_ssa::{Builder, Expr, Intrinsic, SelectState, Storage};

fn storage(instr: &Instr) -> Storage {
    if instr.on_stack { Storage::Stack } else { Storage::Heap }
}

/// Both results, or the first alone.
fn comma_ok_results<'p>([value, ok]: [Expr<'p>; 2], comma_ok: bool) -> Lowered<'p> {
    if comma_ok { Lowered::Tuple(vec![value, ok]) } else { Lowered::Value(value) }
}

impl<'p> Lowering<'_, 'p> {
    pub fn instr(&mut self, instr: &Instr) -> Option<Lowered<'p>> {
        match (&instr.op, instr.result) {
            (Op::Call(callee), _) => {
                let mut results = self.call(*callee, instr);
                if results.len() > 1 { Some(Lowered::Tuple(results)) } else { results.pop().map(Lowered::Value) }
            }
            (Op::Coroutine(op), _) => well_formed(self.coroutine_op(*op, instr)),
            (_, Some(_)) => Some(self.expression(instr, self.result_type(instr))),
            (_, None) => {
                self.statement(instr);
                None
            }
        }
    }

    fn is_pointer(&self, value: &Value) -> bool {
        matches!(self.types.structure(self.unit.source.type_of(self.body, value)), TypeKind::Pointer(_))
    }

    fn expression(&mut self, instr: &Instr, ty: TypeId) -> Lowered<'p> {
        let args = &instr.args[..];
        let through_pointer = match instr.op {
            Op::Load | Op::Borrow | Op::FieldAddr(_) => true,
            Op::IndexAddr | Op::Slice { .. } => self.is_pointer(&args[0]),
            _ => false,
        };
        let target = through_pointer.then(|| self.place(&args[0]));
        let (b, arg) = (&self.b, |index: usize| self.value(&args[index]));
        let place = || target.expect("the operand is a pointer");
        let register = || self.register(args[0].reg().expect("the operand is a register"));
        Lowered::Value(match &instr.op {
            Op::Alloc if self.is_in_prologue() => {
                return Lowered::Place(b.alloc_unzeroed(self.types.elem(ty), storage(instr)));
            }
            Op::Alloc => return Lowered::Place(b.alloc(self.types.elem(ty), storage(instr))),
            Op::FieldAddr(index) => return Lowered::Place(b.field_addr(place(), *index as usize)),
            Op::IndexAddr if through_pointer => return Lowered::Place(b.array_index_addr(place(), &arg(1))),
            Op::IndexAddr => return Lowered::Place(b.index_addr(&arg(0), &arg(1))),
            Op::MapSlot => return Lowered::Place(b.map_slot(&arg(0), &arg(1))),
            Op::Load => b.load(place()),
            Op::Borrow => b.borrow(place()),
            Op::Field(index) => b.field(&arg(0), *index as usize),
            Op::Index => b.index(&arg(0), &arg(1)),
            Op::Unary(op) => b.un_op(*op, &arg(0)),
            Op::Binary(op) => b.bin_op(*op, &arg(0), &arg(1)),
            Op::CompareContents(op) => b.compare_contents(*op, &arg(0), &arg(1)),
            Op::Observe => b.observe(&arg(0)),
            Op::TypeHash => b.type_hash(&arg(0)),
            Op::Concat => b.concat(&self.values(args), storage(instr)),
            Op::ChangeType => b.change_type(ty, &arg(0)),
            Op::Convert => b.convert(ty, &arg(0), storage(instr)),
            Op::ViewBytes => b.view_bytes(ty, &arg(0)),
            Op::ChangeInterface => b.change_interface(ty, &arg(0)),
            Op::SliceToArrayPointer => b.slice_to_array_pointer(ty, &arg(0)),
            Op::MakeInterface => b.make_interface(ty, &arg(0), storage(instr)),
            Op::MakeClosure(id) => b.make_closure(self.unit.functions[id.index()], &self.values(args), storage(instr)),
            Op::MakeMap => b.make_map(ty, self.values(args).first(), storage(instr)),
            Op::MakeChan => b.make_chan(ty, &arg(0)),
            Op::MakeSlice => b.make_slice(ty, &arg(0), &arg(1), storage(instr)),
            Op::AppendValues => b.append_values(&arg(0), &self.values(&args[1..])),
            Op::AppendFirst => b.append_first(&arg(0), b.deref_unchecked(&arg(1)), &self.values(&args[2..])),
            Op::AppendZeros => b.append_zeros(&arg(0), &arg(1)),
            Op::Slice { low, high, max } => {
                let given = self.values(&args[1..]);
                let mut given = given.iter();
                let bounds = [low, high, max].map(|&present| if present { given.next() } else { None });
                target.map_or_else(|| b.slice(ty, &arg(0), bounds), |array| b.slice_array(ty, array, bounds))
            }
            Op::TypeAssert { asserted, comma_ok: false } => b.type_assert(&arg(0), *asserted),
            Op::TypeAssert { asserted, .. } => return comma_ok_results(b.type_assert_ok(&arg(0), *asserted), true),
            Op::Lookup { comma_ok } => return comma_ok_results(b.lookup(&arg(0), &arg(1)), *comma_ok),
            Op::Recv { comma_ok } => return comma_ok_results(b.recv(&arg(0)), *comma_ok),
            Op::Select { sends, blocking } => {
                let mut operands = self.values(args).into_iter();
                let mut next = || operands.next().expect("each case has its operands");
                let states: Vec<_> =
                    sends.iter().map(|send| SelectState { channel: next(), value: send.then(&mut next) }).collect();
                return Lowered::Tuple(b.select(&states, *blocking));
            }
            Op::Range => return Lowered::Iterator(b.range(&arg(0))),
            Op::Next if let Lowered::Iterator(iterator) = register() => return Lowered::Tuple(b.next(iterator).into()),
            Op::Extract(index) if let Lowered::Tuple(parts) = register() => parts[*index as usize].clone(),
            op => panic!("{op:?} has no result of this form"),
        })
    }

    fn statement(&mut self, instr: &Instr) {
        let args = &instr.args[..];
        match instr.op {
            Op::Store => {
                let place = self.place(&args[0]);
                self.b.store(place, &self.value(&args[1]));
                // Under `debug.SetPanicOnFault` any later access may panic, and recovery then returns this value.
                if self.recovered_results.contains(&args[0]) {
                    self.b.keep_alive(&self.value(&args[0]));
                }
                return;
            }
            Op::EnterDefers => self.recovered_results = args.to_vec(),
            Op::CheckNotNil => return drop(self.non_nil(&args[0])),
            _ => {}
        }
        let (b, arg) = (&self.b, |index: usize| self.value(&args[index]));
        match &instr.op {
            Op::StoreAppended => b.store_appended(b.deref_unchecked(&arg(0)), &arg(1), &arg(2)),
            Op::MapUpdate => b.map_update(&arg(0), &arg(1), &arg(2)),
            Op::Send => b.send(&arg(0), &arg(1)),
            Op::Go(Callee::Value) => b.go(&arg(0)),
            Op::EnterDefers => {
                b.enter_defers();
                if let Some(recover) = self.body.recover {
                    b.set_recover(self.blocks[recover.index()], &self.values(args));
                }
            }
            Op::Defer { callee: Callee::Value, on_parent: false } => b.defer(&arg(0), storage(instr)),
            Op::Defer { callee: Callee::Value, on_parent: true } => b.defer_on(&arg(1), &arg(0)),
            Op::PopDefer => b.pop_defer(),
            Op::LeaveDefers => b.leave_defers(),
            Op::RunDefers => b.run_defers(),
            Op::Jump(target) => b.jump(self.blocks[target.index()]),
            Op::If(yes, no) => b.branch(&arg(0), self.blocks[yes.index()], self.blocks[no.index()]),
            Op::Return if b.is_async() => well_formed(b.co_return(None)),
            Op::Return => b.ret(&self.values(args)),
            Op::Panic => b.panic(&arg(0)),
            Op::PanicRangeState(state) => b.panic_range_state(*state),
            Op::Unreachable => b.unreachable(),
            op => panic!("{op:?} is not a statement, or not one that the passes leave"),
        }
    }

    fn call(&mut self, callee: Callee, instr: &Instr) -> Vec<Expr<'p>> {
        if let Callee::Builtin(builtin) = callee {
            let result = instr.result.map(|_| self.result_type(instr));
            return self.b.builtin_call(builtin, &self.values(&instr.args), result).into_iter().collect();
        }
        let (target, args) = (&instr.args[0], self.values(&instr.args[1..]));
        match (callee, target, self.definitions.op(target)) {
            (Callee::Method(index), ..) => {
                let receiver = self.non_nil(target);
                self.b.imethod(&receiver, index as usize, &args)
            }
            (_, Value::Func(id), _) => {
                let source = self.unit.source.function(*id);
                if let Some(op) = ForeignOp::of(&source.symbol) {
                    return self.foreign_op(&op, &instr.args[1..], &self.types.signature(source.signature).results);
                }
                if let Some(intrinsic) = Intrinsic::of(&source.symbol) {
                    return self.b.intrinsic(intrinsic, self.unit.functions[id.index()], &args);
                }
                // Whoever asks for a collection expects it to free what they have let go of.
                if &*source.symbol == "runtime.GC" {
                    self.b.clear_preserved_registers();
                }
                let call = if source.pragmas.short_assembly { Builder::call_assembly } else { Builder::call_function };
                let results = call(&self.b, self.unit.functions[id.index()], &args);
                if source.pragmas.uintptr_keep_alive {
                    self.keep_converted_pointers_alive(&instr.args[1..]);
                }
                results
            }
            (.., Some(Op::MakeClosure(id))) => {
                self.b.call_closure(self.unit.functions[id.index()], &self.value(target), &args)
            }
            _ => {
                let function = self.non_nil(target);
                self.b.call(&function, &args)
            }
        }
    }

    fn keep_converted_pointers_alive(&self, args: &[Value]) {
        for conversion in
            args.iter().filter_map(|arg| self.definitions.get(arg)).filter(|instr| instr.op == Op::Convert)
        {
            self.b.keep_alive(&self.value(&conversion.args[0]));
        }
    }
}
