//! What only the whole program can say: the order of initialization, and how it was built.

use crate::{
    Build, PackageId,
    build::{COMPILER_IDENTITY, Objects},
    cache::Digest,
    error::{Error, Result},
    load::Module,
    lower,
};
use llgo_abi::ProgramInfo;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// `debug.ReadBuildInfo` skips this many bytes at each end of `runtime.modinfo`.
const MODINFO_MARGIN: usize = 16;

impl Build<'_> {
    /// Compiles the program's own variables, and returns their cache key. `packages` are each after their imports.
    pub(super) fn compile_program(
        &self,
        main: PackageId,
        runtime: PackageId,
        packages: &[PackageId],
        has_c: bool,
    ) -> Result<Digest> {
        let order = self.initialization_order(runtime, packages);
        let inits: Vec<&str> =
            order.iter().filter_map(|&id| self.interface(id).record.init_symbol.as_deref()).collect();
        let (env, modinfo) = (&self.session.tools.env, self.modinfo(main, packages));
        let strings = [
            ("runtime.defaultGOROOT", if self.session.config.trim_paths { &[] } else { env.goroot.as_bytes() }),
            ("runtime.buildVersion", env.goversion.as_bytes()),
            ("runtime.godebugDefault", self.graph[main].listed.default_godebug.as_bytes()),
            ("runtime.modinfo", modinfo.as_bytes()),
        ];

        let target = self.session.target();
        let uses_llgo =
            |&id: &PackageId| !self.graph[id].listed.uses_cgo() && !self.interface(id).record.needs.symbols.is_empty();
        let flushes_c_streams = packages.iter().any(uses_llgo);
        let info = ProgramInfo { level: target.level, has_c, flushes_c_streams, is_library: target.is_library };

        let key = Digest::of(&(COMPILER_IDENTITY, format!("{target:?}"), has_c, flushes_c_streams, &inits, strings));
        let objects = Objects::at(&self.session.cache, key);
        if !objects.exist() {
            let compiled = lower::program(target, info, &inits, &strings);
            objects.write(&compiled.map_err(|error| Error::internal(self.graph[main].import_path(), error))?)?;
        }
        Ok(key)
    }

    /// The runtime and its imports come first. Then, like gc, we set aside the packages that have
    /// nothing to initialize even in their imports, and each time take the first ready one by name.
    fn initialization_order(&self, runtime: PackageId, packages: &[PackageId]) -> Vec<PackageId> {
        let mut order = self.graph.closure(&[runtime]);
        let mut with_work = FxHashSet::from_iter([runtime]);
        for &id in packages {
            let imports_have_work = self.graph[id].imports.iter().any(|import| with_work.contains(import));
            if imports_have_work || self.interface(id).record.init_symbol.is_some() {
                with_work.insert(id);
            }
        }
        let mut waiting: FxHashSet<_> = with_work.into_iter().filter(|id| !order.contains(id)).collect();
        let mut by_name: Vec<_> = waiting.iter().copied().collect();
        // gc compares the symbols of its records, in which a dot follows the path.
        by_name.sort_by_cached_key(|&id| format!("{}..", self.graph[id].symbol_path()));
        while let Some(index) =
            by_name.iter().position(|&id| !self.graph[id].imports.iter().any(|i| waiting.contains(i)))
        {
            let next = by_name.remove(index);
            waiting.remove(&next);
            order.push(next);
        }
        order
    }

    /// The text that `debug.ParseBuildInfo` reads.
    fn modinfo(&self, main: PackageId, packages: &[PackageId]) -> String {
        let command = &self.graph[main].listed;
        let modules = packages.iter().filter_map(|&id| self.graph[id].listed.module.as_ref());
        let is_dependency = |module: &&Module| command.module.as_ref().is_none_or(|own| own.path != module.path);
        let dependencies: BTreeSet<_> =
            modules.filter(is_dependency).map(|module| module_lines("dep", module)).collect();

        let margin = "\0".repeat(MODINFO_MARGIN);
        let mut text = format!("{margin}path\t{}\n", command.import_path);
        text.extend(command.module.iter().map(|module| module_lines("mod", module)).chain(dependencies));
        let (env, tags) = (&self.session.tools.env, self.session.config.tags.join(","));
        let settings = [
            ("-buildmode", self.session.config.mode.name()),
            ("-compiler", "llgo-rs"),
            ("-ldflags", &self.session.config.link_flags.text),
            ("-tags", &tags),
            ("-trimpath", if self.session.config.trim_paths { "true" } else { "" }),
            ("DefaultGODEBUG", &command.default_godebug),
            ("CGO_ENABLED", &env.cgo_enabled),
            ("GOARCH", &env.goarch),
            ("GOOS", &env.goos),
            env.processor_level(),
        ];
        for (key, value) in settings.into_iter().filter(|(_, value)| !value.is_empty()) {
            // Go reads a JSON string as it would its own.
            let needs_quotes = value.contains(|c: char| c.is_ascii_whitespace() || matches!(c, '"' | '`'));
            let value = if needs_quotes { serde_json::Value::from(value).to_string() } else { value.into() };
            text += &format!("build\t{key}={value}\n");
        }
        text + &margin
    }
}

fn module_lines(role: &str, module: &Module) -> String {
    let version = if module.version.is_empty() { "(devel)" } else { &module.version };
    let rest = match &module.replace {
        Some(replacement) => format!("\n{}", module_lines("=>", replacement)),
        None => format!("\t{}\n", module.sum),
    };
    format!("{role}\t{}\t{version}{rest}", module.path)
}
