//! The calls of a goroutine that a signal has caught anywhere: in a prologue, between two stacks, or in a leaf.
//!
//! Nothing is read outside the goroutine's own segments. The chain is copied as far as it stays
//! within them, and the usual walk then follows the copy.

use super::DEPTH;
use crate::arch::{FrameRecord, Interrupted};
use crate::sched::Goroutine;
use crate::stack::Segment;
use crate::traceback::{Calls, function_at};
use core::ops::Range;

struct Stack(Option<&'static Segment>);

impl Stack {
    /// The rest of the segment that holds `address`. Those passed over are not looked at again.
    fn from(&mut self, address: usize) -> Option<Range<usize>> {
        self.0 = self.0?.and_older().find(|segment| segment.range().contains(&address));
        Some(address..self.0?.range().end).filter(|_| address.is_multiple_of(size_of::<usize>()))
    }

    fn record(&mut self, frame: usize) -> Option<FrameRecord> {
        let is_whole = self.from(frame)?.len() >= size_of::<FrameRecord>();
        // SAFETY: the record lies in a segment of the goroutine, which stands still.
        is_whole.then(|| unsafe { (frame as *const FrameRecord).read() })
    }
}

/// `goroutine` must be the one that this thread runs.
pub fn with_calls<R>(goroutine: &Goroutine, at: &Interrupted, frame: usize, use_calls: impl FnOnce(Calls) -> R) -> R {
    let mut stack = Stack(goroutine.segment.get());
    let records = core::iter::successors(stack.record(frame), |record| stack.record(record.caller as usize));
    let mut return_addresses = records.map(|record| record.return_address).peekable();
    let skipped = skipped_caller(goroutine, at, frame).filter(|caller| Some(caller) != return_addresses.peek());

    let mut chain = [const { FrameRecord { caller: core::ptr::null(), return_address: 0 } }; DEPTH];
    let start = chain.as_mut_ptr();
    for (index, return_address) in (0..DEPTH - 1).zip(skipped.into_iter().chain(return_addresses)) {
        // SAFETY: the last record stays as it is, and ends the chain.
        unsafe { start.add(index).write(FrameRecord { caller: start.add(index + 1), return_address }) };
    }
    // SAFETY: the chain outlives the call.
    use_calls(unsafe { Calls::interrupted(*at.pc, start) })
}

/// Where the running function returns to, if it has no frame record of its own to tell that.
#[cfg(target_arch = "aarch64")]
fn skipped_caller(_: &Goroutine, at: &Interrupted, frame: usize) -> Option<usize> {
    // After a call the link leads back into the function itself.
    let (caller, own) = (function_at(at.link.wrapping_sub(1))?, function_at(*at.pc));
    (frame == *at.frame_pointer && own.is_none_or(|own| own.entry != caller.entry)).then_some(*at.link)
}

/// Where the running function returns to, if it has no frame record of its own to tell that.
#[cfg(target_arch = "x86_64")]
fn skipped_caller(goroutine: &Goroutine, at: &Interrupted, frame: usize) -> Option<usize> {
    const MAKE_FRAME: [u8; 4] = [0x55, 0x48, 0x89, 0xe5];
    /// More than a leaf puts between the stack pointer and its return address, unless it has an array.
    const MAX_LEAF_WORDS: usize = 64;
    let rest = Stack(goroutine.segment.get()).from(*at.stack_pointer).filter(|_| frame == *at.frame_pointer)?;
    let end = if rest.contains(&frame) { frame } else { rest.end };
    // SAFETY: the words lie in a segment of the goroutine.
    let words = unsafe { core::slice::from_raw_parts(rest.start as *const usize, (end - rest.start) / 8) };
    let is_return_address = |word: &usize| function_at(word.wrapping_sub(1)).is_some();
    // The runtime's leaves, such as `memmove`, push nothing.
    let Some(function) = function_at(*at.pc) else { return words.first().copied().filter(is_return_address) };
    // SAFETY: it is the function's code.
    let code = unsafe { core::slice::from_raw_parts(function.entry as *const u8, *at.pc - function.entry) };
    if !code.windows(MAKE_FRAME.len()).any(|bytes| bytes == MAKE_FRAME) {
        return words.iter().take(MAX_LEAF_WORDS).copied().find(is_return_address);
    }
    // It may be on a path that needs no frame, or have left its frame already.
    let top = words.first().copied().filter(is_return_address)?;
    // SAFETY: a function's code is preceded by more code.
    let distance = unsafe { ((top - 4) as *const i32).read_unaligned() };
    (top.wrapping_add_signed(distance as isize) == function.entry).then_some(top)
}
