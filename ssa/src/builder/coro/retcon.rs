//! The returned-continuation lowerings. Each suspension returns the code that goes on from it,
//! together with the values that it yields, and the caller lends a buffer for the frame.

use super::{Builder, CoId, CoroutineRule, Result, Token, require, require_alignment, scalars, types_of};
use crate::llvm::Val;
use crate::types::TypeId;
use crate::{Expr, Function};

/// The lowering of [`Builder::co_id_retcon`].
#[derive(Clone, Copy, Debug)]
pub struct Retcon {
    prototype: TypeId,
}

/// The lowering of [`Builder::co_id_retcon_once`].
#[derive(Clone, Copy, Debug)]
pub struct RetconOnce {
    prototype: TypeId,
}

/// How a coroutine's continuations are called, and where its frame lies.
#[derive(Clone, Debug)]
pub struct Continuations<'p> {
    /// The caller's buffer, which it passes to each continuation again.
    pub buffer: Expr<'p>,
    pub buffer_size: u32,
    pub buffer_align: u32,
    /// Has the signature of a continuation: the buffer, and then what the suspension gives.
    pub prototype: Function<'p>,
    /// These two serve a frame that does not fit the buffer.
    pub allocate: Function<'p>,
    pub deallocate: Function<'p>,
}

/// What the continuation of a [`RetconOnce`] coroutine returns.
#[derive(Debug)]
pub struct CoResults<'p>(Token<'p>);

impl<'p> Builder<'_, 'p> {
    /// Makes the function a coroutine that may suspend many times, and begins it. It returns a
    /// continuation, which is nil at its end, and then the values that it yields.
    pub fn co_id_retcon(&self, continuations: &Continuations<'p>) -> Result<CoId<'p, Retcon>> {
        let returned = |function: Function<'p>| function.value.value_type().result();
        require(returned(continuations.prototype) == returned(self.function), CoroutineRule::RetconPrototype)?;
        self.begin_retcon("id.retcon", Retcon { prototype: continuations.prototype.signature }, continuations)
    }

    /// The same for one that suspends exactly once, and whose continuation has results of its own.
    pub fn co_id_retcon_once(&self, continuations: &Continuations<'p>) -> Result<CoId<'p, RetconOnce>> {
        self.begin_retcon("id.retcon.once", RetconOnce { prototype: continuations.prototype.signature }, continuations)
    }

    fn begin_retcon<L>(&self, intrinsic: &str, lowering: L, continuations: &Continuations<'p>) -> Result<CoId<'p, L>> {
        let &Continuations { ref buffer, buffer_size, buffer_align, prototype, allocate, deallocate } = continuations;
        let (pointer, buffer) = (self.llvm.ptr(), self.pointer_operand(buffer)?);
        require_alignment(buffer_align)?;
        let results = self.convention.function_type.result().parts();
        require(results.first() == Some(&pointer), CoroutineRule::RetconResults)?;
        let first_param = self.types.signature(prototype.signature).params.first();
        let takes_buffer = first_param.is_some_and(|&ty| self.types.is_pointer_shaped(ty));
        require(takes_buffer && self.machine_signature(prototype).is_some(), CoroutineRule::RetconPrototype)?;
        let allocates = [32, 64].iter().any(|&bits| self.has_signature(allocate, &[self.llvm.int(bits)], &[pointer]));
        require(allocates && self.has_signature(deallocate, &[pointer], &[]), CoroutineRule::RetconAllocator)?;

        let (size, align) = (self.int32(buffer_size), self.int32(buffer_align));
        let operands = [size, align, buffer, prototype.value, allocate.value, deallocate.value];
        let id = self.identify(lowering, || self.coro(intrinsic, &[], &operands))?;
        self.begin(&id, self.llvm.null())?;
        Ok(id)
    }

    /// Yields values, and returns the continuation's arguments after the buffer.
    pub fn co_suspend_retcon(&self, id: CoId<'p, Retcon>, yields: &[Expr<'p>]) -> Result<Vec<Expr<'p>>> {
        self.suspend_retcon(id.token, id.lowering.prototype, yields)
    }

    pub fn co_suspend_retcon_once(&self, id: CoId<'p, RetconOnce>, yields: &[Expr<'p>]) -> Result<Vec<Expr<'p>>> {
        self.suspend_retcon(id.token, id.lowering.prototype, yields)
    }

    /// The scalars of values, unless any is in memory.
    pub(super) fn in_registers(&self, values: &[Expr<'p>], rule: CoroutineRule) -> Result<Vec<Val<'p>>> {
        require(!values.iter().any(|value| self.types.in_memory(value.ty)), rule).map(|()| scalars(values))
    }

    fn suspend_retcon(&self, token: Token<'p>, prototype: TypeId, yields: &[Expr<'p>]) -> Result<Vec<Expr<'p>>> {
        self.own(token)?;
        let yields = self.in_registers(yields, CoroutineRule::RetconYields)?;
        require(types_of(&yields) == self.convention.function_type.result().parts()[1..], CoroutineRule::RetconYields)?;
        let given = &self.types.signature(prototype).params[1..];
        let parts = self.scalar_types(given).ok_or(CoroutineRule::RetconPrototype)?;
        let call = self.coro("suspend.retcon", &[self.llvm.returning(&parts)], &yields);
        Ok(self.values_of(given, self.ir.results(call, parts.len())))
    }

    /// Frees the frame, returns a nil continuation, and ends the block.
    pub fn co_end_retcon(&self, id: CoId<'p, Retcon>) -> Result<()> {
        self.end(&id, self.llvm.no_token())?;
        self.unreachable();
        Ok(())
    }

    /// The results for [`Builder::co_end_retcon_once`], which must be next.
    pub fn co_end_results(&self, id: CoId<'p, RetconOnce>, values: &[Expr<'p>]) -> Result<CoResults<'p>> {
        self.own(id.token)?;
        require(!self.coroutine.has_end.get(), CoroutineRule::OneEnd)?;
        let values = self.in_registers(values, CoroutineRule::OnceResults)?;
        let expected = self.scalar_types(&self.types.signature(id.lowering.prototype).results);
        require(expected == Some(types_of(&values)), CoroutineRule::OnceResults)?;
        let token = if values.is_empty() { self.llvm.no_token() } else { self.coro("end.results", &[], &values) };
        Ok(CoResults(self.token(token)))
    }

    /// Frees the frame, returns from the continuation, and ends the block.
    pub fn co_end_retcon_once(&self, id: CoId<'p, RetconOnce>, results: CoResults<'p>) -> Result<()> {
        self.end(&id, self.own(results.0)?)?;
        self.unreachable();
        Ok(())
    }

    /// A retcon coroutine in the form in which to call it, so that it is inlined only once it is split.
    pub fn co_prepare_retcon(&self, coroutine: Function<'p>) -> Function<'p> {
        self.prepare("prepare.retcon", coroutine)
    }

    /// Calls a bare code address, such as a continuation, as a function of the func type `signature`.
    pub fn call_continuation(&self, signature: TypeId, code: &Expr<'p>, args: &[Expr<'p>]) -> Result<Vec<Expr<'p>>> {
        Ok(self.call_code(signature, self.pointer_operand(code)?, None, args))
    }
}
