//! Atomics, bit operations and the other [`Intrinsic`]s.

use super::Builder;
use crate::ir::Linkage;
use crate::llvm::{Access, Update, Val};
use crate::types::{ScalarKind, TypeId, WORD};
use crate::{AtomicOp, Expr, Extension, Function, Intrinsic, Place};
use llgo_abi::{Arch, cpu};

impl<'p> Builder<'_, 'p> {
    /// Calls an LLVM intrinsic that is overloaded on its first operand.
    pub(super) fn llvm_intrinsic(&self, name: &str, args: &[Val<'p>]) -> Val<'p> {
        let function = self.llvm.intrinsic(&self.package.module, name, &[args[0].ty()]);
        self.ir.call(function.value_type(), function, args)
    }

    /// Assembly, on amd64 in AT&T syntax, without operands, that may read and write any memory.
    pub fn inline_asm(&self, text: &str) {
        let ty = self.llvm.void().function(&[]);
        self.ir.call(ty, ty.assembly(text, "~{memory}"), &[]);
    }

    /// Keeps what `value` points at from being collected, and its contents up to date, until here.
    pub fn keep_alive(&self, value: &Expr<'p>) {
        let ty = self.llvm.void().function(&[self.llvm.ptr()]);
        let scalars = self.types.layout(value.ty).scalars.iter().flatten();
        for (_, &pointer) in scalars.zip(&value.parts).filter(|(scalar, _)| scalar.kind == ScalarKind::Pointer) {
            self.ir.call(ty, ty.assembly("", "r,~{memory}"), &[pointer]);
        }
    }

    /// Updates an integer or pointer with sequential consistency, and returns the old value.
    pub fn atomic(&self, op: AtomicOp, place: Place<'p>, operand: &Expr<'p>) -> Expr<'p> {
        let update = match op {
            AtomicOp::Swap => Update::LLVMAtomicRMWBinOpXchg,
            AtomicOp::Add => Update::LLVMAtomicRMWBinOpAdd,
            AtomicOp::And => Update::LLVMAtomicRMWBinOpAnd,
            AtomicOp::Or => Update::LLVMAtomicRMWBinOpOr,
            AtomicOp::Sub => Update::LLVMAtomicRMWBinOpSub,
            AtomicOp::Nand => Update::LLVMAtomicRMWBinOpNand,
            AtomicOp::Xor => Update::LLVMAtomicRMWBinOpXor,
            AtomicOp::Max => Update::LLVMAtomicRMWBinOpMax,
            AtomicOp::Min => Update::LLVMAtomicRMWBinOpMin,
            AtomicOp::UMax => Update::LLVMAtomicRMWBinOpUMax,
            AtomicOp::UMin => Update::LLVMAtomicRMWBinOpUMin,
        };
        Expr::new(operand.ty, [self.ir.atomic_update(update, place.address, operand.scalar())])
    }

    /// Returns the old value, and whether it swapped.
    pub fn atomic_cmp_xchg(&self, place: Place<'p>, old: &Expr<'p>, new: &Expr<'p>) -> [Expr<'p>; 2] {
        let pair = self.ir.compare_and_swap(place.address, old.scalar(), new.scalar());
        [Expr::new(old.ty, [self.ir.extract(pair, 0)]), Self::bool(self.ir.extract(pair, 1))]
    }

    pub fn atomic_load(&self, place: Place<'p>) -> Expr<'p> {
        let ty = self.package.program.zero(place.ty).scalar().ty();
        Expr::new(place.ty, [self.ir.make_atomic(self.ir.load(ty, place.address))])
    }

    pub fn atomic_store(&self, place: Place<'p>, value: &Expr<'p>) {
        self.ir.make_atomic(self.ir.store(place.address, value.scalar()));
    }

    /// Does what a call of the library's `function` would.
    pub fn intrinsic(&self, intrinsic: Intrinsic, function: Function<'p>, args: &[Expr<'p>]) -> Vec<Expr<'p>> {
        let results = &self.types.signature(function.signature).results;
        let values = self.intrinsic_values(intrinsic, function, args);
        let typed = |(&ty, value): (&TypeId, Val<'p>)| match self.types.integer(ty) {
            Some((bits, _)) => Expr::new(ty, [self.ir.resize(value, bits, false)]),
            None => Expr::new(ty, [value]),
        };
        results.iter().zip(values).map(typed).collect()
    }

    fn intrinsic_values(&self, intrinsic: Intrinsic, function: Function<'p>, args: &[Expr<'p>]) -> Vec<Val<'p>> {
        let (ir, results) = (&self.ir, &self.types.signature(function.signature).results);
        let operand = |index: usize| args[index].scalar();
        let target = |ty| {
            self.check_not_nil(&args[0]);
            Place::new(ty, operand(0))
        };
        vec![match intrinsic {
            Intrinsic::AtomicLoad => self.atomic_load(target(results[0])).scalar(),
            Intrinsic::AtomicStore => {
                self.atomic_store(target(args[1].ty), &args[1]);
                return Vec::new();
            }
            Intrinsic::AtomicCompareAndSwap => self.atomic_cmp_xchg(target(args[1].ty), &args[1], &args[2])[1].scalar(),
            Intrinsic::Atomic(op) => {
                let old = self.atomic(op, target(args[1].ty), &args[1]).scalar();
                if op == AtomicOp::Add { ir.add(old, operand(1)) } else { old }
            }
            Intrinsic::Llvm(name) => self.llvm_intrinsic(name, &args.iter().map(Expr::scalar).collect::<Vec<_>>()),
            Intrinsic::Optional(extension) => self.use_extension(extension, function, args),
            Intrinsic::TrailingZeros => self.llvm_intrinsic("llvm.cttz", &[operand(0), self.llvm.bool(false)]),
            Intrinsic::BitLength => {
                let ty = operand(0).ty();
                ir.sub_exact(
                    ty.int(ty.bits().into()),
                    self.llvm_intrinsic("llvm.ctlz", &[operand(0), self.llvm.bool(false)]),
                )
            }
            Intrinsic::RotateLeft => {
                let count = ir.resize(operand(1), operand(0).ty().bits(), false);
                self.llvm_intrinsic("llvm.fshl", &[operand(0), operand(0), count])
            }
            Intrinsic::WideMultiply => {
                let bits = operand(0).ty().bits();
                let product =
                    ir.mul_exact(ir.resize(operand(0), 2 * bits, false), ir.resize(operand(1), 2 * bits, false));
                return vec![ir.lshr(product, product.ty().int(bits.into())), product];
            }
            Intrinsic::AddWithCarry => return self.carry_chain("llvm.uadd.with.overflow", args),
            Intrinsic::SubtractWithBorrow => return self.carry_chain("llvm.usub.with.overflow", args),
            Intrinsic::BoolToInt => operand(0),
            Intrinsic::KeepAlive => {
                self.keep_alive(&args[0]);
                return Vec::new();
            }
            Intrinsic::Escape => return Vec::new(),
            Intrinsic::FunctionAddress => ir.address_of(self.load_word(args[0].parts[1], 0)),
            Intrinsic::CallerPc => ir.address_of(self.load_word(self.return_address_slot(), 0)),
            Intrinsic::CallerSp => ir.add(ir.address_of(self.return_address_slot()), self.word(WORD)),
        }]
    }

    fn use_extension(&self, extension: Extension, fallback: Function<'p>, args: &[Expr<'p>]) -> Val<'p> {
        let widened = |arg: &Expr<'p>| if self.types.is_float(arg.ty) { arg.scalar() } else { self.widen(arg) };
        let operands: Vec<_> = args.iter().map(widened).collect();
        let target = self.package.program.target();
        let (name, least_level) = match extension {
            Extension::OnesCount => ("llvm.ctpop", 2),
            Extension::FusedMultiplyAdd => ("llvm.fma", 3),
            Extension::Round(direction) => {
                (["llvm.roundeven", "llvm.floor", "llvm.ceil", "llvm.trunc"][direction as usize], 2)
            }
        };
        if target.arch == Arch::Arm64 || target.level >= least_level {
            return self.llvm_intrinsic(name, &operands);
        }
        let (feature, text, constraints, portable) = match extension {
            Extension::OnesCount => (cpu::AVX2, "popcnt $0, $0".into(), "=r,0,~{flags}", Some(name)),
            Extension::FusedMultiplyAdd => (cpu::FMA, "vfmadd231sd $2, $1, $0".into(), "=x,x,x,0", None),
            Extension::Round(direction) => (cpu::AVX2, format!("roundsd $${direction}, $0, $0"), "=x,0", None),
        };
        let instruction = || {
            let ty = operands[0].ty().function(&operands.iter().map(|operand| operand.ty()).collect::<Vec<_>>());
            let call = self.ir.call(ty, ty.assembly(&text, constraints), &operands);
            call.add_attrs(&[self.llvm.memory_attr(Access::None, Access::None, Access::None)]);
            [call]
        };
        // Inline code is better than a call even where it never runs, since it leaves the registers alone.
        let without = || match portable {
            Some(name) => [self.llvm_intrinsic(name, &operands)],
            None => [self.call_function(fallback, args)[0].scalar()],
        };
        if portable.is_some() && operands[0].is_constant() {
            return without()[0];
        }
        let features = self.package.new_var("runtime.cpuFeatures", TypeId::UINT8, Linkage::Imported);
        let features = self.load(features.place()).scalar();
        self.llvm.annotate(features, "invariant.load", self.llvm.meta_node(&[]));
        let is_present = self.ir.is_nonzero(self.ir.and(features, features.ty().int(feature.into())));
        self.choose(is_present, Some(true), instruction, without)[0]
    }

    fn return_address_slot(&self) -> Val<'p> {
        let slot = self.llvm.intrinsic(&self.package.module, "llvm.addressofreturnaddress", &[self.llvm.ptr()]);
        self.ir.call(slot.value_type(), slot, &[])
    }

    /// The form in which LLVM recognises an addition or subtraction with carry.
    fn carry_chain(&self, step: &str, args: &[Expr<'p>]) -> Vec<Val<'p>> {
        let ir = &self.ir;
        let carry = ir.resize(ir.is_nonzero(args[2].scalar()), args[2].scalar().ty().bits(), false);
        let first = self.llvm_intrinsic(step, &[args[0].scalar(), args[1].scalar()]);
        let second = self.llvm_intrinsic(step, &[ir.extract(first, 0), carry]);
        vec![ir.extract(second, 0), ir.or(ir.extract(first, 1), ir.extract(second, 1))]
    }
}
