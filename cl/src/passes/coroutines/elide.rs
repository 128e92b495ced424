//! Frame elision: a coroutine that does not outlive its caller lives in the caller's frame.
//!
//! Escape analysis has found those calls. LLVM moves a frame if every path destroys its handle, so each
//! way out of the blocks that use the promise gets a `Destroy`, and each suspension among them owns it.
//!
//! A promise of `llgo/async` is also *private* if only the caller's own code touches it. Then nothing
//! can await it, resume it twice at once, or look at it after a panic, and the calls that see to that go.
//! What is left is plain enough for LLVM to keep the frame in registers.

use super::{callee_symbol, created_by, operation};
use crate::passes::registers::{Edits, Site, sites};
use crate::passes::unit::Unit;
use crate::passes::{Cfg, Definitions, Group};
use llgo_ssa::Intrinsic;
use llgo_ssa::ir::{self, Block, BlockId, Body, Callee, CoroutineOp, Instr, Op, Reg, Value};
use rustc_hash::FxHashSet;

const ENTER: &str = "llgo/async.(*task).enter";
const NEEDLESS_IF_PRIVATE: [&str; 2] = ["llgo/async.(*task).resumeUnlessIdle", "llgo/async.(*task).block"];
/// A coroutine up to this long is copied to where it is resumed.
const MAX_INLINED_INSTRUCTIONS: usize = 400;

/// It must follow the escape analysis of `group`.
pub fn elide_frames(unit: &mut Unit, group: &Group) {
    for &id in &group.functions {
        unit.edit(id, |unit, body| {
            let package = &*unit.package;
            let elidable = |call: &Instr| {
                // A frame cannot hold one of its own kind.
                let callee = created_by(package, call).filter(|id| call.on_stack && !group.functions.contains(id))?;
                let code = package.function(callee).body.as_ref()?;
                let lets_promise_out =
                    |instr: &Instr| instr.op == Op::Coroutine(CoroutineOp::Promise) && !instr.on_stack;
                let is_short = code.instrs().count() <= MAX_INLINED_INSTRUCTIONS;
                (!code.instrs().any(lets_promise_out)).then_some((call.result?, is_short))
            };
            for (promise, is_short) in body.instrs().filter_map(elidable).collect::<Vec<_>>() {
                elide(package, body, promise, is_short);
            }
        });
    }
}

/// What a function does with a promise.
#[derive(Default)]
struct Usage {
    sites: FxHashSet<Site>,
    is_shared: bool,
    /// It goes where it is not followed, so it lasts until the function returns.
    is_kept: bool,
}

fn usage(package: &ir::Package, body: &Body, cfg: &Cfg, promise: Reg) -> Usage {
    let (mut usage, mut addresses) = (Usage::default(), FxHashSet::from_iter([promise]));
    for &block in cfg.order() {
        for (index, instr) in body.blocks[block.index()].instrs.iter().enumerate() {
            if !instr.uses().any(|reg| addresses.contains(&reg)) {
                continue;
            }
            usage.sites.insert(Site { block, index });
            let is_address = |value: &Value| value.reg().is_some_and(|reg| addresses.contains(&reg));
            let gives_pointers = instr.result.is_some_and(|it| package.types.has_pointers(body.registers[it.index()]));
            let callee = callee_symbol(package, instr);
            match instr.op {
                Op::FieldAddr(_) | Op::ChangeType => addresses.extend(instr.result),
                Op::Store if is_address(&instr.args[1]) => usage.is_kept = true,
                // A copy of the whole promise must be known for one.
                Op::Load | Op::Store => usage.is_shared |= instr.args[0] == Value::Reg(promise),
                Op::Coroutine(_) | Op::Binary(_) => {}
                Op::Call(_) if package.intrinsic(instr) == Some(Intrinsic::AtomicLoad) => {}
                Op::Call(_) if callee == ENTER || NEEDLESS_IF_PRIVATE.contains(&callee) => {}
                Op::Call(Callee::Value) if !gives_pointers => usage.is_shared = true,
                _ => usage.is_kept = true,
            }
        }
    }
    // The order of blocks does not follow a value round a loop.
    let mut phis = body.instrs().filter(|instr| matches!(instr.op, Op::Phi(_)));
    usage.is_kept |= phis.any(|phi| phi.uses().any(|reg| addresses.contains(&reg)));
    usage
}

