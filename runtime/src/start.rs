//! From the process's first instruction to its first goroutine.

use crate::{arch, heap, os, sched, signal, time};

unsafe extern "C" {
    /// Initializes the packages and calls the program's `main`.
    #[link_name = "runtime.main"]
    fn go_main();
}

/// `stack` must be the stack pointer at the process's entry.
pub unsafe extern "C" fn start(stack: *mut usize) -> ! {
    // SAFETY: this is start-up, and each step needs only those before it.
    unsafe {
        os::process::init(stack);
        arch::detect_features();
        signal::note_inherited_mask();
        sched::thread::init_main();
        sched::monitor::init();
        let chosen = os::process::variable("GOMAXPROCS").and_then(|text| text.parse().ok()).filter(|&count| count > 0);
        let processors = chosen.unwrap_or_else(sched::processor::default_count).min(sched::processor::MAX_PROCESSORS);
        time::init(processors);
        heap::init();
        sched::idle::resize(processors);
    }
    signal::install_handlers();
    sched::spawn::start_main(go_main);
    sched::run_thread()
}
