//! One file of the cache.

use super::{Cache, Digest, seal};
use crate::error::{AtPath, Error, Result};
use llgo_ssa::ir::codec;
use serde::{Serialize, de::DeserializeOwned};
use std::{
    fs::{self, File},
    io::Read,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

/// The kind of entry that may be run.
pub const EXECUTABLE: &str = "exe";

/// The place of one file in the cache.
#[derive(Clone)]
pub struct Entry {
    cache: Cache,
    path: PathBuf,
}

impl Entry {
    pub(super) fn new(cache: Cache, path: PathBuf) -> Self {
        Self { cache, path }
    }

    /// For other programs to read, after [`Entry::exists`] or [`Entry::write`].
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file is there and undamaged, if need be after fetching it.
    pub fn exists(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|file| seal::has_mark(&file)) || self.contents().is_some()
    }

    /// For an entry that was written, or found to exist.
    pub fn read(&self) -> Result<Vec<u8>> {
        self.contents().ok_or_else(|| {
            // The next build must not trust its mark.
            _ = fs::remove_file(&self.path);
            Error::Damaged(self.path.clone())
        })
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.write_here(bytes)?;
        self.share(bytes);
        Ok(())
    }

    /// A record that is missing or damaged is one to make again.
    pub fn load<T: DeserializeOwned>(&self) -> Option<T> {
        codec::decode(&self.contents()?).ok()
    }

    pub fn store(&self, record: &impl Serialize) -> Result<()> {
        self.write(&codec::encode(record))
    }

    fn contents(&self) -> Option<Vec<u8>> {
        self.checked_contents().or_else(|| {
            let bytes = self.cache.remote.as_ref()?.get(self.shared_key())?;
            self.write_here(&bytes).ok().map(|()| bytes)
        })
    }

    fn checked_contents(&self) -> Option<Vec<u8>> {
        let (mut file, mut bytes) = (File::open(&self.path).ok()?, Vec::new());
        let metadata = file.metadata().ok()?;
        file.read_to_end(&mut bytes).ok()?;
        // An archive that carried the cache here may have dropped the permission.
        let cannot_run = self.is_executable() && metadata.mode() & 0o100 == 0;
        if cannot_run || fs::read(seal::path_of(&self.path)).ok()? != Digest::of_bytes(&bytes).0 {
            return None;
        }
        if !seal::has_mark(&metadata) {
            // Only its owner may.
            _ = seal::mark(&file);
        }
        Some(bytes)
    }

    fn is_executable(&self) -> bool {
        self.path.extension().is_some_and(|kind| kind == EXECUTABLE)
    }

    fn write_here(&self, bytes: &[u8]) -> Result<()> {
        let folder = self.path.parent().expect("entries lie in a folder");
        fs::create_dir_all(folder).at(folder)?;
        // The seal goes first, since the mark of the entry is taken to mean that both are there.
        self.cache.install(&seal::path_of(&self.path), &Digest::of_bytes(bytes).0, 0o666)?;
        self.cache.install(&self.path, bytes, if self.is_executable() { 0o777 } else { 0o666 })
    }

    pub(super) fn share(&self, bytes: &[u8]) {
        if let Some(remote) = &self.cache.remote {
            remote.put(self.shared_key(), bytes);
        }
    }

    fn shared_key(&self) -> Digest {
        Digest::of_bytes(self.path.file_name().unwrap_or_default().as_encoded_bytes())
    }
}
