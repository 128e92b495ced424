//! Calls, closures and builtins. A func value points at its code address and its free variables.

use super::{Builder, Storage};
use crate::convention::Convention;
use crate::emit::RESULT_POINTERS;
use crate::ir::{BinOp, Builtin};
use crate::llvm::{Attr, Val};
use crate::types::{TypeId, TypeKind};
use crate::{Expr, Function, runtime_fn};
use llgo_abi::RuntimeFn;

impl<'p> Builder<'_, 'p> {
    pub(crate) fn runtime(&self, function: RuntimeFn, args: &[Val<'p>]) -> Val<'p> {
        let call =
            self.ir.call(runtime_fn::function_type(self.llvm, function), self.package.runtime_fn(function), args);
        runtime_fn::apply_convention(self.llvm, function, call);
        call
    }

    pub(super) fn runtime_pair(&self, function: RuntimeFn, args: &[Val<'p>]) -> [Val<'p>; 2] {
        let call = self.runtime(function, args);
        [0, 1].map(|index| self.ir.extract(call, index))
    }

    pub(super) fn call_code(
        &self,
        ty: TypeId,
        code: Val<'p>,
        context: Option<Val<'p>>,
        args: &[Expr<'p>],
    ) -> Vec<Expr<'p>> {
        self.call_with_attrs(ty, code, context, args, &[])
    }

    pub(super) fn call_with_attrs(
        &self,
        ty: TypeId,
        code: Val<'p>,
        context: Option<Val<'p>>,
        args: &[Expr<'p>],
        attrs: &[Attr<'p>],
    ) -> Vec<Expr<'p>> {
        let convention = Convention::new(self.package.program, ty, context.is_some());
        let results = convention.results_in_memory.then(|| self.alloca(convention.results));
        let mut operands: Vec<_> = results.iter().map(|place| place.address).collect();
        for arg in args {
            match self.types.in_memory(arg.ty) {
                true => operands.push(self.spill(arg).address),
                false => operands.extend(&arg.parts),
            }
        }
        operands.extend(context);
        let call = self.ir.call(convention.function_type, code, &operands);
        convention.apply(call);
        call.add_attrs(attrs);
        call.add_attrs(&[self.llvm.attr("nomerge")]);
        if let Some(mask) = results.and_then(|place| self.types.pointer_mask(place.ty).first().copied()) {
            call.add_attrs(&[self.llvm.string_attr(RESULT_POINTERS, &mask.to_string())]);
        }

        let tuple = results.map(|place| self.borrow(place)).unwrap_or_else(|| {
            let count = self.types.layout(convention.results).scalars.as_ref().map_or(0, Vec::len);
            Expr::new(convention.results, self.ir.results(call, count))
        });
        (0..self.types.member_count(tuple.ty) as usize).map(|index| self.field(&tuple, index)).collect()
    }

    /// Calls a function without free variables, and returns its results.
    pub fn call_function(&self, function: Function<'p>, args: &[Expr<'p>]) -> Vec<Expr<'p>> {
        self.call_code(function.signature, function.value, None, args)
    }

    /// Calls a func value that is known not to be nil: see [`Builder::check_not_nil`].
    pub fn call(&self, callee: &Expr<'p>, args: &[Expr<'p>]) -> Vec<Expr<'p>> {
        self.call_code(callee.ty, self.load_word(callee.scalar(), 0), Some(callee.scalar()), args)
    }

    /// Calls a func value that is known to be a closure of `function`.
    pub fn call_closure(&self, function: Function<'p>, closure: &Expr<'p>, args: &[Expr<'p>]) -> Vec<Expr<'p>> {
        self.call_code(function.signature, function.value, function.closure.map(|_| closure.scalar()), args)
    }

    /// A func value that holds copies of `bindings`, for [`Builder::free_var`].
    pub fn make_closure(&self, function: Function<'p>, bindings: &[Expr<'p>], storage: Storage) -> Expr<'p> {
        let Some(layout) = function.closure else { return self.package.func_value(function) };
        let closure = self.alloc_unzeroed(layout, storage);
        self.store_word(closure.address, 0, function.value);
        for (index, binding) in bindings.iter().enumerate() {
            self.store(self.field_addr(closure, index + 1), binding);
        }
        closure.pointer(function.signature)
    }

    /// Calls a builtin. `result` is the type of its result, if it has one.
    pub fn builtin_call(&self, builtin: Builtin, args: &[Expr<'p>], result: Option<TypeId>) -> Option<Expr<'p>> {
        match (builtin, args) {
            (Builtin::Clear, [slice]) if matches!(self.types.structure(slice.ty), TypeKind::Slice(_)) => {
                self.clear_elements(self.types.elem(slice.ty), slice.parts[0], slice.parts[1]);
            }
            (Builtin::Clear, [map]) => self.map_clear(map),
            (Builtin::Close, [channel]) => _ = self.runtime(RuntimeFn::ChanClose, &[channel.scalar()]),
            (Builtin::Delete, [map, key]) => self.map_delete(map, key),
            (Builtin::Panic, [value]) => _ = self.runtime(RuntimeFn::Panic, &value.parts),
            (Builtin::Print | Builtin::Println, _) => self.print(args, builtin == Builtin::Println),
            _ => {
                let value = self.builtin_value(builtin, args, result);
                return result.map(|ty| value.retyped(ty));
            }
        }
        None
    }

    fn builtin_value(&self, builtin: Builtin, args: &[Expr<'p>], result: Option<TypeId>) -> Expr<'p> {
        let ty = || result.expect("the builtin has a result");
        match (builtin, args) {
            (Builtin::Append, [slice]) => slice.clone(),
            (Builtin::Append, [slice, more]) => self.append(slice, more),
            (Builtin::Copy, [to, from]) => self.copy(to, from),
            (Builtin::Len | Builtin::Cap, [x]) => self.len_or_cap(builtin == Builtin::Len, x),
            (Builtin::Complex, [real, imaginary]) => Expr::new(ty(), [real.scalar(), imaginary.scalar()]),
            (Builtin::Real | Builtin::UnsafeSliceData | Builtin::UnsafeStringData, [x]) => {
                Expr::new(ty(), [x.parts[0]])
            }
            (Builtin::Imag, [x]) => Expr::new(ty(), [x.parts[1]]),
            (Builtin::Min | Builtin::Max, [first, rest @ ..]) => {
                let op = if builtin == Builtin::Min { BinOp::Lt } else { BinOp::Gt };
                rest.iter().fold(first.clone(), |best, next| self.extreme(op, &best, next))
            }
            (Builtin::Recover, []) => self.recover(),
            (Builtin::UnsafeAdd, [pointer, bytes]) => self.advance(pointer, bytes),
            (Builtin::UnsafeSlice | Builtin::UnsafeString, [pointer, length]) => {
                self.unsafe_slice(ty(), pointer, length)
            }
            (Builtin::WrapNilCheck, [pointer, type_name, method]) => {
                let names = [type_name.data_and_len(), method.data_and_len()].concat();
                self.check(self.ir.is_nonzero(pointer.scalar()), c"nil", RuntimeFn::PanicNilReceiver, &names);
                pointer.clone()
            }
            (Builtin::DeferStack, []) => Expr::new(TypeId::UNSAFE_POINTER, [self.defer_frame()]),
            _ => panic!("{builtin:?} does not take {} operands", args.len()),
        }
    }

    fn len_or_cap(&self, is_len: bool, x: &Expr<'p>) -> Expr<'p> {
        Self::int(match self.types.structure(x.ty) {
            TypeKind::Map(..) => return self.map_len(x),
            TypeKind::Chan(..) => self.runtime(if is_len { RuntimeFn::ChanLen } else { RuntimeFn::ChanCap }, &x.parts),
            TypeKind::Array(_, length) => self.word(*length),
            TypeKind::Pointer(array) => self.word(self.types.member_count(*array)),
            _ => x.parts[if is_len { 1 } else { 2 }],
        })
    }
}
