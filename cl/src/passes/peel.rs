//! Runs the first turn of a small loop ahead of it, if the loop loads a slice that does not change.
//!
//! LLVM cannot hoist that load above a check that may panic, and so neither removes the bounds
//! checks nor vectorizes. After one turn it has the value already.

use super::registers::{Edits, Site, sites};
use super::unit::Unit;
use super::{Cfg, Definitions};
use llgo_ssa::ir::{BlockId, Body, Builtin, Callee, Instr, Op, Reg, Value};
use llgo_ssa::types::TypeKind;
use rustc_hash::{FxHashMap, FxHashSet};

/// A longer loop gains less than its copy costs.
const MAX_LOOP_INSTRUCTIONS: usize = 80;

pub fn run(unit: &mut Unit, body: &mut Body) {
    let cfg = Cfg::new(body);
    let loops = cfg.loops().innermost_with_one_header();
    let definitions = Definitions::new(body);
    let chosen: Vec<_> =
        loops.into_iter().filter(|blocks| is_worth_peeling(unit, body, &definitions, blocks)).collect();
    if chosen.is_empty() {
        return;
    }
    let loop_of: FxHashMap<_, _> =
        chosen.iter().enumerate().flat_map(|(id, blocks)| blocks.iter().map(move |&b| (b, id))).collect();
    if pass_results_through_variables(unit, body, &loop_of) {
        chosen.iter().for_each(|blocks| peel(body, blocks));
    }
}

fn is_worth_peeling(unit: &Unit, body: &Body, definitions: &Definitions, blocks: &[BlockId]) -> bool {
    let types = &unit.package.types;
    let instrs = || blocks.iter().flat_map(|block| &body.blocks[block.index()].instrs);
    // LLVM can prove that the slice stays the same only if the loop writes nothing but numbers.
    let is_simple = |instr: &Instr| match instr.op {
        Op::Store => !types.has_pointers(unit.package.type_of(body, &instr.args[1])),
        Op::Call(Callee::Builtin(builtin)) => {
            matches!(builtin, Builtin::Len | Builtin::Cap | Builtin::Min | Builtin::Max)
        }
        Op::Call(_) => unit.package.intrinsic(instr).is_some(),
        Op::Load | Op::Borrow | Op::FieldAddr(_) | Op::Field(_) | Op::IndexAddr | Op::Index | Op::Slice { .. } => true,
        Op::Unary(_) | Op::Binary(_) | Op::Convert | Op::ChangeType | Op::Phi(_) | Op::Jump(_) | Op::If(..) => true,
        _ => false,
    };
    let loads_fixed_slice = |instr: &Instr| {
        instr.op == Op::Load
            && instr
                .result
                .is_some_and(|slice| matches!(types.structure(body.registers[slice.index()]), TypeKind::Slice(_)))
            && definitions.site(&instr.args[0]).is_some_and(|address| blocks.contains(&address.block))
            && is_invariant(definitions, blocks, &instr.args[0], MAX_ADDRESS_DEPTH)
    };
    instrs().count() <= MAX_LOOP_INSTRUCTIONS && instrs().all(is_simple) && instrs().any(loads_fixed_slice)
}

/// Enough for `a.b[i+1].c`.
const MAX_ADDRESS_DEPTH: usize = 6;

fn is_invariant(definitions: &Definitions, blocks: &[BlockId], value: &Value, depth: usize) -> bool {
    let inside = definitions.site(value).is_some_and(|site| blocks.contains(&site.block));
    definitions.get(value).filter(|_| inside).is_none_or(|instr| {
        depth > 0
            && !matches!(instr.op, Op::Phi(_))
            && instr.args.iter().all(|arg| is_invariant(definitions, blocks, arg, depth - 1))
    })
}

