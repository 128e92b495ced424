//! Signals: faults, preemption, and those that the program or its user sends.
//!
//! One handler serves them all, on the thread's signal stack. It may interrupt anything, so it takes no
//! lock unless the program is dying, and changes a goroutine's course only where that is Go code.

mod assembly;
mod fork;
mod notify;
mod previous;
mod profile;

use crate::crash::{self, Detail};
use crate::image::PROGRAM;
use crate::os::signal::{self, Action, Context, Info, Role, Set};
use crate::profile::cpu;
use crate::sched::{self, thread, thread::Thread};
use crate::traceback::{self, Calls};
use crate::{arch, arch::Interrupted, panic};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Lower addresses are nil plus an offset.
pub const NIL_PAGE_BYTES: usize = 4096;

/// The signals that our threads keep blocked, as the parent process had them.
static INHERITED_MASK: AtomicU64 = AtomicU64::new(0);
/// The signals for which [`handle`] is installed.
static HANDLED: AtomicU64 = AtomicU64::new(0);

fn bit(number: u32) -> u64 {
    1 << (number - 1)
}

fn numbers() -> impl Iterator<Item = u32> {
    (1..=signal::LAST).filter(|&number| signal::role(number) != Role::Reserved)
}

/// The signals without which Go code cannot run, or would not see its writes to a broken pipe fail.
fn is_essential(number: u32) -> bool {
    matches!(number, signal::SIGSEGV | signal::SIGBUS | signal::SIGPIPE | signal::PREEMPT)
}

/// Keeps of the parent's mask only what cannot stop the runtime from working or the user from ending the program.
pub fn note_inherited_mask() {
    let may_stay = numbers().filter(|&number| match PROGRAM.is_library {
        true => !is_essential(number),
        false => signal::role(number) == Role::Dropped && !signal::is_vital(number),
    });
    INHERITED_MASK.store(signal::set_mask(Set::ALL).0 & may_stay.map(bit).sum::<u64>(), Relaxed);
}

/// The mask for a thread of C's that goes on to run Go code.
pub fn without_essential(mask: Set) -> Set {
    Set(mask.0 & !(bit(signal::SIGSEGV) | bit(signal::SIGBUS) | bit(signal::PREEMPT)))
}

pub fn unblock_on_this_thread() {
    signal::set_mask(Set(INHERITED_MASK.load(Relaxed)));
}

fn set_action(number: u32, action: Action) {
    if let Action::Handle(_) = action {
        HANDLED.fetch_or(bit(number), Relaxed);
    } else {
        HANDLED.fetch_and(!bit(number), Relaxed);
    }
    signal::set_action(number, action);
}

/// Whether we handle the signal though the program has not asked for it. A library leaves most to its host.
fn is_always_caught(number: u32) -> bool {
    if PROGRAM.is_library { is_essential(number) } else { signal::role(number) != Role::Inherited }
}

pub fn install_handlers() {
    // A goroutine's stack has no room for the handlers of C.
    let has_handler = |&number: &u32| PROGRAM.has_c && matches!(signal::action(number), Action::Handle(_));
    (1..=signal::LAST).filter(has_handler).for_each(signal::move_to_signal_stack);
    numbers().filter(|&number| is_always_caught(number)).for_each(catch);
}

pub fn catch(number: u32) {
    if PROGRAM.has_c {
        previous::remember(number);
    }
    set_action(number, Action::Handle(handle));
}

extern "C" fn handle(number: u32, info: &Info, context: &mut Context) {
    let thread = thread::current_if_any();
    if number == cpu::SIGNAL && cpu::is_on() {
        return profile::sample(thread, &mut context.interrupted());
    }
    let is_in_c = thread.is_none_or(Thread::is_in_c);
    if is_in_c && previous::pass_on(number, info, context, thread.is_some()) {
        return;
    }
    let interrupted = &mut context.interrupted();
    if !is_in_c && redirect(number, info, interrupted) {
        return;
    }
    // The signal stack serves as the system stack.
    let was_on_system_stack = thread.map(|thread| thread.on_system_stack.replace(true));
    react(number, info, interrupted);
    thread.zip(was_on_system_stack).inspect(|(thread, was)| thread.on_system_stack.set(*was));
}

