//! The values that `-ldflags -X` gives to string variables.
//!
//! They go into the package's SSA before the passes, so that whatever is folded from them is right too.

use crate::{
    Config, Package,
    error::{Error, Result},
};
use llgo_ssa::{
    ir::{self, Const, Datum, GlobalId, Linkage, Op, Value},
    types::TypeId,
};

/// The names of the package's variables that are given values, with those.
pub fn given_to<'a>(package: &Package, config: &'a Config) -> Vec<(&'a str, &'a str)> {
    let given =
        config.link_flags.strings.iter().filter_map(|(variable, value)| Some((variable.rsplit_once('.')?, value)));
    given.filter(|((path, _), _)| *path == package.symbol_path()).map(|((_, name), value)| (name, &**value)).collect()
}

/// As with gc, a name that the package lacks is ignored, and an initializer that is no constant still runs.
pub fn set(ssa: &mut ir::Package, given: &[(&str, &str)]) -> Result<()> {
    for (name, value) in given {
        let has_name = |it: &ir::Global| it.symbol.rsplit_once('.').is_some_and(|(_, its_name)| its_name == *name);
        let Some(index) = ssa.globals.iter().position(|it| it.linkage == Linkage::Exported && has_name(it)) else {
            continue;
        };
        let variable = &mut ssa.globals[index];
        if variable.ty != TypeId::STRING {
            let (symbol, ty) = (&variable.symbol, ssa.types.display(variable.ty));
            return Err(Error::Setup(format!("-X cannot set {symbol}: its type is {ty}, and not string")));
        }
        variable.data = vec![(0, Datum::Value(Value::Const(TypeId::STRING, Const::Str(value.as_bytes().into()))))];
        let address = Value::Global(GlobalId::new(index));
        let initializer = ssa.init.and_then(|init| ssa.functions[init.index()].body.as_mut());
        for block in initializer.into_iter().flat_map(|body| &mut body.blocks) {
            block
                .instrs
                .retain(|it| !(it.op == Op::Store && it.args[0] == address && matches!(it.args[1], Value::Const(..))));
        }
    }
    Ok(())
}
