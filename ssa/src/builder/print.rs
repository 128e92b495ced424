//! The builtins `print` and `println`.

use super::Builder;
use crate::Expr;
use crate::types::{Basic, TypeKind};
use llgo_abi::RuntimeFn;

impl<'p> Builder<'_, 'p> {
    pub(super) fn print(&self, values: &[Expr<'p>], as_line: bool) {
        self.runtime(RuntimeFn::PrintLock, &[]);
        for (index, value) in values.iter().enumerate() {
            if as_line && index > 0 {
                self.print_text(" ");
            }
            self.print_value(value);
        }
        if as_line {
            self.print_text("\n");
        }
        self.runtime(RuntimeFn::PrintUnlock, &[]);
    }

    fn print_text(&self, text: &str) {
        self.print_value(&self.package.str(text.as_bytes()));
    }

    fn print_value(&self, value: &Expr<'p>) {
        let (types, parts) = (self.types, &value.parts);
        let print_part = |function, index: usize| _ = self.runtime(function, &[parts[index]]);
        match types.structure(value.ty) {
            TypeKind::Basic(Basic::Bool) => print_part(RuntimeFn::PrintBool, 0),
            TypeKind::Basic(Basic::String) => _ = self.runtime(RuntimeFn::PrintString, parts),
            TypeKind::Slice(_) => {
                self.print_text("[");
                print_part(RuntimeFn::PrintInt, 1);
                self.print_text("/");
                print_part(RuntimeFn::PrintInt, 2);
                self.print_text("]");
                print_part(RuntimeFn::PrintPointer, 0);
            }
            TypeKind::Interface(_) => {
                self.print_text("(");
                print_part(RuntimeFn::PrintPointer, 0);
                self.print_text(",");
                print_part(RuntimeFn::PrintPointer, 1);
                self.print_text(")");
            }
            _ if types.is_float(value.ty) || types.is_complex(value.ty) => {
                let mut args: Vec<_> = parts.iter().map(|&part| self.ir.resize_float(part, 64)).collect();
                args.push(self.word(types.size_of(value.ty) * 8));
                self.runtime(if parts.len() == 1 { RuntimeFn::PrintFloat } else { RuntimeFn::PrintComplex }, &args);
            }
            _ => match types.integer(value.ty) {
                Some((_, signed)) => {
                    self.runtime(if signed { RuntimeFn::PrintInt } else { RuntimeFn::PrintUint }, &[self.widen(value)]);
                }
                None => print_part(RuntimeFn::PrintPointer, 0),
            },
        }
    }
}
