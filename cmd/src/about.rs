//! The commands that only print: `env`, `version` and `completion`.

use crate::{args::Cli, go, print};
use clap::CommandFactory;
use llgo_cl::{Result, Session};
use std::env::consts;

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn env(session: &Session, as_json: bool, names: &[String]) -> Result<()> {
    let mut settings = go::settings(session, &names.iter().map(String::as_str).collect::<Vec<_>>())?;
    let ours = [
        ("LLGO_CACHE", session.config().cache.display().to_string()),
        ("LLGO_LLVM_VERSION", llgo_cl::LLVM_VERSION.into()),
        ("LLGO_VERSION", VERSION.into()),
    ];
    let wanted = ours.into_iter().filter(|(name, _)| names.is_empty() || names.iter().any(|wanted| wanted == name));
    settings.extend(wanted.map(|(name, value)| (name.into(), value)));
    print(if as_json {
        format!("{:#}\n", serde_json::json!(settings))
    } else if names.is_empty() {
        settings.iter().map(|(name, value)| format!("{name}='{}'\n", value.replace('\'', r"'\''"))).collect()
    } else {
        names.iter().map(|name| format!("{}\n", settings.get(name).map_or("", String::as_str))).collect()
    })
}

/// Without a session, the machine lacks a tool.
pub fn version(session: Option<&Session>) -> Result<()> {
    let go = match session {
        Some(session) => format!(" {}", go::settings(session, &["GOVERSION"])?.into_values().collect::<String>()),
        None => String::new(),
    };
    print(format!("llgo-rs version {VERSION}{go} llvm{} {}/{}\n", llgo_cl::LLVM_VERSION, host().0, host().1))
}

/// This machine's `GOOS` and `GOARCH`.
pub fn host() -> (&'static str, &'static str) {
    (
        if consts::OS == "macos" { "darwin" } else { consts::OS },
        if consts::ARCH == "x86_64" { "amd64" } else { "arm64" },
    )
}

pub fn completion(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "llgo-rs", &mut script);
    print(script)
}
