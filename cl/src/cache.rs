//! The build cache: files named by a hash of their contents, or of everything that went into them.
//!
//! A file appears whole or not at all and never changes, so builds share the cache without locks.

use crate::{
    Asset,
    error::{AtPath, Result},
};
use llgo_ssa::ir::codec;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    fs::{self, Permissions},
    io::Write,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};
use tempfile::{NamedTempFile, TempDir};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    /// The hash of a value's encoding, in which no two values of a type read the same.
    pub fn of(value: &impl Serialize) -> Self {
        Self::of_bytes(&codec::encode(value))
    }

    pub fn of_asset(asset: &Asset) -> Self {
        Self(asset.digest)
    }
}

pub struct Cache {
    root: PathBuf,
}

/// The place of one file in the cache.
#[derive(Clone)]
pub struct Entry {
    path: PathBuf,
}

impl Cache {
    pub fn open(root: &Path) -> Result<Self> {
        let cache = Self { root: std::path::absolute(root).at(root)? };
        fs::create_dir_all(cache.scratch_folder()).at(root)?;
        Ok(cache)
    }

    fn scratch_folder(&self) -> PathBuf {
        self.root.join("tmp")
    }

    /// A file that is removed when dropped.
    pub fn scratch_file(&self) -> Result<NamedTempFile> {
        NamedTempFile::new_in(self.scratch_folder()).at(self.scratch_folder())
    }

    /// A folder that is removed when dropped.
    pub fn scratch_subfolder(&self) -> Result<TempDir> {
        TempDir::new_in(self.scratch_folder()).at(self.scratch_folder())
    }

    pub fn entry(&self, key: Digest, kind: &str) -> Entry {
        let name = blake3::Hash::from(key.0).to_hex();
        Entry { path: self.root.join(&name[..2]).join(format!("{name}.{kind}")) }
    }

    /// Stores bytes under their own hash.
    pub fn insert(&self, kind: &str, bytes: &[u8]) -> Result<Digest> {
        let digest = Digest::of_bytes(bytes);
        self.ensure(digest, kind, bytes)?;
        Ok(digest)
    }

    /// The path of a file that holds the bytes.
    pub fn file_of(&self, kind: &str, bytes: &[u8]) -> Result<PathBuf> {
        self.ensure(Digest::of_bytes(bytes), kind, bytes)
    }

    pub fn unpack(&self, kind: &str, asset: &Asset) -> Result<PathBuf> {
        self.ensure(Digest::of_asset(asset), kind, asset.bytes)
    }

    fn ensure(&self, digest: Digest, kind: &str, bytes: &[u8]) -> Result<PathBuf> {
        let entry = self.entry(digest, kind);
        if !fs::metadata(&entry.path).is_ok_and(|file| file.len() == bytes.len() as u64) {
            entry.write(bytes)?;
        }
        Ok(entry.path)
    }
}

/// The kind of entry that may be run.
pub const EXECUTABLE: &str = "exe";

impl Entry {
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        fs::read(&self.path).at(&self.path)
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let folder = self.path.parent().expect("entries lie in a folder");
        fs::create_dir_all(folder).at(folder)?;
        let mode = if self.path.extension().is_some_and(|kind| kind == EXECUTABLE) { 0o777 } else { 0o666 };
        let mut file =
            tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder).at(folder)?;
        file.write_all(bytes).at(&self.path)?;
        file.into_temp_path().persist(&self.path).at(&self.path)
    }

    /// A record that is missing or unreadable is one to make again.
    pub fn load<T: DeserializeOwned>(&self) -> Option<T> {
        codec::decode(&self.read().ok()?).ok()
    }

    pub fn store(&self, record: &impl Serialize) -> Result<()> {
        self.write(&codec::encode(record))
    }
}
