//! Calls between Go and C.
//!
//! The two run on different stacks, so a call goes through a *frame* that holds the function, the arguments and the
//! result. The runtime changes stacks, and a *shim* on C's side moves the values between the frame and the registers.

use super::Builder;
use crate::c_abi::{Form, Member, Piece, Placement, Registers};
use crate::ir::Linkage;
use crate::llvm::{Emitter, Llvm, Opcode, Ty, Val};
use crate::types::{TypeId, WORD};
use crate::{Expr, Function, Package, Place, Storage};
use llgo_abi::{Arch, RuntimeFn};

const SHIM_MARK: &str = "runs-on-c-stack";
/// cgo's own way into Go: `(Go function of one pointer, that pointer)`.
const CALL_GO: &str = "crosscall2";

#[derive(Clone, Copy)]
pub enum CFunction<'a, 'p> {
    Symbol(&'a str),
    Pointer(&'a Expr<'p>),
}

/// Such a function has no stack check, and is no Go code to the runtime.
pub fn runs_on_c_stack(function: Val) -> bool {
    function.has_string_attr(SHIM_MARK)
}

/// One signature's frame, and how C passes it.
struct Crossing<'p> {
    llvm: Llvm<'p>,
    /// A tuple of the function, each argument, and a tuple of the results.
    frame: TypeId,
    placement: Placement,
}

impl<'p> Crossing<'p> {
    fn new(package: &Package<'p>, params: &[TypeId], fixed: usize, results: &[TypeId]) -> Self {
        let types = package.types;
        let frame = types.tuple(&[&[TypeId::UNSAFE_POINTER], params, &[types.tuple(results)]].concat());
        let member = |index: usize| {
            let (ty, offset) = types.member(frame, index as u64);
            Member { ty, offset }
        };
        let arguments: Vec<_> = (1..=params.len()).map(member).collect();
        // A narrow integer is extended as such, where a struct of one would not be.
        let mut result = member(params.len() + 1);
        result.ty = if let [only] = results { *only } else { result.ty };
        let placement = Placement::new(types, package.program.target(), &arguments, fixed, result);
        Self { llvm: package.llvm, frame, placement }
    }

