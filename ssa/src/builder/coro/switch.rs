//! The switch lowering: one frame with a handle, one function that resumes it and one that destroys it.

use super::{Builder, CoId, CoroutineRule, Result, Token, require, require_alignment, untyped_pointer};
use crate::ir::Linkage;
use crate::llvm::{Ty, Val};
use crate::types::TypeId;
use crate::{Expr, Function, Place};

/// The lowering of [`Builder::co_id`].
#[derive(Clone, Copy, Debug)]
pub struct Switch;

/// The part of a frame that its holder can reach from the handle.
#[derive(Clone, Copy, Debug)]
pub struct PromiseLayout {
    pub ty: TypeId,
    pub align: u32,
}

/// The point from which a coroutine counts as suspended. One suspension uses it up:
///
/// ```compile_fail,E0382
/// fn misuse<'p>(b: &llgo_ssa::Builder<'_, 'p>, id: llgo_ssa::CoId<'p, llgo_ssa::Switch>) {
///     let save = b.co_save(id).unwrap();
///     b.co_suspend(id, Some(save), false);
///     b.co_suspend(id, Some(save), false);
/// }
/// ```
#[derive(Debug)]
pub struct CoSave<'p>(Token<'p>);

impl<'p> Builder<'_, 'p> {
    fn promise_alignment(&self, promise: PromiseLayout) -> Result<Val<'p>> {
        require_alignment(promise.align)?;
        require(u64::from(promise.align) >= self.types.align_of(promise.ty), CoroutineRule::Alignment)?;
        Ok(self.int32(promise.align))
    }

    /// Makes the function a coroutine. Its promise is reached only through [`Builder::co_promise`],
    /// so nothing can write to it before [`Builder::co_begin`].
    pub fn co_id(&self, promise: Option<PromiseLayout>) -> Result<CoId<'p, Switch>> {
        promise.map(|promise| self.promise_alignment(promise)).transpose()?;
        let null = self.llvm.null();
        self.identify(Switch, || {
            let slot = promise.map_or(null, |PromiseLayout { ty, align }| {
                let size = self.types.size_of(ty);
                let slot = self.frame_slot(size.max(1), align.into());
                self.declare_promise(Place::new(ty, slot));
                slot
            });
            self.coro("id", &[], &[self.int32(0), slot, null, null])
        })
    }

    /// Whether the frame needs memory, which it does unless it is elided.
    pub fn co_alloc(&self, id: CoId<'p, Switch>) -> Result<Expr<'p>> {
        Ok(Self::bool(self.coro("alloc", &[], &[self.own(id.token)?])))
    }

    fn measure(&self, id: CoId<'p, Switch>, what: &str, ty: TypeId) -> Result<Expr<'p>> {
        self.own(id.token)?;
        Ok(Expr::new(ty, [self.coro(what, &[self.package.program.zero(ty).scalar().ty()], &[])]))
    }

    pub fn co_size_i32(&self, id: CoId<'p, Switch>) -> Result<Expr<'p>> {
        self.measure(id, "size", TypeId::INT32)
    }

    pub fn co_size_i64(&self, id: CoId<'p, Switch>) -> Result<Expr<'p>> {
        self.measure(id, "size", TypeId::INT64)
    }

    pub fn co_align_i32(&self, id: CoId<'p, Switch>) -> Result<Expr<'p>> {
        self.measure(id, "align", TypeId::INT32)
    }

    pub fn co_align_i64(&self, id: CoId<'p, Switch>) -> Result<Expr<'p>> {
        self.measure(id, "align", TypeId::INT64)
    }

    /// Sets the frame up in `memory`, which has its size and alignment, and returns its handle.
    pub fn co_begin(&self, id: CoId<'p, Switch>, memory: &Expr<'p>) -> Result<Expr<'p>> {
        self.begin(&id, self.pointer_operand(memory)?).map(untyped_pointer)
    }

    /// The memory to free, or nil if the frame was elided.
    pub fn co_free(&self, id: CoId<'p, Switch>) -> Result<Expr<'p>> {
        Ok(untyped_pointer(self.coro("free", &[], &[id.token.value, self.handle(&id)?])))
    }

    /// Returns to whoever resumed the coroutine. Only the first call goes on to the code that follows.
    pub fn co_end(&self, id: CoId<'p, Switch>) -> Result<()> {
        self.end(&id, self.llvm.no_token())
    }

    /// The coroutine's own handle.
    pub fn co_frame(&self, id: CoId<'p, Switch>) -> Result<Expr<'p>> {
        self.handle(&id).map(|_| untyped_pointer(self.coro("frame", &[], &[])))
    }

    /// Whether this is the first call, and not a resumption.
    pub fn co_is_in_ramp(&self, id: CoId<'p, Switch>) -> Result<Expr<'p>> {
        self.handle(&id).map(|_| Self::bool(self.coro("is_in_ramp", &[], &[])))
    }

    /// Lets the coroutine be resumed from here on, even before it reaches its suspension.
    pub fn co_save(&self, id: CoId<'p, Switch>) -> Result<CoSave<'p>> {
        Ok(CoSave(self.token(self.coro("save", &[], &[self.handle(&id)?]))))
    }

    /// An `int8`: -1 on the way out to the caller, 0 when resumed and 1 when destroyed.
    /// After a final suspension the coroutine is [done](Builder::co_done), and must not be resumed.
    pub fn co_suspend(&self, id: CoId<'p, Switch>, save: Option<CoSave<'p>>, is_final: bool) -> Result<Expr<'p>> {
        self.handle(&id)?;
        let save = save.map_or(Ok(self.llvm.no_token()), |save| self.own(save.0))?;
        require(!is_final || !self.coroutine.has_final_suspension.replace(true), CoroutineRule::OneFinalSuspension)?;
        Ok(Expr::new(TypeId::INT8, [self.coro("suspend", &[], &[save, self.llvm.bool(is_final)])]))
    }

    /// The handle of a coroutine that does nothing when it is resumed or destroyed.
    pub fn co_noop(&self) -> Expr<'p> {
        untyped_pointer(self.coro("noop", &[], &[]))
    }

    /// The promise of a coroutine whose [`Builder::co_id`] had this layout.
    pub fn co_promise(&self, handle: &Expr<'p>, promise: PromiseLayout) -> Result<Place<'p>> {
        let operands = [self.pointer_operand(handle)?, self.promise_alignment(promise)?, self.llvm.bool(false)];
        Ok(Place::new(promise.ty, self.coro("promise", &[], &operands)))
    }

    /// The inverse of [`Builder::co_promise`], for a promise with this alignment.
    pub fn co_handle(&self, promise: &Expr<'p>, align: u32) -> Result<Expr<'p>> {
        require_alignment(align)?;
        let operands = [self.pointer_operand(promise)?, self.int32(align), self.llvm.bool(true)];
        Ok(untyped_pointer(self.coro("promise", &[], &operands)))
    }

    pub fn co_resume(&self, handle: &Expr<'p>) -> Result<()> {
        self.coro("resume", &[], &[self.pointer_operand(handle)?]);
        Ok(())
    }

    /// The same, and has LLVM copy the coroutine's code here if it finds out which that is.
    pub fn co_resume_inline(&self, handle: &Expr<'p>) -> Result<()> {
        self.coro("resume", &[], &[self.pointer_operand(handle)?]).add_attrs(&[self.llvm.attr("alwaysinline")]);
        Ok(())
    }

    /// A frame is elided if its function is inlined and every path from there comes to one of these.
    pub fn co_destroy(&self, handle: &Expr<'p>) -> Result<()> {
        self.coro("destroy", &[], &[self.pointer_operand(handle)?]);
        Ok(())
    }

    /// Whether a suspended coroutine is at its final suspension.
    pub fn co_done(&self, handle: &Expr<'p>) -> Result<Expr<'p>> {
        Ok(Self::bool(self.coro("done", &[], &[self.pointer_operand(handle)?])))
    }

    /// Calls `wrapper(awaiter, handle)`, which may hand the coroutine to another thread. The suspension must follow.
    pub fn co_await_suspend_void(&self, save: &CoSave<'p>, awaiter: &Expr<'p>, wrapper: Function<'p>) -> Result<()> {
        self.await_suspend("void", &[], save, awaiter, wrapper).map(drop)
    }

    /// The same, with a wrapper that returns whether to suspend.
    pub fn co_await_suspend_bool(
        &self,
        save: &CoSave<'p>,
        awaiter: &Expr<'p>,
        wrapper: Function<'p>,
    ) -> Result<Expr<'p>> {
        self.await_suspend("bool", &[self.llvm.int(1)], save, awaiter, wrapper).map(Self::bool)
    }

    /// The same, with a wrapper that returns a handle, which is resumed by a tail call.
    pub fn co_await_suspend_handle(&self, save: &CoSave<'p>, awaiter: &Expr<'p>, wrapper: Function<'p>) -> Result<()> {
        self.await_suspend("handle", &[self.llvm.ptr()], save, awaiter, wrapper).map(drop)
    }

    fn await_suspend(
        &self,
        kind: &str,
        results: &[Ty<'p>],
        save: &CoSave<'p>,
        awaiter: &Expr<'p>,
        wrapper: Function<'p>,
    ) -> Result<Val<'p>> {
        self.own(save.0)?;
        let (awaiter, handle) = (self.pointer_operand(awaiter)?, self.coroutine.handle.get());
        require(self.has_signature(wrapper, &[self.llvm.ptr(); 2], results), CoroutineRule::AwaitWrapper)?;
        let operands = [awaiter, *handle.ok_or(CoroutineRule::BeginFirst)?, self.callable_from_c(wrapper)];
        Ok(self.coro(&format!("await.suspend.{kind}"), &[], &operands))
    }

    /// LLVM calls a wrapper by C's convention, whatever its own is.
    fn callable_from_c(&self, wrapper: Function<'p>) -> Val<'p> {
        let adapter = self.package.new_func(&format!("{}·c", wrapper.name()), wrapper.signature, &[]);
        if !adapter.has_body() {
            adapter.value.use_c_convention();
            let b = adapter.make_body(self.package, Linkage::Private);
            b.ret(&b.call_function(wrapper, &b.params));
        }
        adapter.value
    }
}
