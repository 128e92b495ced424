//! Errors from which a program cannot recover.

use crate::{os, stack::on_system_stack};
use core::fmt::{self, Write};

/// Standard error, unbuffered. Format into it only on the system stack.
pub struct Stderr;

impl Write for Stderr {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        os::write_stderr(text.as_bytes());
        Ok(())
    }
}

/// Formats to standard error, from any stack.
pub fn report(message: fmt::Arguments) {
    on_system_stack(|| Stderr.write_fmt(message).unwrap_or_default());
}

/// Prints `fatal error: <message>` and a traceback, and exits with status 2. Works on any stack.
#[cold]
pub fn fatal(message: &str) -> ! {
    crate::crash::fatal_error(message.as_bytes())
}

/// A Rust panic is a bug in the runtime.
#[cfg(feature = "freestanding")]
#[panic_handler]
fn runtime_bug(info: &core::panic::PanicInfo) -> ! {
    report(format_args!("runtime: {info}\n"));
    fatal("internal error in the llgo-rs runtime")
}

/// Rust's prebuilt `alloc` names these two, but nothing unwinds.
#[cfg(feature = "freestanding")]
mod unwinding {
    #[unsafe(no_mangle)]
    extern "C" fn rust_eh_personality() -> ! {
        super::fatal("rust_eh_personality: the runtime does not unwind")
    }

    // Darwin has the real one, which C++ code needs.
    #[cfg(target_os = "linux")]
    #[unsafe(export_name = "_Unwind_Resume")]
    extern "C" fn resume() -> ! {
        super::fatal("_Unwind_Resume: the runtime does not unwind")
    }
}
