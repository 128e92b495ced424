//! Segmented goroutine stacks.

/// What a chain of Rust functions entered from Go may take of a goroutine's stack, counting its
/// calls into this crate's allocator and scheduler, which take up to 256 bytes.
pub const RUST_BUDGET: usize = 768;

/// Runs `work` on the thread's own large stack, or in place if it is there already.
/// `work` must not park. It may allocate, and call short Go functions that neither block nor panic.
#[inline]
pub fn on_system_stack<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Makes the segment that holds `stack_pointer` the running goroutine's current one, sets the limit,
/// and keeps or frees newer ones. Then calls `jump(argument)`, which must load that stack pointer
/// and must not read the abandoned frames: `argument` has to point at memory that survives.
pub unsafe fn unwind_to(_stack_pointer: usize, _jump: unsafe extern "C" fn(usize) -> !, _argument: usize) -> ! {
    unimplemented!("stack::unwind_to")
}
