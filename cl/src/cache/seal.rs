//! How an entry is known to be undamaged. Beside it lies its seal, which is the hash of its contents.
//!
//! What we read ourselves is always hashed. To hash each object too would take longer than all the rest of a build
//! that has nothing to do. So an entry that has passed gets a mark: its time of modification is set to that second,
//! and the nanoseconds to a checksum of its metadata. Any write spoils the mark, and it lapses after an hour.
//! It therefore also tells when the entry was last used. Where times are coarser, entries are hashed every time.

use super::Digest;
use serde::{Deserialize, Serialize};
use std::{
    fs::{self, File, Metadata},
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

pub const EXTENSION: &str = "sum";

const MARK_LIFE: Duration = Duration::from_secs(60 * 60);
/// Longer than a tick of any file system's clock.
const SETTLING_TIME: Duration = Duration::from_secs(2);

pub fn path_of(entry: &Path) -> PathBuf {
    entry.with_added_extension(EXTENSION)
}

fn mark_for(file: &Metadata, second: u64) -> SystemTime {
    let facts = [file.ino(), file.size(), file.mode().into(), second].map(u64::to_le_bytes);
    let checksum = Digest::of_bytes(facts.as_flattened()).0.first_chunk().copied().map_or(0, u32::from_le_bytes);
    UNIX_EPOCH + Duration::new(second, 1 + checksum % 999_999_999)
}

pub fn mark(file: &File) -> io::Result<()> {
    // The mark must not lie in the future.
    let second = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().saturating_sub(1);
    file.set_modified(mark_for(&file.metadata()?, second))
}

pub fn has_mark(file: &Metadata) -> bool {
    let is_fresh = |time: SystemTime| time.elapsed().is_ok_and(|age| age < MARK_LIFE);
    file.modified().is_ok_and(|time| is_fresh(time) && time == mark_for(file, file.mtime() as u64))
}

/// Tells whether a file outside the cache is still as it was.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    inode: u64,
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok().filter(Metadata::is_file)?;
        Some(Self { inode: file.ino(), size: file.size(), changed: (file.ctime(), file.ctime_nsec()) })
    }

    /// `None` for a file so new that another write could leave the same stamp.
    pub fn of_settled(path: &Path) -> Option<Self> {
        let limit = UNIX_EPOCH.elapsed().ok()?.checked_sub(SETTLING_TIME)?.as_secs();
        Self::of(path).filter(|stamp| stamp.changed.0 < limit as i64)
    }
}
