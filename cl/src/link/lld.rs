//! Runs the ELF linker, which sees every program first.

use super::Job;
use crate::{
    error::{AtPath, Result},
    tools::error_text,
};
use std::{fs, os::unix::ffi::OsStrExt, path::Path, process::Command};

pub const STATIC_SCRIPT: &str = include_str!("layout.ld");
pub const MERGING_SCRIPT: &str = include_str!("merged.ld");

const FLAGS: [&str; 4] = ["--gc-sections", "--no-demangle", "--error-limit=0", "--rsp-quoting=posix"];

impl Job<'_> {
    pub fn link_static(&self, output: &Path) -> Result<()> {
        let mut flags = ["-static", "--no-pie", "--entry=llgo_start"].map(String::from).to_vec();
        flags.extend(self.session().config.link_flags.strips_symbols.then(|| "--strip-all".into()));
        self.run_lld(&flags, STATIC_SCRIPT, output)
    }

    /// One object with all the Go code that the roots lead to, and on Linux the runtime.
    pub fn merge(&self, roots: &[impl AsRef<str>]) -> Result<Vec<u8>> {
        let mut flags = ["--relocatable", "--force-group-allocation"].map(String::from).to_vec();
        flags.extend(roots.iter().map(|root| format!("--undefined={}", root.as_ref())));
        let output = self.scratch.join("merged.o");
        self.run_lld(&flags, MERGING_SCRIPT, &output)?;
        fs::read(&output).at(output)
    }

    fn run_lld(&self, flags: &[String], script: &str, output: &Path) -> Result<()> {
        let (session, mut inputs) = (self.session(), Vec::new());
        let runtime = (session.target().os == crate::Os::Linux).then_some(&self.runtime_archive);
        self.objects.iter().chain(runtime).for_each(|object| push_quoted(&mut inputs, object));
        let mut response_argument = std::ffi::OsString::from("@");
        response_argument.push(self.write_scratch("inputs", &inputs)?);

        let mut command = Command::new(&session.tools.linker);
        // Of two flags that strip, the last counts.
        command.args(FLAGS).args((!session.config.debug_info).then_some("--strip-debug")).args(flags);
        command.arg("-T").arg(self.write_scratch("script.ld", script.as_bytes())?).arg("-o").arg(output);
        let result = session.tools.run(command.arg(response_argument))?;
        if result.status.success() { Ok(()) } else { Err(self.failure(explain(&error_text(&result)))) }
    }
}

/// Adds an absolute path to a response file, as one argument.
fn push_quoted(text: &mut Vec<u8>, path: &Path) {
    text.push(b'"');
    for &byte in path.as_os_str().as_bytes() {
        if matches!(byte, b'"' | b'\\') {
            text.push(b'\\');
        }
        text.push(byte);
    }
    text.extend(b"\"\n");
}

/// Restates lld's undefined symbols with Go's names alone. Any other complaint stays as it is.
fn explain(complaints: &str) -> String {
    let undefined = |complaint: &str| {
        let mut lines = complaint.lines();
        let symbol = lines.next()?.strip_prefix("undefined ")?.split_once("symbol: ")?.1;
        let user = lines.find_map(|line| Some(line.split_once(".o:(")?.1.rsplit_once(')')?.0));
        Some(format!("\n\t{symbol}{}", user.map(|user| format!(", used by {user}")).unwrap_or_default()))
    };
    match complaints.split("error: ").skip(1).map(undefined).collect::<Option<String>>() {
        Some(list) if !list.is_empty() => format!("declared, but defined nowhere:{list}"),
        _ => complaints.to_owned(),
    }
}

#[test]
fn undefined_symbols_are_named_with_their_users() {
    let complaints = "ld.lld: error: undefined symbol: runtime.gone\n>>> referenced by main.go:7\n\
                      >>>               /cache/ab.o:(main.(*T).run)\n";
    assert_eq!(explain(complaints), "declared, but defined nowhere:\n\truntime.gone, used by main.(*T).run");
    assert_eq!(explain("ld.lld: error: disk full"), "ld.lld: error: disk full");
}
