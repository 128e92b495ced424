//! Uses of an interface or func value whose contents are in plain sight.

use super::Definitions;
use super::registers::{Edits, Uses, sites};
use super::unit::Unit;
use llgo_ssa::ir::{Body, Callee, Const, Instr, Op, Value};
use llgo_ssa::types::TypeId;

/// Whether `ty` is known to implement an interface. Not every type's methods are known.
fn implements(unit: &Unit, ty: TypeId, interface: TypeId) -> bool {
    let (types, methods) = (&unit.package.types, unit.methods(ty));
    types.is_interface(interface)
        && types
            .interface_methods(interface)
            .iter()
            .all(|wanted| methods.iter().any(|own| own.name == wanted.name && own.signature == wanted.signature))
}

/// Returns whether it changed anything.
pub fn run(unit: &Unit, body: &mut Body) -> bool {
    let (package, types) = (&*unit.package, &unit.package.types);
    let (definitions, uses, mut edits) =
        (Definitions::new(body), std::cell::LazyCell::new(|| Uses::new(body)), Edits::default());
    for (site, instr) in sites(body) {
        let Some(operand) = instr.args.first() else { continue };
        let origin = definitions.origin(operand);
        let with = |op, first: &Value| {
            let args = [std::slice::from_ref(first), &instr.args[1..]].concat();
            [Instr::new(instr.result, op, args, instr.pos)]
        };
        let made = definitions.get(origin);
        if instr.op == Op::Call(Callee::Value) && origin != operand {
            edits.replace_instr(site, with(instr.op.clone(), origin));
        }
        let Some(Instr { op: Op::MakeInterface, args, .. }) = made else { continue };
        let (contents, concrete) = (&args[0], package.type_of(body, &args[0]));
        match instr.op {
            Op::Call(Callee::Method(index)) => {
                let name = &types.interface_methods(package.type_of(body, operand))[index as usize].name;
                if let Some(method) = unit.methods(concrete).iter().find(|method| method.name == *name) {
                    let [mut call] = with(Op::Call(Callee::Value), contents);
                    call.args.insert(0, Value::Func(method.function));
                    edits.replace_instr(site, [call]);
                }
            }
            Op::ChangeInterface => edits.replace_instr(site, with(Op::MakeInterface, contents)),
            Op::CheckNotNil => edits.remove(site),
            Op::TypeAssert { asserted, comma_ok: false } if asserted == concrete => {
                edits.replace_instr(site, with(Op::ChangeType, contents));
            }
            Op::TypeAssert { asserted, comma_ok: false } if implements(unit, concrete, asserted) => {
                edits.replace_instr(site, with(Op::MakeInterface, contents));
            }
            Op::TypeAssert { asserted, comma_ok: true } if implements(unit, concrete, asserted) => {
                for &user in instr.result.iter().flat_map(|&tuple| uses.of(tuple)) {
                    let extract = user.get(body);
                    let (op, operand) = match extract.op {
                        Op::Extract(0) => (Op::MakeInterface, contents.clone()),
                        _ => (Op::ChangeType, Value::Const(TypeId::BOOL, Const::Bool(true))),
                    };
                    edits.replace_instr(user, [Instr::new(extract.result, op, [operand], extract.pos)]);
                }
            }
            Op::TypeAssert { asserted, comma_ok: true } if !types.is_interface(asserted) => {
                for extract in instr.result.iter().flat_map(|&tuple| uses.of(tuple)).map(|user| user.get(body)) {
                    let Some(part) = extract.result else { continue };
                    match extract.op {
                        Op::Extract(0) if asserted == concrete => edits.replace_value(part, contents.clone()),
                        Op::Extract(1) => {
                            edits.replace_value(
                                part,
                                Value::Const(body.registers[part.index()], Const::Bool(asserted == concrete)),
                            );
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    drop(uses);
    edits.apply(body)
}
