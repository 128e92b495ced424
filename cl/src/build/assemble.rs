//! Runs Go's assembler on a package's `.s` files and translates its output, unless the cache has the result.

use super::{Build, compile::decode, export::Exported};
use crate::{
    Package, PackageId,
    assembly::{self, Declarations, Variables},
    cache::{Digest, Entry},
    error::{AtPath, Error, Result},
    tools::error_text,
};
use serde::{Deserialize, Serialize};
use std::{
    fs,
    path::{Path, PathBuf},
};

const OBJECT: &str = "assembly.o";

#[derive(Serialize, Deserialize)]
pub struct Assembled {
    object: Digest,
    pub variables: Variables,
}

/// The name and hash of each file in the package that the assembler may read.
fn input_digests(package: &Package) -> Result<Vec<(PathBuf, Digest)>> {
    let names = package.listed.s_files.iter().chain(&package.listed.h_files);
    let paths = names.map(|name| package.listed.dir.join(name));
    paths.map(|path| Ok((path.clone(), Digest::of_bytes(&fs::read(&path).at(path)?)))).collect()
}

impl Build<'_> {
    pub(crate) fn assembly_object(&self, assembled: &Assembled) -> Entry {
        self.session.cache.entry(assembled.object, OBJECT)
    }

    /// `None` for a package without assembly.
    pub(super) fn assemble(&self, id: PackageId, exported: &Exported) -> Result<Option<Assembled>> {
        let Some(header) = &exported.assembly_header else { return Ok(None) };
        let (package, cache) = (&self.graph[id], &self.session.cache);
        // Assembly can call what export data leaves out.
        let dependencies = self.graph.closure(&package.imports);
        let callable: Vec<_> = dependencies.iter().map(|&id| self.interface(id).exported.ssa_digest).collect();
        let (inputs, header) = (input_digests(package)?, header.read()?);
        let target = self.session.target();
        let key = (
            assembly::IDENTITY,
            &self.session.tools.env,
            target.is_library,
            &inputs,
            &header,
            exported.ssa_digest,
            callable,
        );
        let entry = cache.entry(Digest::of(&key), "assembled");
        if let Some(assembled) = entry.load().filter(|assembled| self.assembly_object(assembled).exists()) {
            return Ok(Some(assembled));
        }

        let folder = cache.scratch_subfolder()?;
        fs::write(folder.path().join("go_asm.h"), &header).at(folder.path())?;
        let files = package.listed.s_files.iter().map(|name| {
            let source = package.listed.dir.join(name);
            assembly::read_go_object(target.arch, &self.run_assembler(package, &source, folder.path())?, &source)
        });
        let dependency = |path: &str| {
            let found = dependencies.iter().find(|&&id| self.graph[id].symbol_path() == path);
            found.map(|&id| decode(&self.interface(id).exported.ssa)).transpose()
        };
        let declarations = Declarations { own: &decode(&exported.ssa)?, dependency: &dependency };
        let (object, variables) = assembly::translate(target, files.collect::<Result<_>>()?, declarations)?;
        let assembled = Assembled { object: cache.insert(OBJECT, &object)?, variables };
        // A file that was saved meanwhile may have been read in either state.
        if input_digests(package)? == inputs {
            entry.store(&assembled)?;
        }
        Ok(Some(assembled))
    }

    /// `folder` holds `go_asm.h`, and takes the output.
    fn run_assembler(&self, package: &Package, source: &Path, folder: &Path) -> Result<Vec<u8>> {
        let (tools, object) = (&self.session.tools, folder.join("output.o"));
        let mut command = tools.assembler();
        command.current_dir(&package.listed.dir).args(["-linkshared", "-p", package.symbol_path(), "-I"]).arg(folder);
        let output = tools.run(command.arg("-o").arg(&object).arg(source))?;
        if !output.status.success() {
            // The assembler reports some faults on standard output.
            return Err(Error::Source(format!("{}{}", String::from_utf8_lossy(&output.stdout), error_text(&output))));
        }
        fs::read(&object).at(object)
    }
}
