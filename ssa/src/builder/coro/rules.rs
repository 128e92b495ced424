//! The rules of a well-formed coroutine, and the check of those that concern its paths.

use crate::llvm::Val;
use rustc_hash::FxHashSet;

/// A rule that a coroutine would have broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CoroutineRule {
    #[error("a function has one coro.id")]
    OneId,
    #[error("a coroutine has one coro.begin, which runs once")]
    OneBegin,
    #[error("coro.begin comes before any suspension, end or use of the frame")]
    BeginFirst,
    #[error("a coroutine has at most one final suspension")]
    OneFinalSuspension,
    #[error("a coroutine has one fall-through coro.end")]
    OneEnd,
    #[error("a coroutine returns through coro.end, and does not suspend after it")]
    EndLast,
    #[error("a token belongs to the function that made it")]
    OwnToken,
    #[error("an alignment is a power of two, and a promise's is at least that of its type")]
    Alignment,
    #[error("a handle, a buffer or an awaiter is one pointer")]
    PointerOperand,
    #[error("begin_async comes first, in a function that returns one pointer, and end_async comes once")]
    AsyncSkeleton,
    #[error("a yielded or returned value has the type of the promise")]
    PromiseType,
    #[error("an await wrapper takes the awaiter and the handle, and returns what its kind of await asks for")]
    AwaitWrapper,
    #[error("a retcon coroutine returns a continuation pointer first, and all of its results in registers")]
    RetconResults,
    #[error("a retcon prototype takes a pointer first and, unless it runs once, returns what the coroutine does")]
    RetconPrototype,
    #[error("a retcon allocator maps an integer to a pointer, and its deallocator takes a pointer")]
    RetconAllocator,
    #[error("a retcon suspension yields the coroutine's results after the first")]
    RetconYields,
    #[error("a retcon.once coroutine ends with the results of its prototype")]
    OnceResults,
    #[error("a retcon.once coroutine suspends exactly once on each path")]
    OnceSuspension,
    #[error("an async coroutine returns nothing, and its context is one of its pointer parameters")]
    AsyncContext,
    #[error("an async function pointer names the coroutine that uses it")]
    AsyncFunctionPointer,
    #[error("a context projection has a body, and maps a pointer to a pointer")]
    AsyncProjection,
    #[error("an async resume function takes a pointer first, and nothing in memory")]
    AsyncResume,
    #[error("an async transfer has a body, takes the given arguments in registers, and returns nothing")]
    AsyncTransfer,
}

/// How far a path has come.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stage {
    Unbegun,
    Begun,
    Suspended,
    Ended,
}

/// Follows every path through a coroutine that LLVM has verified.
pub fn check_paths(function: Val) -> Result<(), CoroutineRule> {
    let intrinsics: Vec<_> =
        function.blocks().flat_map(|block| block.instructions()).filter_map(Val::coroutine_intrinsic).collect();
    let has = |name: &str| intrinsics.iter().any(|intrinsic| intrinsic == name);
    super::require(has("begin"), CoroutineRule::OneBegin)?;
    let suspends_once = has("id.retcon.once");

    let mut pending: Vec<_> = function.blocks().take(1).map(|entry| (entry, Stage::Unbegun)).collect();
    let mut seen = FxHashSet::default();
    while let Some((block, stage)) = pending.pop() {
        if seen.insert((block, stage)) {
            let stage = block.instructions().try_fold(stage, |stage, instr| advance(stage, instr, suspends_once))?;
            pending.extend(block.successors().into_iter().map(|next| (next, stage)));
        }
    }
    Ok(())
}

fn advance(stage: Stage, instr: Val, suspends_once: bool) -> Result<Stage, CoroutineRule> {
    if instr.is_return() && matches!(stage, Stage::Begun | Stage::Suspended) {
        return Err(CoroutineRule::EndLast);
    }
    let Some(name) = instr.coroutine_intrinsic() else { return Ok(stage) };
    let family = if name == "end.results" { "" } else { name.split('.').next().unwrap_or_default() };
    match (family, stage) {
        ("begin", Stage::Unbegun) => Ok(Stage::Begun),
        ("begin", _) => Err(CoroutineRule::OneBegin),
        ("suspend" | "end" | "frame" | "save" | "async", Stage::Unbegun) => Err(CoroutineRule::BeginFirst),
        ("suspend" | "end", Stage::Ended) => Err(CoroutineRule::EndLast),
        ("suspend", Stage::Suspended) | ("end", Stage::Begun) if suspends_once => Err(CoroutineRule::OnceSuspension),
        ("suspend", _) => Ok(Stage::Suspended),
        ("end", _) => Ok(Stage::Ended),
        _ => Ok(stage),
    }
}
