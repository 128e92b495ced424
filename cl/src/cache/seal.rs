//! Beside each entry lies its seal: the hash of its contents, and the state that the file had when they were checked.
//!
//! What we read ourselves is always hashed. A file that only goes to another program is hashed if it has been
//! touched, or if its seal is an hour old. The seal is then renewed, so its age also tells when the entry was last used.

use super::Digest;
use llgo_ssa::ir::codec;
use serde::{Deserialize, Serialize};
use std::{
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

pub const EXTENSION: &str = "seal";

/// Hashing every object would take longer than all the rest of a build that has nothing to do.
const TRUSTED_FOR: Duration = Duration::from_secs(60 * 60);

/// Tells whether a file is still the one that was written.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    inode: u64,
    size: u64,
    mode: u32,
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some(Self {
            inode: file.ino(),
            size: file.size(),
            mode: file.mode(),
            changed: (file.ctime(), file.ctime_nsec()),
        })
    }

    pub(super) fn is_executable(&self) -> bool {
        self.mode & 0o100 != 0
    }
}

#[derive(Serialize, Deserialize)]
pub struct Seal {
    pub contents: Digest,
    stamp: Stamp,
    made: SystemTime,
}

pub fn path_of(entry: &Path) -> PathBuf {
    entry.with_added_extension(EXTENSION)
}

impl Seal {
    pub fn new(contents: Digest, stamp: Stamp) -> Self {
        Self { contents, stamp, made: SystemTime::now() }
    }

    pub fn of(entry: &Path) -> Option<Self> {
        let (seal, own_hash) = codec::decode::<(Self, Digest)>(&fs::read(path_of(entry)).ok()?).ok()?;
        (Digest::of(&seal) == own_hash).then_some(seal)
    }

    pub fn encode(&self) -> Vec<u8> {
        codec::encode(&(self, Digest::of(self)))
    }

    /// Whether the entry needs no hashing.
    pub fn vouches_for(&self, entry: &Path) -> bool {
        self.made.elapsed().is_ok_and(|age| age < TRUSTED_FOR) && Stamp::of(entry).as_ref() == Some(&self.stamp)
    }
}