/// Changes the course of the running goroutine if the signal calls for that. True if that is all there is to do.
fn redirect(number: u32, info: &Info, interrupted: &mut Interrupted) -> bool {
    let pc = *interrupted.pc;
    // SAFETY: Go code has no red zone, and the reserve has room for the registers.
    unsafe {
        if number == signal::PREEMPT
            && traceback::function_at(pc).is_some()
            && sched::preempt::is_due()
            && !interrupted.holds_thread_record()
        {
            interrupted.call(arch::preempted_entry as *const () as usize, pc);
        }
    }
    matches!(number, signal::SIGSEGV | signal::SIGBUS)
        && info.is_from_instruction()
        && redirect_fault(number, info, interrupted)
}

fn react(number: u32, info: &Info, interrupted: &mut Interrupted) {
    let role = signal::role(number);
    let is_from_program = info.is_from_instruction() && matches!(role, Role::Crash(_)) && number != signal::SIGQUIT;
    if !is_from_program && (notify::deliver(number) || notify::is_ignored(number)) {
        return;
    }
    match role {
        // The library probes for system calls that a sandbox may answer with this signal.
        Role::Crash(_) if number == signal::SIGSYS && notify::tolerates_bad_system_calls() => {}
        Role::Crash(description) if thread::current_if_any().is_some() => die(description, info, interrupted, false),
        Role::Crash(description) => thread::with_provisional_record(|| die(description, info, interrupted, true)),
        _ => {}
    }
}

/// Turns a bad memory access into a panic, if Go code or the runtime acting for it made one that Go can survive.
fn redirect_fault(number: u32, info: &Info, interrupted: &mut Interrupted) -> bool {
    extern "C" fn faulted(number: u32, code: usize, address: usize, pc: usize) -> ! {
        let Role::Crash(description) = signal::role(number) else { unreachable!("a fault has a description") };
        panic::panic_on_memory_fault(panic::Fault { description, code, address, pc })
    }
    let pc = *interrupted.pc;
    let is_nil = info.has_address() && info.address < NIL_PAGE_BYTES;
    if let Some(handler) = traceback::function_at(pc).and_then(|function| function.nil_handler(pc)).filter(|_| is_nil) {
        *interrupted.pc = handler;
        return true;
    }
    let thread = thread::current();
    let is_on_goroutine_stack = !thread.on_system_stack.get() && !thread.runs_in_reserve.get();
    if !is_on_goroutine_stack || !(is_nil || sched::current().panics_on_fault.get()) {
        return false;
    }
    assembly::restore_frame_pointer(interrupted);
    let arguments = [number as usize, info.code as usize, info.address, pc, faulted as *const () as usize];
    interrupted.arguments.iter_mut().zip(arguments).for_each(|(register, value)| **register = value);
    let entry = arch::faulted_entry as *const () as usize;
    if pc < NIL_PAGE_BYTES {
        // A call through nil has already left a return address.
        *interrupted.pc = entry;
    } else {
        // SAFETY: the interrupted function never resumes, so anything below its stack pointer is free.
        unsafe { interrupted.call(entry, pc + 1) };
    }
    true
}

fn die(description: &str, info: &Info, interrupted: &mut Interrupted, is_foreign_thread: bool) -> ! {
    assembly::restore_frame_pointer(interrupted);
    let (pc, code, address) = (*interrupted.pc, info.code, info.address);
    let is_in_c = is_foreign_thread || thread::current().is_in_c();
    // C code need not keep frame pointers, but ours does.
    let frame = if is_in_c { sched::current().saved_frame() } else { *interrupted.frame_pointer as *const _ };
    // SAFETY: the frame is null or the goroutine's.
    crash::die(unsafe { Calls::interrupted(pc, frame) }, Detail::All, &|output| {
        if info.is_from_instruction() && !description.starts_with("SIGQUIT") && !is_in_c {
            write!(output, "unexpected fault address {address:#x}\nfatal error: fault\n");
            writeln!(output, "[signal {description} code={code:#x} addr={address:#x} pc={pc:#x}]");
        } else {
            write!(output, "{description}\nPC={pc:#x} sigcode={code}\n");
        }
        if is_in_c && PROGRAM.has_c {
            output.text("signal arrived during cgo execution\n");
        }
    })
}
