//! Runs llgo-rs and the programs that it builds, within limits.

pub mod foreign;

use std::{
    env, fs,
    io::{Read, Seek},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Command, ExitStatus, Stdio},
    sync::{Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

pub const LLGO_RS: &str = env!("CARGO_BIN_EXE_llgo-rs");

/// Enough for a cold build of a large part of the library.
const BUILD_TIME: Duration = Duration::from_secs(900);
const RUN_TIME: Duration = Duration::from_secs(120);

/// Of resident memory. A limit on address space would not do, since the runtime reserves far more than it uses.
const MEMORY_KIB: u64 = 8 << 20;

pub struct Outcome {
    pub status: ExitStatus,
    /// Standard output and standard error, as they were interleaved.
    pub output: String,
}

/// llgo-rs, with a cache that lasts from one run of the tests to the next.
pub fn llgo_rs(executable: impl AsRef<Path>) -> Command {
    let cache =
        env::var_os("LLGO_CACHE").map_or_else(|| Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"), PathBuf::from);
    let mut command = Command::new(executable.as_ref());
    command.env("LLGO_CACHE", cache).env("LLGO_VERIFY", "1").env("GOFLAGS", "").env("GOPROXY", "off");
    command
}

/// Builds take turns: each uses every core, and two at once would compile the library twice.
pub fn build(command: &mut Command) -> Result<Outcome, String> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    run_within(command, BUILD_TIME)
}

pub fn run(command: &mut Command) -> Result<Outcome, String> {
    run_within(command, RUN_TIME)
}

fn run_within(command: &mut Command, time: Duration) -> Result<Outcome, String> {
    let mut log = tempfile::tempfile().unwrap();
    command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log.try_clone().unwrap());
    let mut child = command.process_group(0).spawn().map_err(|error| format!("cannot start {command:?}: {error}"))?;
    let start = Instant::now();
    let exceeded = loop {
        if child.try_wait().unwrap().is_some() {
            break None;
        } else if start.elapsed() > time {
            break Some("time");
        } else if resident_kib(child.id()) > Some(MEMORY_KIB) {
            break Some("memory");
        }
        thread::sleep(Duration::from_millis(5));
    };
    if exceeded.is_some() {
        // SAFETY: the child has not been waited for, so the group is still its own.
        unsafe { libc::killpg(child.id() as i32, libc::SIGKILL) };
    }
    let status = child.wait().unwrap();

    let mut bytes = Vec::new();
    log.rewind().and_then(|()| log.take(1 << 20).read_to_end(&mut bytes)).unwrap();
    let output = String::from_utf8_lossy(&bytes).into_owned();
    match exceeded {
        Some(limit) => Err(format!("{command:?} went over the {limit} limit after printing:\n{output}")),
        None => Ok(Outcome { status, output }),
    }
}

fn resident_kib(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()
}
