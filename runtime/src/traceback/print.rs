//! Tracebacks in gc's format. Arguments are not shown, since optimised code does not keep them.
//!
//! Everything here must run on the system stack.

use super::{Call, Calls, Location, Pc, Role};
use crate::print::Output;
use crate::sched::{self, Goroutine, Status};

/// A long traceback shows this many calls from each end, as gc's does.
const CALLS_AT_EACH_END: usize = 50;
const PANIC_FUNCTION: &str = "runtime.gopanic";

fn print_position(output: &mut dyn Output, pc: Pc, location: &Location) {
    write!(output, "\t{}:{}", location.frame.file, location.frame.line);
    if !location.is_inlined {
        write!(output, " +{:#x}", pc.address() - location.entry);
    }
    output.text("\n");
}

fn print_call(output: &mut dyn Output, call: Call) {
    let Some(location) = call.pc.before().locate() else { return };
    let name = if location.frame.function == PANIC_FUNCTION { "panic" } else { location.frame.function };
    writeln!(output, "{name}({})", if location.is_inlined { "..." } else { "" });
    print_position(output, call.pc, &location);
}

fn print_calls(output: &mut dyn Output, calls: Calls, show_internals: bool) {
    let is_panic = |call: &Call| call.pc.before().locate().is_some_and(|at| at.frame.function == PANIC_FUNCTION);
    let is_ordinary = |call: &Call| show_internals || call.role != Role::Internal;
    // A panic is shown only where it explains why a deferred call runs.
    let shown = calls.without_wrappers().skip_while(|call| !is_ordinary(call));
    let mut shown = shown.filter(|call| is_ordinary(call) || is_panic(call));
    shown.by_ref().take(CALLS_AT_EACH_END).for_each(|call| print_call(output, call));
    let elided = shown.clone().count().saturating_sub(CALLS_AT_EACH_END);
    if elided > 0 {
        writeln!(output, "...{elided} frames elided...");
    }
    shown.skip(elided).for_each(|call| print_call(output, call));
}

fn print_creator(output: &mut dyn Output, goroutine: &Goroutine) {
    let pc = Pc(goroutine.creator_pc.get());
    let Some(location) = pc.before().locate() else { return };
    write!(output, "created by {}", location.frame.function);
    if goroutine.parent_id.get() != 0 {
        write!(output, " in goroutine {}", goroutine.parent_id.get());
    }
    output.text("\n");
    print_position(output, pc, &location);
}

/// Prints a goroutine's header, calls and creator. `calls` are those of the running goroutine;
/// without them the goroutine is another one, and the world must be stopped or frozen.
pub fn print_goroutine(output: &mut dyn Output, goroutine: &Goroutine, calls: Option<Calls>, show_internals: bool) {
    let status = if calls.is_some() { Status::Running } else { goroutine.status() };
    let state = match status {
        Status::Dead => "dead",
        Status::Runnable => "runnable",
        Status::Running => "running",
        Status::Syscall => "syscall",
        Status::Waiting => goroutine.wait_reason.get(),
    };
    let locked = if goroutine.is_locked_to_thread() { ", locked to thread" } else { "" };
    writeln!(output, "goroutine {} [{state}{locked}]:", goroutine.id.get());
    // SAFETY: a goroutine that is not running stays put while the world is stopped.
    match calls.or_else(|| (status != Status::Running).then(|| unsafe { Calls::of_stopped(goroutine) })) {
        Some(calls) => print_calls(output, calls, show_internals),
        None => output.text("\tgoroutine running on other thread; stack unavailable\n"),
    }
    print_creator(output, goroutine);
}

/// Prints every goroutine but one, each after an empty line. The world must be stopped or frozen.
pub fn print_other_goroutines(output: &mut dyn Output, except: &Goroutine, show_internals: bool) {
    sched::for_each_goroutine(|goroutine| {
        if !core::ptr::eq(goroutine, except) && (show_internals || !goroutine.is_system.get()) {
            output.text("\n");
            print_goroutine(output, goroutine, None, show_internals);
        }
    });
}
