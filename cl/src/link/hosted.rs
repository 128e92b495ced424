//! Programs and libraries that contain C. The C compiler links them, as it does for go.

use super::{Job, output};
use crate::{
    BuildMode, Os,
    error::{AtPath, Result},
    tools::error_text,
};
use object::build::elf::{Builder, SectionData};
use object::{build::Id, elf};
use rustc_hash::FxHashSet;
use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// What C code may use of the runtime.
pub const RUNTIME_INTERFACE: [&str; 6] = [
    "crosscall2",
    "_cgo_topofstack",
    "_cgo_wait_runtime_init_done",
    "_cgo_release_context",
    "__llgo_argc",
    "__llgo_argv",
];
const ENTRY: &str = "llgo_main";

impl Job<'_> {
    /// The symbols of the Go code that C code calls.
    pub fn exports(&self) -> impl Iterator<Item = &str> {
        self.needs().flat_map(|needs| &needs.exports).map(String::as_str)
    }

    /// The merged object with all else made local, so that neither our `memcpy` nor Rust's unwinding stands in for C's.
    fn elf_object(&self) -> Result<PathBuf> {
        let entry = (!self.session().target().is_library).then_some(ENTRY);
        let roots: Vec<_> = RUNTIME_INTERFACE.into_iter().chain(entry).chain(self.exports()).collect();
        let merged = self.merge(&roots)?;
        let mut object = Builder::read(&*merged).map_err(|error| self.failure(error))?;
        let mut used = FxHashSet::default();
        let defined: FxHashSet<_> =
            object.symbols.iter().filter(|symbol| symbol.section.is_some()).map(|symbol| symbol.id().index()).collect();
        for section in &mut object.sections {
            if let SectionData::Relocation(relocations) = &mut section.data {
                // DWARF still names what has been dropped.
                let is_dwarf = section.name.starts_with(b".rela.debug");
                relocations.retain(|relocation| {
                    !is_dwarf || relocation.symbol.is_some_and(|id| defined.contains(&id.index()))
                });
                used.extend(relocations.iter().filter_map(|relocation| relocation.symbol).map(|id| id.index()));
            } else if section.sh_flags & u64::from(elf::SHF_LINK_ORDER) != 0 {
                (section.sh_flags, section.sh_link_section) =
                    (section.sh_flags & !u64::from(elf::SHF_LINK_ORDER), None);
            }
        }
        let mut undefined = Vec::new();
        for symbol in &mut object.symbols {
            let name = String::from_utf8_lossy(&symbol.name).into_owned();
            if symbol.section.is_none() && symbol.st_shndx == elf::SHN_UNDEF {
                symbol.delete = !used.contains(&symbol.id().index());
                undefined.extend((!symbol.delete).then_some(name));
            } else if name == ENTRY && entry.is_some() {
                symbol.name = "main".into();
            } else if RUNTIME_INTERFACE.contains(&&*name) || name.starts_with(crate::c::CGO_CALLBACK) {
                symbol.st_other = elf::STV_HIDDEN;
            } else if !roots.contains(&&*name) {
                symbol.set_st_info(elf::STB_LOCAL, symbol.st_type());
            }
        }
        self.check_defined(undefined.iter().map(String::as_str))?;
        let mut bytes = Vec::new();
        object.write(&mut bytes).map_err(|error| self.failure(error))?;
        self.write_scratch("go.o", &bytes)
    }

    pub fn link_with_c(&self, output: &Path, name: &OsStr) -> Result<()> {
        let (session, target) = (self.session(), self.session().target());
        let toolchain = session.c_toolchain()?;
        let user = self.packages.iter().find(|&&id| self.build.has_c(id)).unwrap_or(&self.main);
        let program = |setting| Ok(toolchain.program(setting, self.build.graph[*user].import_path())?.command());
        let go = if target.os == Os::Linux { vec![self.elf_object()?] } else { self.darwin_inputs()? };
        let c_objects = self.c_inputs().flat_map(|(_, inputs)| &inputs.objects);
        if session.config.mode == BuildMode::CArchive {
            let archive = self.scratch.join("library.a");
            if target.os == Os::Darwin {
                fs::copy(&self.runtime_archive, &archive).at(&archive)?;
            }
            let mut command: Command = program("AR")?;
            self.run_c_linker(command.env("ZERO_AR_DATE", "1").arg("rcs").arg(&archive).arg(&go[0]).args(c_objects))?;
            return output::write(output, &fs::read(&archive).at(archive)?);
        }

        let mut command = program(if self.c_inputs().any(|(_, inputs)| inputs.has_cxx) { "CXX" } else { "CC" })?;
        command.args(session.c_target_flags()).args(match (target.os, target.is_library) {
            (Os::Linux, false) => &["-no-pie", "-rdynamic"][..],
            // Threads of ours run its code for as long as the process lasts.
            (Os::Linux, true) => &["-shared", "-Wl,-z,nodelete", "-Wl,-Bsymbolic"],
            (Os::Darwin, false) => &["-Wl,-e,_llgo_main"],
            (Os::Darwin, true) => &["-dynamiclib"],
        });
        match target.os {
            Os::Linux => command
                .args(["-Wl,--gc-sections,-z,noexecstack,-z,now"])
                .args((!session.config.debug_info).then_some("-Wl,-S")),
            Os::Darwin => command.args(["-Wl,-dead_strip", "-Xlinker", "-final_output", "-Xlinker"]).arg(name),
        };
        let strip = if target.os == Os::Darwin { "-Wl,-x" } else { "-Wl,-s" };
        command.args(session.config.link_flags.strips_symbols.then_some(strip));
        // Tools take the look of a name for the kind of a file.
        let linked = self.scratch.join("linked");
        command.arg("-o").arg(&linked).args(go).args(c_objects).args(toolchain.flags("CGO_LDFLAGS"));
        self.run_c_linker(command.args(self.c_inputs().flat_map(|(_, inputs)| &inputs.flags)).arg("-lm"))?;
        fs::copy(&linked, output).map(drop).at(output)
    }

    fn run_c_linker(&self, command: &mut Command) -> Result<()> {
        let result = self.session().tools.run(command)?;
        let complaints = error_text(&result);
        if result.status.success() { Ok(()) } else { Err(self.failure(self.blame(&complaints) + &complaints)) }
    }

    /// Says which declarations and packages a linker's complaints are about.
    fn blame(&self, complaints: &str) -> String {
        let about_names =
            complaints.lines().filter(|line| !line.contains("exit status") && !line.contains("exit code"));
        let words: FxHashSet<_> =
            about_names.flat_map(|line| line.split(|c: char| c.is_whitespace() || "`'\":,".contains(c))).collect();
        let names =
            |symbol: &str| !symbol.is_empty() && (words.contains(symbol) || words.contains(&*format!("_{symbol}")));
        let symbols = self.needs().flat_map(|needs| &needs.symbols).filter(|(symbol, _)| names(symbol));
        let mut lines: Vec<_> = symbols.map(|(symbol, user)| format!("{user} needs the C symbol {symbol}\n")).collect();
        for (package, inputs) in self.c_inputs() {
            let libraries =
                inputs.flags.iter().filter(|flag| flag.starts_with("-l") && (names(flag) || names(&flag[2..])));
            lines.extend(libraries.map(|flag| format!("package {package} needs the library {flag}\n")));
            if inputs
                .objects
                .iter()
                .filter_map(|object| object.file_name())
                .any(|name| complaints.contains(&*name.to_string_lossy()))
            {
                lines.push(format!("in the C code of package {package}\n"));
            }
        }
        if ["wrong format", "incompatible", "generic ELF", "unrecognized", "file format"]
            .iter()
            .any(|sign| complaints.contains(sign))
        {
            lines.push(format!("CC must be a C compiler for {}\n", self.session().target()));
        }
        lines.dedup();
        lines.concat()
    }
}
