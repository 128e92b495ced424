//! Instructions. Those on constants fold as they are built.

use super::{Block, Llvm, Location, Ty, Val, raw_array};
use inkwell::builder::Builder;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::LLVMInstructionGetDebugLoc;
use inkwell::llvm_sys::prelude::LLVMBuilderRef;
use inkwell::llvm_sys::{LLVMGEPFlagInBounds, LLVMGEPFlagNUW};
use std::ffi::c_char;

pub use inkwell::llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMAtomicRMWBinOp as Update, LLVMIntPredicate as IntCompare, LLVMOpcode as Opcode,
    LLVMRealPredicate as RealCompare,
};

const NAMELESS: *const c_char = c"".as_ptr();
const SEQUENTIAL: Ordering = Ordering::LLVMAtomicOrderingSequentiallyConsistent;

pub struct Emitter<'p> {
    builder: Builder<'p>,
    llvm: Llvm<'p>,
}

macro_rules! binary_operations {
    ($($name:ident $build:ident),*) => {$(
        pub fn $name(&self, x: Val<'p>, y: Val<'p>) -> Val<'p> {
            Val::new(unsafe { $build(self.raw(), x.0, y.0, NAMELESS) })
        }
    )*};
}

macro_rules! comparisons {
    ($($name:ident $predicate:ident),*) => {$(
        pub fn $name(&self, x: Val<'p>, y: Val<'p>) -> Val<'p> {
            self.compare(IntCompare::$predicate, x, y)
        }
    )*};
}

impl<'p> Emitter<'p> {
    pub fn new(llvm: Llvm<'p>) -> Self {
        Self { builder: llvm.0.create_builder(), llvm }
    }

    fn raw(&self) -> LLVMBuilderRef {
        self.builder.as_mut_ptr()
    }

    /// Goes on at the end of `block`, but before its terminator if it has one.
    pub fn move_to(&self, block: Block<'p>) {
        match block.terminator() {
            Some(terminator) => unsafe { LLVMPositionBuilder(self.raw(), block.0, terminator.0) },
            None => unsafe { LLVMPositionBuilderAtEnd(self.raw(), block.0) },
        }
    }

    pub fn move_to_start(&self, block: Block<'p>) {
        match block.instructions().next() {
            Some(first) => unsafe { LLVMPositionBuilder(self.raw(), block.0, first.0) },
            None => self.move_to(block),
        }
    }

