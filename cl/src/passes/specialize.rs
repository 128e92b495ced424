//! Copies a function for an argument whose func or dynamic type is known, as in `slices.SortFunc` and
//! `heap.Push`, so that the copy can inline what it calls. The copy takes the closure's bindings or the
//! interface's contents in the argument's place, and makes the argument again.

use super::registers::{Edits, sites};
use super::unit::Unit;
use super::{Cfg, Definitions, inline, simplify};
use llgo_ssa::Intrinsic;
use llgo_ssa::ir::{self, BinOp, BlockId, Body, Callee, FuncId, Instr, Linkage, Op, Reg, Value};
use llgo_ssa::types::{Name, TypeId, TypeKind, Types};
use rustc_hash::FxHashSet;

/// The most that one argument may cause to be copied; a sort is about a third of it.
const MAX_COPIED_INSTRUCTIONS: usize = 4000;
/// Code that calls the argument more rarely gains too little to be copied for a type, or for another package.
const MAX_INSTRUCTIONS_PER_CALL: usize = 100;
/// More would not fit in registers.
const MAX_BINDINGS: usize = 3;

/// What an argument is known to hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Known {
    Function(FuncId),
    Type(TypeId),
}

/// A function, and the index of one of its parameters.
type Parameter = (FuncId, usize);
pub type Specialization = (Parameter, Known);

#[derive(Clone, Copy)]
pub enum Verdict {
    NotWorthwhile,
    /// Another copy passes its argument here, and would otherwise have to allocate it.
    Needed,
    Copied(FuncId),
}

/// Returns whether it changed any call.
pub fn run(unit: &mut Unit, body: &mut Body) -> bool {
    let (definitions, mut edits) = (Definitions::new(body), Edits::default());
    for (site, call) in sites(body) {
        let Some(callee) = call.static_callee() else { continue };
        let specialized = call.args[1..].iter().enumerate().find_map(|(index, arg)| {
            let (known, parts) = known_argument(unit.package, body, &definitions, arg)?;
            let copy = Value::Func(copy_for(unit, ((callee, index), known))?);
            Some([&[copy], &call.args[1..=index], parts, &call.args[index + 2..]].concat())
        });
        if let Some(args) = specialized {
            edits.replace_instr(site, [Instr { args, ..call.clone() }]);
        }
    }
    edits.apply(body)
}

/// The package's functions whose bodies its importers need in order to make copies.
pub fn templates(unit: &mut Unit) -> FxHashSet<FuncId> {
    let mut templates = FxHashSet::default();
    for id in (0..unit.package.functions.len()).map(FuncId::new) {
        let (function, types) = (unit.package.function(id), &unit.package.types);
        if function.linkage != Linkage::Exported {
            continue;
        }
        let params = types.signature(function.signature).params.iter().enumerate();
        for index in params.filter(|&(_, &ty)| is_callable(types, ty)).map(|(index, _)| index).collect::<Vec<_>>() {
            if let Some(survey) = Survey::of(unit, (id, index)).filter(|survey| survey.repeats && survey.is_dense()) {
                templates.extend(survey.reached.iter().map(|&(id, _)| id));
            }
        }
    }
    templates
}

fn is_callable(types: &Types, ty: TypeId) -> bool {
    match types.structure(ty) {
        TypeKind::Interface(methods) => !methods.is_empty(),
        structure => matches!(structure, TypeKind::Func(_)),
    }
}

/// What an argument holds, and the values that it is made of.
fn known_argument<'a>(
    package: &ir::Package,
    body: &Body,
    definitions: &Definitions<'a>,
    arg: &'a Value,
) -> Option<(Known, &'a [Value])> {
    if let Some((id, bindings)) = definitions.function(arg) {
        return (bindings.len() <= MAX_BINDINGS).then_some((Known::Function(id), bindings));
    }
    let made = definitions.get(definitions.origin(arg)).filter(|made| made.op == Op::MakeInterface)?;
    let concrete = package.type_of(body, &made.args[0]);
    let is_small = package.types.layout(concrete).scalars.as_ref()?.len() <= MAX_BINDINGS;
    (is_small && is_callable(&package.types, package.type_of(body, arg))).then_some((Known::Type(concrete), &made.args))
}

fn copy_for(unit: &mut Unit, key: Specialization) -> Option<FuncId> {
    if !unit.specializations.contains_key(&key) {
        judge(unit, key);
    }
    let copy = match unit.specializations[&key] {
        Verdict::NotWorthwhile => return None,
        Verdict::Copied(copy) => return Some(copy),
        Verdict::Needed => add_copy(unit, key)?,
    };
    unit.specializations.insert(key, Verdict::Copied(copy));
    unit.edit(copy, |unit, body| {
        simplify::run(unit, body);
        inline::run(unit, false, body);
    });
    Some(copy)
}

fn judge(unit: &mut Unit, (parameter, known): Specialization) {
    unit.specializations.insert((parameter, known), Verdict::NotWorthwhile);
    let Some(survey) = Survey::of(unit, parameter).filter(|survey| survey.repeats) else { return };
    let needed = match known {
        Known::Function(id) if unit.inlinable(id, inline::HIGHER_ORDER_BUDGET).is_some() => vec![parameter],
        Known::Type(ty) if survey.is_dense() && survey.methods.iter().all(|name| can_inline(unit, ty, name)) => {
            survey.reached
        }
        _ => return,
    };
    for parameter in needed {
        let verdict = unit.specializations.entry((parameter, known)).or_insert(Verdict::Needed);
        if matches!(verdict, Verdict::NotWorthwhile) {
            *verdict = Verdict::Needed;
        }
    }
}

