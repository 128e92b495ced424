//! Runs the Go helper on a package, unless the cache has its output.

use super::{Build, cgo::Generated};
use crate::{
    Package, PackageId,
    cache::{Digest, Entry, Stamp},
    error::{AtPath, Error, Result},
    tools::error_text,
};
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::NamedTempFile;

const EXPORT_DATA: &str = "types";
const SSA: &str = "ssa";
const HEADER: &str = "h";

/// The helper's exit status for faults in the source.
const SOURCE_FAULT: i32 = 1;
/// Its status for a file that it cannot read or write.
const FILE_FAULT: i32 = 3;

/// What the helper wrote for a package.
pub struct Exported {
    export_data: Entry,
    /// Covers the export data of the package and of all that it imports.
    types_digest: Digest,
    pub ssa: Entry,
    pub ssa_digest: Digest,
    /// `go_asm.h`, for a package with assembly.
    pub assembly_header: Option<Entry>,
}

/// The hashes under which the helper's outputs are stored.
#[derive(Serialize, Deserialize)]
struct Record {
    export_data: Digest,
    ssa: Digest,
    assembly_header: Option<Digest>,
}

/// The `request` of `cmd/export`.
#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Request<'a> {
    #[serde(flatten)]
    settings: &'a Settings<'a>,
    files: Vec<InputFile<'a>>,
    embed_files: Vec<InputFile<'a>>,
    dependencies: Vec<Dependency<'a>>,
    export_output: &'a Path,
    #[serde(rename = "SSAOutput")]
    ssa_output: &'a Path,
    header_output: Option<&'a Path>,
}

/// The part of a request that names no files.
#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Settings<'a> {
    path: &'a str,
    go_version: String,
    imports: &'a BTreeMap<String, String>,
    complete: bool,
    has_assembly: bool,
    variables: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct InputFile<'a> {
    name: &'a Path,
    path: PathBuf,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Dependency<'a> {
    path: &'a str,
    export: &'a Path,
}

fn embed_files(package: &Package) -> impl Iterator<Item = InputFile<'_>> {
    package.listed.embed_files.iter().map(|name| InputFile { name: name.as_ref(), path: package.listed.dir.join(name) })
}

/// The name and hash of each file that the helper reads.
fn input_digests(package: &Package) -> Result<Vec<(&Path, Digest)>> {
    let sources = package.sources.iter().map(|source| Ok((&*source.path, Digest::of_bytes(&source.read()?))));
    let embedded =
        embed_files(package).map(|file| Ok((file.name, Digest::of_bytes(&fs::read(&file.path).at(file.path)?))));
    sources.chain(embedded).collect()
}

/// Stands for the same files' contents on this machine, and is quicker to come by.
fn input_stamps(package: &Package) -> Option<Digest> {
    let (on_disk, bundled): (Vec<_>, Vec<_>) = package.sources.iter().partition(|source| source.bundled.is_none());
    let paths = on_disk.iter().map(|source| source.path.clone()).chain(embed_files(package).map(|file| file.path));
    let stamps: Vec<_> =
        paths.map(|path| Some((Stamp::of_settled(&path)?, path.into_os_string()))).collect::<Option<_>>()?;
    let bundled: Vec<_> =
        bundled.iter().map(|source| (source.path.as_os_str(), source.bundled.map(Digest::of_bytes))).collect();
    Some(Digest::of(&(stamps, bundled)))
}

