//! The `GOCACHEPROG` program, which stands behind the cache's folder. `go doc cmd/go/internal/cacheprog` has the protocol.
//!
//! It starts when it is first needed. If it fails, the build warns once and goes on with the folder alone.

use super::Digest;
use crate::{Error, Result, split_fields};
use base64::{Engine, prelude::BASE64_STANDARD};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};
use std::{
    fs,
    io::{self, BufReader, Write},
    path::PathBuf,
    process::{Child, ChildStdin, Command, Stdio},
    sync::{
        Arc, Mutex, MutexGuard, Once, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, Sender},
    },
    thread,
};

pub struct Remote {
    command: Vec<String>,
    connection: OnceLock<io::Result<Connection>>,
    warning: Once,
}

struct Connection {
    child: Child,
    input: Mutex<Option<ChildStdin>>,
    known_commands: Vec<String>,
    last_id: AtomicU64,
    waiting: Arc<Mutex<Waiting>>,
}

/// Who waits for the response to each request. `None` once the program's output has ended.
type Waiting = Option<FxHashMap<u64, Sender<Response>>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Response {
    #[serde(rename = "ID")]
    id: u64,
    err: String,
    known_commands: Option<Vec<String>>,
    miss: bool,
    #[serde(rename = "OutputID")]
    output_id: Option<String>,
    disk_path: PathBuf,
}

fn output_id(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(Sha256::digest(bytes))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics under the lock")
}

impl Remote {
    pub fn new(command: &str) -> Result<Option<Self>> {
        let command = split_fields(command).map_err(|fault| Error::Setup(format!("GOCACHEPROG: {fault}")))?;
        Ok((!command.is_empty()).then(|| Self { command, connection: OnceLock::new(), warning: Once::new() }))
    }

    /// Contents that do not match their hash count as absent.
    pub fn get(&self, key: Digest) -> Option<Vec<u8>> {
        let response = self.ask("get", json!({"ActionID": BASE64_STANDARD.encode(key.0)}), &[])?;
        let expected = response.output_id.filter(|_| !response.miss)?;
        fs::read(response.disk_path).ok().filter(|bytes| output_id(bytes) == expected)
    }

    pub fn put(&self, key: Digest, bytes: &[u8]) {
        let action = BASE64_STANDARD.encode(key.0);
        self.ask("put", json!({"ActionID": action, "OutputID": output_id(bytes), "BodySize": bytes.len()}), bytes);
    }

    fn ask(&self, command: &str, request: Value, body: &[u8]) -> Option<Response> {
        let warn = |error: &io::Error| {
            self.warning.call_once(|| eprintln!("llgo-rs: warning: GOCACHEPROG {}: {error}", self.command[0]));
        };
        let connection = self.connection.get_or_init(|| Connection::start(&self.command)).as_ref();
        connection.inspect_err(|error| warn(error)).ok()?.ask(command, request, body).inspect_err(warn).ok()?
    }
}

impl Connection {
    fn start(command: &[String]) -> io::Result<Self> {
        let mut child =
            Command::new(&command[0]).args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().expect("it is a pipe"));
        let mut responses =
            serde_json::Deserializer::from_reader(output).into_iter::<Response>().map_while(|it| it.ok());
        let Some(known_commands) = responses.next().and_then(|greeting| greeting.known_commands) else {
            child.kill().and_then(|()| child.wait())?;
            return Err(io::Error::other("it did not declare its commands"));
        };
        let waiting = Arc::new(Mutex::new(Waiting::Some(FxHashMap::default())));
        let to_answer = Arc::clone(&waiting);
        thread::spawn(move || {
            for response in responses {
                let asker = locked(&to_answer).as_mut().and_then(|waiting| waiting.remove(&response.id));
                asker.map(|asker| asker.send(response));
            }
            *locked(&to_answer) = None;
        });
        Ok(Self { input: Mutex::new(child.stdin.take()), child, known_commands, last_id: AtomicU64::new(0), waiting })
    }

    /// `None` if the program does not know the command.
    fn ask(&self, command: &str, mut request: Value, body: &[u8]) -> io::Result<Option<Response>> {
        if !self.known_commands.iter().any(|known| known == command) {
            return Ok(None);
        }
        let stopped = || io::Error::other("it stopped answering");
        let id = self.last_id.fetch_add(1, Relaxed) + 1;
        (request["ID"], request["Command"]) = (id.into(), command.into());
        let mut message = format!("{request}\n");
        if !body.is_empty() {
            message += &format!("\n\"{}\"\n", BASE64_STANDARD.encode(body));
        }
        let (asker, answer) = mpsc::channel();
        locked(&self.waiting).as_mut().ok_or_else(stopped)?.insert(id, asker);
        locked(&self.input).as_mut().ok_or_else(stopped)?.write_all(message.as_bytes())?;
        let response = answer.recv().map_err(|_| stopped())?;
        if response.err.is_empty() { Ok(Some(response)) } else { Err(io::Error::other(response.err)) }
    }
}

impl Drop for Connection {
    /// The program may still be uploading.
    fn drop(&mut self) {
        _ = self.ask("close", json!({}), &[]);
        locked(&self.input).take();
        _ = self.child.wait();
    }
}
