//! Constants, and the first contents of variables.

use super::Unit;
use llgo_ssa::ir::{Const, Datum, Linkage, Value};
use llgo_ssa::{Data, Expr};

impl<'p> Unit<'_, 'p> {
    /// Any value but a register.
    pub(super) fn constant(&self, value: &Value) -> Expr<'p> {
        let program = self.package.program();
        match value {
            Value::Const(ty, Const::Zero) => program.zero(*ty),
            Value::Const(ty, Const::Bool(value)) => program.bool_val(*value).retyped(*ty),
            Value::Const(ty, Const::Int(value)) => program.int_val(*value, *ty),
            Value::Const(ty, Const::Float(bits)) => program.float_val(f64::from_bits(*bits), *ty),
            Value::Const(ty, Const::Complex(real, imaginary)) => {
                program.complex_val(f64::from_bits(*real), f64::from_bits(*imaginary), *ty)
            }
            Value::Const(ty, Const::Str(bytes)) => self.package.str(bytes).retyped(*ty),
            Value::Func(id) => self.package.func_value(self.functions[id.index()]),
            Value::Global(id) => {
                let global = self.globals[id.index()];
                global.place().pointer(program.types().pointer(global.ty))
            }
            Value::Reg(reg) => panic!("{reg:?} is not a constant"),
        }
    }

    pub(super) fn describe_variables(&self) {
        let variables = self.source.globals.iter().zip(&self.globals).filter(|_| self.source.describes_variables);
        for (source, &global) in variables.filter(|(source, _)| source.linkage == Linkage::Exported) {
            self.package.di_global(global, &source.symbol);
        }
    }

    pub(super) fn define_variables(&self) {
        for (source, &global) in
            self.source.globals.iter().zip(&self.globals).filter(|(source, _)| !source.data.is_empty())
        {
            let mut data = Data::new(self.package.program());
            for (offset, datum) in &source.data {
                data.skip_to(*offset);
                match datum {
                    Datum::Value(value) => data.value(&self.constant(value)),
                    Datum::Bytes(bytes) => data.bytes(bytes),
                    Datum::Address(target, offset) => {
                        data.value(&self.package.address_in(self.globals[target.index()], *offset))
                    }
                    Datum::TypeWord { interface, concrete } => {
                        data.value(&self.package.type_word(*interface, *concrete))
                    }
                };
            }
            self.package.init(global, &mut data);
        }
    }
}