fn can_inline(unit: &mut Unit, ty: TypeId, name: &Name) -> bool {
    let method = unit.methods(ty).iter().find(|method| method.name == *name).map(|method| method.function);
    method.is_some_and(|id| unit.inlinable(id, inline::LOOP_BUDGET).is_some())
}

/// What becomes of a parameter in its function, and in those that it is passed to.
#[derive(Default)]
struct Survey {
    reached: Vec<Parameter>,
    size: usize,
    calls: usize,
    methods: Vec<Name>,
    /// Whether it is used in a loop or by recursion.
    repeats: bool,
}

impl Survey {
    /// There is one only if nothing is done with the parameter but to call it, which lets each copy make its own.
    fn of(unit: &mut Unit, parameter: Parameter) -> Option<Self> {
        let mut survey = Self { reached: vec![parameter], ..Self::default() };
        let mut next = 0;
        while let Some(&(id, index)) = survey.reached.get(next) {
            next += 1;
            unit.import_body(id);
            survey.add(unit.package, unit.body_to_copy(id)?, index)?;
            let function = unit.package.function(id);
            (!function.pragmas.no_inline && Intrinsic::of(&function.symbol).is_none()).then_some(())?;
        }
        Some(survey)
    }

    fn add(&mut self, package: &ir::Package, body: &Body, index: usize) -> Option<()> {
        let (param, mut blocks) = (Value::Reg(Reg::new(index)), Vec::new());
        for (site, instr) in sites(body) {
            for (operand, _) in instr.args.iter().enumerate().filter(|(_, arg)| **arg == param) {
                blocks.push(site.block);
                match (&instr.op, instr.static_callee()) {
                    (_, Some(callee)) if self.reached.contains(&(callee, operand - 1)) => self.repeats = true,
                    (_, Some(callee)) => self.reached.push((callee, operand - 1)),
                    (Op::Call(Callee::Value), None) if operand == 0 => self.calls += 1,
                    (&Op::Call(Callee::Method(method)), None) if operand == 0 => {
                        self.calls += 1;
                        let methods = package.types.interface_methods(body.registers[index]);
                        self.methods.push(methods[method as usize].name.clone());
                    }
                    (Op::TypeAssert { asserted, .. }, None) if !package.types.is_interface(*asserted) => {}
                    (Op::Binary(BinOp::Eq | BinOp::Ne) | Op::CheckNotNil, None) => {}
                    _ => return None,
                }
            }
        }
        self.size += size_of_copy(body, &param);
        (self.size <= MAX_COPIED_INSTRUCTIONS).then_some(())?;
        let loops = Cfg::new(body).loops();
        self.repeats |= blocks.iter().any(|&block| loops.depth(block) > 0);
        Some(())
    }

    fn is_dense(&self) -> bool {
        self.size <= self.calls * MAX_INSTRUCTIONS_PER_CALL
    }
}

/// Leaves out the tests of the parameter's type, and what they guard, since a copy keeps one way through each.
fn size_of_copy(body: &Body, param: &Value) -> usize {
    let definitions = Definitions::new(body);
    let tests_type = |condition: &Value| {
        let tuple = definitions.get(condition).filter(|part| part.op == Op::Extract(1));
        let test = tuple.and_then(|part| definitions.get(&part.args[0]));
        test.is_some_and(|test| matches!(test.op, Op::TypeAssert { .. }) && test.args[0] == *param)
    };
    let (mut size, mut seen, mut pending) = (0, FxHashSet::default(), vec![BlockId(0)]);
    while let Some(id) = pending.pop() {
        let block = &body.blocks[id.index()];
        let is_test = matches!(block.instrs.last(), Some(Instr { op: Op::If(..), args, .. }) if tests_type(&args[0]));
        let is_of_test = |instr: &&Instr| matches!(instr.op, Op::TypeAssert { .. } | Op::Extract(_) | Op::If(..));
        size += block.instrs.iter().filter(|instr| !(is_test && is_of_test(instr))).count();
        pending.extend(block.successors().skip(is_test.into()).filter(|&next| seen.insert(next)));
    }
    size
}

/// There is none while the original is being edited.
fn add_copy(unit: &mut Unit, ((original, index), known): Specialization) -> Option<FuncId> {
    let mut body = unit.body_to_copy(original)?.clone();
    let package = &mut *unit.package;
    let function = package.function(original);
    let bindings = match known {
        Known::Function(id) => package.function(id).free_vars.clone(),
        Known::Type(ty) => vec![ty],
    };
    let mut signature = package.types.signature(function.signature).clone();
    signature.params.splice(index..=index, bindings.iter().copied());

    // The parameter moves to the end of the registers, and the bindings take its place.
    let param_type = body.registers.splice(index..=index, bindings.iter().copied()).next().expect("it is a parameter");
    let argument = body.new_register(param_type);
    let renumber = |reg: &mut Reg| match reg.index().cmp(&index) {
        std::cmp::Ordering::Less => {}
        std::cmp::Ordering::Equal => *reg = argument,
        std::cmp::Ordering::Greater => *reg = Reg::new(reg.index() + bindings.len() - 1),
    };
    body.instrs_mut().flat_map(Instr::registers_mut).for_each(renumber);
    body.variables.registers_mut().for_each(renumber);
    let params: Vec<_> = (index..index + bindings.len()).map(|param| Value::Reg(Reg::new(param))).collect();
    let (op, operands) = match known {
        Known::Function(id) if params.is_empty() => (Op::ChangeType, vec![Value::Func(id)]),
        Known::Function(id) => (Op::MakeClosure(id), params),
        Known::Type(_) => (Op::MakeInterface, params),
    };
    body.blocks[0].instrs.insert(0, Instr::new(Some(argument), op, operands, function.pos));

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
    Some(package.add_function(copy))
}
