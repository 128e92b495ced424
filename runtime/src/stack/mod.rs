//! Segmented goroutine stacks.
//!
//! A stack is a chain of [`Segment`]s, and frames never move. When a frame does not fit, the call
//! goes on in the next segment, which stays attached afterwards: crossing the same boundary again
//! takes a few dozen instructions of assembly and no Rust. The collector detaches unused segments.
//!
//! Invariants:
//! - While a goroutine runs, the thread's limit is its current segment's, or [`POISON`].
//! - The limit is zero where frames are known to fit: on the system stack, and in the reserve between
//!   the two halves of a system call or a fork. [`POISON`] may land on that too, and is then ignored.
//! - Below each limit lie [`RESERVE_BYTES`] for code that does not check. There are no guard pages.

mod segment;

pub use llgo_abi::POISON;
pub use segment::{Local, Segment, attach_first, attach_main, first_segment_bytes, forget_free_segments, release};

use crate::fatal::{fatal, report};
use crate::sched::{self, Goroutine, thread};
use crate::{arch, heap};
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use llgo_abi::{FrameSizes, UNCHECKED_FRAME_BYTES};

/// The worst case is a Go function without a check that calls Rust, which calls Go, whose check fails.
/// The last term is for the registers that `more_stack` then saves.
const RESERVE_BYTES: usize = UNCHECKED_FRAME_BYTES + arch::RUST_BUDGET + 256;

/// Room on a new segment for the return address and alignment, beyond the frame and its arguments.
pub const ENTRY_SLACK: usize = 64;

/// gc's default on 64-bit targets.
static MAX_STACK_BYTES: AtomicUsize = AtomicUsize::new(1_000_000_000);

/// Runs `work` on the thread's own large stack, or in place if it is there already.
/// `work` must not park. It may allocate, and call short Go functions that neither block nor panic.
#[inline]
pub fn on_system_stack<R, F: FnOnce() -> R>(work: F) -> R {
    struct Call<F, R> {
        work: ManuallyDrop<F>,
        result: MaybeUninit<R>,
    }
    unsafe extern "C" fn run<R, F: FnOnce() -> R>(call: *mut u8) {
        // SAFETY: `call` is the record below, and this runs once.
        unsafe {
            let call = &mut *call.cast::<Call<F, R>>();
            call.result.write(ManuallyDrop::take(&mut call.work)());
        }
    }
    let mut call = Call { work: ManuallyDrop::new(work), result: MaybeUninit::uninit() };
    // SAFETY: `run` takes this type of record, and fills its result.
    unsafe {
        call_on_system_stack(run::<R, F>, (&raw mut call).cast());
        call.result.assume_init()
    }
}

#[inline(never)]
unsafe fn call_on_system_stack(function: unsafe extern "C" fn(*mut u8), data: *mut u8) {
    let thread = thread::current();
    if thread.on_system_stack.replace(true) {
        // SAFETY: the caller pairs the function with its data.
        return unsafe { function(data) };
    }
    let limit = thread.stack_limit().load(Relaxed);
    thread.stack_limit().store(0, Relaxed);
    // SAFETY: the scheduler's loop is suspended while a goroutine runs, and the stack below it is free.
    unsafe { arch::call_on_stack(thread.visitor.as_ptr(), thread.scheduler.context.load(Relaxed), function, data) };
    thread.stack_limit().store(limit, Relaxed);
    thread.on_system_stack.set(false);
}

/// Sets the thread's limit to that of the running goroutine's segment.
#[inline]
pub fn restore_limit() {
    thread::current().stack_limit().store(sched::current().segment().limit, Relaxed);
}

/// Removes the cause of a failed stack check, so that the function can try again.
pub(crate) extern "C" fn check_failed(function: &FrameSizes) {
    let thread = thread::current();
    if thread.on_system_stack.get() || thread.runs_in_reserve.get() {
        thread.stack_limit().store(0, Relaxed);
    } else if thread.stack_limit().load(Relaxed) == POISON {
        restore_limit();
        sched::preempt::yield_if_asked();
    } else {
        on_system_stack(|| grow(function.frame_bytes as usize + function.stack_argument_bytes as usize + ENTRY_SLACK));
    }
}

fn grow(needed: usize) {
    let segment = sched::current().segment();
    let max = MAX_STACK_BYTES.load(Relaxed);
    if segment.chain_bytes + needed > max {
        report(format_args!("runtime: goroutine stack exceeds {max}-byte limit\n"));
        fatal("stack overflow");
    }
    segment.attach_newer(needed);
}

/// Makes the segment that holds `stack_pointer` the running goroutine's current one, and sets the limit.
/// Then calls `jump(argument)`, which must load that stack pointer. The abandoned frames stay readable until it does.
pub unsafe fn unwind_to(stack_pointer: usize, jump: unsafe extern "C" fn(usize) -> !, argument: usize) -> ! {
    let goroutine = sched::current();
    let segment = goroutine.segment().and_older().find(|segment| segment.range().contains(&stack_pointer));
    goroutine.segment.set(Some(segment.unwrap_or_else(|| fatal("recovery to a frame that is not on the stack"))));
    restore_limit();
    // SAFETY: the caller vouches for the jump.
    unsafe { jump(argument) }
}

/// For the collector: gives each segment that a stopped goroutine uses, with the part that holds frames.
/// Detaches the others, so that they are freed.
pub fn trim_and_visit(goroutine: &Goroutine, mut visit: impl FnMut(&Segment, Range<usize>)) {
    let Some(newest) = goroutine.segment.get() else { return };
    newest.newer.set(None);
    let mut stack_pointer = goroutine.stack_pointer();
    for segment in newest.and_older() {
        if heap::stress::is_on() {
            segment.check_canary();
            assert!(segment.range().contains(&stack_pointer), "a stack pointer is outside its segment");
        }
        visit(segment, stack_pointer..segment.range().end);
        stack_pointer = segment.older_stack_pointer.get();
    }
}

#[unsafe(export_name = "runtime/debug.setMaxStack")]
extern "C" fn set_max_stack(bytes: isize) -> usize {
    MAX_STACK_BYTES.swap(bytes.max(0) as usize, Relaxed)
}
