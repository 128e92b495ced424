//! Links a command's objects and the runtime into one static executable.

mod output;
mod program;

pub use output::check_output;

use crate::{
    Build, PackageId,
    build::Objects,
    cache::{Digest, Entry, Stamp},
    error::{AtPath, Error, Result},
    tools::error_text,
};
use std::{fs, os::unix::ffi::OsStrExt, path::Path, process::Command};

const LAYOUT_SCRIPT: &str = include_str!("layout.ld");

const FLAGS: [&str; 7] = [
    "-static",
    "--no-pie",
    "--gc-sections",
    "--entry=_start",
    "--no-demangle",
    "--error-limit=0",
    "--rsp-quoting=posix",
];

impl Build<'_> {
    /// Writes the executable of the command `main` to `path`, unless it is there already.
    pub fn link(&self, main: PackageId, path: &Path) -> Result<()> {
        let session = self.session;
        let runtime = self.graph.runtime.expect("a graph with a command has the runtime");
        let packages = self.graph.closure(&[main, runtime]);
        let mut keys: Vec<_> = packages.iter().map(|&id| self.interface(id).record.objects).collect();
        keys.push(self.compile_program(main, runtime, &packages)?);
        let compiled =
            keys.iter().map(|&key| Objects::at(&session.cache, key)).flat_map(|objects| [objects.code, objects.tables]);
        let assembled = packages.iter().filter_map(|&id| self.interface(id).assembled.as_ref());
        let objects: Vec<_> = compiled.chain(assembled.map(|assembled| self.assembly_object(assembled))).collect();

        let flags = [&FLAGS[..], if session.config.keep_dwarf { &[] } else { &["--strip-debug"] }].concat();
        let archive = Digest::of_asset(&session.bundle.runtime_archive);
        let names: Vec<_> = objects.iter().map(|object| object.path().file_name()).collect();
        let key = Digest::of(&(names, archive, &flags, LAYOUT_SCRIPT, session.tools.linker.as_os_str()));
        let path = std::path::absolute(path).at(path)?;
        let last_link = session.cache.local().entry(Digest::of(&path.as_os_str()), "linked");
        if Stamp::of(&path).is_some_and(|stamp| last_link.load() == Some((key, stamp))) {
            return Ok(());
        }

        check_output(&path)?;
        output::install(&path, |draft| self.run_linker(main, &objects, &flags, draft))?;
        Stamp::of(&path).map_or(Ok(()), |stamp| last_link.store(&(key, stamp)))
    }

    fn run_linker(&self, main: PackageId, objects: &[Entry], flags: &[&str], output: &Path) -> Result<()> {
        let (cache, tools) = (&self.session.cache, &self.session.tools);
        let mut inputs = Vec::new();
        objects.iter().for_each(|object| push_quoted(&mut inputs, object.path()));
        push_quoted(&mut inputs, &cache.unpack("a", &self.session.bundle.runtime_archive)?);
        let response_file = cache.scratch_file()?;
        fs::write(&response_file, inputs).at(&response_file)?;
        let mut response_argument = std::ffi::OsString::from("@");
        response_argument.push(response_file.path());

        let script = cache.file_of("ld", LAYOUT_SCRIPT.as_bytes())?;
        let mut command = Command::new(&tools.linker);
        let result =
            tools.run(command.args(flags).arg("-T").arg(script).arg("-o").arg(output).arg(response_argument))?;
        if result.status.success() {
            return Ok(());
        }
        Err(Error::Link { package: self.graph[main].import_path().to_owned(), message: explain(&error_text(&result)) })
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
