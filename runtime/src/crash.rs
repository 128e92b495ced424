//! The report with which a program dies, under the control of `GOTRACEBACK`.
//!
//! The first thread to get here freezes the world, reports and exits. Later ones wait for that.

use crate::go::{GoString, export_as};
use crate::print::{Buffered, Output};
use crate::traceback::{self, Calls};
use crate::{os, panic, sched, stack::on_system_stack};
use core::sync::atomic::{AtomicU8, AtomicUsize, Ordering::*};

/// The settings of `GOTRACEBACK`. Each shows what the one before does, and more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    None,
    /// The goroutine at fault.
    Single,
    /// Every user goroutine.
    All,
    /// The runtime's own goroutines and functions too.
    System,
    /// The process then aborts, for a core dump.
    Crash,
}

const NOT_SET: u8 = u8::MAX;
/// The [`Detail`] given to `debug.SetTraceback`.
static REQUESTED_DETAIL: AtomicU8 = AtomicU8::new(NOT_SET);

impl Detail {
    fn parse(setting: &[u8]) -> Self {
        match setting {
            b"none" | b"0" => Self::None,
            b"single" | b"" => Self::Single,
            b"system" | [b'2'..=b'9'] => Self::System,
            b"crash" => Self::Crash,
            _ => Self::All,
        }
    }

    /// A program can ask for more than its environment does, but not for less.
    pub fn current() -> Self {
        let inherited = Self::parse(os::process::variable("GOTRACEBACK").unwrap_or_default().as_bytes());
        let levels = [Self::None, Self::Single, Self::All, Self::System, Self::Crash];
        levels.get(usize::from(REQUESTED_DETAIL.load(Relaxed))).map_or(inherited, |&level| level.max(inherited))
    }
}

const NO_DESCRIPTOR: usize = usize::MAX;
/// The file given to `debug.SetCrashOutput`.
static EXTRA_DESCRIPTOR: AtomicUsize = AtomicUsize::new(NO_DESCRIPTOR);
/// The record of the thread that is reporting.
static REPORTER: AtomicUsize = AtomicUsize::new(0);

fn write_report(bytes: &[u8]) {
    os::write_stderr(bytes);
    let descriptor = EXTRA_DESCRIPTOR.load(Relaxed);
    if descriptor != NO_DESCRIPTOR {
        os::write(descriptor as i32, bytes);
    }
}

/// Never returns if a thread is reporting, so that an orderly exit does not cut the report short.
pub fn yield_to_report() {
    while REPORTER.load(Acquire) != 0 {
        os::thread::sleep(1_000_000_000);
    }
}

/// Prints `headline` and the tracebacks, and exits with status 2. `calls` are those of the running
/// goroutine. Unless `GOTRACEBACK` is `none`, at least `least_detail` is shown. Works on any stack.
#[cold]
pub fn die(calls: Calls, least_detail: Detail, headline: &dyn Fn(&mut dyn Output)) -> ! {
    on_system_stack(|| {
        let mut output = Buffered::new(write_report);
        let thread = &raw const *sched::thread::current() as usize;
        match REPORTER.compare_exchange(0, thread, AcqRel, Acquire) {
            Ok(_) => sched::freeze_world(),
            Err(reporter) if reporter == thread => return output_failed(),
            Err(_) => yield_to_report(),
        }
        headline(&mut output);
        output.flush();
        let detail = Detail::current();
        if detail != Detail::None {
            print_tracebacks(&mut output, calls, detail.max(least_detail));
            output.flush();
        }
        if detail == Detail::Crash {
            os::signal::die_from(os::signal::ABORT);
        }
    });
    os::exit(2)
}

fn output_failed() {
    write_report(b"\nfatal error: fault while reporting a crash\n");
}

fn print_tracebacks(output: &mut dyn Output, calls: Calls, detail: Detail) {
    let running = sched::current();
    let is_between_goroutines = running.id.get() == 0;
    if !is_between_goroutines {
        output.text("\n");
        traceback::print_goroutine(output, running, Some(calls), detail >= Detail::System);
    }
    if is_between_goroutines || detail >= Detail::All {
        traceback::print_other_goroutines(output, running, detail >= Detail::System);
    }
}

fn print_fatal_error(output: &mut dyn Output, message: &[u8]) {
    output.text("fatal error: ");
    panic::print_indented(output, message);
    output.text("\n");
}

/// Dies with `fatal error: <message>`.
#[cold]
#[inline(never)]
pub fn fatal_error(message: &[u8]) -> ! {
    die(Calls::here(), Detail::All, &|output| print_fatal_error(output, message))
}

/// Dies of a mistake of the program's. That may come of a panic in progress, so those are shown first.
#[cold]
#[inline(never)]
fn fatal_misuse(message: &[u8]) -> ! {
    die(Calls::here(), Detail::All, &|output| {
        if panic::print_panics(output) {
            output.text("\t");
        }
        print_fatal_error(output, message);
    })
}

export_as!([
    "runtime.throw",
    "internal/runtime/cgroup.throw",
    "internal/sync.throw",
    "sync.throw",
] fn(message: GoString) -> ! {
    // SAFETY: the caller keeps the string alive.
    fatal_error(unsafe { message.bytes() })
});

export_as!([
    "crypto/internal/fips140.fatal",
    "crypto/internal/sysrand.fatal",
    "crypto/rand.fatal",
    "internal/runtime/maps.fatal",
    "internal/sync.fatal",
    "sync.fatal",
] fn(message: GoString) -> ! {
    // SAFETY: the caller keeps the string alive.
    fatal_misuse(unsafe { message.bytes() })
});

#[unsafe(export_name = "runtime/debug.SetTraceback")]
unsafe extern "C" fn set_traceback(setting: GoString) {
    // SAFETY: the caller keeps the string alive.
    REQUESTED_DETAIL.store(Detail::parse(unsafe { setting.bytes() }) as u8, Relaxed);
}

/// Returns the descriptor that the caller may now close.
#[unsafe(export_name = "runtime.setCrashFD")]
extern "C" fn set_crash_descriptor(descriptor: usize) -> usize {
    let previous = EXTRA_DESCRIPTOR.swap(descriptor, SeqCst);
    if REPORTER.load(SeqCst) != 0 { NO_DESCRIPTOR } else { previous }
}