    fn register_types(&self, registers: &Registers) -> Vec<Ty<'p>> {
        let integers = std::iter::repeat_n(self.llvm.int(64), registers.integers.len());
        integers.chain(std::iter::repeat_n(self.llvm.float(64), registers.floats.len())).collect()
    }

    fn result_type(&self) -> Ty<'p> {
        self.llvm.returning(&self.register_types(&self.placement.result))
    }

    /// The room for the result, the registers, and an image of the stack.
    fn param_types(&self) -> Vec<Ty<'p>> {
        let room = self.placement.result_in_memory.map(|_| self.llvm.ptr());
        let stack = (self.placement.stack_bytes > 0).then(|| self.llvm.ptr());
        room.into_iter().chain(self.register_types(&self.placement.arguments)).chain(stack).collect()
    }

    /// Marks a function or a call.
    fn describe_params(&self, target: Val<'p>) {
        let llvm = self.llvm;
        if let Some(result) = self.placement.result_in_memory {
            target.add_param_attr(0, llvm.type_attr("sret", llvm.bytes(result.bytes)));
        }
        if self.placement.stack_bytes > 0 {
            let last = self.param_types().len() - 1;
            target.add_param_attr(last, llvm.type_attr("byval", llvm.bytes(self.placement.stack_bytes)));
            target.add_param_attr(last, llvm.int_attr("align", WORD));
        }
    }

    fn load(&self, ir: &Emitter<'p>, frame: Val<'p>, piece: Piece) -> Val<'p> {
        let address = ir.offset(frame, piece.offset);
        let load = |signed| ir.resize(ir.load(self.llvm.int(piece.bytes as u32 * 8), address).set_align(1), 64, signed);
        match piece.form {
            Form::Address => ir.address_of(address),
            Form::Extended { signed } => load(signed),
            Form::Bytes => load(false),
        }
    }

    fn store(&self, ir: &Emitter<'p>, frame: Val<'p>, piece: Piece, word: Val<'p>) {
        let address = ir.offset(frame, piece.offset);
        if piece.form == Form::Address {
            ir.memmove(address, ir.cast(Opcode::LLVMIntToPtr, word, self.llvm.ptr()), self.llvm.word(piece.bytes));
        } else {
            ir.store(address, ir.resize(word, piece.bytes as u32 * 8, false)).set_align(1);
        }
    }

    fn load_registers(&self, ir: &Emitter<'p>, frame: Val<'p>, registers: &Registers) -> Vec<Val<'p>> {
        let pieces = registers.integers.iter().chain(&registers.floats).zip(self.register_types(registers));
        pieces.map(|(&piece, ty)| ir.cast(Opcode::LLVMBitCast, self.load(ir, frame, piece), ty)).collect()
    }

    fn store_registers(&self, ir: &Emitter<'p>, frame: Val<'p>, registers: &Registers, values: &[Val<'p>]) {
        for (&piece, &value) in registers.integers.iter().chain(&registers.floats).zip(values) {
            self.store(ir, frame, piece, ir.cast(Opcode::LLVMBitCast, value, self.llvm.int(64)));
        }
    }

    fn call(&self, ir: &Emitter<'p>, frame: Val<'p>, function: Val<'p>, arch: Arch) {
        let (llvm, placement) = (self.llvm, &self.placement);
        let mut args = Vec::from_iter(placement.result_in_memory.map(|result| ir.offset(frame, result.offset)));
        args.extend(self.load_registers(ir, frame, &placement.arguments));
        if placement.stack_bytes > 0 {
            let stack = ir.alloca(placement.stack_bytes, WORD);
            for &(at, piece) in &placement.stack {
                match piece.form {
                    Form::Bytes => {
                        ir.memmove(ir.offset(stack, at), ir.offset(frame, piece.offset), llvm.word(piece.bytes));
                    }
                    _ => _ = ir.store(ir.offset(stack, at), self.load(ir, frame, piece)),
                }
            }
            args.push(stack);
        }
        // On amd64 a variadic callee must be told how many floats there are, which harms no other.
        let make_type = if arch == Arch::Amd64 { Ty::variadic_function } else { Ty::function };
        let call = ir.call(make_type(self.result_type(), &self.param_types()), function, &args);
        self.describe_params(call);
        call.add_attrs(&[llvm.attr("nobuiltin")]);
        let results = ir.results(call, self.register_types(&placement.result).len());
        self.store_registers(ir, frame, &placement.result, &results);
    }

    /// The reverse of [`Self::call`], with `run` in the middle.
    fn receive(&self, ir: &Emitter<'p>, frame: Val<'p>, params: &[Val<'p>], run: impl FnOnce()) {
        let (llvm, placement) = (self.llvm, &self.placement);
        let registers = &params[placement.result_in_memory.iter().len()..];
        self.store_registers(ir, frame, &placement.arguments, registers);
        for &(at, piece) in &placement.stack {
            let source = ir.offset(params[self.param_types().len() - 1], at);
            match piece.form {
                Form::Address => self.store(ir, frame, piece, ir.load(llvm.int(64), source)),
                _ => ir.memmove(ir.offset(frame, piece.offset), source, llvm.word(piece.bytes)),
            }
        }
        run();
        if let Some(result) = placement.result_in_memory {
            ir.memmove(params[0], ir.offset(frame, result.offset), llvm.word(result.bytes));
        }
        ir.ret(&self.load_registers(ir, frame, &placement.result));
    }
}

impl<'p> Package<'p> {
    /// The address of a C function, of whatever type.
    pub(crate) fn c_symbol(&self, symbol: &str) -> Val<'p> {
        let declare = || self.llvm.add_function(&self.module, symbol, self.llvm.void().function(&[]));
        self.llvm.find(&self.module, symbol).unwrap_or_else(declare)
    }

    /// The same as an `unsafe.Pointer`.
    pub fn c_function_address(&self, symbol: &str) -> Expr<'p> {
        Expr::new(TypeId::UNSAFE_POINTER, [self.c_symbol(symbol)])
    }

    /// Has `build` define the shim, unless that has been done.
    fn shim(&self, symbol: &str, ty: Ty<'p>, linkage: Linkage, build: impl FnOnce(Val<'p>, &Emitter<'p>)) -> Val<'p> {
        let llvm = self.llvm;
        llvm.find(&self.module, symbol).unwrap_or_else(|| {
            let (shim, ir) = (llvm.add_function(&self.module, symbol, ty), Emitter::new(llvm));
            self.define(shim, linkage, ".text");
            shim.add_attrs(&[llvm.attr("nounwind"), llvm.string_attr(SHIM_MARK, "")]);
            ir.move_to(llvm.append_block(shim, c"entry"));
            build(shim, &ir);
            shim
        })
    }

    /// A C function that calls `callee`, or without one the func value in the closure register.
    fn c_entry(&self, symbol: &str, signature: TypeId, callee: Option<Function<'p>>) -> Val<'p> {
        let (llvm, types) = (self.llvm, self.types);
        let (params, results) = (&types.signature(signature).params, &types.signature(signature).results);
        let crossing = Crossing::new(self, params, params.len(), results);
        let go_side = self.go_side(signature, crossing.frame);
        let mut param_types = crossing.param_types();
        param_types.extend(callee.is_none().then(|| llvm.ptr()));
        let linkage = if callee.is_some() { Linkage::Exported } else { Linkage::Shared };
        self.shim(symbol, crossing.result_type().function(&param_types), linkage, |shim, ir| {
            crossing.describe_params(shim);
            let function = callee.map(|callee| self.func_value(callee).scalar()).unwrap_or_else(|| {
                shim.add_param_attr(param_types.len() - 1, llvm.attr("nest"));
                shim.params()[param_types.len() - 1]
            });
            let frame = ir.alloca(types.size_of(crossing.frame), WORD);
            ir.store(frame, function);
            let call_go = llvm.void().function(&[llvm.ptr(); 2]);
            let run = || _ = ir.call(call_go, self.c_symbol(CALL_GO), &[go_side.value, frame]);
            crossing.receive(ir, frame, &shim.params(), run);
        })
    }

    /// A Go function that makes the call which a frame describes.
    fn go_side(&self, signature: TypeId, frame: TypeId) -> Function<'p> {
        let types = self.types;
        let symbol = format!("callback:{}", types.symbol(types.underlying(signature)));
        let function = self.new_func(&symbol, types.func(&[TypeId::UNSAFE_POINTER], &[]), &[]);
        if !function.has_body() {
            let b = function.make_body(self, Linkage::Shared);
            let (frame, count) = (Place::new(frame, b.param(0).scalar()), types.signature(signature).params.len());
            let values: Vec<_> = (0..=count).map(|index| b.load(b.field_addr(frame, index))).collect();
            for (index, result) in b.call(&values[0].retyped(signature), &values[1..]).iter().enumerate() {
                b.store(b.field_addr(b.field_addr(frame, count + 1), index), result);
            }
            b.ret(&[]);
        }
        function
    }

    /// Defines the C function `symbol`, which calls `function`. Nothing may have referred to it yet.
    pub fn export_to_c(&self, symbol: &str, function: Function<'p>) {
        self.c_entry(symbol, function.signature, Some(function));
    }
}

