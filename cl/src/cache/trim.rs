//! Removes files from the cache. Only names of our making are touched, whatever else its folder holds.

use super::{SCRATCH_FOLDER, SCRATCH_PREFIX, seal};
use crate::error::{AtPath, Result};
use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// Outlasts a long weekend.
const UNUSED_LIFE: Duration = DAY.saturating_mul(5);
/// Its age is the time since the last trim.
const TRIM_MARK: &str = "llgo-rs-trimmed";

/// Once a day, removes the entries that no build has used for a while, and the scratch files of builds that were killed.
pub(super) fn trim_when_due(root: &Path) {
    let mark = root.join(TRIM_MARK);
    if age(&mark).is_some_and(|age| age < DAY) {
        return;
    }
    _ = fs::write(mark, "");
    let is_unused = |file: &PathBuf| {
        let is_seal = file.extension().is_some_and(|extension| extension == seal::EXTENSION);
        let entry = if is_seal { &file.with_extension("") } else { file };
        age(entry).or_else(|| age(file)).is_some_and(|age| age > UNUSED_LIFE)
    };
    let is_left_over = |file: &PathBuf| age(file).is_some_and(|age| age > DAY);
    for file in entries(root).filter(is_unused).chain(scratch_files(root).filter(is_left_over)) {
        // A build does not fail over a file that it has no use for.
        _ = remove(&file);
    }
}

/// Empties the cache in the folder `root`.
pub fn clean_cache(root: &Path) -> Result<()> {
    entries(root).chain(scratch_files(root)).try_for_each(|file| remove(&file).at(file))
}

/// Their seals too.
fn entries(root: &Path) -> impl Iterator<Item = PathBuf> {
    let is_hex = |text: &str, digits| text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_entry = move |name: &str| name.split_once('.').is_some_and(|(key, _)| is_hex(key, 2 * blake3::OUT_LEN));
    children(root, |name| is_hex(name, 2)).into_iter().flat_map(move |folder| children(&folder, is_entry))
}

fn scratch_files(root: &Path) -> impl Iterator<Item = PathBuf> {
    children(&root.join(SCRATCH_FOLDER), |name| name.starts_with(SCRATCH_PREFIX)).into_iter()
}

fn children(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    all.filter(|child| child.file_name().to_str().is_some_and(&is_wanted)).map(|child| child.path()).collect()
}

fn age(file: &Path) -> Option<Duration> {
    fs::symlink_metadata(file).ok()?.modified().ok()?.elapsed().ok()
}

fn remove(path: &Path) -> io::Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
