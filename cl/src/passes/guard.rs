//! Guarded devirtualization. Where a package declares an interface and puts only a few types in it,
//! a method call first tests for the types whose methods are small, so that those can be inlined.
//! Any other type still goes through its itab.

use super::inline;
use super::registers::{Edits, sites};
use super::unit::Unit;
use llgo_ssa::ir::{Block, BlockId, Body, Callee, FuncId, Instr, Op, Pos, Reg, Value};
use llgo_ssa::types::{TypeId, TypeKind};
use std::collections::{BTreeMap, BTreeSet};

/// With more, the tested types are too unlikely.
const MAX_IMPLEMENTATIONS: usize = 8;
/// Each test is a branch that can be mispredicted, and a copy of the method.
const MAX_GUARDS: usize = 2;
/// A fast path and one call.
const MAX_METHOD_COST: u32 = 32;

pub fn run(unit: &mut Unit) {
    let (package, mut implementations) = (&*unit.package, BTreeMap::<TypeId, BTreeSet<TypeId>>::new());
    for body in package.functions.iter().flat_map(|function| &function.body) {
        for (instr, result) in
            body.instrs().filter(|instr| instr.op == Op::MakeInterface).filter_map(|i| Some((i, i.result?)))
        {
            let interface = body.registers[result.index()];
            if matches!(package.types.kind(interface), TypeKind::Named(named) if named.package == package.path) {
                implementations.entry(interface).or_default().insert(package.type_of(body, &instr.args[0]));
            }
        }
    }

    let original_functions = package.functions.len();
    let mut dispatchers = BTreeMap::new();
    for (&interface, types) in implementations.iter().filter(|(_, types)| types.len() <= MAX_IMPLEMENTATIONS) {
        for index in 0..unit.package.types.interface_methods(interface).len() as u32 {
            let guards = choose_guards(unit, interface, index, types);
            if !guards.is_empty() {
                dispatchers.insert((interface, index), add_dispatcher(unit, interface, index, &guards));
            }
        }
    }
    for id in (0..original_functions).map(FuncId::new).filter(|_| !dispatchers.is_empty()) {
        unit.edit(id, |_, body| {
            let mut edits = Edits::default();
            for (site, call) in sites(body) {
                if let (Op::Call(Callee::Method(index)), Some(receiver)) =
                    (&call.op, call.args.first().and_then(Value::reg))
                    && let Some(&dispatcher) = dispatchers.get(&(body.registers[receiver.index()], *index))
                {
                    // A traceback would show a wrapper that panics itself.
                    let check = Instr::new(None, Op::CheckNotNil, &call.args[..1], call.pos);
                    let args = [&[Value::Func(dispatcher)], &call.args[..]].concat();
                    edits
                        .replace_instr(site, [check, Instr::new(call.result, Op::Call(Callee::Value), args, call.pos)]);
                }
            }
            edits.apply(body);
        });
    }
}

/// The types to test for, each with its method.
fn choose_guards(unit: &Unit, interface: TypeId, index: u32, types: &BTreeSet<TypeId>) -> Vec<(TypeId, FuncId)> {
    let package = &*unit.package;
    let name = &package.types.interface_methods(interface)[index as usize].name;
    let candidate = |&ty: &TypeId| {
        let id = unit.methods(ty).iter().find(|method| method.name == *name)?.function;
        let body = package.function(id).body.as_ref()?;
        let is_open_ended = |instr: &Instr| match instr.op {
            Op::Call(Callee::Value) => {
                instr.static_callee().is_none_or(|callee| package.function(callee).body.is_some())
            }
            Op::Call(Callee::Method(_)) | Op::Panic => true,
            _ => false,
        };
        let cost = inline::inlining_cost(package, id).filter(|&cost| cost <= MAX_METHOD_COST)?;
        (!body.instrs().any(is_open_ended)).then_some((cost, ty, id))
    };
    let mut candidates: Vec<_> = types.iter().filter_map(candidate).collect();
    candidates.sort();
    candidates.into_iter().take(MAX_GUARDS).map(|(_, ty, id)| (ty, id)).collect()
}

/// A wrapper that takes the interface and the arguments. The inliner expands it at each call.
fn add_dispatcher(unit: &mut Unit, interface: TypeId, index: u32, guards: &[(TypeId, FuncId)]) -> FuncId {
    let pos = unit.wrapper_pos();
    let types = &unit.package.types;
    let signature = types.signature(types.interface_methods(interface)[index as usize].signature);
    let params = [&[interface], &signature.params[..]].concat();
    let mut body = Body { registers: params.clone(), ..Body::default() };
    let args: Vec<_> = (0..params.len()).map(|param| Value::Reg(Reg::new(param))).collect();

    let call_and_return = |body: &mut Body, callee, args: Vec<Value>| {
        let result = body.result_register(types, &signature.results);
        let mut instrs = vec![Instr::new(result, Op::Call(callee), args, pos)];
        let results = match (result, &signature.results[..]) {
            (Some(tuple), parts @ [_, _, ..]) => extract_all(body, &mut instrs, tuple, parts, pos),
            _ => result.map(Value::Reg).into_iter().collect(),
        };
        instrs.push(Instr::new(None, Op::Return, results, pos));
        body.blocks.push(Block { instrs });
    };
    for &(asserted, method) in guards {
        let (parts, here) = ([asserted, TypeId::BOOL], body.blocks.len());
        let tuple = body.new_register(types.tuple(&parts));
        let mut instrs = vec![Instr::new(Some(tuple), Op::TypeAssert { asserted, comma_ok: true }, &args[..1], pos)];
        let parts = extract_all(&mut body, &mut instrs, tuple, &parts, pos);
        instrs.push(Instr::new(None, Op::If(BlockId::new(here + 1), BlockId::new(here + 2)), &parts[1..], pos));
        body.blocks.push(Block { instrs });
        call_and_return(&mut body, Callee::Value, [&[Value::Func(method)], &parts[..1], &args[1..]].concat());
    }
    call_and_return(&mut body, Callee::Method(index), args);
    let signature = types.func(&params, &signature.results);
    unit.add_wrapper("dispatch", signature, Vec::new(), body)
}

fn extract_all(body: &mut Body, instrs: &mut Vec<Instr>, tuple: Reg, parts: &[TypeId], pos: Pos) -> Vec<Value> {
    let extract = |(index, &ty)| {
        let part = body.new_register(ty);
        instrs.push(Instr::new(Some(part), Op::Extract(index), [Value::Reg(tuple)], pos));
        Value::Reg(part)
    };
    (0..).zip(parts).map(extract).collect()
}