    /// Moves `instrs` to just after `anchor`, which does not end its block, and goes on after them at its location.
    pub fn move_after(&self, anchor: Val<'p>, instrs: &[Val<'p>]) {
        unsafe {
            instrs.iter().for_each(|instr| LLVMInstructionRemoveFromParent(instr.0));
            LLVMPositionBuilderBefore(self.raw(), LLVMGetNextInstruction(anchor.0));
            LLVMSetCurrentDebugLocation2(self.raw(), LLVMInstructionGetDebugLoc(anchor.0));
            instrs.iter().for_each(|instr| LLVMInsertIntoBuilder(self.raw(), instr.0));
        }
    }

    pub fn block(&self) -> Block<'p> {
        Block::new(unsafe { LLVMGetInsertBlock(self.raw()) })
    }

    pub fn set_location(&self, location: Location<'p>) {
        unsafe { LLVMSetCurrentDebugLocation2(self.raw(), location.0.0) };
    }

    binary_operations! {
        add LLVMBuildAdd, sub LLVMBuildSub, mul LLVMBuildMul, and LLVMBuildAnd, or LLVMBuildOr, xor LLVMBuildXor,
        add_exact LLVMBuildNUWAdd, sub_exact LLVMBuildNUWSub, mul_exact LLVMBuildNUWMul,
        shl LLVMBuildShl, lshr LLVMBuildLShr, ashr LLVMBuildAShr,
        fadd LLVMBuildFAdd, fsub LLVMBuildFSub, fmul LLVMBuildFMul
    }

    comparisons!(eq LLVMIntEQ, ne LLVMIntNE, below LLVMIntULT, at_most LLVMIntULE, less LLVMIntSLT);

    pub fn binary(&self, opcode: Opcode, x: Val<'p>, y: Val<'p>) -> Val<'p> {
        Val::new(unsafe { LLVMBuildBinOp(self.raw(), opcode, x.0, y.0, NAMELESS) })
    }

    pub fn not(&self, x: Val<'p>) -> Val<'p> {
        Val::new(unsafe { LLVMBuildNot(self.raw(), x.0, NAMELESS) })
    }

    pub fn fneg(&self, x: Val<'p>) -> Val<'p> {
        Val::new(unsafe { LLVMBuildFNeg(self.raw(), x.0, NAMELESS) })
    }

    pub fn compare(&self, predicate: IntCompare, x: Val<'p>, y: Val<'p>) -> Val<'p> {
        Val::new(unsafe { LLVMBuildICmp(self.raw(), predicate, x.0, y.0, NAMELESS) })
    }

    pub fn compare_floats(&self, predicate: RealCompare, x: Val<'p>, y: Val<'p>) -> Val<'p> {
        Val::new(unsafe { LLVMBuildFCmp(self.raw(), predicate, x.0, y.0, NAMELESS) })
    }

    pub fn is_zero(&self, x: Val<'p>) -> Val<'p> {
        self.eq(x, x.ty().zero())
    }

    pub fn is_nonzero(&self, x: Val<'p>) -> Val<'p> {
        self.ne(x, x.ty().zero())
    }

    pub fn select(&self, condition: Val<'p>, yes: Val<'p>, no: Val<'p>) -> Val<'p> {
        match condition.as_int() {
            Some(known) => [no, yes][known as usize],
            None => Val::new(unsafe { LLVMBuildSelect(self.raw(), condition.0, yes.0, no.0, NAMELESS) }),
        }
    }

    pub fn cast(&self, opcode: Opcode, x: Val<'p>, to: Ty<'p>) -> Val<'p> {
        Val::new(unsafe { LLVMBuildCast(self.raw(), opcode, x.0, to.0, NAMELESS) })
    }

    pub fn resize(&self, x: Val<'p>, bits: u32, signed: bool) -> Val<'p> {
        Val::new(unsafe { LLVMBuildIntCast2(self.raw(), x.0, self.llvm.int(bits).0, signed.into(), NAMELESS) })
    }

    pub fn resize_float(&self, x: Val<'p>, bits: u32) -> Val<'p> {
        Val::new(unsafe { LLVMBuildFPCast(self.raw(), x.0, self.llvm.float(bits).0, NAMELESS) })
    }

    /// A vector with `x` first. The other lanes must not be read.
    pub fn first_lane(&self, x: Val<'p>, lanes: u32) -> Val<'p> {
        Val::new(unsafe {
            let vector = LLVMGetPoison(LLVMVectorType(x.ty().0, lanes));
            LLVMBuildInsertElement(self.raw(), vector, x.0, self.llvm.word(0).0, NAMELESS)
        })
    }

    pub fn address_of(&self, pointer: Val<'p>) -> Val<'p> {
        self.cast(Opcode::LLVMPtrToInt, pointer, self.llvm.int(64))
    }

    fn step(&self, base: Val<'p>, stride: u64, count: Val<'p>, flags: u32) -> Val<'p> {
        if stride == 0 || count.is_zero() {
            return base;
        }
        let unit = if stride == 1 { self.llvm.int(8) } else { self.llvm.bytes(stride) };
        Val::new(unsafe {
            LLVMBuildGEPWithNoWrapFlags(self.raw(), unit.0, base.0, raw_array(&[count]), 1, NAMELESS, flags)
        })
    }

    /// `count` strides forward, inside the same object or at its end.
    pub fn element(&self, base: Val<'p>, stride: u64, count: Val<'p>) -> Val<'p> {
        self.step(base, stride, count, LLVMGEPFlagInBounds | LLVMGEPFlagNUW)
    }

    pub fn offset(&self, base: Val<'p>, bytes: u64) -> Val<'p> {
        self.element(base, 1, self.llvm.word(bytes))
    }

    /// `count` strides in either direction, to anywhere.
    pub fn wrapping_element(&self, base: Val<'p>, stride: u64, count: Val<'p>) -> Val<'p> {
        self.step(base, stride, count, 0)
    }

    pub fn alloca(&self, size: u64, align: u64) -> Val<'p> {
        Val::new(unsafe { LLVMBuildAlloca(self.raw(), self.llvm.bytes(size).0, NAMELESS) }).set_align(align)
    }

    pub fn load(&self, ty: Ty<'p>, address: Val<'p>) -> Val<'p> {
        Val::new(unsafe { LLVMBuildLoad2(self.raw(), ty.0, address.0, NAMELESS) })
    }

    pub fn store(&self, address: Val<'p>, value: Val<'p>) -> Val<'p> {
        Val::new(unsafe { LLVMBuildStore(self.raw(), value.0, address.0) })
    }

    pub fn make_atomic(&self, access: Val<'p>) -> Val<'p> {
        unsafe { LLVMSetOrdering(access.0, SEQUENTIAL) };
        access
    }

    /// Returns the old value.
    pub fn atomic_update(&self, update: Update, address: Val<'p>, value: Val<'p>) -> Val<'p> {
        Val::new(unsafe { LLVMBuildAtomicRMW(self.raw(), update, address.0, value.0, SEQUENTIAL, 0) })
    }

    /// Returns a pair of the old value and whether it swapped.
    pub fn compare_and_swap(&self, address: Val<'p>, old: Val<'p>, new: Val<'p>) -> Val<'p> {
        Val::new(unsafe { LLVMBuildAtomicCmpXchg(self.raw(), address.0, old.0, new.0, SEQUENTIAL, SEQUENTIAL, 0) })
    }

    pub fn memset_zero(&self, address: Val<'p>, size: Val<'p>) {
        unsafe { LLVMBuildMemSet(self.raw(), address.0, self.llvm.int(8).zero().0, size.0, 1) };
    }

    pub fn memmove(&self, to: Val<'p>, from: Val<'p>, size: Val<'p>) {
        unsafe { LLVMBuildMemMove(self.raw(), to.0, 1, from.0, 1, size.0) };
    }

    pub fn extract(&self, aggregate: Val<'p>, index: usize) -> Val<'p> {
        Val::new(unsafe { LLVMBuildExtractValue(self.raw(), aggregate.0, index as u32, NAMELESS) })
    }

    /// The `count` values that a call [returns](Llvm::returning).
    pub fn results(&self, call: Val<'p>, count: usize) -> Vec<Val<'p>> {
        if count == 1 { vec![call] } else { (0..count).map(|index| self.extract(call, index)).collect() }
    }

    pub fn call(&self, ty: Ty<'p>, callee: Val<'p>, args: &[Val<'p>]) -> Val<'p> {
        Val::new(unsafe { LLVMBuildCall2(self.raw(), ty.0, callee.0, raw_array(args), args.len() as u32, NAMELESS) })
    }

    pub fn phi(&self, ty: Ty<'p>) -> Val<'p> {
        Val::new(unsafe { LLVMBuildPhi(self.raw(), ty.0, NAMELESS) })
    }

    pub fn jump(&self, target: Block<'p>) {
        unsafe { LLVMBuildBr(self.raw(), target.0) };
    }

    /// A jump by way of assembly that has no other targets, so the two blocks are never joined.
    pub fn jump_through(&self, ty: Ty<'p>, assembly: Val<'p>, target: Block<'p>) -> Val<'p> {
        let (blocks, args, bundles) = (std::ptr::null_mut(), std::ptr::null_mut(), std::ptr::null_mut());
        Val::new(unsafe {
            LLVMBuildCallBr(self.raw(), ty.0, assembly.0, target.0, blocks, 0, args, 0, bundles, 0, NAMELESS)
        })
    }

    pub fn branch(&self, condition: Val<'p>, yes: Block<'p>, no: Block<'p>) -> Val<'p> {
        Val::new(unsafe { LLVMBuildCondBr(self.raw(), condition.0, yes.0, no.0) })
    }

    pub fn switch(&self, value: Val<'p>, default: Block<'p>, cases: &[(Val<'p>, Block<'p>)]) {
        let switch = unsafe { LLVMBuildSwitch(self.raw(), value.0, default.0, cases.len() as u32) };
        cases.iter().for_each(|(case, block)| unsafe { LLVMAddCase(switch, case.0, block.0) });
    }

    pub fn ret(&self, values: &[Val<'p>]) {
        match values {
            [] => unsafe { LLVMBuildRetVoid(self.raw()) },
            [only] => unsafe { LLVMBuildRet(self.raw(), only.0) },
            _ => unsafe { LLVMBuildAggregateRet(self.raw(), raw_array(values), values.len() as u32) },
        };
    }

    pub fn unreachable(&self) {
        unsafe { LLVMBuildUnreachable(self.raw()) };
    }
}
