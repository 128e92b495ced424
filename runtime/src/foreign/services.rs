//! What the Go library and llgo's intrinsics need of the C library and the runtime.

use crate::go::{self, GoString, Pair, export_as};
use crate::image::PROGRAM;
use crate::os::host;
use crate::{arch, sched, stack};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use llgo_abi::JumpBuffer;

/// A call of a C function that takes integers and pointers, and perhaps one float.
#[repr(C)]
struct WordCall {
    function: usize,
    arguments: [usize; 9],
    float: f64,
    results: Pair<usize, usize>,
    errno: usize,
}

unsafe extern "C" fn make(call: &mut WordCall) {
    type W = usize;
    type Function = extern "C" fn(W, W, W, W, W, W, W, W, W, f64) -> Pair<W, W>;
    let [a, b, c, d, e, f, g, h, i] = call.arguments;
    // SAFETY: a C function ignores the arguments that it does not take.
    call.results =
        unsafe { core::mem::transmute::<usize, Function>(call.function) }(a, b, c, d, e, f, g, h, i, call.float);
    call.errno = host::get().map_or(0, |host| (host.errno)());
}

export_as!(["runtime.callWithWords"] fn(call: &mut WordCall, may_block: bool) {
    // SAFETY: the library vouches for the call.
    unsafe {
        match may_block {
            true => _ = super::call(make as *const () as usize, core::ptr::from_mut(call).cast()),
            false => stack::on_system_stack(|| make(call)),
        }
    }
});

fn find(name: &[u8]) -> usize {
    host::get().map_or(0, |host| (host.find)(name))
}

export_as!(["runtime.findInC", "syscall.findInC"] fn(name: GoString) -> usize {
    // SAFETY: the caller keeps the string alive.
    find(unsafe { name.bytes() })
});

/// Programs written for llgo print through C, and end through its `exit`.
pub fn flush_streams() {
    if PROGRAM.flushes_c_streams {
        // SAFETY: `fflush` takes null for all streams.
        unsafe { super::call(find(b"fflush"), core::ptr::null_mut()) };
    }
}

static FINISH_PYTHON: AtomicUsize = AtomicUsize::new(0);

export_as!(["runtime.finishPythonAtExit"] fn(function: usize) { FINISH_PYTHON.store(function, Relaxed) });

// Follows the return of `main`, on the thread that started Python.
export_as!(["runtime.finishPython"] fn() {
    if let function @ 1.. = FINISH_PYTHON.load(Relaxed) {
        // SAFETY: the function takes no arguments.
        unsafe { super::call(function, core::ptr::null_mut()) };
    }
});

export_as!(["runtime.panicPython"] fn(message: GoString) -> ! {
    // SAFETY: the compiler passes a constant.
    go::panic_plain(core::str::from_utf8(unsafe { message.bytes() }).unwrap_or_default())
});

export_as!(["runtime.isLibrary"] fn() -> bool { PROGRAM.is_library });

// llgo's `siglongjmp`. Like C's, it runs no deferred calls.
export_as!(["runtime.longJump"] fn(buffer: &mut JumpBuffer, value: i32) -> ! {
    buffer.value = if value == 0 { 1 } else { value as usize };
    // SAFETY: the program vouches that the function which filled the buffer is still running.
    unsafe {
        (*sched::current().header.get()).defer_frame = buffer.defer_frame;
        let point = &buffer.point;
        stack::unwind_to(arch::resume::stack_pointer(point), arch::resume::jump, &raw const *point as usize)
    }
});
