//! Coroutines, in LLVM's switch lowering.
//!
//! Each suspends before any of its code, so that what makes the frame is small and can always be inlined.
//! Its deferred calls belong to a goroutine only while it runs: a suspension unlinks them, and a
//! resumption links them to whoever resumed it, and marks the point to recover at on that stack.

use super::function::{Lowered, Lowering};
use llgo_ssa::ir::{CoroutineOp, Instr, Op};
use llgo_ssa::types::{TypeId, Types, WORD};
use llgo_ssa::{Builder, CoroutineRule, Expr, PromiseLayout};

/// One alignment for all, so that a frame can be found from a promise of any type.
const PROMISE_ALIGN: u32 = WORD as u32;

pub fn well_formed<T>(built: Result<T, CoroutineRule>) -> T {
    built.unwrap_or_else(|rule| panic!("the passes have made a coroutine that breaks a rule: {rule}"))
}

/// Makes the frame and suspends. Returns the parameters as the rest of the body may use them.
pub fn begin<'p>(b: &Builder<'_, 'p>, types: &Types, promise: TypeId, params: &[Expr<'p>]) -> Vec<Expr<'p>> {
    well_formed(b.begin_async(PromiseLayout { ty: types.elem(promise), align: PROMISE_ALIGN }));
    let kept = params.iter().map(|param| b.detach(param)).collect();
    well_formed(b.co_pause(&[]));
    kept
}

impl<'p> Lowering<'_, 'p> {
    pub fn coroutine_op(&self, op: CoroutineOp, instr: &Instr) -> Result<Option<Lowered<'p>>, CoroutineRule> {
        let b = &self.b;
        let handle = |promise| b.co_handle(&self.value(promise), PROMISE_ALIGN);
        match op {
            CoroutineOp::Promise => {
                let promise = b.async_promise()?.pointer(self.result_type(instr));
                return Ok(Some(Lowered::Place(b.deref_unchecked(&promise))));
            }
            CoroutineOp::Suspend => self.suspend(&instr.args.iter().map(handle).collect::<Result<Vec<_>, _>>()?)?,
            CoroutineOp::Resume { inline: false } => b.co_resume(&handle(&instr.args[0])?)?,
            CoroutineOp::Resume { inline: true } => b.co_resume_inline(&handle(&instr.args[0])?)?,
            CoroutineOp::Destroy => b.co_destroy(&handle(&instr.args[0])?)?,
        }
        Ok(None)
    }

    fn suspend(&self, owned: &[Expr<'p>]) -> Result<(), CoroutineRule> {
        if !self.body.blocks[0].instrs.iter().any(|instr| instr.op == Op::EnterDefers) {
            return self.b.co_pause(owned);
        }
        self.b.leave_defers();
        self.b.co_pause(owned)?;
        self.b.link_defers();
        self.body.recover.into_iter().for_each(|recover| self.b.set_recover(self.blocks[recover.index()], &[]));
        Ok(())
    }
}
