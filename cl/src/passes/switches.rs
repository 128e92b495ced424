//! Long switches on a type or a string. go/ssa tests their cases one after another.
//!
//! After the first test, a key (some bits of the type's hash, or the string's length) leads to the
//! first case with that key, and a test that fails leads to the next one. LLVM makes a jump table of
//! the key's tests. Every way to the default still passes the last case, so its phis stay as they are.

use super::registers::{Site, Uses};
use super::unit::Unit;
use super::{Cfg, Definitions};
use llgo_ssa::ir::{BinOp, Block, BlockId, Body, Builtin, Callee, Const, Instr, Op, Pos, Value};
use llgo_ssa::types::{TypeId, Types};
use std::collections::{BTreeMap, BTreeSet};

/// Fewer comparisons take no longer than the jump through a table.
const MIN_CASES: usize = 8;

/// A block that ends by comparing its subject with one type or string.
struct Test {
    subject: Value,
    /// The type's hash, or the string's length.
    key: u64,
    yes: BlockId,
    no: BlockId,
}

pub fn run(unit: &mut Unit, body: &mut Body) {
    if body.blocks.len() > MIN_CASES {
        for chain in find_chains(&unit.package.types, body) {
            add_dispatch(&unit.package.types, body, &chain);
        }
    }
}

fn test_in(types: &Types, definitions: &Definitions, block: &Block) -> Option<Test> {
    let Instr { op: Op::If(yes, no), args, .. } = block.instrs.last()? else { return None };
    let condition = definitions.get(&args[0])?;
    let (subject, key) = match (&condition.op, &condition.args[..]) {
        (Op::Binary(BinOp::Eq), [subject, Value::Const(_, Const::Str(text))]) => (subject, text.len() as u64),
        (Op::Extract(1), [tuple]) => match definitions.get(tuple)? {
            Instr { op: Op::TypeAssert { asserted, .. }, args, .. } if !types.is_interface(*asserted) => {
                (&args[0], types.hash(*asserted).into())
            }
            _ => return None,
        },
        _ => return None,
    };
    (subject.reg().is_some() && yes != no).then(|| Test { subject: subject.clone(), key, yes: *yes, no: *no })
}

fn find_chains(types: &Types, body: &Body) -> Vec<Vec<(BlockId, Test)>> {
    let definitions = Definitions::new(body);
    let mut tests: Vec<_> = body.blocks.iter().map(|block| test_in(types, &definitions, block)).collect();
    if tests.iter().flatten().count() < MIN_CASES {
        return Vec::new();
    }
    let (cfg, uses, mut entries) = (Cfg::new(body), Uses::new(body), vec![0; body.blocks.len()]);
    body.blocks.iter().flat_map(Block::successors).for_each(|target| entries[target.index()] += 1);

    // A test may be skipped if it has no effect, and if only its own case uses what it yields.
    let may_skip = |block: BlockId, test: &Test| {
        let is_own_case =
            |user: BlockId| user == block || entries[test.yes.index()] == 1 && cfg.dominates(test.yes, user);
        body.blocks[block.index()].instrs.iter().all(|instr| {
            let only_tests = match instr.op {
                Op::TypeAssert { comma_ok, .. } => comma_ok,
                Op::Binary(BinOp::Eq) => matches!(instr.args[1], Value::Const(_, Const::Str(_))),
                _ => matches!(instr.op, Op::Extract(_) | Op::If(..)),
            };
            let stays_in_case = |user: &Site| match &user.get(body) {
                Instr { op: Op::Phi(from), args, .. } => {
                    from.iter().zip(args).all(|(&from, arg)| arg.reg() != instr.result || is_own_case(from))
                }
                _ => is_own_case(user.block),
            };
            only_tests && instr.result.is_none_or(|result| uses.of(result).iter().all(stays_in_case))
        })
    };

    let mut chains = Vec::new();
    for &head in cfg.order() {
        let mut chain: Vec<_> = tests[head.index()].take().map(|test| (head, test)).into_iter().collect();
        while let Some((_, last)) = chain.last()
            && let next = last.no
            && let Some(test) = tests[next.index()]
                .take_if(|test| test.subject == last.subject && entries[next.index()] == 1 && may_skip(next, test))
        {
            chain.push((next, test));
        }
        if chain.len() >= MIN_CASES {
            chains.push(chain);
        }
    }
    chains
}

fn add_dispatch(types: &Types, body: &mut Body, chain: &[(BlockId, Test)]) {
    let [(head, first), cases @ .., (last, _)] = chain else { unreachable!("a chain is long") };
    let pos = Site::last_in(body, *head).get(body).pos;
    let subject = first.subject.clone();
    let mut instrs = Vec::new();
    let (key, ty, shift, mask) = if subject.reg().is_some_and(|reg| types.is_string(body.registers[reg.index()])) {
        let length = define(body, &mut instrs, TypeId::INT, Op::Call(Callee::Builtin(Builtin::Len)), [subject], pos);
        (length, TypeId::INT, 0, u64::MAX)
    } else {
        // A table that is a quarter to half full is still dense enough for LLVM.
        let (ty, mask) = (TypeId::UINT32, 2 * cases.len().next_power_of_two() as u64 - 1);
        let spread = |shift| cases.iter().map(|(_, test)| test.key >> shift & mask).collect::<BTreeSet<_>>().len();
        let shift = (0..=u32::BITS - mask.count_ones()).max_by_key(|&shift| spread(shift)).unwrap_or(0);
        let hash = define(body, &mut instrs, ty, Op::TypeHash, [subject], pos);
        let shifted = define(body, &mut instrs, ty, Op::Binary(BinOp::Shr), [hash, int(ty, shift.into())], pos);
        (define(body, &mut instrs, ty, Op::Binary(BinOp::And), [shifted, int(ty, mask)], pos), ty, shift, mask)
    };

    let mut first_with_key = BTreeMap::new();
    for (block, test) in cases.iter().rev() {
        let next = first_with_key.insert(test.key >> shift & mask, *block).unwrap_or(*last);
        Site::last_in(body, *block).get_mut(body).op = Op::If(test.yes, next);
    }
    Site::last_in(body, *head).get_mut(body).op = Op::If(first.yes, BlockId::new(body.blocks.len()));
    for (value, case) in first_with_key {
        let matches =
            define(body, &mut instrs, TypeId::BOOL, Op::Binary(BinOp::Eq), [key.clone(), int(ty, value)], pos);
        instrs.push(Instr::new(None, Op::If(case, BlockId::new(body.blocks.len() + 1)), [matches], pos));
        body.blocks.push(Block { instrs: std::mem::take(&mut instrs) });
    }
    body.blocks.push(Block { instrs: vec![Instr::new(None, Op::Jump(*last), [], pos)] });
}

fn int(ty: TypeId, value: u64) -> Value {
    Value::Const(ty, Const::Int(value))
}

fn define(
    body: &mut Body,
    instrs: &mut Vec<Instr>,
    ty: TypeId,
    op: Op,
    args: impl Into<Vec<Value>>,
    pos: Pos,
) -> Value {
    let result = body.new_register(ty);
    instrs.push(Instr::new(Some(result), op, args, pos));
    Value::Reg(result)
}