impl Build<'_> {
    pub(super) fn export(&self, id: PackageId, generated: &Generated) -> Result<Exported> {
        let (package, cache) = (&self.graph[id], &self.session.cache);
        let settings = Settings {
            path: package.symbol_path(),
            go_version: package.language_version(),
            imports: &package.import_paths,
            complete: !package.listed.standard && package.listed.s_files.is_empty() && !package.listed.uses_cgo(),
            has_assembly: package.listed.has_go_assembly(),
            variables: !package.listed.standard,
        };
        let imported: Vec<_> = package.imports.iter().map(|&id| self.interface(id).exported.types_digest).collect();
        let from_cgo = generated.files.iter().filter(|file| file.0.ends_with(".go"));
        let from_cgo: Vec<_> = from_cgo.map(|(name, digest)| (package.listed.dir.join(name), *digest)).collect();
        let context = Digest::of(&(Digest::of_asset(&self.session.bundle.helper), &settings, &imported, &from_cgo));

        let locate = |record: &Record| Exported {
            export_data: cache.entry(record.export_data, EXPORT_DATA),
            types_digest: Digest::of(&(record.export_data, &imported)),
            ssa: cache.entry(record.ssa, SSA),
            ssa_digest: record.ssa,
            assembly_header: record.assembly_header.map(|header| cache.entry(header, HEADER)),
        };
        let is_whole = |record: &Record| {
            let found = locate(record);
            [&found.export_data, &found.ssa].into_iter().chain(&found.assembly_header).all(Entry::exists)
        };
        let stamps = input_stamps(package);
        let shortcut = stamps.map(|stamps| cache.local().entry(Digest::of(&(context, stamps)), "exported"));
        if let Some(record) = shortcut.as_ref().and_then(Entry::load).filter(is_whole) {
            return Ok(locate(&record));
        }

        let inputs = input_digests(package)?;
        let entry = cache.entry(Digest::of(&(context, &inputs)), "exported");
        let record = match entry.load().filter(is_whole) {
            Some(record) => record,
            None => {
                let record = self.run_helper(id, &settings, &from_cgo)?;
                // A file that was saved meanwhile may have been read in either state.
                if input_digests(package)? == inputs {
                    entry.store(&record)?;
                }
                record
            }
        };
        if let Some(shortcut) = shortcut.filter(|_| input_stamps(package) == stamps) {
            shortcut.store(&record)?;
        }
        Ok(locate(&record))
    }

    fn run_helper(&self, id: PackageId, settings: &Settings, from_cgo: &[(PathBuf, Digest)]) -> Result<Record> {
        let (package, cache) = (&self.graph[id], &self.session.cache);
        let (request_file, export_output, ssa_output) =
            (cache.scratch_file()?, cache.scratch_file()?, cache.scratch_file()?);
        let header_output = settings.has_assembly.then(|| cache.scratch_file()).transpose()?;
        let files = package.sources.iter().map(|source| {
            let path = source.bundled.map_or_else(|| Ok(source.path.clone()), |bytes| cache.file_of("go", bytes))?;
            Ok(InputFile { name: &source.path, path })
        });
        let files = files.chain(
            from_cgo
                .iter()
                .map(|(name, digest)| Ok(InputFile { name, path: self.generated_file(*digest).path().into() })),
        );
        let dependencies = self.graph.closure(&package.imports).into_iter().map(|id| Dependency {
            path: self.graph[id].symbol_path(),
            export: self.interface(id).exported.export_data.path(),
        });
        let request = Request {
            settings,
            files: files.collect::<Result<_>>()?,
            embed_files: embed_files(package).collect(),
            dependencies: dependencies.collect(),
            export_output: export_output.path(),
            ssa_output: ssa_output.path(),
            header_output: header_output.as_ref().map(|file| file.path()),
        };
        fs::write(&request_file, serde_json::to_vec(&request).at(&request_file)?).at(&request_file)?;

        let output = self.session.tools.run(Command::new(&self.helper).arg(request_file.path()))?;
        let keep = |kind, file: &NamedTempFile| cache.insert(kind, &fs::read(file).at(file)?);
        match output.status.code() {
            Some(0) => Ok(Record {
                export_data: keep(EXPORT_DATA, &export_output)?,
                ssa: keep(SSA, &ssa_output)?,
                assembly_header: header_output.as_ref().map(|file| keep(HEADER, file)).transpose()?,
            }),
            Some(SOURCE_FAULT) => {
                let lines: Vec<_> = package.cgo_diagnostic().into_iter().chain([error_text(&output)]).collect();
                Err(Error::Source(lines.join("\n")))
            }
            Some(FILE_FAULT) => Err(Error::Setup(error_text(&output))),
            _ => Err(Error::internal(package.import_path(), error_text(&output))),
        }
    }
}
