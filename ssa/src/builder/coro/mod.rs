//! Coroutines, in each of LLVM's four lowerings. `docs/coroutines.md` has the overview.
//!
//! LLVM ends the process on a malformed coroutine, so nothing malformed may reach it. Each lowering
//! has its own type of [`CoId`], which its suspensions ask for. What types cannot say is a
//! [`CoroutineRule`]: a method returns it and adds no code, or [`crate::Package::finish`] does.

mod async_context;
mod promise;
mod retcon;
mod rules;
mod switch;

pub use async_context::{Async, AsyncFunctionPointer, AsyncResume};
pub use retcon::{CoResults, Continuations, Retcon, RetconOnce};
pub use rules::CoroutineRule;
pub(crate) use rules::check_paths;
pub use switch::{CoSave, PromiseLayout, Switch};

use super::Builder;
use crate::llvm::{Ty, Val};
use crate::types::TypeId;
use crate::{Expr, Function};
use std::cell::{Cell, OnceCell};

type Result<T> = std::result::Result<T, CoroutineRule>;

/// The token of a coroutine whose lowering is `L`.
///
/// A suspension of another lowering does not take it:
///
/// ```compile_fail,E0308
/// fn misuse<'p>(b: &llgo_ssa::Builder<'_, 'p>, id: llgo_ssa::CoId<'p, llgo_ssa::Retcon>) {
///     b.co_suspend(id, None, false);
/// }
/// ```
///
/// Nor does it pass for the token of a saved state:
///
/// ```compile_fail,E0308
/// fn misuse<'p>(b: &llgo_ssa::Builder<'_, 'p>, id: llgo_ssa::CoId<'p, llgo_ssa::Switch>) {
///     b.co_suspend(id, Some(id), false);
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct CoId<'p, L> {
    token: Token<'p>,
    lowering: L,
}

/// A value that means something only in the function that made it.
#[derive(Clone, Copy, Debug)]
struct Token<'p> {
    value: Val<'p>,
    function: Val<'p>,
}

/// What a builder has added of the things that a coroutine has only one of.
#[derive(Default)]
pub(super) struct Progress<'p> {
    has_id: Cell<bool>,
    handle: OnceCell<Val<'p>>,
    has_final_suspension: Cell<bool>,
    has_end: Cell<bool>,
    skeleton: OnceCell<promise::Skeleton<'p>>,
}

fn require(holds: bool, rule: CoroutineRule) -> Result<()> {
    if holds { Ok(()) } else { Err(rule) }
}

fn require_alignment(align: u32) -> Result<()> {
    require(align.is_power_of_two(), CoroutineRule::Alignment)
}

fn scalars<'p>(values: &[Expr<'p>]) -> Vec<Val<'p>> {
    values.iter().flat_map(|value| value.parts.clone()).collect()
}

fn types_of<'p>(values: &[Val<'p>]) -> Vec<Ty<'p>> {
    values.iter().map(|value| value.ty()).collect()
}

fn untyped_pointer(value: Val<'_>) -> Expr<'_> {
    Expr::new(TypeId::UNSAFE_POINTER, [value])
}

impl<'p> Builder<'_, 'p> {
    fn coro(&self, name: &str, overloads: &[Ty<'p>], args: &[Val<'p>]) -> Val<'p> {
        let function = self.llvm.intrinsic(&self.package.module, &format!("llvm.coro.{name}"), overloads);
        self.ir.call(function.value_type(), function, args)
    }

    fn int32(&self, value: u32) -> Val<'p> {
        self.llvm.int(32).int(value.into())
    }

    fn token(&self, value: Val<'p>) -> Token<'p> {
        Token { value, function: self.function.value }
    }

    fn own(&self, token: Token<'p>) -> Result<Val<'p>> {
        require(token.function == self.function.value, CoroutineRule::OwnToken).map(|()| token.value)
    }

    fn pointer_operand(&self, value: &Expr<'p>) -> Result<Val<'p>> {
        require(self.types.is_pointer_shaped(value.ty), CoroutineRule::PointerOperand).map(|()| value.scalar())
    }

    /// The scalars of a function's parameters and results, unless any are in memory or it is a closure.
    fn machine_signature(&self, function: Function<'p>) -> Option<(Vec<Ty<'p>>, Vec<Ty<'p>>)> {
        let signature = self.types.signature(function.signature);
        let (params, results) = (types_of(&function.value.params()), function.value.value_type().result().parts());
        (self.scalar_types(&signature.params)? == params && self.scalar_types(&signature.results)? == results)
            .then_some((params, results))
    }

    fn has_signature(&self, function: Function<'p>, params: &[Ty<'p>], results: &[Ty<'p>]) -> bool {
        self.machine_signature(function).is_some_and(|actual| actual.0 == params && actual.1 == results)
    }

    fn scalar_types(&self, types: &[TypeId]) -> Option<Vec<Ty<'p>>> {
        let zeros: Vec<_> = types.iter().map(|&ty| self.package.program.zero(ty)).collect();
        (!types.iter().any(|&ty| self.types.in_memory(ty))).then(|| types_of(&scalars(&zeros)))
    }

    /// Groups scalars into values of types that are not in memory.
    fn values_of(&self, types: &[TypeId], scalars: Vec<Val<'p>>) -> Vec<Expr<'p>> {
        let mut scalars = scalars.into_iter();
        let count = |ty| self.package.program.zero(ty).parts.len();
        types.iter().map(|&ty| Expr::new(ty, scalars.by_ref().take(count(ty)))).collect()
    }

    /// Makes the function a coroutine.
    fn identify<L>(&self, lowering: L, make_token: impl FnOnce() -> Val<'p>) -> Result<CoId<'p, L>> {
        require(!self.coroutine.has_id.replace(true), CoroutineRule::OneId)?;
        self.function.value.add_attrs(&[self.llvm.attr("presplitcoroutine")]);
        Ok(CoId { token: self.token(make_token()), lowering })
    }

    fn begin<L>(&self, id: &CoId<'p, L>, memory: Val<'p>) -> Result<Val<'p>> {
        let token = self.own(id.token)?;
        require(self.coroutine.handle.get().is_none(), CoroutineRule::OneBegin)?;
        Ok(*self.coroutine.handle.get_or_init(|| self.coro("begin", &[], &[token, memory])))
    }

    fn handle<L>(&self, id: &CoId<'p, L>) -> Result<Val<'p>> {
        self.own(id.token)?;
        self.coroutine.handle.get().copied().ok_or(CoroutineRule::BeginFirst)
    }

    fn end<L>(&self, id: &CoId<'p, L>, results: Val<'p>) -> Result<()> {
        let handle = self.handle(id)?;
        require(!self.coroutine.has_end.replace(true), CoroutineRule::OneEnd)?;
        self.coro("end", &[], &[handle, self.llvm.bool(false), results]);
        Ok(())
    }

    /// A function that the optimiser cannot inline until its coroutines are split.
    fn prepare(&self, intrinsic: &str, function: Function<'p>) -> Function<'p> {
        Function { value: self.coro(intrinsic, &[], &[function.value]), ..function }
    }

    /// Keeps a slot on the machine's stack, for what no suspension has to preserve.
    pub(super) fn keep_out_of_coroutine_frame(&self, slot: Val<'p>) {
        if self.coroutine.has_id.get() {
            self.llvm.annotate(slot, "coro.outside.frame", self.llvm.meta_node(&[]));
        }
    }
}
