//! The CPU, block and mutex profiles. That of the heap is with the allocator, and that of goroutines with tracebacks.

pub mod cpu;
mod interrupted_stack;
mod timer;
pub mod waits;

/// gc's default limit on the frames of one record.
pub const DEPTH: usize = 128;