/// Stores what is used after its loop in a variable, so that either copy of the loop can supply it.
/// Returns false, with nothing changed, if a phi stands in the way.
fn pass_results_through_variables(unit: &Unit, body: &mut Body, loop_of: &FxHashMap<BlockId, usize>) -> bool {
    let (definitions, mut edits) = (Definitions::new(body), Edits::default());
    let mut variables = FxHashMap::<Reg, Reg>::default();
    let entry = Site { block: BlockId(0), index: 0 };
    for (site, instr) in sites(body) {
        for (operand, arg) in instr.args.iter().enumerate() {
            // A phi uses its operand at the end of the block that it comes from.
            let user = if let Op::Phi(from) = &instr.op { Site::last_in(body, from[operand]) } else { site };
            let (Some(reg), Some(definition)) = (arg.reg(), definitions.site(arg)) else { continue };
            if loop_of.get(&definition.block).is_none_or(|own| loop_of.get(&user.block) == Some(own)) {
                continue;
            }
            let ty = body.registers[reg.index()];
            if matches!(unit.package.types.kind(ty), TypeKind::Tuple(_)) {
                return false;
            }
            let variable = *variables.entry(reg).or_insert_with(|| {
                let variable = edits.new_register(body, unit.package.types.pointer(ty));
                edits.insert_before(
                    entry,
                    Instr { on_stack: true, ..Instr::new(Some(variable), Op::Alloc, [], instr.pos) },
                );
                let store = Instr::new(None, Op::Store, [Value::Reg(variable), arg.clone()], instr.pos);
                edits.insert_before(Site::last_in(body, definition.block), store);
                variable
            });
            let copy = edits.new_register(body, ty);
            edits.insert_before(user, Instr::new(Some(copy), Op::Load, [Value::Reg(variable)], instr.pos));
            edits.replace_operand(site, operand, Value::Reg(copy));
        }
    }
    edits.apply(body);
    true
}

/// `blocks` starts with the header.
fn peel(body: &mut Body, blocks: &[BlockId]) {
    let (header, first_new) = (blocks[0], body.blocks.len());
    let block_copy =
        |block: BlockId| blocks.iter().position(|&own| own == block).map(|at| BlockId::new(first_new + at));
    let mut copies: Vec<_> = blocks.iter().map(|block| body.blocks[block.index()].clone()).collect();
    let results: Vec<_> = copies.iter().flat_map(|block| &block.instrs).filter_map(|instr| instr.result).collect();
    let registers: FxHashMap<_, _> =
        results.into_iter().map(|reg| (reg, body.new_register(body.registers[reg.index()]))).collect();
    let value_copy = |value: &Value| {
        value.reg().and_then(|reg| registers.get(&reg)).map_or_else(|| value.clone(), |&reg| Value::Reg(reg))
    };

    // The copy is entered from outside, and goes on to the loop proper.
    let mut entries = FxHashSet::default();
    for (index, instr) in copies
        .iter_mut()
        .enumerate()
        .flat_map(|(index, block)| block.instrs.iter_mut().map(move |instr| (index, instr)))
    {
        let is_phi = matches!(instr.op, Op::Phi(_));
        if is_phi && index == 0 {
            instr.retain_edges(|from| block_copy(from).is_none());
        }
        instr.registers_mut().for_each(|reg| *reg = registers.get(reg).copied().unwrap_or(*reg));
        for block in instr.blocks_mut().into_iter().filter(|block| is_phi || **block != header) {
            *block = block_copy(*block).unwrap_or(*block);
        }
    }
    for (index, block) in
        body.blocks.iter_mut().enumerate().filter(|(index, _)| block_copy(BlockId::new(*index)).is_none())
    {
        for target in
            block.instrs.last_mut().into_iter().flat_map(Instr::blocks_mut).filter(|target| **target == header)
        {
            *target = BlockId::new(first_new);
            entries.insert(BlockId::new(index));
        }
    }

    // Each edge that leaves the loop, or turns back, now has a twin.
    let targets: FxHashSet<_> = blocks.iter().flat_map(|block| body.blocks[block.index()].successors()).collect();
    for target in targets.into_iter().filter(|&target| target == header || block_copy(target).is_none()) {
        for phi in &mut body.blocks[target.index()].instrs {
            if target == header {
                phi.retain_edges(|from| !entries.contains(&from));
            }
            let Op::Phi(from) = &mut phi.op else { break };
            for edge in 0..from.len() {
                if let Some(twin) = block_copy(from[edge]) {
                    from.push(twin);
                    phi.args.push(value_copy(&phi.args[edge]));
                }
            }
        }
    }
    body.blocks.extend(copies);
}
