//! Signals: faults, preemption, and those that the program or its user sends.
//!
//! One handler serves them all, on the thread's signal stack. It may interrupt anything, so it takes no
//! lock unless the program is dying, and changes a goroutine's course only where that is Go code.

mod all_threads;
mod assembly;
mod fork;
mod notify;

use crate::crash::{self, Detail};
use crate::os::signal::{self, Action, Info, Interrupted, Role, Set};
use crate::sched::{self, thread};
use crate::traceback::{self, Calls};
use crate::{arch, panic};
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

/// Keeps of the parent's mask only what cannot stop the runtime from working or the user from ending the program.
pub fn note_inherited_mask() {
    let may_stay = numbers().filter(|&number| signal::role(number) == Role::Dropped && !signal::is_vital(number));
    INHERITED_MASK.store(signal::set_mask(Set::ALL).0 & may_stay.map(bit).sum::<u64>(), Relaxed);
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

pub fn install_handlers() {
    numbers().filter(|&number| signal::role(number) != Role::Inherited).for_each(catch);
}

fn catch(number: u32) {
    set_action(number, Action::Handle(handle));
}

extern "C" fn handle(number: u32, info: &Info, interrupted: &mut Interrupted) {
    let is_fault = matches!(number, signal::SIGSEGV | signal::SIGBUS) && info.is_from_instruction();
    if is_fault && redirect_fault(number, info, interrupted) {
        return;
    }
    if number == signal::PREEMPT && traceback::function_at(interrupted.pc()).is_some() && sched::preempt::is_due() {
        // SAFETY: Go code has no red zone, and the reserve has room for the registers.
        unsafe { interrupted.call(arch::preempted_entry as *const () as usize, interrupted.pc()) };
    }
    let role = signal::role(number);
    let is_from_program = info.is_from_instruction() && matches!(role, Role::Crash(_)) && number != signal::SIGQUIT;
    if !is_from_program && (notify::deliver(number) || notify::is_ignored(number)) {
        return;
    }
    match role {
        // The library probes for system calls that a sandbox may answer with this signal.
        Role::Crash(_) if number == signal::SIGSYS && notify::tolerates_bad_system_calls() => {}
        Role::Crash(description) => die(description, info, interrupted),
        _ => {}
    }
}

/// Turns a bad memory access into a panic, if Go code or the runtime acting for it made one that Go can survive.
fn redirect_fault(number: u32, info: &Info, interrupted: &mut Interrupted) -> bool {
    extern "C" fn faulted(number: u32, code: usize, address: usize, pc: usize) -> ! {
        let Role::Crash(description) = signal::role(number) else { unreachable!("a fault has a description") };
        panic::panic_on_memory_fault(panic::Fault { description, code, address, pc })
    }
    let pc = interrupted.pc();
    let is_nil = info.has_address() && info.address < NIL_PAGE_BYTES;
    if let Some(handler) = traceback::function_at(pc).and_then(|function| function.nil_handler(pc)).filter(|_| is_nil) {
        interrupted.jump(handler);
        return true;
    }
    let thread = thread::current();
    let is_on_goroutine_stack = !thread.on_system_stack.get() && !thread.runs_in_reserve.get();
    if !is_on_goroutine_stack || !(is_nil || sched::current().panics_on_fault.get()) {
        return false;
    }
    assembly::restore_frame_pointer(interrupted);
    interrupted.set_arguments([number as usize, info.code as usize, info.address, pc, faulted as *const () as usize]);
    let entry = arch::faulted_entry as *const () as usize;
    if pc < NIL_PAGE_BYTES {
        // A call through nil has already left a return address.
        interrupted.jump(entry);
    } else {
        // SAFETY: the interrupted function never resumes, so anything below its stack pointer is free.
        unsafe { interrupted.call(entry, pc + 1) };
    }
    true
}

fn die(description: &str, info: &Info, interrupted: &mut Interrupted) -> ! {
    assembly::restore_frame_pointer(interrupted);
    // The signal stack serves as the system stack from here on.
    thread::current().on_system_stack.set(true);
    let (pc, code, address) = (interrupted.pc(), info.code, info.address);
    // SAFETY: all our code keeps frame pointers.
    let calls = unsafe { Calls::interrupted(pc, interrupted.frame_pointer()) };
    crash::die(calls, Detail::All, &|output| {
        if info.is_from_instruction() && !description.starts_with("SIGQUIT") {
            write!(output, "unexpected fault address {address:#x}\nfatal error: fault\n");
            writeln!(output, "[signal {description} code={code:#x} addr={address:#x} pc={pc:#x}]");
        } else {
            write!(output, "{description}\nPC={pc:#x} sigcode={code}\n");
        }
    })
}
