//! The async lowering. The frame is the tail of a context that the caller allocates, and each
//! suspension hands a *transfer* function the code that goes on from it.

use super::{Builder, CoId, CoroutineRule, Result, Token, require, require_alignment, types_of, untyped_pointer};
use crate::ir::Linkage;
use crate::llvm::Val;
use crate::types::TypeId;
use crate::{Expr, Function, Package, Place};

/// The lowering of [`Builder::co_id_async`].
#[derive(Clone, Copy, Debug)]
pub struct Async;

/// A global that holds the distance to a coroutine's code, and the size of its context with the frame.
#[derive(Clone, Copy, Debug)]
pub struct AsyncFunctionPointer<'p> {
    global: Val<'p>,
    coroutine: Val<'p>,
    header_size: u32,
}

/// The code that goes on from one suspension, which uses this up.
#[derive(Debug)]
pub struct AsyncResume<'p>(Token<'p>);

impl<'p> AsyncResume<'p> {
    /// For [`Builder::call_continuation`].
    pub fn address(&self) -> Expr<'p> {
        untyped_pointer(self.0.value)
    }
}

impl<'p> Package<'p> {
    /// `header_size` is the part of the context that comes before the frame.
    pub fn new_async_function_pointer(&self, coroutine: Function<'p>, header_size: u32) -> AsyncFunctionPointer<'p> {
        let llvm = self.llvm;
        let global = llvm.add_global(&self.module, &format!("{}·async", coroutine.name()), llvm.unfinished());
        global.fill(&[llvm.distance(global, coroutine.value), llvm.int(32).int(header_size.into())]);
        self.define(global.set_align(4), Linkage::Exported, ".data");
        AsyncFunctionPointer { global, coroutine: coroutine.value, header_size }
    }
}

impl<'p> Builder<'_, 'p> {
    /// Makes the function a coroutine, and begins it. Its parameter number `context` is its context.
    pub fn co_id_async(
        &self,
        pointer: AsyncFunctionPointer<'p>,
        context: usize,
        align: u32,
    ) -> Result<CoId<'p, Async>> {
        require(pointer.coroutine == self.function.value, CoroutineRule::AsyncFunctionPointer)?;
        require_alignment(align)?;
        let context = self.params.get(context).and_then(|param| self.pointer_operand(param).ok());
        let position = self.function.value.params().iter().position(|&param| Some(param) == context);
        let returns_nothing = self.types.signature(self.function.signature).results.is_empty();
        let position = position.filter(|_| returns_nothing).ok_or(CoroutineRule::AsyncContext)?;

        let [size, align, position] = [pointer.header_size, align, position as u32].map(|value| self.int32(value));
        let id = self.identify(Async, || self.coro("id.async", &[], &[size, align, position, pointer.global]))?;
        self.begin(&id, self.llvm.null())?;
        Ok(id)
    }

    /// The `uint32` number of bytes that a caller must allocate for the context.
    pub fn co_async_context_size(&self, pointer: AsyncFunctionPointer<'p>) -> Expr<'p> {
        self.load(Place::new(TypeId::UINT32, self.ir.offset(pointer.global, 4)))
    }

    pub fn co_async_resume(&self, id: CoId<'p, Async>) -> Result<AsyncResume<'p>> {
        self.own(id.token)?;
        Ok(AsyncResume(self.token(self.coro("async.resume", &[], &[]))))
    }

    /// LLVM inlines a transfer, so it needs its body.
    fn transfer_operands(&self, transfer: Function<'p>, args: &[Expr<'p>]) -> Result<Vec<Val<'p>>> {
        let args = self.in_registers(args, CoroutineRule::AsyncTransfer)?;
        let fits = is_inlinable(transfer) && self.has_signature(transfer, &types_of(&args), &[]);
        require(fits, CoroutineRule::AsyncTransfer).map(|()| [vec![transfer.value], args].concat())
    }

    /// Calls `transfer(args)` and returns to the caller. `resume` is later called with values of the
    /// types `given`, which this returns. From the first, `projection` finds the coroutine's context.
    pub fn co_suspend_async(
        &self,
        resume: AsyncResume<'p>,
        given: &[TypeId],
        projection: Function<'p>,
        transfer: Function<'p>,
        args: &[Expr<'p>],
    ) -> Result<Vec<Expr<'p>>> {
        let (resume, pointer) = (self.own(resume.0)?, self.llvm.ptr());
        let parts = self.scalar_types(given).filter(|parts| parts.first() == Some(&pointer));
        let parts = parts.ok_or(CoroutineRule::AsyncResume)?;
        let projects = is_inlinable(projection) && self.has_signature(projection, &[pointer], &[pointer]);
        require(projects, CoroutineRule::AsyncProjection)?;

        let operands = [vec![self.int32(0), resume, projection.value], self.transfer_operands(transfer, args)?];
        let call = self.coro("suspend.async", &[self.llvm.record(&parts)], &operands.concat());
        Ok(self.values_of(given, (0..parts.len()).map(|index| self.ir.extract(call, index)).collect()))
    }

    /// Calls the transfer with its arguments, if there is one, returns, and ends the block.
    pub fn co_end_async(&self, id: CoId<'p, Async>, transfer: Option<(Function<'p>, &[Expr<'p>])>) -> Result<()> {
        let transfer = transfer.map_or(Ok(Vec::new()), |(transfer, args)| self.transfer_operands(transfer, args))?;
        self.coro("end.async", &[], &[vec![self.handle(&id)?, self.llvm.bool(false)], transfer].concat());
        self.unreachable();
        Ok(())
    }

    /// An async coroutine in the form in which to call it, so that it is inlined only once it is split.
    pub fn co_prepare_async(&self, coroutine: Function<'p>) -> Function<'p> {
        self.prepare("prepare.async", coroutine)
    }
}

fn is_inlinable(function: Function) -> bool {
    function.has_body() && !function.value.is_unsplit_coroutine()
}
