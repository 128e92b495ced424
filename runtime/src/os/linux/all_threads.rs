//! `syscall.AllThreadsSyscall`, behind `Setuid` and its kin: Linux keeps such state for each thread.

use crate::os::signal::{self, Action, Context, Info};
use crate::sched::{self, thread};
use crate::{arch, fatal::fatal, lock::Backoff};
use core::sync::atomic::{AtomicIsize, AtomicPtr, AtomicUsize, Ordering::*};

/// The C library uses this signal to the same end.
const REQUESTED: u32 = 33;

/// The number of a system call and its arguments.
#[repr(C)]
struct Request(usize, [usize; 6]);

static REQUEST: AtomicPtr<Request> = AtomicPtr::new(core::ptr::null_mut());
static RESULT: AtomicIsize = AtomicIsize::new(0);
/// The id of the thread that last answered.
static ANSWERED: AtomicUsize = AtomicUsize::new(0);

extern "C" fn answer(_: u32, _: &Info, _: &mut Context) {
    // SAFETY: the request stays while its maker waits for us, and the program vouches for the call.
    if let Some(request) = unsafe { REQUEST.load(Acquire).as_ref() } {
        // SAFETY: as above.
        RESULT.store(unsafe { arch::syscall(request.0, request.1) }, Relaxed);
        ANSWERED.store(thread::current().id.load(Relaxed), Release);
    }
}

/// Has another thread make the call. Gives nothing if the thread exits first.
fn ask(other: &'static thread::Thread) -> Option<isize> {
    let (mut backoff, mut asked) = (Backoff::default(), 0);
    while asked == 0 || ANSWERED.load(Acquire) != asked {
        thread::all().iter().find(|&&thread| core::ptr::eq(thread, other))?;
        // A thread that is yet to be launched has no id.
        if asked == 0 && other.id.load(Acquire) != 0 {
            asked = other.id.load(Acquire);
            ANSWERED.store(0, Relaxed);
            signal::send(asked, REQUESTED);
        }
        backoff.wait();
    }
    Some(RESULT.load(Relaxed))
}

/// Returns the result on this thread, which is a negated `errno` if the call failed there and went no further.
#[unsafe(export_name = "runtime.callOnAllThreads")]
unsafe extern "C" fn call_on_all_threads(request: &mut Request) -> isize {
    sched::with_world_stopped(|| {
        // SAFETY: the program vouches for the call.
        let result = unsafe { arch::syscall(request.0, request.1) };
        if result >= 0 {
            signal::set_action(REQUESTED, Action::Handle(answer));
            REQUEST.store(request, Release);
            let others = thread::all().into_iter().filter(|&other| !core::ptr::eq(other, thread::current()));
            if others.filter_map(ask).any(|other_result| other_result != result) {
                fatal("AllThreadsSyscall6 results differ between threads; runtime corrupted");
            }
            REQUEST.store(core::ptr::null_mut(), Release);
        }
        result
    })
}
