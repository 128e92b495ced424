//! Arithmetic with Go's meaning: integers wrap, shifts may be of any size, and only division by
//! zero and negative shifts panic.

use super::{Builder, Storage};
use crate::Expr;
use crate::ir::{BinOp, UnOp};
use crate::llvm::{Opcode, RealCompare, Val};
use crate::types::TypeId;
use llgo_abi::{Fault, RuntimeFn};

impl<'p> Builder<'_, 'p> {
    pub fn un_op(&self, op: UnOp, x: &Expr<'p>) -> Expr<'p> {
        let apply = |&part: &Val<'p>| match op {
            UnOp::Not | UnOp::Complement => self.ir.not(part),
            UnOp::Neg if part.ty().is_float() => self.ir.fneg(part),
            UnOp::Neg => self.ir.sub(part.ty().zero(), part),
        };
        Expr::new(x.ty, x.parts.iter().map(apply))
    }

    /// A comparison gives a plain `bool`.
    pub fn bin_op(&self, op: BinOp, x: &Expr<'p>, y: &Expr<'p>) -> Expr<'p> {
        let result = match op {
            BinOp::Eq => return Self::bool(self.equal(x, y)),
            BinOp::Ne => return Self::bool(self.ir.not(self.equal(x, y))),
            BinOp::Lt | BinOp::Le | BinOp::Gt | BinOp::Ge => return Self::bool(self.order(op, x, y)),
            BinOp::Add if self.types.is_string(x.ty) => return self.concat(&[x.clone(), y.clone()], Storage::Heap),
            _ if self.types.is_complex(x.ty) => return self.complex_op(op, x, y),
            _ if self.types.is_float(x.ty) => self.float_op(op, x.scalar(), y.scalar()),
            BinOp::Add => self.ir.add(x.scalar(), y.scalar()),
            BinOp::Sub => self.ir.sub(x.scalar(), y.scalar()),
            BinOp::Mul => self.ir.mul(x.scalar(), y.scalar()),
            BinOp::And => self.ir.and(x.scalar(), y.scalar()),
            BinOp::Or => self.ir.or(x.scalar(), y.scalar()),
            BinOp::Xor => self.ir.xor(x.scalar(), y.scalar()),
            BinOp::AndNot => self.ir.and(x.scalar(), self.ir.not(y.scalar())),
            BinOp::Quo | BinOp::Rem => self.divide(op, self.types.is_signed(x.ty), x.scalar(), y.scalar()),
            BinOp::Shl | BinOp::Shr => self.shift(op, x, y),
        };
        Expr::new(x.ty, [result])
    }

    fn divide(&self, op: BinOp, signed: bool, x: Val<'p>, y: Val<'p>) -> Val<'p> {
        self.check_fault(self.ir.is_nonzero(y), Fault::DivideByZero);
        let quotient = op == BinOp::Quo;
        if !signed {
            return self.ir.binary(if quotient { Opcode::LLVMUDiv } else { Opcode::LLVMURem }, x, y);
        }
        // The least integer over -1 traps in hardware, and wraps in Go.
        let zero = x.ty().zero();
        let by_minus_one = || [if quotient { self.ir.sub(zero, x) } else { zero }];
        let ordinary = || [self.ir.binary(if quotient { Opcode::LLVMSDiv } else { Opcode::LLVMSRem }, x, y)];
        self.choose(self.ir.eq(y, y.ty().int(u64::MAX)), Some(false), by_minus_one, ordinary)[0]
    }

    fn shift(&self, op: BinOp, x: &Expr<'p>, count: &Expr<'p>) -> Val<'p> {
        let (value, signed_count, count) = (x.scalar(), self.types.is_signed(count.ty), count.scalar());
        if signed_count {
            self.check_fault(self.ir.not(self.ir.less(count, count.ty().zero())), Fault::NegativeShift);
        }
        let (ty, bits) = (value.ty(), value.ty().bits());
        let within = self.ir.below(count, count.ty().int(bits.into()));
        let count = self.ir.resize(count, bits, false);
        if op == BinOp::Shr && self.types.is_signed(x.ty) {
            return self.ir.ashr(value, self.ir.select(within, count, ty.int(u64::from(bits) - 1)));
        }
        let shifted = if op == BinOp::Shl { self.ir.shl(value, count) } else { self.ir.lshr(value, count) };
        self.ir.select(within, shifted, ty.zero())
    }

    fn float_op(&self, op: BinOp, x: Val<'p>, y: Val<'p>) -> Val<'p> {
        match op {
            BinOp::Add => self.ir.fadd(x, y),
            BinOp::Sub => self.ir.fsub(x, y),
            BinOp::Mul => self.ir.fmul(x, y),
            BinOp::Quo => self.ir.binary(Opcode::LLVMFDiv, x, y),
            _ => panic!("{op:?} does not apply to floats"),
        }
    }

    /// Like gc, it multiplies and divides at full precision and rounds once.
    fn complex_op(&self, op: BinOp, x: &Expr<'p>, y: &Expr<'p>) -> Expr<'p> {
        if matches!(op, BinOp::Add | BinOp::Sub) {
            return Expr::new(x.ty, [0, 1].map(|part| self.float_op(op, x.parts[part], y.parts[part])));
        }
        let [[a, b], [c, d]] = [x, y].map(|operand| self.convert(TypeId::COMPLEX128, operand, Storage::Heap).split());
        let ir = &self.ir;
        let parts = match op {
            BinOp::Mul => [ir.fsub(ir.fmul(a, c), ir.fmul(b, d)), ir.fadd(ir.fmul(a, d), ir.fmul(b, c))],
            _ => self.runtime_pair(RuntimeFn::DivideComplex, &[a, b, c, d]),
        };
        self.convert(x.ty, &Expr::new(TypeId::COMPLEX128, parts), Storage::Heap)
    }

    /// The builtin `min`, or with `op` of `Gt`, `max`.
    pub(super) fn extreme(&self, op: BinOp, x: &Expr<'p>, y: &Expr<'p>) -> Expr<'p> {
        let y_wins = self.order(op, y, x);
        let winner = Expr::new(x.ty, x.parts.iter().zip(&y.parts).map(|(&x, &y)| self.ir.select(y_wins, y, x)));
        if !self.types.is_float(x.ty) {
            return winner;
        }
        // Only NaNs and zeros of either sign need more than a comparison.
        let (x, y) = (x.scalar(), y.scalar());
        let exact = || [self.llvm_intrinsic(if op == BinOp::Lt { "llvm.minimum" } else { "llvm.maximum" }, &[x, y])];
        let distinct = self.ir.compare_floats(RealCompare::LLVMRealONE, x, y);
        Expr::new(winner.ty, self.choose(distinct, None, || [winner.scalar()], exact))
    }
}
