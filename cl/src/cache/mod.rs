//! The build cache: files named by a hash of their contents, or of everything that went into them.
//!
//! A file appears whole or not at all, and whoever writes it again writes the same, so builds share the cache
//! without locks. It counts only while it matches its [seal].

mod entry;
mod remote;
mod seal;
mod trim;

pub use entry::{EXECUTABLE, Entry};
pub use seal::Stamp;
pub use trim::clean_cache;

use crate::{
    Asset,
    error::{AtPath, Result},
};
use llgo_ssa::ir::codec;
use remote::Remote;
use serde::{Deserialize, Serialize};
use std::{
    fs::{self, Permissions},
    io::Write,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::Arc,
};
use tempfile::{NamedTempFile, TempDir};

const SCRATCH_FOLDER: &str = "tmp";
/// Tells our scratch files from any others, should the cache be given a folder that has other uses.
const SCRATCH_PREFIX: &str = "llgo-rs-";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

#[derive(Clone)]
pub struct Cache {
    root: Arc<Path>,
    remote: Option<Arc<Remote>>,
}

impl Cache {
    /// `program` is the value of `GOCACHEPROG`.
    pub fn open(root: &Path, program: &str) -> Result<Self> {
        let cache =
            Self { root: std::path::absolute(root).at(root)?.into(), remote: Remote::new(program)?.map(Arc::new) };
        fs::create_dir_all(cache.scratch_folder()).at(root)?;
        trim::trim_when_due(&cache.root);
        Ok(cache)
    }

    /// The same cache, for entries that are of no use to other machines.
    pub fn local(&self) -> Self {
        Self { root: self.root.clone(), remote: None }
    }

    fn scratch_folder(&self) -> PathBuf {
        self.root.join(SCRATCH_FOLDER)
    }

    /// A file that is removed when dropped.
    pub fn scratch_file(&self) -> Result<NamedTempFile> {
        NamedTempFile::with_prefix_in(SCRATCH_PREFIX, self.scratch_folder()).at(self.scratch_folder())
    }

    /// A folder that is removed when dropped.
    pub fn scratch_subfolder(&self) -> Result<TempDir> {
        TempDir::with_prefix_in(SCRATCH_PREFIX, self.scratch_folder()).at(self.scratch_folder())
    }

    /// Writes a file under another name, and then moves it to `path`.
    fn install(&self, path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
        let mut draft = tempfile::Builder::new();
        let draft = draft.prefix(SCRATCH_PREFIX).permissions(Permissions::from_mode(mode));
        let mut draft = draft.tempfile_in(self.scratch_folder()).at(self.scratch_folder())?;
        draft.as_file_mut().write_all(bytes).at(path)?;
        // Without a mark, the file only takes longer to check.
        _ = seal::mark(draft.as_file());
        draft.into_temp_path().persist(path).at(path)
    }

    pub fn entry(&self, key: Digest, kind: &str) -> Entry {
        let name = blake3::Hash::from(key.0).to_hex();
        Entry::new(self.clone(), self.root.join(&name[..2]).join(format!("{name}.{kind}")))
    }

    /// Stores bytes under their own hash.
    pub fn insert(&self, kind: &str, bytes: &[u8]) -> Result<Digest> {
        let digest = Digest::of_bytes(bytes);
        self.ensure(digest, kind, bytes)?;
        self.entry(digest, kind).share(bytes);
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
        let entry = self.local().entry(digest, kind);
        if !entry.exists() {
            entry.write(bytes)?;
        }
        Ok(entry.path().to_owned())
    }
}
