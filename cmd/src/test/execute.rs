//! Runs one test program within its time, and hands on what it prints.

use std::{
    io::{self, Read},
    process::{Command, ExitStatus, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

/// A program's own children may keep its output open. They get this long after it has ended.
const OUTPUT_GRACE: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(2);

pub enum Ending {
    Exited(ExitStatus),
    RanTooLong(Duration),
    OutputLeftOpen(Duration),
}

/// Standard output and standard error go to `print` as one stream.
pub fn execute(mut command: Command, limit: Option<Duration>, mut print: impl FnMut(&[u8])) -> io::Result<Ending> {
    let (mut reader, writer) = io::pipe()?;
    let mut child = command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // It holds our end for writing.
    drop(command);
    let (sender, chunks) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = [0; 1 << 16];
        while let Ok(count @ 1..) = reader.read(&mut buffer)
            && sender.send(buffer[..count].to_vec()).is_ok()
        {}
    });

    let start = Instant::now();
    let mut ended: Option<(Ending, Instant)> = None;
    loop {
        let is_closed =
            chunks.recv_timeout(POLL_INTERVAL).map(|chunk| print(&chunk)) == Err(RecvTimeoutError::Disconnected);
        if ended.is_none() {
            if let Some(status) = child.try_wait()? {
                ended = Some((Ending::Exited(status), Instant::now()));
            } else if let Some(limit) = limit.filter(|&limit| start.elapsed() > limit) {
                child.kill()?;
                child.wait()?;
                ended = Some((Ending::RanTooLong(limit), Instant::now()));
            }
        }
        match ended {
            Some((ending, _)) if is_closed => return Ok(ending),
            Some((_, since)) if since.elapsed() > OUTPUT_GRACE => return Ok(Ending::OutputLeftOpen(OUTPUT_GRACE)),
            None if is_closed => thread::sleep(POLL_INTERVAL),
            _ => {}
        }
    }
}
