//! Moves the code that fills a package's map variable out of the initializer, so that the link can
//! drop both if nothing else uses the variable. See [`llgo_ssa::references`].
//!
//! That code must be one run of instructions that shares no register with the rest, cannot panic,
//! and writes only to the variable and to what it has allocated itself.

use super::registers::{Edits, Site, Uses};
use super::simplify::is_pure;
use super::unit::Unit;
use llgo_ssa::ir::{self, Block, BlockId, Body, Builtin, Callee, GlobalId, Instr, Linkage, Op, Reg, Value};
use llgo_ssa::references::FILLER_MARK;
use llgo_ssa::types::TypeKind;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::RangeInclusive;

pub fn run(unit: &mut Unit) {
    let Some(init) = unit.package.init else { return };
    unit.edit(init, |unit, body| {
        let (uses, mut edits, mut filled) = (Uses::new(body), Edits::default(), FxHashSet::default());
        for (block, contents) in body.blocks.iter().enumerate() {
            let (block, mut starts) = (BlockId::new(block), FxHashMap::default());
            for (index, instr) in contents.instrs.iter().enumerate() {
                match (&instr.op, instr.result, &instr.args[..]) {
                    (Op::MakeMap, Some(map), _) => _ = starts.insert(map, index),
                    (Op::Store, _, &[Value::Global(variable), Value::Reg(map)])
                        if let Some(&start) = starts.get(&map)
                            && unit.package.globals[variable.index()].linkage == Linkage::Exported
                            && stands_alone(unit.package, body, &uses, block, start..=index)
                            && filled.insert(variable) =>
                    {
                        let filler = add_filler(unit.package, init, variable, body, &contents.instrs[start..=index]);
                        (start..index).for_each(|index| edits.remove(Site { block, index }));
                        let call = Instr::new(None, Op::Call(Callee::Value), [Value::Func(filler)], instr.pos);
                        edits.replace_instr(Site { block, index }, [call]);
                    }
                    _ => {}
                }
            }
        }
        edits.apply(body);
    });
}

fn stands_alone(package: &ir::Package, body: &Body, uses: &Uses, block: BlockId, run: RangeInclusive<usize>) -> bool {
    let (types, instrs) = (&package.types, &body.blocks[block.index()].instrs[run.clone()]);
    let (mut defined, mut own) = (FxHashSet::default(), FxHashSet::default());
    instrs[..instrs.len() - 1].iter().all(|instr| {
        let is_own = || instr.args[0].reg().is_some_and(|reg| own.contains(&reg));
        let structure = || types.structure(package.type_of(body, &instr.args[0]));
        let (is_harmless, makes_own) = match instr.op {
            Op::Alloc => (true, true),
            Op::MakeMap => (instr.args.iter().all(|hint| hint.int().is_some()), true),
            Op::FieldAddr(_) | Op::Slice { low: false, high: false, max: false } => (is_own(), true),
            Op::IndexAddr => {
                (is_own() && instr.args[1].int().is_some() && matches!(structure(), TypeKind::Pointer(_)), true)
            }
            Op::Store => (is_own(), false),
            Op::Load => (is_own() || matches!(instr.args[0], Value::Global(_)), false),
            Op::MapUpdate => {
                let can_panic = |key| types.contains(key, &|part| types.is_interface(part));
                (is_own() && matches!(*structure(), TypeKind::Map(key, _) if !can_panic(key)), false)
            }
            Op::Call(Callee::Builtin(Builtin::UnsafeAdd)) => (true, false),
            _ => (is_pure(instr), false),
        };
        let is_inside = |site: &Site| site.block == block && run.contains(&site.index);
        let is_closed = instr.uses().all(|reg| defined.contains(&reg))
            && instr.result.is_none_or(|result| uses.of(result).iter().all(is_inside));
        defined.extend(instr.result);
        own.extend(instr.result.filter(|_| makes_own));
        is_harmless && is_closed
    })
}

fn add_filler(
    package: &mut ir::Package,
    init: ir::FuncId,
    variable: GlobalId,
    from: &Body,
    run: &[Instr],
) -> ir::FuncId {
    let (mut body, mut instrs) = (Body::default(), run.to_vec());
    if run.iter().any(|instr| instr.pos.inlined.is_some()) {
        body.inlined = from.inlined.clone();
    }
    let mut copies = FxHashMap::<Reg, Reg>::default();
    for reg in instrs.iter_mut().flat_map(Instr::registers_mut) {
        *reg = *copies.entry(*reg).or_insert_with(|| body.new_register(from.registers[reg.index()]));
    }
    instrs.push(Instr::new(None, Op::Return, [], run[run.len() - 1].pos));
    body.blocks.push(Block { instrs });
    let symbol = format!("{}{FILLER_MARK}", package.globals[variable.index()].symbol).into();
    let pragmas = ir::Pragmas { no_inline: true, ..ir::Pragmas::default() };
    package.add_function(ir::Function { symbol, pragmas, body: Some(body), ..package.function(init).clone() })
}
