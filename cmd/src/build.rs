//! `llgo-rs build`.

use llgo_cl::{BuildMode, Error, Graph, PackageId, Result, Session};
use std::path::{Path, PathBuf};

pub fn build(session: &Session, patterns: &[String], output: Option<&Path>) -> Result<()> {
    let graph = session.load(patterns)?;
    write_executables(session, &graph, &executables(&graph, output, session.config().mode)?)
}

pub fn write_executables(session: &Session, graph: &Graph, executables: &[(PackageId, PathBuf)]) -> Result<()> {
    executables.iter().try_for_each(|(_, path)| llgo_cl::check_output(path))?;
    let build = session.build(graph)?;
    executables.iter().try_for_each(|(command, path)| build.link(*command, path))
}

/// Whether `-o` means a folder to put executables in.
pub fn is_folder(output: &Path) -> bool {
    output.is_dir() || output.as_os_str().as_encoded_bytes().ends_with(b"/")
}

/// The commands to link, and where to put each. Without `-o`, several packages are only compiled.
fn executables(graph: &Graph, output: Option<&Path>, mode: BuildMode) -> Result<Vec<(PackageId, PathBuf)>> {
    let refuse = |message: String| Err(Error::Setup(message));
    let commands: Vec<_> = graph.roots().iter().copied().filter(|&root| graph[root].is_command()).collect();
    if mode != BuildMode::Executable && (commands.len() != 1 || graph.roots().len() != 1) {
        return refuse(format!("-buildmode={} requires exactly one main package", mode.name()));
    }
    let name =
        |id: PackageId| graph[id].executable_name().to_owned() + if mode == BuildMode::CArchive { ".a" } else { "" };
    let within = |folder: &Path| commands.iter().map(|&id| (id, folder.join(name(id)))).collect();
    match (output, graph.roots()) {
        (None, [_]) => Ok(within(Path::new(""))),
        (None, _) => Ok(Vec::new()),
        (Some(folder), _) if is_folder(folder) => {
            if commands.is_empty() {
                refuse("no main packages to build".into())
            } else {
                Ok(within(folder))
            }
        }
        (Some(file), _) if file == Path::new("/dev/null") => Ok(commands.iter().map(|&id| (id, file.into())).collect()),
        (Some(file), &[root]) if graph[root].is_command() => Ok(vec![(root, file.into())]),
        (Some(_), &[root]) => refuse(format!("-o needs a main package, and {} is not one", graph[root].import_path())),
        (Some(_), []) => refuse("no packages to build".into()),
        (Some(file), _) => refuse(format!("cannot write multiple packages to non-directory {}", file.display())),
    }
}
