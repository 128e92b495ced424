//! Runs cgo on a package, and the C compiler on its files, unless the cache has the results.

use super::Build;
use crate::{
    Package, PackageId,
    c::{Needs, Program, Role},
    cache::{Digest, Entry},
    error::{AtPath, Error, Result},
    tools::error_text,
};
use serde::{Deserialize, Serialize};
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

const GENERATED: &str = "cgo";
const OBJECT: &str = "c.o";
/// The header for a program that links the package as a library.
const INSTALLED_HEADER: &str = "_cgo_install.h";

/// The files that cgo wrote, by name.
#[derive(Default)]
pub struct Generated {
    pub files: Vec<(String, Digest)>,
    preprocessor_flags: Vec<String>,
}

/// A result, with the hash of each header that went into it. Those of the system are left out, as with go.
#[derive(Serialize, Deserialize)]
struct Record {
    files: Vec<(String, Digest)>,
    headers: Vec<(PathBuf, Digest)>,
}

/// What a package adds to the command of the C linker.
#[derive(Default)]
pub struct LinkInputs {
    pub objects: Vec<PathBuf>,
    pub flags: Vec<String>,
    pub has_cxx: bool,
}

fn digest_of(path: &Path) -> Result<Digest> {
    Ok(Digest::of_bytes(&fs::read(path).at(path)?))
}

/// The files in the rules that the compiler wrote for `make`, but for those in `scratch`.
fn headers_in(rules: &str, folder: &Path, scratch: &Path) -> Result<Vec<(PathBuf, Digest)>> {
    let text = rules.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    let paths = text
        .split_ascii_whitespace()
        .filter(|word| !word.ends_with(':'))
        .map(|word| folder.join(word.replace('\0', " ")));
    paths.filter(|path| !path.starts_with(scratch)).map(|path| Ok((path.clone(), digest_of(&path)?))).collect()
}

