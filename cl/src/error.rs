//! Why a build stops.

use std::{
    io,
    path::{Path, PathBuf},
};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Faults in the user's packages, as lines that need no introduction: mostly `file:line:col: message`.
    #[error("{0}")]
    Source(String),
    /// Something to mend in the command or on the machine.
    #[error("{0}")]
    Setup(String),
    #[error("{}: {source}", path.display())]
    File { path: PathBuf, source: io::Error },
    /// A file of the cache changed or vanished under the build.
    #[error("the cache entry {} is damaged or was removed: build again", .0.display())]
    Damaged(PathBuf),
    #[error("linking {package}: {message}")]
    Link { package: String, message: String },
    /// A bug of ours.
    #[error("internal error in {context}: {message}")]
    Internal { context: String, message: String },
}

impl Error {
    pub(crate) fn internal(context: &str, message: impl ToString) -> Self {
        Self::Internal { context: context.to_owned(), message: message.to_string() }
    }
}

/// Names the file that an operation failed on.
pub(crate) trait AtPath<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<io::Error>> AtPath<T> for std::result::Result<T, E> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|error| Error::File { path: path.as_ref().to_owned(), source: error.into() })
    }
}
