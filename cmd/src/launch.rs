//! Starts the programs that `run` and `test` have built: directly, through `-exec`, or in an emulator.

use crate::about;
use llgo_cl::{Error, Result, Session, Target};
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

#[derive(clap::Args)]
pub struct ExecFlag {
    /// Run the program through this command, which gets its path and arguments
    #[arg(long, value_name = "COMMAND")]
    exec: Option<String>,
}

/// What comes before the program on its command line.
#[derive(Default)]
pub struct Launcher(Vec<OsString>);

impl Launcher {
    /// Fails if nothing here can run the session's target.
    pub fn new(session: &Session, flag: &ExecFlag) -> Result<Self> {
        let refuse = |fault| Error::Setup(format!("-exec: {fault}"));
        let fields = llgo_cl::split_fields(flag.exec.as_deref().unwrap_or_default()).map_err(refuse)?;
        let Some((name, arguments)) = fields.split_first() else {
            return Ok(Self(emulator(session.target())?.into_iter().map(OsString::from).collect()));
        };
        // Tests run in other folders.
        let path = which::which(name).map_err(|_| refuse(format!("cannot find the program {name}")))?;
        Ok(Self([path.into()].into_iter().chain(arguments.iter().map(OsString::from)).collect()))
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut words = self.0.iter().map(OsString::as_os_str).chain([program.as_os_str()]);
        let mut command = Command::new(words.next().expect("the program is a word"));
        command.args(words);
        command
    }
}

fn emulator(target: Target) -> Result<Option<PathBuf>> {
    let (os, arch, host) = (target.os.name(), target.arch.name(), about::host());
    if (os, arch) == host {
        return Ok(None);
    }
    let qemu = format!("qemu-{}", target.arch.machine());
    let qemu_works = os == "linux" && host.0 == "linux";
    // The first is the name that go looks for.
    let names = [format!("go_{os}_{arch}_exec"), qemu.clone(), format!("{qemu}-static")];
    let found = names.iter().take(if qemu_works { names.len() } else { 1 }).find_map(|name| which::which(name).ok());
    // Rosetta needs no command.
    if found.is_some() || (os, host) == ("darwin", ("darwin", "arm64")) {
        return Ok(found);
    }
    let install = if qemu_works { format!("put {qemu} on PATH (`apt install qemu-user`), or ") } else { String::new() };
    let fault = format!("cannot run {os}/{arch} programs on {}/{}", host.0, host.1);
    Err(Error::Setup(format!("{fault}: {install}name a command that can with -exec")))
}