impl Build<'_> {
    pub(super) fn generated_file(&self, digest: Digest) -> Entry {
        self.session.cache.entry(digest, GENERATED)
    }

    pub(crate) fn installed_header(&self, id: PackageId) -> Result<Option<Vec<u8>>> {
        let header = self.interface(id).generated.files.iter().find(|file| file.0 == INSTALLED_HEADER);
        header.map(|&(_, digest)| self.generated_file(digest).read()).transpose()
    }

    /// `make` works in a scratch folder.
    fn remembered(
        &self,
        key: Digest,
        kind: &str,
        make: impl FnOnce(&Path) -> Result<Record>,
    ) -> Result<Vec<(String, Digest)>> {
        let cache = &self.session.cache;
        let is_current = |record: &Record| {
            record.headers.iter().all(|(path, digest)| digest_of(path).is_ok_and(|now| now == *digest))
                && record.files.iter().all(|&(_, digest)| cache.entry(digest, kind).exists())
        };
        let entry = cache.local().entry(key, "c-record");
        if let Some(record) = entry.load().filter(is_current) {
            return Ok(record.files);
        }
        let record = make(cache.scratch_subfolder()?.path())?;
        entry.store(&record).map(|()| record.files)
    }

    fn run_c_tool(&self, package: &Package, command: &mut Command) -> Result<String> {
        let output = self.session.tools.run(command.current_dir(&package.listed.dir))?;
        if !output.status.success() {
            return Err(Error::Source(format!("# {}\n{}", package.import_path(), error_text(&output))));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// The user's flags, and then the package's.
    fn cgo_flags(&self, package: &Package, name: &'static str, own: &[String]) -> Result<Vec<String>> {
        let toolchain = self.session.c_toolchain()?;
        toolchain.check(
            if name == "LDFLAGS" { Role::Linker } else { Role::Compiler(name) },
            package.import_path(),
            own,
        )?;
        Ok([toolchain.flags(&format!("CGO_{name}")), own].concat())
    }

    pub(super) fn run_cgo(&self, id: PackageId) -> Result<Generated> {
        let (session, package) = (self.session, &self.graph[id]);
        let (listed, path) = (&package.listed, package.import_path());
        if let Some(file) = [&listed.f_files, &listed.swig_files, &listed.swig_cxx_files].into_iter().flatten().next() {
            return Err(Error::Source(format!(
                "{}:1:1: llgo-rs supports neither Fortran nor SWIG",
                listed.dir.join(file).display()
            )));
        } else if !listed.uses_cgo() {
            return Ok(Generated::default());
        }
        let compiler = session.c_toolchain()?.program("CC", path)?;
        let own = [listed.cgo_cppflags.clone(), session.pkg_config(path, "--cflags", &listed.cgo_pkg_config)?].concat();
        let preprocessor_flags = [self.cgo_flags(package, "CPPFLAGS", &own)?, vec!["-I".into(), ".".into()]].concat();
        let flags = [preprocessor_flags.clone(), self.cgo_flags(package, "CFLAGS", &listed.cgo_cflags)?].concat();
        let sources: Vec<_> = listed.cgo_files.iter().map(|name| listed.dir.join(name)).collect();
        let contents = || sources.iter().map(|source| digest_of(source)).collect::<Result<Vec<_>>>();
        let trimmed = session
            .config
            .trim_paths
            .then(|| format!("-trimpath={}=>{}", listed.dir.display(), package.trimmed_folder()));
        let before = contents()?;
        let key = Digest::of(&(&session.tools.env, &compiler, path, &flags, &sources, &before, &trimmed));

        let files = self.remembered(key, GENERATED, |scratch| {
            let mut cgo = session.tools.go_tool("cgo");
            // It does not read what `go env -w` has set.
            cgo.env("CC", compiler.command_line());
            cgo.env("CGO_LDFLAGS", "")
                .arg("-objdir")
                .arg(scratch)
                .arg("-exportheader")
                .arg(scratch.join(INSTALLED_HEADER));
            self.run_c_tool(
                package,
                cgo.args(["-importpath", path]).args(&trimmed).arg("--").args(&flags).args(&sources),
            )?;
            let stems =
                listed.cgo_files.iter().map(|name| name.rsplit('/').next().unwrap_or(name).trim_end_matches(".go"));
            let mut names: Vec<_> =
                stems.flat_map(|stem| [format!("{stem}.cgo1.go"), format!("{stem}.cgo2.c")]).collect();
            let mut list_headers = compiler.command();
            list_headers.args(&flags).arg("-MM").args(names.iter().skip(1).step_by(2).map(|name| scratch.join(name)));
            let mut headers = headers_in(&self.run_c_tool(package, &mut list_headers)?, &listed.dir, scratch)?;
            // A file that is saved meanwhile makes the record stale.
            headers.extend(
                sources.iter().cloned().zip(
                    contents()?.into_iter().zip(&before).map(|(now, &before)| if now == before { now } else { key }),
                ),
            );
            names.splice(..0, ["_cgo_gotypes.go", "_cgo_export.c", "_cgo_export.h"].map(String::from));
            names.extend(scratch.join(INSTALLED_HEADER).exists().then(|| INSTALLED_HEADER.into()));
            let keep = |name: String| {
                Ok((name.clone(), session.cache.insert(GENERATED, &fs::read(scratch.join(name)).at(scratch)?)?))
            };
            Ok(Record { files: names.into_iter().map(keep).collect::<Result<_>>()?, headers })
        })?;
        Ok(Generated { files, preprocessor_flags })
    }

    /// `source` is the name of a file that cgo wrote, or a path.
    fn compile_c(&self, id: PackageId, compiler: &Program, flags: &[String], source: &Path) -> Result<PathBuf> {
        let (session, package) = (self.session, &self.graph[id]);
        let (generated, folder) = (&self.interface(id).generated.files, &package.listed.dir);
        let is_visible = |name: &str| name == "_cgo_export.h" || Path::new(name) == source;
        let visible: Vec<_> = generated.iter().filter(|file| is_visible(&file.0)).collect();
        let mut flags = [&session.c_target_flags(), flags].concat();
        flags.extend(["-fPIC", "-ffunction-sections", "-fdata-sections", "-gno-record-gcc-switches"].map(String::from));
        flags.extend(
            session
                .config
                .trim_paths
                .then(|| format!("-ffile-prefix-map={}={}", folder.display(), package.trimmed_folder())),
        );
        let before = source.is_absolute().then(|| digest_of(source)).transpose()?;
        let key = Digest::of(&(compiler, &flags, folder, source, before, &visible));
        let files = self.remembered(key, OBJECT, |scratch| {
            for (name, digest) in visible {
                fs::write(scratch.join(name), self.generated_file(*digest).read()?).at(scratch)?;
            }
            let (object, rules) = (scratch.join("output.o"), scratch.join("output.d"));
            let mut command = compiler.command();
            command.args(&flags).arg("-I").arg(scratch).arg(format!("-ffile-prefix-map={}=cgo", scratch.display()));
            command
                .args(["-MMD", "-MT", "output", "-MF"])
                .arg(&rules)
                .arg("-c")
                .arg(scratch.join(source))
                .arg("-o")
                .arg(&object);
            self.run_c_tool(package, &mut command)?;
            // Assembly that is not preprocessed has no rules.
            let mut headers = headers_in(&fs::read_to_string(rules).unwrap_or_default(), folder, scratch)?;
            headers.extend(before.map(|before| (source.to_owned(), before)));
            Ok(Record {
                files: vec![(String::new(), session.cache.insert(OBJECT, &fs::read(&object).at(object)?)?)],
                headers,
            })
        })?;
        Ok(session.cache.entry(files[0].1, OBJECT).path().to_owned())
    }

    /// Compiles the package's C files, and finds its libraries.
    pub(super) fn build_c(&self, id: PackageId, needs: &Needs) -> Result<LinkInputs> {
        let (session, package, generated) = (self.session, &self.graph[id], &self.interface(id).generated);
        let (listed, path, mut inputs) = (&package.listed, package.import_path(), LinkInputs::default());
        let mut sources: Vec<(PathBuf, Vec<String>)> = Vec::new();
        if listed.uses_cgo() {
            let own = [&listed.c_files, &listed.cxx_files, &listed.m_files, &listed.s_files]
                .into_iter()
                .flatten()
                .map(|name| listed.dir.join(name));
            let written =
                generated.files.iter().filter(|file| file.0.ends_with(".c")).map(|file| PathBuf::from(&file.0));
            sources.extend(written.chain(own).map(|source| (source, generated.preprocessor_flags.clone())));
            inputs.objects.extend(listed.syso_files.iter().map(|name| listed.dir.join(name)));
            let own =
                [listed.cgo_ldflags.clone(), session.pkg_config(path, "--libs", &listed.cgo_pkg_config)?].concat();
            session.c_toolchain()?.check(Role::Linker, path, &own)?;
            inputs.flags = own;
            inputs.flags.extend((!listed.m_files.is_empty()).then(|| "-lobjc".into()));
        }
        if !needs.files.is_empty() {
            let (flags, names) = needs.files.rsplit_once(':').unwrap_or(("", &needs.files));
            let flags = self.cgo_flags(package, "CPPFLAGS", &session.expand(path, flags)?)?;
            sources.extend(names.split(';').map(|name| (listed.dir.join(name.trim()), flags.clone())));
        }
        for (source, flags) in sources {
            let is_cxx = source.extension().is_some_and(|kind| kind == "cc" || kind == "cpp" || kind == "cxx");
            let (setting, name, own) =
                if is_cxx { ("CXX", "CXXFLAGS", &listed.cgo_cxxflags) } else { ("CC", "CFLAGS", &listed.cgo_cflags) };
            let (compiler, flags) =
                (session.c_toolchain()?.program(setting, path)?, [flags, self.cgo_flags(package, name, own)?].concat());
            inputs.objects.push(self.compile_c(id, &compiler, &flags, &source)?);
            inputs.has_cxx |= is_cxx;
        }
        if let Some(alternatives) = needs.kind.strip_prefix("link:") {
            inputs.flags.extend(session.library_flags(path, alternatives)?);
        }
        if needs.uses_python {
            inputs.flags.extend(session.python_flags(path)?);
        }
        Ok(inputs)
    }
}
