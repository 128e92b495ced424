//! Layouts and tables on which compiled code and the runtime agree. `docs/abi.md` has the rules.
#![no_std]

#[cfg(any(test, feature = "write"))]
extern crate alloc;

#[cfg(feature = "write")]
pub mod arm64;
mod entry_points;
pub mod pctab;
#[cfg(feature = "write")]
mod stack_check;
mod target;

pub use entry_points::{Effect, RuntimeFn, Word};
#[cfg(feature = "write")]
pub use stack_check::StackCheck;
pub use target::{Arch, FLOAT_ARGUMENTS, Os, Target, is_c_symbol};

/// The start of each thread's record. See [`Target::thread_slot`].
#[repr(C)]
pub struct ThreadHeader {
    /// A function whose frame would reach this address calls `more_stack` first.
    pub stack_limit: usize,
    pub more_stack: usize,
    /// The running goroutine.
    pub goroutine: *mut GoroutineHeader,
    /// Added to the address of a [`Shape`], gives this thread's [`Cursor`] for it.
    pub cursor_bias: usize,
    /// While Go assembly runs, the frame pointer of the thunk that called it.
    pub assembly_thunk_frame: usize,
    /// The suspended stack on which the thread runs C code.
    pub c_stack: usize,
    /// The header's own address. On linux/amd64, where the GS base points at the header, this is the thread's slot.
    pub this: *const ThreadHeader,
}

/// The start of each goroutine's record.
#[repr(C)]
pub struct GoroutineHeader {
    /// The innermost running function that has a `defer` statement.
    pub defer_frame: *mut DeferFrame,
}

const _: () = assert!(core::mem::offset_of!(ThreadHeader, this) == Target::new(Os::Linux, Arch::Amd64).thread_slot());

/// What a function that checks its stack needs. It lies before the entry, on amd64 by [`AMD64_CALL_BYTES`] more.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct FrameSizes {
    /// What the function takes below its caller's frame.
    pub frame_bytes: u32,
    /// Arguments that the caller left on the stack; a multiple of 8.
    pub stack_argument_bytes: u32,
}

/// The call of [`ThreadHeader::more_stack`] just before an entry, which is so its return address.
pub const AMD64_CALL_BYTES: usize = 8;

/// The value of `runtime.programInfo`, which the compiler's last step defines.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ProgramInfo {
    /// [`Target::level`].
    pub level: u8,
    pub has_c: bool,
    /// Packages call C by llgo's directives, and so expect its streams to be flushed at exit.
    pub flushes_c_streams: bool,
    pub is_library: bool,
}

/// The largest frame of a function without a check. Such a function calls only `memcpy` and
/// its kin, and entry points that do not return.
pub const UNCHECKED_FRAME_BYTES: usize = 256;

/// A size and pointer mask that compiled code allocates inline. The linker gathers all shapes,
/// without duplicates, in the section `go_shapes`.
#[repr(C, align(16))]
pub struct Shape {
    /// A multiple of 8 up to [`MAX_SHAPE_BYTES`].
    pub size: usize,
    /// Bit `i` is set when word `i` is a pointer.
    pub pointers: u64,
}

/// One mask word covers this much.
pub const MAX_SHAPE_BYTES: usize = 512;

/// Zeroed memory from which one shape is bumped. It is as large as a [`Shape`], so a thread's
/// cursors mirror the shape section.
#[repr(C, align(16))]
pub struct Cursor {
    pub next: usize,
    pub end: usize,
}

/// The pending deferred calls of one running function. It lives in that function's frame.
#[repr(C)]
pub struct DeferFrame {
    pub outer: *mut DeferFrame,
    /// The latest call, which runs first.
    pub calls: *mut DeferredCall,
    /// Null when none of the function's deferred calls can recover.
    pub resume: *mut ResumePoint,
}