/// For each block, whether the promise is in use at its start.
fn live_blocks(body: &Body, cfg: &Cfg, created: BlockId, usage: &Usage) -> Vec<bool> {
    let mut live = if usage.is_kept { cfg.reachable_from(created) } else { vec![false; body.blocks.len()] };
    usage.sites.iter().for_each(|site| live[site.block.index()] = true);
    // Control comes to the recover block from before the promise is made.
    if let Some(recovered) = body.recover.map(|recover| cfg.reachable_from(recover)) {
        live.iter_mut().zip(recovered).for_each(|(live, recovered)| *live &= !recovered);
    }
    live[created.index()] = false;
    loop {
        let mut changed = false;
        for block in cfg.order().iter().rev().filter(|&&block| block != created).map(|block| block.index()) {
            if !live[block] && body.blocks[block].successors().any(|next| live[next.index()]) {
                (live[block], changed) = (true, true);
            }
        }
        if !changed {
            return live;
        }
    }
}

fn elide(package: &ir::Package, body: &mut Body, promise: Reg, is_short: bool) {
    let (cfg, operand) = (Cfg::new(body), [Value::Reg(promise)]);
    let created = Definitions::new(body).site(&operand[0]).expect("a call defines it");
    let usage = usage(package, body, &cfg, promise);
    let live = live_blocks(body, &cfg, created.block, &usage);
    let holds = |block: BlockId| block == created.block || live[block.index()];
    if cfg.order().iter().any(|&block| holds(block) && !cfg.dominates(created.block, block)) {
        return;
    }

    let mut edits = Edits::default();
    let is_private = !usage.is_shared && !usage.is_kept;
    let resume = |args, pos| [operation(None, CoroutineOp::Resume { inline: is_short }, args, pos)];
    for (site, instr @ Instr { args, pos, .. }) in sites(body).filter(|(site, _)| holds(site.block)) {
        let (is_use, callee) = (usage.sites.contains(&site), callee_symbol(package, instr));
        match instr.op {
            Op::Coroutine(CoroutineOp::Suspend) if created.dominates(site, &cfg) => {
                edits
                    .replace_instr(site, [operation(None, CoroutineOp::Suspend, &[args, &operand[..]].concat(), *pos)]);
            }
            Op::Coroutine(CoroutineOp::Resume { .. }) if is_use => edits.replace_instr(site, resume(args, *pos)),
            _ if is_use && is_private && callee == ENTER => edits.replace_instr(site, resume(&args[1..], *pos)),
            _ if is_use && is_private && NEEDLESS_IF_PRIVATE.contains(&callee) => edits.remove(site),
            _ => {}
        }
    }
    edits.apply(body);

    for &block in cfg.order().iter().filter(|&&block| holds(block)) {
        let last = Site::last_in(body, block);
        let destroy = operation(None, CoroutineOp::Destroy, &operand, last.get(body).pos);
        let (staying, leaving): (Vec<_>, Vec<_>) =
            body.blocks[block.index()].successors().partition(|next| live[next.index()]);
        match (&staying[..], &leaving[..]) {
            ([], []) if last.get(body).op != Op::Return => {}
            ([], _) => body.blocks[block.index()].instrs.insert(last.index, destroy),
            (_, &[next]) => insert_on_edge(body, block, next, destroy),
            _ => {}
        }
    }
}

fn insert_on_edge(body: &mut Body, from: BlockId, to: BlockId, instr: Instr) {
    let (between, jump) = (BlockId::new(body.blocks.len()), Instr::new(None, Op::Jump(to), [], instr.pos));
    body.blocks.push(Block { instrs: vec![instr, jump] });
    let redirect = |instr: &mut Instr, old| {
        instr.blocks_mut().into_iter().filter(|block| **block == old).for_each(|block| *block = between);
    };
    redirect(Site::last_in(body, from).get_mut(body), to);
    let phis = body.blocks[to.index()].instrs.iter_mut().filter(|instr| matches!(instr.op, Op::Phi(_)));
    phis.for_each(|phi| redirect(phi, from));
}
