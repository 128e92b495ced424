//! The lines that say what a program panicked with.

use super::{Fault, Panic, innermost};
use crate::crash::{self, Detail};
use crate::go::{Any, GoString};
use crate::print::{self, Output};
use crate::sched;
use crate::traceback::Calls;
use crate::types::{Kind, Type};
use core::ptr::null;

unsafe extern "C" {
    /// Gives the text of an error or a `Stringer`, and any other value as it is.
    #[link_name = "runtime.describePanicValue"]
    safe fn describe(value: Any) -> Any;
}

impl Panic {
    fn earlier(&self) -> Option<&Self> {
        // SAFETY: all listed records are on the stack.
        unsafe { self.earlier.get().as_ref() }
    }

    fn is_shown(&self) -> bool {
        !self.is_goexit.get() && !self.is_repeat
    }
}

/// Reports a panic that nothing recovered.
#[cold]
#[inline(never)]
pub(super) fn die_of(latest: &Panic) -> ! {
    let panics = || core::iter::successors(Some(latest), |panic| panic.earlier());
    // The values' methods are ordinary Go code, so they run before the world freezes.
    panics().filter(|panic| panic.is_shown()).for_each(|panic| panic.value.set(describe(panic.value.get())));
    // SAFETY: a fault lies in a frame below the panic that it started.
    let fault = panics().find_map(|panic| unsafe { panic.fault.as_ref() });
    crash::die(Calls::here(), Detail::Single, &|output| {
        print_panics(output);
        if let Some(Fault { description, code, address, pc }) = fault {
            writeln!(output, "[signal {description} code={code:#x} addr={address:#x} pc={pc:#x}]");
        }
    })
}

/// Prints the running goroutine's panics, oldest first, and says whether there were any.
/// It takes their list apart, so the program must be dying.
pub fn print_panics(output: &mut dyn Output) -> bool {
    let (mut unvisited, mut oldest) = (innermost(sched::current()), None::<&Panic>);
    while let Some(panic) = unvisited {
        unvisited = panic.earlier();
        panic.earlier.set(oldest.map_or(null(), core::ptr::from_ref));
        oldest = Some(panic);
    }
    // From here on, `earlier` leads to the later one.
    let mut any_printed = false;
    for panic in core::iter::successors(oldest, |panic| panic.earlier()).filter(|panic| panic.is_shown()) {
        output.text(if any_printed { "\tpanic: " } else { "panic: " });
        print_value(output, panic.value.get());
        output.text(match (panic.is_recovered.get(), panic.earlier().is_some_and(|later| later.is_repeat)) {
            (true, true) => " [recovered, repanicked]\n",
            (true, false) => " [recovered]\n",
            (false, _) => "\n",
        });
        any_printed = true;
    }
    any_printed
}

/// Indents each line but the first, so that a message cannot pass for a traceback.
pub fn print_indented(output: &mut dyn Output, text: &[u8]) {
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        output.bytes(line);
        if line.ends_with(b"\n") {
            output.text("\t");
        }
    }
}

fn print_value(output: &mut dyn Output, value: Any) {
    let Some(type_) = value.type_ else { return output.text("nil") };
    let (open, close) = match type_.kind() {
        Kind::String => ("(\"", "\")"),
        Kind::Complex64 | Kind::Complex128 => ("", ""),
        kind if kind as u8 <= Kind::Float64 as u8 => ("(", ")"),
        _ => {
            output.text("(");
            output.bytes(type_.string());
            return write!(output, ") {:#x}", value.data as usize);
        }
    };
    let is_declared = type_.string().contains(&b'.');
    if is_declared {
        output.bytes(type_.string());
        output.text(open);
    }
    // SAFETY: an interface holds the address of a value of these kinds.
    unsafe { print_basic(output, type_, value.data) };
    if is_declared {
        output.text(close);
    }
}

/// `data` must point at a boolean, number or string of type `type_`.
unsafe fn print_basic(output: &mut dyn Output, type_: &Type, data: *const u8) {
    // SAFETY: each arm reads what its kind says is there.
    unsafe {
        let float =
            |data: *const u8, bytes| if bytes == 4 { (*data.cast::<f32>()).into() } else { *data.cast::<f64>() };
        match type_.kind() {
            Kind::Bool => write!(output, "{}", *data != 0),
            Kind::String => print_indented(output, (*data.cast::<GoString>()).bytes()),
            Kind::Float32 | Kind::Float64 => print::float(output, float(data, type_.size), type_.size * 8),
            Kind::Complex64 | Kind::Complex128 => {
                let half = type_.size / 2;
                print::complex(output, float(data, half), float(data.add(half), half), type_.size * 8);
            }
            kind if kind.is_signed() => write!(output, "{}", crate::types::read_integer(data, type_.size, true) as i64),
            _ => write!(output, "{}", crate::types::read_integer(data, type_.size, false)),
        }
    }
}

/// The program goes on, as under gc. But the C code may have held a lock or memory, so the user is told once.
#[cold]
pub(super) fn warn_of_abandoned_c() {
    static HAS_WARNED: core::sync::atomic::AtomicBool = core::sync::atomic::AtomicBool::new(false);
    if !HAS_WARNED.swap(true, core::sync::atomic::Ordering::Relaxed) {
        crate::os::write_stderr(b"runtime: a recovered panic has abandoned C code that called Go\n");
    }
}
