//! From the process's first instruction to its first goroutine.

use crate::image::PROGRAM;
use crate::{arch, foreign, heap, os, sched, signal, time};
use core::ffi::{c_char, c_void};

unsafe extern "C" {
    /// Initializes the packages and calls the program's `main`.
    #[link_name = "runtime.main"]
    fn go_main();
}

/// The `main` of a program that the C library hosts.
#[unsafe(no_mangle)]
unsafe extern "C" fn llgo_main(_: i32, arguments: *const *const c_char) -> ! {
    // SAFETY: this is start-up.
    unsafe {
        os::host::init(arguments, foreign::detach);
        start()
    }
}

/// The constructor of a library. The packages are initialized on a thread of their own, while the host goes on.
#[unsafe(no_mangle)]
unsafe extern "C" fn llgo_library(_: i32, arguments: *const *const c_char) {
    extern "C" fn initialize(_: *mut c_void) -> *mut c_void {
        // SAFETY: this is start-up.
        unsafe { start() }
    }
    // SAFETY: as above.
    let host = unsafe { os::host::init(arguments, foreign::detach) };
    // The host may install handlers of its own as soon as we return.
    signal::install_handlers();
    if (host.spawn)(initialize, core::ptr::null_mut()).is_err() {
        refuse("runtime: cannot start the first thread of the Go library\n");
    }
}

fn refuse(message: &str) -> ! {
    os::write_stderr(message.as_bytes());
    os::exit(1)
}

/// Follows the setting up of [`os::process`].
pub unsafe fn start() -> ! {
    if !arch::cpu::reaches_level(PROGRAM.level) {
        refuse("This program needs a newer processor: it was built for a higher GOAMD64 or GOARM64.\n");
    }
    arch::detect_features();
    if PROGRAM.has_c {
        sched::excursion::prefer_cheap_returns();
    }
    signal::note_inherited_mask();
    // SAFETY: this is start-up, and each step needs only those before it.
    let thread = unsafe {
        let thread = sched::thread::adopt_running(true);
        signal::unblock_on_this_thread();
        sched::monitor::init();
        let chosen = os::process::variable("GOMAXPROCS").and_then(|text| text.parse().ok()).filter(|&count| count > 0);
        let processors = chosen.unwrap_or_else(sched::processor::default_count).min(sched::processor::MAX_PROCESSORS);
        time::init(processors);
        heap::init();
        sched::idle::resize(processors);
        thread
    };
    if !PROGRAM.is_library {
        signal::install_handlers();
    }
    sched::spawn::start_main(go_main);
    thread.run();
    unreachable!("the main thread ended")
}
