//! A whole switch coroutine around a promise, with its frame on the collected heap.
//!
//! ```text
//! entry -> alloc -> begin -> the body ... -> finish -> trap, if resumed once more
//!                              |               |
//!                              +---> clean ----+---> suspend: coro.end, and the promise's address
//! ```
//!
//! LLVM lays the frame out, so each of its words counts as a pointer. The promise lies inside it and
//! may be kept for long, so `finish` clears everything else.

use super::{Builder, CoId, CoroutineRule, PromiseLayout, Result, Switch, require, untyped_pointer};
use crate::llvm::{Block, Val};
use crate::types::{TypeId, WORD};
use crate::{Expr, Place};
use llgo_abi::RuntimeFn;

/// The addresses of the functions that resume and destroy a frame come before its promise.
const FRAME_HEADER_BYTES: u64 = 2 * WORD;

#[derive(Clone, Copy)]
pub(super) struct Skeleton<'p> {
    id: CoId<'p, Switch>,
    layout: PromiseLayout,
    promise: Place<'p>,
    finish: Block<'p>,
    clean: Block<'p>,
    suspend: Block<'p>,
}

impl<'p> Builder<'_, 'p> {
    /// Makes the function, which returns one pointer, a coroutine that returns the address of its
    /// promise. Returns that promise, zeroed. [`Builder::end_async`] must follow the body.
    pub fn begin_async(&self, layout: PromiseLayout) -> Result<Place<'p>> {
        let returns_pointer = self.convention.function_type.result() == self.llvm.ptr();
        require(returns_pointer, CoroutineRule::AsyncSkeleton)?;
        let id = self.co_id(Some(layout))?;
        let [alloc, begin, finish, clean, suspend] =
            [c"alloc", c"begin", c"finish", c"clean", c"suspend"].map(|name| self.new_block(name));
        let entry = self.ir.block();
        self.ir.branch(self.co_alloc(id)?.scalar(), alloc, begin);

        self.ir.move_to(alloc);
        let allocated = self.allocate_frame(self.co_size_i64(id)?.scalar(), self.co_align_i64(id)?.scalar());
        self.ir.jump(begin);

        self.ir.move_to(begin);
        let memory = self.ir.phi(self.llvm.ptr());
        memory.add_incoming(self.llvm.null(), entry);
        memory.add_incoming(allocated, alloc);
        let promise = self.co_promise(&self.co_begin(id, &untyped_pointer(memory))?, layout)?;
        self.clear_elements(layout.ty, promise.address, self.word(1));
        self.coroutine.skeleton.get_or_init(|| Skeleton { id, layout, promise, finish, clean, suspend });
        Ok(promise)
    }

    /// The heap aligns to a word. For more there is slack to round up in, which otherwise folds away.
    fn allocate_frame(&self, size: Val<'p>, align: Val<'p>) -> Val<'p> {
        let (ir, word) = (&self.ir, self.word(WORD));
        let slack = ir.sub(align, word);
        let words = ir.lshr(ir.add(size, slack), self.word(WORD.ilog2().into()));
        let layout = self.package.allocation_layout(TypeId::UNSAFE_POINTER);
        let start = self.runtime(RuntimeFn::MakeSlice, &[layout, words, words]);
        ir.element(start, 1, ir.and(ir.sub(self.word(0), ir.address_of(start)), slack))
    }

    fn skeleton(&self) -> Result<Skeleton<'p>> {
        self.coroutine.skeleton.get().copied().ok_or(CoroutineRule::AsyncSkeleton)
    }

    /// Whether [`Builder::begin_async`] has been called.
    pub fn is_async(&self) -> bool {
        self.skeleton().is_ok()
    }

    pub fn async_token(&self) -> Result<CoId<'p, Switch>> {
        Ok(self.skeleton()?.id)
    }

    pub fn async_promise(&self) -> Result<Place<'p>> {
        Ok(self.skeleton()?.promise)
    }

    fn suspend_to(&self, resumed: Block<'p>, destroyed: Block<'p>, is_final: bool) -> Result<()> {
        let Skeleton { id, suspend, .. } = self.skeleton()?;
        let [resume, destroy] = [0, 1].map(|reason| self.llvm.int(8).int(reason));
        let reason = self.co_suspend(id, None, is_final)?.scalar();
        self.ir.switch(reason, suspend, &[(resume, resumed), (destroy, destroyed)]);
        Ok(())
    }

    /// Suspends, and goes on when resumed. `owned` are the handles that go when this coroutine is destroyed.
    pub fn co_pause(&self, owned: &[Expr<'p>]) -> Result<()> {
        let clean = self.skeleton()?.clean;
        owned.iter().try_for_each(|handle| self.pointer_operand(handle).map(drop))?;
        let resumed = self.new_block(c"resumed");
        let destroyed = if owned.is_empty() { clean } else { self.new_block(c"destroyed") };
        self.suspend_to(resumed, destroyed, false)?;
        if !owned.is_empty() {
            self.ir.move_to(destroyed);
            owned.iter().try_for_each(|handle| self.co_destroy(handle))?;
            self.ir.jump(clean);
        }
        self.ir.move_to(resumed);
        Ok(())
    }

    fn set_promise(&self, value: &Expr<'p>) -> Result<()> {
        let promise = self.async_promise()?;
        require(value.ty == promise.ty, CoroutineRule::PromiseType)?;
        self.store(promise, value);
        Ok(())
    }

    /// Sets the promise and suspends.
    pub fn co_yield(&self, value: &Expr<'p>) -> Result<()> {
        self.set_promise(value)?;
        self.co_pause(&[])
    }

    /// Sets the promise if there is a value, and ends the block by going to the final suspension.
    pub fn co_return(&self, value: Option<&Expr<'p>>) -> Result<()> {
        value.map(|value| self.set_promise(value)).transpose()?;
        self.ir.jump(self.skeleton()?.finish);
        Ok(())
    }

    /// Fills the blocks through which the coroutine leaves.
    pub fn end_async(&self) -> Result<()> {
        let Skeleton { id, layout, promise, finish, clean, suspend } = self.skeleton()?;
        require(finish.terminator().is_none(), CoroutineRule::AsyncSkeleton)?;
        let trap = self.new_block(c"trap");
        self.ir.move_to(trap);
        self.ir.unreachable();

        self.ir.move_to(finish);
        let kept = FRAME_HEADER_BYTES.next_multiple_of(layout.align.into()) + self.types.size_of(layout.ty);
        let rest = self.ir.sub(self.co_size_i64(id)?.scalar(), self.word(kept));
        self.ir.memset_zero(self.ir.offset(self.handle(&id)?, kept), rest);
        self.suspend_to(trap, clean, true)?;

        // The collector frees the frame.
        self.ir.move_to(clean);
        self.ir.jump(suspend);

        self.ir.move_to(suspend);
        self.co_end(id)?;
        self.ir.ret(&[promise.address]);
        Ok(())
    }
}