impl<'p> Builder<'_, 'p> {
    /// Calls C. Arguments after the first `fixed` are variadic. Several results come back as a struct.
    pub fn call_c(
        &self,
        callee: CFunction<'_, 'p>,
        args: &[Expr<'p>],
        fixed: usize,
        results: &[TypeId],
    ) -> Vec<Expr<'p>> {
        let (package, llvm, types) = (self.package, self.llvm, self.types);
        let promote = |(index, arg): (usize, &Expr<'p>)| match types.underlying(arg.ty) {
            TypeId::FLOAT32 if index >= fixed => self.convert(TypeId::FLOAT64, arg, Storage::Stack),
            _ => arg.clone(),
        };
        let args: Vec<_> = args.iter().enumerate().map(promote).collect();
        let params: Vec<_> = args.iter().map(|arg| arg.ty).collect();
        let crossing = Crossing::new(package, &params, fixed, results);
        let frame = self.alloca(crossing.frame);
        let name = match callee {
            CFunction::Symbol(symbol) => symbol,
            CFunction::Pointer(pointer) => {
                self.store(self.field_addr(frame, 0), pointer);
                ""
            }
        };
        // Python's lock belongs to a thread, which programs written for llgo expect to stay the same.
        if name.starts_with("Py") {
            self.runtime(RuntimeFn::KeepThread, &[]);
        }
        args.iter().enumerate().for_each(|(index, arg)| self.store(self.field_addr(frame, index + 1), arg));

        let symbol = format!("callC:{name}:{fixed}:{}", types.symbol(types.func(&params, results)));
        let shim = package.shim(&symbol, llvm.void().function(&[llvm.ptr()]), Linkage::Shared, |shim, ir| {
            let frame = shim.params()[0];
            let function = if name.is_empty() { ir.load(llvm.ptr(), frame) } else { package.c_symbol(name) };
            crossing.call(ir, frame, function, package.program.target().arch);
            ir.ret(&[]);
        });
        self.runtime(RuntimeFn::CallC, &[shim, frame.address]);
        let returned = self.field_addr(frame, args.len() + 1);
        (0..results.len()).map(|index| self.borrow(self.field_addr(returned, index))).collect()
    }

    /// A C function pointer, as an `unsafe.Pointer`, that calls a func value. Panics if that has captured variables.
    pub fn function_for_c(&self, function: &Expr<'p>) -> Expr<'p> {
        let symbol = format!("entry:{}", self.types.symbol(self.types.underlying(function.ty)));
        let entry = self.package.c_entry(&symbol, function.ty, None);
        Expr::new(TypeId::UNSAFE_POINTER, [self.runtime(RuntimeFn::FunctionForC, &[function.scalar(), entry])])
    }
}
