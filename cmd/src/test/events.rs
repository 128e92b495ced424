//! `-json`: a package's report as the events of `go doc test2json`.

use serde_json::{Value, json};
use std::{
    io::{self, BufRead, BufReader, Write},
    process::{Command, Stdio},
    sync::mpsc::Sender,
    thread,
};

fn send(events: &Sender<Vec<u8>>, event: impl std::fmt::Display) {
    // Nobody is listening once standard output has closed.
    _ = events.send(format!("{event}\n").into_bytes());
}

pub fn report_build_failure(events: &Sender<Vec<u8>>, package: &str, text: &str) {
    for line in text.split_inclusive('\n') {
        send(events, json!({"ImportPath": package, "Action": "build-output", "Output": line}));
    }
    send(events, json!({"ImportPath": package, "Action": "build-fail"}));
}

/// Passes the text that `report` writes through Go's own converter. `report` returns whether the package passed.
pub fn convert(
    mut go: Command,
    package: &str,
    is_built: bool,
    events: &Sender<Vec<u8>>,
    report: impl FnOnce(&mut dyn FnMut(&[u8])) -> bool,
) -> io::Result<bool> {
    go.args(["tool", "test2json", "-t"]).arg(format!("-p={package}"));
    let mut converter = go.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = converter.stdin.take().zip(converter.stdout.take()).expect("both are pipes");
    let mut lines = BufReader::new(output).lines();
    // The converter's clock starts with its first event, which may have to wait for `go` to build it.
    send(events, lines.next().unwrap_or_else(|| Err(io::Error::other("go tool test2json did not start")))?);

    let (passed, last_event) = thread::scope(|scope| {
        let forwarder = scope.spawn(|| {
            for line in lines.map_while(Result::ok) {
                match serde_json::from_str::<Value>(&line) {
                    Ok(event)
                        if event["Test"].is_null()
                            && matches!(event["Action"].as_str(), Some("pass" | "fail" | "skip")) =>
                    {
                        return Some(event);
                    }
                    _ => send(events, line),
                }
            }
            None
        });
        let passed = report(&mut |text| _ = input.write_all(text));
        drop(input);
        (passed, forwarder.join().expect("forwarding does not panic"))
    });
    converter.wait()?;

    // The converter saw only the text, and not how the program ended.
    let mut last_event = last_event.unwrap_or_else(|| json!({"Package": package}));
    if last_event["Action"] != "skip" {
        last_event["Action"] = if passed { "pass" } else { "fail" }.into();
    }
    if !is_built {
        last_event["FailedBuild"] = package.into();
    }
    send(events, last_event);
    Ok(passed)
}
