//! The signal of the CPU profile: what it has interrupted, and where the Go frames under that start.

use super::assembly;
use crate::arch::{self, Interrupted};
use crate::profile::cpu::{self, Activity};
use crate::sched::{self, thread::Thread};
use crate::traceback;

/// Must precede anything that the handler does to the thread's record.
pub fn sample(thread: Option<&Thread>, interrupted: &mut Interrupted) {
    let own_frame = *interrupted.frame_pointer;
    assembly::restore_frame_pointer(interrupted);
    let frame = core::mem::replace(interrupted.frame_pointer, own_frame);
    let (activity, frame) = match thread {
        None => (Activity::C, 0),
        Some(thread) if thread.is_in_c() => (Activity::C, sched::current().saved_frame() as usize),
        _ if assembly::holds(*interrupted.pc) => (Activity::Assembly, frame),
        Some(thread) => {
            let is_go = traceback::function_at(*interrupted.pc).is_some();
            let visitor = thread.on_system_stack.get().then(|| arch::suspended_frame(thread.visitor.get()) as usize);
            (if is_go { Activity::Go } else { Activity::Runtime }, visitor.unwrap_or(frame))
        }
    };
    cpu::add_sample(thread, activity, interrupted, frame);
}
