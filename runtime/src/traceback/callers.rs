//! What `runtime.Callers`, `CallersFrames`, `Stack` and the goroutine profile need.

use super::{Calls, Pc, print_goroutine, print_other_goroutines};
use crate::go::{self, GoString};
use crate::print::Output;
use crate::sched::{self, Goroutine};
use crate::{crash, lock::Lock, stack::on_system_stack};

unsafe extern "C" {
    /// Never runs. Programs expect it as the last frame of every goroutine.
    #[link_name = "runtime.goexit"]
    fn goexit();
}

/// Fills `buffer` with the calls after the first `skip`, and returns how many it took.
pub fn record(calls: Calls, skip: usize, buffer: &mut [Pc]) -> usize {
    let last = Pc(goexit as *const () as usize + 1);
    let pcs = calls.without_wrappers().map(|call| call.pc).chain([last]).skip(skip);
    buffer.iter_mut().zip(pcs).map(|(slot, pc)| *slot = pc).count()
}

/// Fills `buffer`, starting `skip` calls above the Go function that calls this.
#[unsafe(export_name = "runtime.recordCallers")]
unsafe extern "C" fn record_callers(skip: isize, buffer: *mut Pc, len: usize) -> usize {
    // SAFETY: the arguments come from a slice.
    record(Calls::here().up_to_pull(), skip.max(0) as usize, unsafe { go::slice_mut(buffer, len) })
}

/// The call into which the one at `pc` was inlined, or zero.
#[unsafe(export_name = "runtime.enclosingCall")]
extern "C" fn enclosing_call(pc: Pc) -> Pc {
    // SAFETY: there are no frames to follow.
    let calls = unsafe { Calls::interrupted(pc.address().saturating_sub(1), core::ptr::null()) };
    calls.without_wrappers().map(|call| call.pc).find(|&outer| outer > pc).unwrap_or(Pc(0))
}

/// `runtime.location`.
#[repr(C)]
#[derive(Clone, Copy)]
struct GoLocation {
    function: GoString,
    file: GoString,
    line: usize,
    entry: usize,
    is_inlined: bool,
}

/// Describes an address inside an instruction. False if it is not in Go code.
#[unsafe(export_name = "runtime.locate")]
extern "C" fn locate(pc: Pc, result: &mut GoLocation) -> bool {
    /// Loggers ask about the same few calls again and again, and each answer takes a walk through a function's table.
    static RECENT: [Lock<Option<(Pc, GoLocation)>>; 256] = [const { Lock::new(None) }; _];
    let recent = &RECENT[(pc.0 ^ pc.0 >> 8 ^ pc.0 >> Pc::DEPTH_SHIFT) % RECENT.len()];
    if let Some((_, known)) = recent.lock().filter(|&(known, _)| known == pc) {
        *result = known;
        return true;
    }
    let Some(location) = pc.locate() else { return false };
    *result = GoLocation {
        function: location.frame.function.into(),
        file: location.frame.file.into(),
        line: location.frame.line as usize,
        entry: location.entry,
        is_inlined: location.is_inlined,
    };
    *recent.lock() = Some((pc, *result));
    true
}

/// Takes what fits and drops the rest.
struct Truncating<'a> {
    buffer: &'a mut [u8],
    len: usize,
}

impl Output for Truncating<'_> {
    fn bytes(&mut self, bytes: &[u8]) {
        let room = &mut self.buffer[self.len..];
        let taken = room.len().min(bytes.len());
        room[..taken].copy_from_slice(&bytes[..taken]);
        self.len += taken;
    }
}

#[unsafe(export_name = "runtime.formatStack")]
unsafe extern "C" fn format_stack(buffer: *mut u8, len: usize, all: bool) -> usize {
    let (running, mut calls) = (sched::current(), Calls::here().up_to_pull());
    // `runtime.Stack` does not show itself.
    calls.next_within(core::ptr::null());
    let format = || {
        // SAFETY: the arguments come from a slice.
        let mut output = Truncating { buffer: unsafe { go::slice_mut(buffer, len) }, len: 0 };
        let show_internals = crash::Detail::current() >= crash::Detail::System;
        print_goroutine(&mut output, running, Some(calls), show_internals);
        if all {
            print_other_goroutines(&mut output, running, show_internals);
        }
        output.len
    };
    if all { sched::with_world_stopped(format) } else { on_system_stack(format) }
}

/// Records the stack of each user goroutine in a row of `depth` zeroed words, and its profiler
/// labels, for as many as there are `rows`. Returns how many goroutines there are.
#[unsafe(export_name = "runtime.recordGoroutines")]
unsafe extern "C" fn record_goroutines(stacks: *mut Pc, labels: *mut usize, rows: usize, depth: usize) -> usize {
    let (running, own_calls) = (sched::current(), Calls::here());
    // SAFETY: the caller allocated both arrays for that many rows.
    let (stacks, labels) = unsafe { (go::slice_mut(stacks, rows * depth), go::slice_mut(labels, rows)) };
    let mut rows = stacks.chunks_mut(depth).zip(labels);
    let mut count = 0;
    let visit = |goroutine: &'static Goroutine| {
        if goroutine.is_system.get() {
            return;
        }
        count += 1;
        if let Some((stack, labels)) = rows.next() {
            let is_running = core::ptr::eq(goroutine, running);
            // SAFETY: the world is stopped.
            let calls = if is_running { own_calls.clone() } else { unsafe { Calls::of_stopped(goroutine) } };
            record(calls, 0, stack);
            *labels = goroutine.profiler_labels().get();
        }
    };
    sched::with_world_stopped(|| sched::for_each_goroutine(visit));
    count
}

impl Calls {
    /// The goroutine must not run while the result is in use.
    pub(super) unsafe fn of_stopped(goroutine: &Goroutine) -> Self {
        let frame = goroutine.saved_frame();
        // SAFETY: the saved frame is live, or null for a goroutine that stands at its entry.
        unsafe { if frame.is_null() { Self::interrupted(goroutine.entry_pc(), frame) } else { Self::above(frame) } }
    }
}
