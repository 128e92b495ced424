//! Links for Darwin without Apple's SDK: each system library is a text file that lists what we import from it.

use super::{Job, mach_o};
use crate::{
    Arch,
    error::{AtPath, Result},
    tools::error_text,
};
use object::{Object, ObjectSymbol, read::archive::ArchiveFile};
use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

const LIB_SYSTEM: &str = "/usr/lib/libSystem.B.dylib";

/// As in the `-arch` of Apple's tools.
pub fn apple_name(arch: Arch) -> &'static str {
    if arch == Arch::Amd64 { "x86_64" } else { "arm64" }
}

/// The names that an archive defines, and those that it leaves to others, without Mach-O's underscore.
fn names_in(archive: &[u8]) -> object::Result<[BTreeSet<&str>; 2]> {
    let (mut defined, mut undefined) = (BTreeSet::new(), BTreeSet::new());
    for member in ArchiveFile::parse(archive)?.members() {
        let file = object::File::parse(member?.data(archive)?)?;
        for symbol in file.symbols().filter(|symbol| symbol.is_global() || symbol.is_undefined()) {
            let name = symbol.name_bytes().map(|name| std::str::from_utf8(name).unwrap_or_default())?;
            if symbol.is_undefined() { &mut undefined } else { &mut defined }.extend(name.strip_prefix('_'));
        }
    }
    let missing = &undefined - &defined;
    Ok([defined, missing])
}

impl Job<'_> {
    /// The Go code as a Mach-O object, and the symbols that it and the runtime take from each system library.
    fn mach_o_object(&self) -> Result<(PathBuf, BTreeMap<&str, BTreeSet<String>>)> {
        let [defined, missing] =
            names_in(self.session().port.runtime_archive.bytes).map_err(|error| self.failure(error))?;
        let roots: Vec<_> =
            missing.iter().copied().filter(|name| !llgo_abi::is_c_symbol(name)).chain(self.exports()).collect();
        let exports: BTreeSet<_> = self.exports().collect();
        let scope = |name: &str| match () {
            () if exports.contains(name) && !name.starts_with(crate::c::CGO_CALLBACK) => object::SymbolScope::Dynamic,
            () if missing.contains(name) || defined.contains(name) || exports.contains(name) => {
                object::SymbolScope::Linkage
            }
            () => object::SymbolScope::Compilation,
        };
        let (object, mut undefined) =
            mach_o::convert(&self.merge(&roots)?, scope).map_err(|error| self.failure(error))?;
        undefined.retain(|name| !defined.contains(&**name));
        self.check_defined(undefined.iter().map(String::as_str))?;

        let mut libraries = BTreeMap::<_, BTreeSet<_>>::new();
        libraries.insert(
            LIB_SYSTEM,
            missing.iter().filter(|name| llgo_abi::is_c_symbol(name)).map(|&name| name.into()).collect(),
        );
        for (symbol, library) in
            self.needs().flat_map(|needs| &needs.imports).filter(|import| undefined.contains(&import.0))
        {
            libraries.entry(library).or_default().insert(symbol.clone());
        }
        Ok((self.write_scratch("go.o", &object)?, libraries))
    }

    fn stubs(&self, libraries: BTreeMap<&str, BTreeSet<String>>) -> Result<Vec<PathBuf>> {
        let targets = [format!("{}-macos", apple_name(self.session().target().arch))];
        let stub = |(index, (library, symbols)): (usize, (&str, BTreeSet<String>))| {
            let symbols: Vec<_> = symbols.iter().map(|symbol| format!("_{symbol}")).collect();
            // JSON's strings and lists are YAML too.
            let [targets, library, symbols] = [serde_json::json!(targets), library.into(), symbols.into()];
            let text = format!(
                "--- !tapi-tbd\ntbd-version: 4\ntargets: {targets}\ninstall-name: {library}\n\
                 exports:\n  - targets: {targets}\n    symbols: {symbols}\n...\n"
            );
            self.write_scratch(&format!("{index}.tbd"), text.as_bytes())
        };
        libraries.into_iter().enumerate().map(stub).collect()
    }

    /// For the C compiler, which has the real libSystem. The object comes first.
    pub fn darwin_inputs(&self) -> Result<Vec<PathBuf>> {
        let (object, mut libraries) = self.mach_o_object()?;
        libraries.remove(LIB_SYSTEM);
        Ok([vec![object, self.runtime_archive.clone()], self.stubs(libraries)?].concat())
    }

    /// `name` goes into the signature.
    pub fn link_for_darwin(&self, output: &Path, name: &OsStr) -> Result<()> {
        let (tools, (object, libraries)) = (&self.session().tools, self.mach_o_object()?);
        let mut command = Command::new(tools.darwin_linker()?);
        command.args(self.session().config.link_flags.strips_symbols.then_some("-x"));
        command.args(["-arch", apple_name(self.session().target().arch), "-platform_version", "macos"]);
        let release = format!("{}.0", mach_o::MAC_OS);
        command.args([&release, &release]);
        // The hash behind the UUID would depend on the number of threads. Chained fixups bind at load, on no goroutine's stack.
        command.args(["-dead_strip", "-fixup_chains", "--threads=1", "-S", "-e", "_llgo_main"]);
        let folder = self.scratch.join("output");
        fs::create_dir(&folder).at(&folder)?;
        command.arg("-o").arg(folder.join(name)).arg(object).arg(&self.runtime_archive).args(self.stubs(libraries)?);
        let result = tools.run(&mut command)?;
        if !result.status.success() {
            return Err(self.failure(error_text(&result)));
        }
        fs::copy(folder.join(name), output).map(drop).at(output)
    }
}
