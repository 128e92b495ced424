//! Deferred calls, panics, `recover` and `runtime.Goexit`.
//!
//! # Invariants
//!
//! - A goroutine's defer frames form a list from the innermost running function outwards. A call is
//!   taken off its frame before it runs, so it runs once however many panics follow.
//! - Nothing unwinds. A panic runs deferred calls on top of the stack, where they can still see who
//!   panicked, and frames go only in the jump that follows `recover`.
//! - Each panic or `Goexit` in progress has a [`Panic`] on the stack. It stays listed until a jump
//!   discards its frame, because a crash report shows even those that a later panic has overtaken.
//! - A panic *overtakes* an earlier one when it reaches the defer frame that the earlier one is
//!   working on. Recovering then ends both, except that nothing ends a `Goexit`.
//!
//! Without a panic, a deferred call costs a load, a store and an indirect call, and `recover` one load.

mod report;

pub use report::{print_indented, print_panics};

use crate::arch::{self, FrameRecord};
use crate::go::{self, Any, export_as};
use crate::heap::{self, Layout};
use crate::sched::{self, Goroutine};
use crate::stack;
use crate::traceback::{Calls, Role};
use core::cell::Cell;
use core::ptr::{null, null_mut};
use core::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::*};
use llgo_abi::{Closure, DeferFrame, DeferredCall};

/// A signal that the running Go code caused.
#[derive(Clone, Copy)]
pub struct Fault {
    /// As in `SIGSEGV: segmentation violation`.
    pub description: &'static str,
    pub code: usize,
    pub address: usize,
    pub pc: usize,
}

/// One panic or `Goexit` in progress.
struct Panic {
    value: Cell<Any>,
    /// The one that was innermost when this began.
    earlier: Cell<*const Panic>,
    /// The latest earlier one that this has not overtaken.
    survivor: Cell<*const Panic>,
    /// The frame from which deferred functions are called.
    caller: *const FrameRecord,
    /// The defer frame whose call is running.
    frame: Cell<*mut DeferFrame>,
    fault: *const Fault,
    is_goexit: Cell<bool>,
    overtook_goexit: Cell<bool>,
    is_recovered: Cell<bool>,
    /// Whether it has passed frames of C.
    has_left_c: Cell<bool>,
    /// Whether the earlier panic has the very same value.
    is_repeat: bool,
}

/// How many goroutines have a [`Panic`]. When `main` returns it gives them time to report.
static UNWINDING_GOROUTINES: AtomicUsize = AtomicUsize::new(0);

/// The running goroutine's innermost panic. It is valid until Go code runs again.
fn innermost<'a>(goroutine: &Goroutine) -> Option<&'a Panic> {
    // SAFETY: a record is unlisted before its frame goes.
    unsafe { goroutine.panic.get().cast::<Panic>().as_ref() }
}

fn set_innermost(goroutine: &Goroutine, panic: *const Panic) {
    match (goroutine.panic.replace(panic.cast_mut().cast()).is_null(), panic.is_null()) {
        (true, false) => UNWINDING_GOROUTINES.fetch_add(1, Relaxed),
        (false, true) => UNWINDING_GOROUTINES.fetch_sub(1, Relaxed),
        _ => 0,
    };
}

/// Takes the latest call off a live frame and runs it. False if there was none.
#[inline(always)]
unsafe fn run_next_call(frame: *mut DeferFrame) -> bool {
    // SAFETY: the frame's records live as long as it does, and each holds a `func()` or nil.
    unsafe {
        let Some(&DeferredCall { earlier, function }) = (*frame).calls.as_ref() else { return false };
        (*frame).calls = earlier;
        if function.is_null() {
            go::panic_nil();
        }
        arch::call_closure(function);
    }
    true
}

#[unsafe(export_name = "runtime.runDefers")]
unsafe extern "C" fn run_defers(frame: *mut DeferFrame) {
    // SAFETY: the frame is the caller's.
    while unsafe { run_next_call(frame) } {}
}

#[unsafe(export_name = "runtime.deferOnHeap")]
unsafe extern "C" fn defer_on_heap(frame: *mut DeferFrame, function: *const Closure) {
    static LAYOUT: Layout = Layout::of::<DeferredCall>(&0b11);
    let call = heap::allocate(&LAYOUT, 1).cast::<DeferredCall>();
    // SAFETY: the record is new. The frame's function is running, and while the body of its range
    // loop may run on other goroutines it touches the list only through this function.
    unsafe {
        AtomicPtr::from_ptr(&raw mut (*frame).calls).update(Release, Relaxed, |earlier| {
            call.write(DeferredCall { earlier, function });
            call
        });
    }
}

impl Panic {
    /// Must be inlined into the function that calls [`Self::run`].
    #[inline(always)]
    fn new(goroutine: &Goroutine, value: Any, is_goexit: bool) -> Self {
        let earlier = goroutine.panic.get().cast_const().cast();
        let repeats = |earlier: &Self| !earlier.is_goexit.get() && earlier.value.get().is_identical(value);
        Self {
            value: Cell::new(value),
            earlier: Cell::new(earlier),
            survivor: Cell::new(earlier),
            caller: arch::frame_pointer(),
            frame: Cell::new(null_mut()),
            fault: goroutine.pending_fault().take() as *const Fault,
            is_goexit: Cell::new(is_goexit),
            overtook_goexit: Cell::new(false),
            is_recovered: Cell::new(false),
            has_left_c: Cell::new(false),
            is_repeat: innermost(goroutine).is_some_and(repeats),
        }
    }

