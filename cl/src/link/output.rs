//! Puts an executable in its place: whole or not at all, and never over a file of another kind.

use crate::error::{AtPath, Error, Result};
use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

/// Fails if an executable written to `path` would replace something that no build made.
pub fn check_output(path: &Path) -> Result<()> {
    let Ok(existing) = fs::metadata(path) else { return Ok(()) };
    let refuse = |what| Err(Error::Setup(format!("build output {path:?} already exists and is {what}")));
    if existing.is_dir() {
        return refuse("a directory");
    }
    if existing.is_file() && existing.len() > 0 {
        let mut magic = Vec::new();
        File::open(path).and_then(|file| file.take(4).read_to_end(&mut magic)).at(path)?;
        // ELF, Mach-O, a universal Mach-O, or an archive.
        if ![b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"!<ar"].iter().any(|known| magic == *known) {
            return refuse("not an executable");
        }
    }
    Ok(())
}

/// Has `write` make the file under another name, and then moves it to `path`, which is absolute.
pub fn install(path: &Path, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    // A device such as /dev/null is written to, not replaced.
    let is_device = fs::metadata(path).is_ok_and(|existing| !existing.is_file());
    let folder = path.parent().filter(|_| !is_device).map_or_else(std::env::temp_dir, Path::to_owned);
    fs::create_dir_all(&folder).at(&folder)?;
    let draft = tempfile::Builder::new().prefix(".llgo-rs-").tempfile_in(&folder).at(path)?.into_temp_path();
    write(&draft)?;
    if is_device {
        io::copy(&mut File::open(&draft).at(&draft)?, &mut File::create(path).at(path)?).map(drop).at(path)
    } else {
        draft.persist(path).at(path)
    }
}

/// Fills a draft that is not to be run.
pub fn write(draft: &Path, bytes: &[u8]) -> Result<()> {
    // The draft was made for its owner alone.
    fs::remove_file(draft).and_then(|()| fs::write(draft, bytes)).at(draft)
}
