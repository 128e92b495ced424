//! Clears away what stands between the other passes and the values that they look for: dead
//! branches, needless jumps and phis, variables that are assigned once, and unused results.
//! All other optimisation is left to LLVM.

use super::registers::{Edits, Uses, sites};
use super::unit::Unit;
use super::{Cfg, devirtualize};
use llgo_ssa::ir::{BinOp, BlockId, Body, Builtin, Callee, Const, Instr, Op, UnOp, Value};

pub fn run(unit: &Unit, body: &mut Body) {
    loop {
        tidy_blocks(body);
        remove_unused(body);
        // Each of these may feed the others, so none may be skipped.
        if !(fold(body) | forward_variables(body) | devirtualize::run(unit, body)) {
            return;
        }
    }
}

/// Takes branches on constants, drops unreachable blocks, and joins blocks that follow each other.
pub fn tidy_blocks(body: &mut Body) {
    for index in 0..body.blocks.len() {
        let last = body.blocks[index].instrs.last_mut().expect("a block has a terminator");
        if let (&Op::If(yes, no), [Value::Const(_, Const::Bool(taken))]) = (&last.op, &last.args[..]) {
            let (target, other) = if *taken { (yes, no) } else { (no, yes) };
            *last = Instr::new(None, Op::Jump(target), [], last.pos);
            remove_edge(body, BlockId::new(index), other);
        }
    }

    let mut entries = vec![0u32; body.blocks.len()];
    let mut pending: Vec<_> = body.recover.into_iter().chain([BlockId(0)]).collect();
    while let Some(block) = pending.pop() {
        entries[block.index()] += 1;
        if entries[block.index()] == 1 {
            pending.extend(body.blocks[block.index()].successors());
        }
    }
    for index in (0..entries.len()).filter(|&index| entries[index] == 0) {
        body.blocks[index].successors().for_each(|target| remove_edge(body, BlockId::new(index), target));
    }

    // The block that holds each block's code in the end.
    let mut homes: Vec<_> = (0..entries.len()).collect();
    for index in 0..entries.len() {
        while entries[index] > 0
            && let Some(&Op::Jump(next)) = body.blocks[index].instrs.last().map(|last| &last.op)
            && entries[next.index()] == 1
        {
            (entries[next.index()], homes[next.index()]) = (0, index);
            let mut moved = std::mem::take(&mut body.blocks[next.index()].instrs);
            moved.iter_mut().filter(|instr| matches!(instr.op, Op::Phi(_))).for_each(|phi| phi.op = Op::ChangeType);
            body.blocks[index].instrs.pop();
            body.blocks[index].instrs.append(&mut moved);
        }
    }

    let mut numbers = vec![BlockId(0); entries.len()];
    for (number, index) in (0..entries.len()).filter(|&index| entries[index] > 0).enumerate() {
        numbers[index] = BlockId::new(number);
    }
    let renumber = |block: &mut BlockId| {
        let mut home = block.index();
        while homes[home] != home {
            home = homes[home];
        }
        *block = numbers[home];
    };
    let mut counts = entries.iter();
    body.blocks.retain(|_| counts.next().is_some_and(|&count| count > 0));
    body.instrs_mut().flat_map(Instr::blocks_mut).for_each(renumber);
    body.recover.iter_mut().for_each(renumber);
}

fn remove_edge(body: &mut Body, from: BlockId, to: BlockId) {
    for instr in &mut body.blocks[to.index()].instrs {
        let Op::Phi(predecessors) = &mut instr.op else { break };
        if let Some(index) = predecessors.iter().position(|&block| block == from) {
            predecessors.remove(index);
            instr.args.remove(index);
        }
    }
}

