//! What package `time` asks of the runtime.

use super::nanotime;
use super::timer::{Action, Timer};
use crate::heap::{self, Layout};
use crate::sched::bubble::Bubble;
use crate::{chan::Channel, go::export_as, os, sched, stack::on_system_stack};
use core::mem::offset_of;
use llgo_abi::Closure;

/// A `time.Timer` or `time.Ticker`, and what follows it on the heap.
#[repr(C)]
struct LibraryTimer {
    channel: usize,
    is_initialized: bool,
    timer: Timer,
}

/// The channel, and each word of the action.
static LAYOUT: Layout = Layout::of::<LibraryTimer>(
    &(1 | ((1 << (size_of::<Action>() / 8)) - 1) << (offset_of!(LibraryTimer, timer.action) / 8)),
);

#[unsafe(export_name = "time.newTimer")]
extern "C" fn new_timer(
    when: i64,
    period: i64,
    function: *const Closure,
    argument_type: usize,
    argument_data: usize,
    channel: Option<&'static Channel>,
) -> &'static LibraryTimer {
    let memory = heap::allocate(&LAYOUT, 1).cast::<LibraryTimer>();
    let timer = Timer::new(Action::Call { function, argument: [argument_type, argument_data], channel });
    // SAFETY: the memory is new.
    let created = unsafe {
        memory.write(LibraryTimer { channel: 0, is_initialized: true, timer });
        &*memory
    };
    channel.inspect(|channel| channel.attach_timer(&created.timer));
    created.timer.start(when, period);
    created
}

#[unsafe(export_name = "time.stopTimer")]
extern "C" fn stop_timer(timer: &LibraryTimer) -> bool {
    timer.timer.stop()
}

#[unsafe(export_name = "time.resetTimer")]
extern "C" fn reset_timer(timer: &LibraryTimer, when: i64, period: i64) -> bool {
    timer.timer.start(when, period)
}

#[unsafe(export_name = "time.Sleep")]
extern "C" fn sleep(nanos: i64) {
    if nanos > 0 {
        let timer = Timer::new(Action::Wake(sched::current()));
        sched::park_durably_if(true, &"sleep", || _ = timer.start(library_clock().saturating_add(nanos), 0));
    }
}

export_as!(["runtime.nanotime", "internal/sync.runtime_nanotime"] fn() -> i64 { nanotime() });

/// The monotonic clock, or in a bubble of `testing/synctest` the bubble's.
#[unsafe(export_name = "time.runtimeNano")]
extern "C" fn library_clock() -> i64 {
    sched::current().bubble.get().map_or_else(nanotime, Bubble::now)
}

/// Seconds and nanoseconds since 1970, and the monotonic clock.
#[unsafe(export_name = "runtime.readClocks")]
extern "C" fn read_clocks(clocks: &mut [i64; 3]) {
    on_system_stack(|| {
        let ((seconds, nanos), monotonic) = os::clock::wall_and_monotonic();
        *clocks = [seconds, nanos, monotonic];
    });
}