#[repr(C)]
pub struct DeferredCall {
    pub earlier: *mut DeferredCall,
    /// A `func()`, which may be nil.
    pub function: *const Closure,
}

/// Filled by [`RuntimeFn::MarkResume`] with whatever it needs to return a second time.
#[repr(C)]
pub struct ResumePoint(pub [usize; 21]);

/// What llgo's `sigsetjmp` fills and its `siglongjmp` returns to.
#[repr(C)]
pub struct JumpBuffer {
    pub point: ResumePoint,
    pub defer_frame: *mut DeferFrame,
    pub value: usize,
}

/// What a func value points at. Captured variables follow the code address.
#[repr(C)]
pub struct Closure {
    pub code: usize,
}

/// One case of [`RuntimeFn::Select`].
#[repr(C)]
pub struct SelectCase {
    pub channel: *mut u8,
    /// The value to send, or where to receive.
    pub element: *mut u8,
    /// 1 to send, 0 to receive.
    pub send: usize,
    /// Uninitialized room for the runtime, so that `select` allocates nothing.
    pub scratch: [usize; 9],
}

/// Room in the caller's frame for a string or byte slice that does not escape.
pub const STRING_BUFFER_BYTES: usize = 64;

/// Room for an `internal/runtime/maps.Map`.
pub const MAP_BYTES: usize = 48;

/// Room for an `internal/runtime/maps.Iter`, whose first two words point at the key and element.
pub const MAP_ITERATOR_BYTES: usize = 96;

/// A value with more scalars than this lives in memory and is passed by address.
pub const MAX_VALUE_SCALARS: usize = 8;

/// Results come back in registers when they hold at most this many integers and as many floats.
pub const RESULT_REGISTERS: usize = 4;

/// Ends the symbols of code that follows gc's ABI0, as with gc.
pub const ABI0_SUFFIX: &str = ".abi0";

/// A stack limit that fails every check, signed or not, by which other threads get a goroutine's attention.
pub const POISON: usize = isize::MAX as usize;

/// The file name of generated wrappers, which tracebacks and `recover` look through.
pub const WRAPPER_FILE: &str = "<autogenerated>";

/// Returns first in a child process that shares the caller's frame, and then in the parent.
pub const VFORK_SYMBOL: &str = "syscall.rawVforkSyscall";

/// The failed test of [`RuntimeFn::PanicBounds`], in terms of its operands `x` and `y`.
/// The order is that of `internal/abi.BoundsErrorCode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)]
pub enum Bounds {
    /// `s[x]` with length `y`.
    Index,
    /// `s[?:x]` with length `y`.
    SliceLength,
    /// `s[?:x]` with capacity `y`.
    SliceCapacity,
    /// `s[x:y]`.
    SliceOrder,
    /// `s[?:?:x]` with length `y`.
    Slice3Length,
    /// `s[?:?:x]` with capacity `y`.
    Slice3Capacity,
    /// `s[?:x:y]`.
    Slice3HighOrder,
    /// `s[x:y:?]`.
    Slice3LowOrder,
    /// A slice of length `y` converted to an array of length `x`.
    Convert,
}

/// Added to a [`Bounds`] when `x` has an unsigned type.
pub const BOUNDS_UNSIGNED: usize = 16;

/// The operand of [`RuntimeFn::PanicFault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)]
pub enum Fault {
    DivideByZero,
    NegativeShift,
    UnsafeSliceLength,
    UnsafeSliceNil,
    UnsafeStringLength,
    UnsafeStringNil,
}

/// The bits of the byte `runtime.cpuFeatures` on amd64. It is zero until the runtime has asked the processor.
pub mod cpu {
    /// Also stands for SSE4.1, POPCNT and BMI1, which every processor with AVX2 has.
    pub const AVX2: u8 = 1 << 0;
    /// `rep movsb` and `rep stosb` are fast.
    pub const FAST_STRINGS: u8 = 1 << 1;
    pub const FMA: u8 = 1 << 2;
}
