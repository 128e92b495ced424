//! The operations into which `passes::foreign` turns uses of C and Python.

use super::function::Lowering;
use llgo_ssa::ir::{ForeignOp, Value};
use llgo_ssa::types::TypeId;
use llgo_ssa::{CFunction, Expr};

impl<'p> Lowering<'_, 'p> {
    pub fn foreign_op(&mut self, op: &ForeignOp, operands: &[Value], results: &[TypeId]) -> Vec<Expr<'p>> {
        let is_atomic = matches!(
            op,
            ForeignOp::AtomicLoad | ForeignOp::AtomicStore | ForeignOp::AtomicCompareAndSwap | ForeignOp::Atomic(_)
        );
        let place = is_atomic.then(|| self.place(&operands[0]));
        let pointer = matches!(op, ForeignOp::CallC { symbol: None, .. }).then(|| self.non_nil(&operands[0]));
        let (b, args, place) = (&self.b, self.values(operands), || place.expect("the operation is atomic"));
        let values = match op {
            ForeignOp::CallC { symbol, fixed } => {
                let by_pointer =
                    || CFunction::Pointer(pointer.as_ref().expect("a call without a symbol has a pointer"));
                let callee = symbol.as_deref().map_or_else(by_pointer, CFunction::Symbol);
                b.call_c(callee, &args[pointer.iter().len()..], *fixed as usize, results)
            }
            ForeignOp::AddressOf(symbol) => vec![self.unit.package.c_function_address(symbol)],
            ForeignOp::FunctionForC => vec![b.function_for_c(&args[0])],
            ForeignOp::AtomicLoad => vec![b.atomic_load(place())],
            ForeignOp::AtomicStore => {
                b.atomic_store(place(), &args[1]);
                Vec::new()
            }
            ForeignOp::AtomicCompareAndSwap => b.atomic_cmp_xchg(place(), &args[1], &args[2]).into(),
            ForeignOp::Atomic(op) => vec![b.atomic(*op, place(), &args[1])],
            ForeignOp::JumpBuffer => vec![b.jump_buffer()],
            ForeignOp::SetJump => vec![b.set_jump(&args[0])],
            ForeignOp::StartPython(module) => {
                b.py_initialize();
                module.iter().map(|module| b.py_import_mod(module)).collect()
            }
            ForeignOp::PythonAttribute(module, name) => vec![b.py_load_mod_sym(module, name)],
            ForeignOp::PythonCall => {
                vec![b.py_call(&args[0], &args[1..].iter().map(|arg| b.py_val(arg)).collect::<Vec<_>>())]
            }
            ForeignOp::PythonCallSlice => vec![b.py_call_slice(&args[0], &args[1])],
            ForeignOp::PythonValue => vec![b.py_val(&args[0])],
            ForeignOp::PythonList => vec![b.py_list(&args)],
            ForeignOp::PythonTuple => vec![b.py_tuple(&args)],
        };
        values.iter().zip(results).map(|(value, &ty)| b.change_type(ty, value)).collect()
    }
}
