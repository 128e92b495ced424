//! Copies a function for a func argument that is known, as in `slices.SortFunc`, so that the copy
//! can inline it. The copy takes a closure's bindings in its place, and makes the closure again.

use super::registers::{Edits, sites};
use super::unit::Unit;
use super::{Cfg, Definitions, inline, simplify};
use llgo_ssa::ir::{self, BinOp, Body, Callee, FuncId, Instr, Linkage, Op, Reg, Value};
use llgo_ssa::types::TypeKind;
use rustc_hash::FxHashSet;

/// The most that one argument may cause to be copied; a sort is about a third of it.
const MAX_COPIED_INSTRUCTIONS: usize = 4000;
/// More would not fit in registers.
const MAX_BINDINGS: usize = 3;

/// A function, the index of one of its parameters, and the function that this is known to be.
pub type Specialization = (FuncId, usize, FuncId);

/// Returns whether it changed any call.
pub fn run(unit: &mut Unit, body: &mut Body) -> bool {
    let (definitions, mut edits) = (Definitions::new(body), Edits::default());
    for (site, call) in sites(body) {
        let Some(callee) = call.static_callee() else { continue };
        let specialized = call.args[1..].iter().enumerate().find_map(|(index, arg)| {
            let (known, bindings) = definitions.function(arg).filter(|(_, bindings)| bindings.len() <= MAX_BINDINGS)?;
            let copy = Value::Func(copy_for(unit, (callee, index, known))?);
            Some([&[copy], &call.args[1..=index], bindings, &call.args[index + 2..]].concat())
        });
        if let Some(args) = specialized {
            edits.replace_instr(site, [Instr { args, ..call.clone() }]);
        }
    }
    edits.apply(body)
}

fn copy_for(unit: &mut Unit, key: Specialization) -> Option<FuncId> {
    if let Some(&known) = unit.specializations.get(&key) {
        return known;
    }
    let (original, index, known) = key;
    let mut survey = Survey { unit, seen: FxHashSet::default(), size: 0, repeats: false };
    let is_worthwhile = survey.only_calls(original, index) && survey.repeats && survey.size <= MAX_COPIED_INSTRUCTIONS;
    let copy =
        (is_worthwhile && unit.inlinable(known, inline::HIGHER_ORDER_BUDGET).is_some()).then(|| add_copy(unit, key));
    unit.specializations.insert(key, copy);
    unit.edit(copy?, |unit, body| {
        simplify::run(unit, body);
        inline::run(unit, false, body);
    });
    copy
}

/// Follows a func parameter through the functions that it is passed to.
struct Survey<'a> {
    unit: &'a Unit<'a>,
    seen: FxHashSet<(FuncId, usize)>,
    size: usize,
    /// Whether it is used in a loop or by recursion.
    repeats: bool,
}

impl Survey<'_> {
    /// Whether nothing is done with the parameter but to call it, which lets each copy make its own closure.
    fn only_calls(&mut self, id: FuncId, index: usize) -> bool {
        if !self.seen.insert((id, index)) {
            self.repeats = true;
            return true;
        }
        let function = self.unit.package.function(id);
        let Some(body) = function.body.as_ref().filter(|_| !function.pragmas.no_inline) else { return false };
        self.size += body.instrs().count();
        let (param, loops) = (Value::Reg(Reg::new(index)), Cfg::new(body).loops());
        sites(body).all(|(site, instr)| {
            instr.args.iter().enumerate().filter(|(_, arg)| **arg == param).all(|(operand, _)| {
                self.repeats |= loops.depth(site.block) > 0;
                match (&instr.op, instr.static_callee()) {
                    (_, Some(callee)) => self.only_calls(callee, operand - 1),
                    (Op::Call(Callee::Value), None) => operand == 0,
                    (op, None) => matches!(op, Op::Binary(BinOp::Eq | BinOp::Ne)),
                }
            })
        })
    }
}

fn add_copy(unit: &mut Unit, (original, index, known): Specialization) -> FuncId {
    let mut body = unit.package.function(original).body.clone().expect("the survey has read it");
    let package = &mut *unit.package;
    let (function, bindings) = (package.function(original), package.function(known).free_vars.clone());
    let mut signature = package.types.signature(function.signature).clone();
    signature.params.splice(index..=index, bindings.iter().copied());

    // The parameter moves to the end of the registers, and the bindings take its place.
    let func_type = body.registers.splice(index..=index, bindings.iter().copied()).next().expect("it is a parameter");
    let closure = body.new_register(func_type);
    let renumber = |reg: &mut Reg| match reg.index().cmp(&index) {
        std::cmp::Ordering::Less => {}
        std::cmp::Ordering::Equal => *reg = closure,
        std::cmp::Ordering::Greater => *reg = Reg::new(reg.index() + bindings.len() - 1),
    };
    body.instrs_mut().flat_map(Instr::registers_mut).for_each(renumber);
    let make = match bindings.len() {
        0 => Instr::new(Some(closure), Op::ChangeType, [Value::Func(known)], function.pos),
        count => {
            let params: Vec<_> = (index..index + count).map(|param| Value::Reg(Reg::new(param))).collect();
            Instr::new(Some(closure), Op::MakeClosure(known), params, function.pos)
        }
    };
    body.blocks[0].instrs.insert(0, make);

    let copy = ir::Function {
        symbol: format!("{} for {}·{}", function.symbol, package.path, package.functions.len()).into(),
        name: function.name.clone(),
        package: package.path.clone(),
        signature: package.types.intern(TypeKind::Func(signature)),
        free_vars: Vec::new(),
        linkage: Linkage::Private,
        body: Some(body),
        ..*function
    };
    package.add_function(copy)
}
