//! Runs the ELF linker, which sees every program first.

use super::Job;
use crate::{
    error::{AtPath, Result},
    tools::error_text,
};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, elf::Rela64};
use rustc_hash::FxHashMap;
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
        let mut merged = fs::read(&output).at(output)?;
        sort_function_table(&mut merged).ok_or_else(|| self.failure("cannot read the merged object"))?;
        Ok(merged)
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

/// Only a final link puts the table in the order of the code. Each entry is just two relocations, so those are moved.
fn sort_function_table(merged: &mut [u8]) -> Option<()> {
    const ENTRY_BYTES: u64 = size_of::<llgo_abi::pctab::Entry>() as u64;
    let file = object::File::parse(&*merged).ok()?;
    let (start, bytes) = file.section_by_name(".relago_functab")?.file_range()?;
    let mut entries = Vec::new();
    for (offset, relocation) in
        file.section_by_name("go_functab")?.relocations().filter(|(offset, _)| offset % ENTRY_BYTES == 0)
    {
        let object::RelocationTarget::Symbol(symbol) = relocation.target() else { return None };
        entries.push((file.symbol_by_index(symbol).ok()?.address() as i64 + relocation.addend(), offset / ENTRY_BYTES));
    }
    entries.sort_unstable();
    let places: FxHashMap<_, _> = entries.into_iter().map(|(_, entry)| entry).zip(0..).collect();
    for relocation in
        object::pod::slice_from_all_bytes_mut::<Rela64<LittleEndian>>(&mut merged[start as usize..][..bytes as usize])
            .ok()?
    {
        let offset = relocation.r_offset.get(LittleEndian);
        relocation
            .r_offset
            .set(LittleEndian, places.get(&(offset / ENTRY_BYTES))? * ENTRY_BYTES + offset % ENTRY_BYTES);
    }
    Some(())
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
