//! Links a command's objects and the runtime.
//!
//! A Linux program without C becomes a static executable at once. Any other is first merged into one
//! object, which on Darwin is then turned into Mach-O, and which the system's kind of linker finishes.

mod darwin;
mod hosted;
mod lld;
mod mach_o;
mod output;
mod program;
mod prune;
mod stand_ins;

pub use darwin::apple_name;
pub use output::check_output;

use crate::{
    Build, Os, PackageId, Session,
    build::{LinkInputs, Objects},
    c::Needs,
    cache::{Digest, Stamp},
    error::{AtPath, Error, Result},
};
use std::{
    fs,
    path::{Path, PathBuf},
};

/// A hash of the code in this module.
const IDENTITY: &str = env!("LLGO_LINK_IDENTITY");

/// One program on its way to a file.
struct Job<'a> {
    build: &'a Build<'a>,
    main: PackageId,
    /// Each after its imports.
    packages: Vec<PackageId>,
    objects: Vec<PathBuf>,
    runtime_archive: PathBuf,
    scratch: &'a Path,
}

impl Build<'_> {
    fn has_c(&self, id: PackageId) -> bool {
        self.link_inputs(id).is_some() || !self.interface(id).record.needs.symbols.is_empty()
    }

    /// Writes the command `main` to `path`, unless it is there already. A library gets its header beside it.
    pub fn link(&self, main: PackageId, path: &Path) -> Result<()> {
        let (session, target) = (self.session, self.session.target());
        let runtime = self.graph.runtime.expect("a graph with a command has the runtime");
        let packages = self.graph.closure(&[main, runtime]);
        let has_c = target.is_library || packages.iter().any(|&id| self.has_c(id));
        let mut keys = self.object_keys(&packages);
        keys.push(self.compile_program(main, runtime, &packages, has_c)?);
        let compiled =
            keys.iter().map(|&key| Objects::at(&session.cache, key)).flat_map(|objects| [objects.code, objects.tables]);
        let assembled = packages.iter().filter_map(|&id| self.interface(id).assembled.as_ref());
        let assembled: Vec<_> = assembled.map(|assembled| self.assembly_object(assembled).path().to_owned()).collect();
        let objects: Vec<_> = compiled.map(|object| object.path().to_owned()).chain(assembled.clone()).collect();

        let archive = &session.port.runtime_archive;
        let key = Digest::of(&(
            IDENTITY,
            &objects,
            Digest::of_asset(archive),
            session.config.debug_info,
            session.config.link_flags.strips_symbols,
            session.tools.linker.as_os_str(),
        ));
        let path = std::path::absolute(path).at(path)?;
        let last_link = session.cache.local().entry(Digest::of(&path.as_os_str()), "linked");
        // Nothing tells us when a C library has changed.
        if !has_c && Stamp::of(&path).is_some_and(|stamp| last_link.load() == Some((key, stamp))) {
            return Ok(());
        }

        check_output(&path)?;
        let header = self.installed_header(main)?.filter(|_| target.is_library);
        header.iter().try_for_each(|_| output::check_header(&path.with_extension("h")))?;
        let (scratch, runtime_archive) = (session.cache.scratch_subfolder()?, session.cache.unpack("a", archive)?);
        let mut job = Job { build: self, main, packages, objects, runtime_archive, scratch: scratch.path() };
        job.objects.push(job.stand_ins(&keys, &assembled)?);
        let name = path.file_name().unwrap_or_default();
        output::install(&path, |draft| match target.os {
            _ if has_c => job.link_with_c(draft, name),
            Os::Linux => job.link_static(draft),
            Os::Darwin => job.link_for_darwin(draft, name),
        })?;
        if let Some(header) = header.filter(|_| path.is_file()) {
            output::install(&path.with_extension("h"), |draft| output::write(draft, &header))?;
        }
        Stamp::of(&path).map_or(Ok(()), |stamp| last_link.store(&(key, stamp)))
    }
}

impl Job<'_> {
    fn session(&self) -> &Session {
        self.build.session
    }

    fn needs(&self) -> impl Iterator<Item = &Needs> {
        self.packages.iter().map(|&id| &self.build.interface(id).record.needs)
    }

    /// Each package before its imports, as libraries must come.
    fn c_inputs(&self) -> impl Iterator<Item = (&str, &LinkInputs)> {
        self.packages
            .iter()
            .rev()
            .filter_map(|&id| Some((self.build.graph[id].import_path(), self.build.link_inputs(id)?)))
    }

    fn write_scratch(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.scratch.join(name);
        fs::write(&path, bytes).at(&path).map(|()| path)
    }

    fn failure(&self, message: impl ToString) -> Error {
        Error::Link { package: self.build.graph[self.main].import_path().to_owned(), message: message.to_string() }
    }

    /// For the symbols of Go that nothing has defined.
    fn check_defined<'n>(&self, undefined: impl Iterator<Item = &'n str>) -> Result<()> {
        let list: String =
            undefined.filter(|name| !llgo_abi::is_c_symbol(name)).map(|name| format!("\n\t{name}")).collect();
        if list.is_empty() { Ok(()) } else { Err(self.failure(format!("declared, but defined nowhere:{list}"))) }
    }
}
