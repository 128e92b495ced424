//! The actions that C code had set before ours, and that still serve that code.

use super::{HANDLED, bit};
use crate::image::PROGRAM;
use crate::os::signal::{self, Action, Context, Info, Role};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static ACTIONS: [AtomicUsize; signal::LAST as usize + 1] = [const { AtomicUsize::new(0) }; _];

/// Must precede the installing of our handler.
pub fn remember(number: u32) {
    if HANDLED.load(Relaxed) & bit(number) == 0 {
        ACTIONS[number as usize].store(signal::action(number).word(), Relaxed);
    }
}

pub fn action(number: u32) -> Action {
    // SAFETY: the word came from an action.
    unsafe { Action::from_word(ACTIONS[number as usize].load(Relaxed)) }
}

/// Deals with a signal that has interrupted C code, if it is that code's business.
pub fn pass_on(number: u32, info: &Info, context: &mut Context, thread_has_run_go: bool) -> bool {
    let is_fault = matches!(signal::role(number), Role::Crash(_)) && info.is_from_instruction();
    let is_ours = thread_has_run_go && number == signal::PREEMPT;
    match action(number) {
        _ if is_ours => return false,
        Action::Handle(handler) if is_fault || matches!(number, signal::SIGPIPE | signal::PREEMPT) => {
            handler(number, info, context)
        }
        Action::Default if PROGRAM.is_library && (number == signal::SIGPIPE || is_fault && !thread_has_run_go) => {
            signal::die_from(number)
        }
        _ => return false,
    }
    true
}
