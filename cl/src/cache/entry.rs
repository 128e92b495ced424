//! One file of the cache.

use super::{
    Cache, Digest,
    seal::{self, Seal, Stamp},
};
use crate::error::{AtPath, Error, Result};
use llgo_ssa::ir::codec;
use serde::{Serialize, de::DeserializeOwned};
use std::{
    fs,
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
        let is_untouched = Seal::of(&self.path).is_some_and(|seal| seal.vouches_for(&self.path));
        is_untouched || self.contents().is_some()
    }

    /// For an entry that was written, or found to exist.
    pub fn read(&self) -> Result<Vec<u8>> {
        self.contents().ok_or_else(|| {
            // The next build must not take the seal's word.
            _ = fs::remove_file(seal::path_of(&self.path));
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
        let (seal, stamp) = (Seal::of(&self.path)?, Stamp::of(&self.path)?);
        let bytes = fs::read(&self.path).ok().filter(|bytes| Digest::of_bytes(bytes) == seal.contents)?;
        if !self.has_its_permissions(&stamp) {
            return None;
        }
        if !seal.vouches_for(&self.path) {
            // On a full disk, the old seal still serves.
            _ = self.seal(seal.contents, stamp);
        }
        Some(bytes)
    }

    fn is_executable(&self) -> bool {
        self.path.extension().is_some_and(|kind| kind == EXECUTABLE)
    }

    /// An archive that carried the cache here may have dropped them.
    fn has_its_permissions(&self, stamp: &Stamp) -> bool {
        !self.is_executable() || stamp.is_executable()
    }

    fn write_here(&self, bytes: &[u8]) -> Result<()> {
        let folder = self.path.parent().expect("entries lie in a folder");
        fs::create_dir_all(folder).at(folder)?;
        self.cache.install(&self.path, bytes, if self.is_executable() { 0o777 } else { 0o666 })?;
        let stamp = Stamp::of(&self.path).ok_or_else(|| Error::Damaged(self.path.clone()))?;
        self.seal(Digest::of_bytes(bytes), stamp)
    }

    fn seal(&self, contents: Digest, stamp: Stamp) -> Result<()> {
        self.cache.install(&seal::path_of(&self.path), &Seal::new(contents, stamp).encode(), 0o666)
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
