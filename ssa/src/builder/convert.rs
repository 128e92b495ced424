//! Conversions. A float that does not fit its integer type gives what gc gives on the same processor.

use super::checks::Bound;
use super::{Builder, Storage};
use crate::Expr;
use crate::llvm::{Opcode, RealCompare, Val};
use crate::types::{TypeId, TypeKind};
use llgo_abi::{Arch, Bounds};

impl<'p> Builder<'_, 'p> {
    /// A conversion between types with the same representation.
    pub fn change_type(&self, ty: TypeId, x: &Expr<'p>) -> Expr<'p> {
        x.retyped(ty)
    }

    /// A conversion that changes the representation. `storage` is for those to and from strings.
    pub fn convert(&self, ty: TypeId, x: &Expr<'p>, storage: Storage) -> Expr<'p> {
        let types = self.types;
        if types.is_string(ty) || types.is_string(x.ty) {
            return self.convert_string(ty, x, storage);
        }
        if matches!(types.structure(ty), TypeKind::Slice(_)) {
            return x.retyped(ty);
        }
        let float_bits = |ty| types.size_of(ty) as u32 * 8;
        if types.is_complex(ty) {
            return Expr::new(ty, x.parts.iter().map(|&part| self.ir.resize_float(part, float_bits(ty) / 2)));
        }
        let value = x.scalar();
        let converted = match (types.integer(x.ty), types.integer(ty)) {
            (Some((_, signed)), Some((bits, _))) => self.ir.resize(value, bits, signed),
            (Some((_, signed)), None) if types.is_float(ty) => {
                let opcode = if signed { Opcode::LLVMSIToFP } else { Opcode::LLVMUIToFP };
                self.ir.cast(opcode, value, self.llvm.float(float_bits(ty)))
            }
            (Some(_), None) => self.ir.cast(Opcode::LLVMIntToPtr, value, self.llvm.ptr()),
            (None, Some((bits, signed))) if types.is_float(x.ty) => self.float_to_int(value, bits, signed),
            (None, Some(_)) => self.ir.address_of(value),
            (None, None) if types.is_float(ty) => self.ir.resize_float(value, float_bits(ty)),
            (None, None) => value,
        };
        Expr::new(ty, [converted])
    }

    fn float_to_int(&self, x: Val<'p>, bits: u32, signed: bool) -> Val<'p> {
        let x = self.ir.resize_float(x, 64);
        if self.package.program.target().arch == Arch::Arm64 {
            let name = if signed || bits < 32 { "llvm.fptosi.sat" } else { "llvm.fptoui.sat" };
            let saturate = self.llvm.intrinsic(&self.package.module, name, &[self.llvm.int(bits.max(32)), x.ty()]);
            return self.ir.resize(self.ir.call(saturate.value_type(), saturate, &[x]), bits, false);
        }
        if signed || bits < 64 {
            let through = if bits == 64 || (bits == 32 && !signed) { 64 } else { 32 };
            return self.ir.resize(self.truncate_float(x, through), bits, false);
        }
        let top_bit = 1u64 << 63;
        let half = x.ty().float(top_bit as f64);
        let low = self.truncate_float(x, 64);
        let high = self.ir.or(self.truncate_float(self.ir.fsub(x, half), 64), self.word(top_bit));
        self.ir.select(self.ir.compare_floats(RealCompare::LLVMRealOLT, x, half), low, high)
    }

    /// The processor's own instruction, since LLVM's is undefined out of range.
    fn truncate_float(&self, x: Val<'p>, bits: u32) -> Val<'p> {
        let name = if bits == 64 { "llvm.x86.sse2.cvttsd2si64" } else { "llvm.x86.sse2.cvttsd2si" };
        let instruction = self.llvm.intrinsic(&self.package.module, name, &[]);
        self.ir.call(instruction.value_type(), instruction, &[self.ir.first_lane(x, 2)])
    }

    /// `ty` is a pointer to an array. Panics if the slice is shorter.
    pub fn slice_to_array_pointer(&self, ty: TypeId, slice: &Expr<'p>) -> Expr<'p> {
        let [data, length] = slice.data_and_len();
        let wanted = self.word(self.types.member_count(self.types.elem(ty)));
        self.check_bound(Bounds::Convert, Bound { value: wanted, signed: true }, length);
        Expr::new(ty, [data])
    }
}
