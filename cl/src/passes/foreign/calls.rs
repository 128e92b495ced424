//! Calls of C and Python.

use super::{Binding, Outcome, Rewriter};
use llgo_ssa::Builder;
use llgo_ssa::ir::{Callee, ForeignOp, Instr, Op, Value};
use llgo_ssa::types::TypeId;
use std::sync::Arc;

impl Rewriter<'_, '_> {
    pub fn instr(&mut self, instr: Instr) -> Outcome {
        match (&instr.op, instr.args.first()) {
            (Op::Call(Callee::Value) | Op::Go(Callee::Value) | Op::Defer { callee: Callee::Value, .. }, _) => {
                self.call(instr)?
            }
            (Op::Load, Some(&Value::Global(id)))
                if let Some(Binding::Python(module, name)) =
                    Binding::of(&self.binder.package.globals[id.index()].symbol) =>
            {
                self.binder.needs_python = true;
                self.perform(ForeignOp::PythonAttribute(module, name), Vec::new(), instr.result);
            }
            _ => self.convert_function_pointers(instr),
        }
        Ok(())
    }

    fn call(&mut self, mut instr: Instr) -> Outcome {
        let callee = instr.args[0].clone();
        let signature = self.types().signature(self.ty(&callee));
        let is_variadic = signature.variadic
            && self.types().is_interface(self.types().elem(signature.params[signature.params.len() - 1]));
        let count = signature.params.len();
        let binding = callee.func().and_then(|id| self.binder.bound.get(&id)).cloned();
        let pointer = self.as_c_pointer(&callee);
        let is_later = instr.op != Op::Call(Callee::Value);
        // What is deferred or started calls a bound function's own body, unless that could not unpack the arguments.
        if pointer.is_none()
            && (binding.is_none() || is_later && !(is_variadic && matches!(binding, Some(Binding::C(_)))))
        {
            self.output.push(instr);
            return Ok(());
        }
        self.subject =
            callee.func().map_or("a C function pointer".into(), |id| self.binder.package.function(id).name.clone());
        let mut args: Vec<_> = instr.args.drain(..=count).skip(1).collect();
        if is_variadic {
            let list = args.remove(count - 1);
            args.extend(
                self.lists
                    .unpack(&list, true)
                    .ok_or("takes its variadic arguments only one by one, and none of them an interface")?,
            );
        }
        match binding {
            Some(Binding::Intrinsic(name)) => self.intrinsic(&name, args, instr.result)?,
            Some(Binding::Python(module, name)) => self.call_python(module, name, args, instr.result)?,
            Some(Binding::C(symbol)) => self.call_c(Some(symbol), None, args, count - usize::from(is_variadic), instr),
            None => self.call_c(None, pointer, args, count - usize::from(is_variadic), instr),
        }
        Ok(())
    }

    /// `instr` has lost its callee and arguments.
    fn call_c(
        &mut self,
        symbol: Option<Arc<str>>,
        pointer: Option<Value>,
        args: Vec<Value>,
        fixed: usize,
        instr: Instr,
    ) {
        self.binder.needs_python |=
            symbol.as_ref().is_some_and(|symbol| symbol.starts_with("Py") && !symbol.starts_with("Py_"));
        let args = pointer.into_iter().chain(args.into_iter().map(|arg| self.for_c(arg)).collect::<Vec<_>>()).collect();
        let operands = self.operands(ForeignOp::CallC { symbol, fixed: fixed as u32 }.symbol(), args, instr.result);
        self.emit_from_c(Instr { args: [operands, instr.args].concat(), ..instr });
    }

    fn call_python(
        &mut self,
        module: Arc<str>,
        name: Arc<str>,
        args: Vec<Value>,
        result: Option<llgo_ssa::ir::Reg>,
    ) -> Outcome {
        let is_slice =
            |arg: &Value| matches!(self.types().structure(self.ty(arg)), llgo_ssa::types::TypeKind::Slice(_));
        let (op, args) = match args.split_last().filter(|(last, _)| is_slice(last)) {
            Some((last, others)) if let Some(rest) = self.lists.unpack(last, false) => {
                (ForeignOp::PythonCall, [others, &rest].concat())
            }
            Some((_, [])) => (ForeignOp::PythonCallSlice, args),
            _ => (ForeignOp::PythonCall, args),
        };
        self.check_python_values(if op == ForeignOp::PythonCall { &args } else { &[] }, result)?;
        let function = self.obtain(ForeignOp::PythonAttribute(module, name), Vec::new(), TypeId::UNSAFE_POINTER);
        self.perform(op, [vec![function], args].concat(), result);
        Ok(())
    }

    pub fn check_python_values(&mut self, values: &[Value], result: Option<llgo_ssa::ir::Reg>) -> Outcome {
        self.binder.needs_python = true;
        if result.is_some_and(|result| !self.is_pointer(self.body.registers[result.index()])) {
            return Err("must return a pointer to a Python object".into());
        }
        let unfit = values.iter().map(|value| self.ty(value)).find(|&ty| !Builder::has_py_val(self.types(), ty));
        unfit.map_or(Ok(()), |ty| {
            Err(format!("cannot make a Python object of a value of type {}", self.types().display(ty)))
        })
    }
}