fn fold(body: &mut Body) -> bool {
    let mut edits = Edits::default();
    for (instr, result) in body.instrs().filter_map(|instr| Some((instr, instr.result?))) {
        let ty = body.registers[result.index()];
        let truth = |value| Value::Const(ty, Const::Bool(value));
        let value = match (&instr.op, &instr.args[..]) {
            (Op::Phi(_), args) => {
                let mut others = args.iter().filter(|arg| arg.reg() != Some(result));
                others.next().filter(|first| others.all(|other| other == *first)).cloned()
            }
            (Op::ChangeType, [Value::Const(_, constant)]) => Some(Value::Const(ty, constant.clone())),
            (Op::ChangeType, [same @ Value::Reg(reg)]) if body.registers[reg.index()] == ty => Some(same.clone()),
            (Op::Unary(UnOp::Not), [Value::Const(_, Const::Bool(value))]) => Some(truth(!value)),
            (Op::Binary(op @ (BinOp::Eq | BinOp::Ne)), [Value::Const(_, x), Value::Const(_, y)])
                if !matches!(x, Const::Float(_) | Const::Complex(..)) =>
            {
                Some(truth((x == y) == (*op == BinOp::Eq)))
            }
            _ => None,
        };
        value.into_iter().for_each(|value| edits.replace_value(result, value));
    }
    edits.apply(body)
}

/// Removes variables whose address is not taken, if they are never read or are assigned once before every read.
fn forward_variables(body: &mut Body) -> bool {
    if !body.instrs().any(|instr| instr.op == Op::Alloc) {
        return false;
    }
    let (uses, cfg, mut edits) = (Uses::new(body), std::cell::LazyCell::new(|| Cfg::new(body)), Edits::default());
    for (site, alloc) in sites(body).filter(|(_, instr)| instr.op == Op::Alloc) {
        let Some(variable) = alloc.result else { continue };
        let (loads, stores): (Vec<_>, Vec<_>) =
            uses.of(variable).iter().partition(|user| user.get(body).op == Op::Load);
        let is_assignment = |instr: &Instr| instr.op == Op::Store && instr.args[1].reg() != Some(variable);
        if !stores.iter().all(|store: &&super::registers::Site| is_assignment(store.get(body))) {
            continue;
        }
        match stores[..] {
            _ if loads.is_empty() => {}
            [store] if loads.iter().all(|&&load| store.dominates(load, &cfg)) => {
                let value = &store.get(body).args[1];
                for load in loads {
                    let copy = Instr::new(load.get(body).result, Op::ChangeType, [value.clone()], load.get(body).pos);
                    edits.replace_instr(*load, [copy]);
                }
            }
            _ => continue,
        }
        stores.into_iter().chain([&site]).for_each(|&site| edits.remove(site));
    }
    drop(cfg);
    edits.apply(body)
}

/// Whether the instruction can neither panic nor be observed.
pub fn is_pure(instr: &Instr) -> bool {
    match instr.op {
        Op::Binary(op) => !matches!(op, BinOp::Quo | BinOp::Rem | BinOp::Shl | BinOp::Shr | BinOp::Eq | BinOp::Ne),
        Op::Call(Callee::Builtin(builtin)) => matches!(builtin, Builtin::Len | Builtin::Cap),
        Op::Alloc | Op::Unary(_) | Op::ChangeType | Op::Convert | Op::ChangeInterface | Op::MakeInterface => true,
        Op::TypeAssert { comma_ok, .. } => comma_ok,
        Op::MakeClosure(_) | Op::Field(_) | Op::Extract(_) | Op::Phi(_) | Op::Concat | Op::ViewBytes => true,
        _ => false,
    }
}

pub fn remove_unused(body: &mut Body) {
    let definitions = super::Definitions::new(body);
    let mut used = vec![false; body.registers.len()];
    let mut pending: Vec<_> = body.instrs().filter(|instr| !is_pure(instr)).collect();
    for reg in body.variables.kept_registers() {
        used[reg.index()] = true;
        pending.extend(definitions.get(&Value::Reg(reg)));
    }
    while let Some(instr) = pending.pop() {
        for reg in instr.uses() {
            if !std::mem::replace(&mut used[reg.index()], true) {
                pending.extend(definitions.get(&Value::Reg(reg)).filter(|definition| is_pure(definition)));
            }
        }
    }
    for block in &mut body.blocks {
        block.instrs.retain(|instr| !is_pure(instr) || instr.result.is_some_and(|result| used[result.index()]));
    }
}