    fn enter(&self, frame: *mut DeferFrame) {
        self.frame.set(frame);
        // SAFETY: earlier records are on the stack below this one.
        while let Some(other) = unsafe { self.survivor.get().as_ref() }.filter(|other| other.frame.get() == frame) {
            self.overtook_goexit.update(|so_far| so_far || other.is_goexit.get() || other.overtook_goexit.get());
            self.survivor.set(other.survivor.get());
        }
    }

    /// Runs the goroutine's deferred calls, and returns only if none of them ends the panic.
    #[inline(always)]
    fn run(&self, goroutine: &Goroutine) {
        set_innermost(goroutine, self);
        let header = goroutine.header.get();
        // SAFETY: listed frames belong to functions that are still on this stack.
        unsafe {
            while !(*header).defer_frame.is_null() {
                let frame = (*header).defer_frame;
                self.enter(frame);
                while run_next_call(frame) {
                    if self.is_recovered.get() {
                        self.end(goroutine, frame);
                    }
                }
                (*header).defer_frame = (*frame).outer;
            }
        }
        self.frame.set(null_mut());
        if self.is_goexit.get() {
            set_innermost(goroutine, null());
            sched::exit_goroutine();
        }
    }

    /// Goes on in the function that owns `frame`, or else returns to carry on an overtaken `Goexit`.
    unsafe fn end(&self, goroutine: &Goroutine, frame: *mut DeferFrame) {
        if self.has_left_c.get() {
            report::warn_of_abandoned_c();
        }
        if self.overtook_goexit.get() {
            self.is_goexit.set(true);
            self.is_recovered.set(false);
            self.earlier.set(self.survivor.get());
            return;
        }
        set_innermost(goroutine, self.survivor.get());
        // SAFETY: a frame whose call recovered has a resume point, in a function that is still on the stack.
        unsafe {
            let point = (*frame).resume.as_ref().expect("the compiler marks each frame that can recover");
            stack::unwind_to(arch::resume::stack_pointer(point), arch::resume::jump, &raw const *point as usize)
        }
    }
}

/// The work of `runtime.gopanic`, which is in Go so that tracebacks have its frame.
#[unsafe(export_name = "runtime.runPanic")]
extern "C" fn run_panic(value: Any) -> ! {
    let goroutine = sched::current();
    let panic = Panic::new(goroutine, value, false);
    panic.run(goroutine);
    report::die_of(&panic)
}

#[unsafe(export_name = "runtime.runGoexit")]
extern "C" fn run_goexit() -> ! {
    let goroutine = sched::current();
    Panic::new(goroutine, Any::NIL, true).run(goroutine);
    unreachable!("a Goexit ends its goroutine")
}

#[unsafe(export_name = "runtime.gorecover")]
extern "C" fn recover() -> Any {
    match innermost(sched::current()) {
        Some(panic) if !panic.is_goexit.get() && !panic.is_recovered.get() && is_direct(Calls::here(), panic) => {
            panic.is_recovered.set(true);
            panic.value.get()
        }
        _ => Any::NIL,
    }
}

/// For `iter.Pull`, just after it has recovered: its sequence has no goroutine of its own to end, and
/// the panic has to reach the caller instead.
#[unsafe(export_name = "runtime.forgetGoexit")]
extern "C" fn forget_goexit() {
    innermost(sched::current()).into_iter().for_each(|panic| panic.overtook_goexit.set(false));
}

/// For a deferred call at the edge of a callback. Returns whether a `Goexit` is running it, and no panic.
pub fn note_leaving_c() -> bool {
    innermost(sched::current()).inspect(|panic| panic.has_left_c.set(true)).is_some_and(|panic| panic.is_goexit.get())
}

/// Whether the caller of `recover` is the deferred function itself, wrappers aside.
#[inline(never)]
fn is_direct(mut calls: Calls, panic: &Panic) -> bool {
    let between = core::iter::from_fn(|| calls.next_within(panic.caller));
    between.filter(|call| call.role != Role::Wrapper).take(2).count() == 1
}

/// Panics for a bad memory access. The signal handler has the goroutine call this on its own stack,
/// with one more than the faulting instruction's address as the return address.
pub fn panic_on_memory_fault(fault: Fault) -> ! {
    unsafe extern "C" {
        #[link_name = "runtime.panicAddress"]
        safe fn panic_address(address: usize) -> !;
    }
    sched::current().pending_fault().set(&raw const fault as usize);
    if fault.address < crate::signal::NIL_PAGE_BYTES { go::panic_nil() } else { panic_address(fault.address) }
}

export_as!(["runtime.anyGoroutineUnwinds"] fn() -> bool { UNWINDING_GOROUTINES.load(Relaxed) != 0 });
export_as!(["llgo/async.panicValue"] fn() -> Any {
    innermost(sched::current()).filter(|panic| !panic.is_goexit.get()).map_or(Any::NIL, |panic| panic.value.get())
});
