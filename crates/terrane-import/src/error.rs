//! What ends an import. Damage to one chunk or player does not: that goes into the report.

use std::io;
use std::path::{Path, PathBuf};

/// Why no shard was made.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    /// The problem says what to do.
    #[error("{} {problem}", path.display())]
    Unusable { path: PathBuf, problem: String },
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Store(#[from] terrane_store::Error),
    #[error(transparent)]
    Load(#[from] terrane_records::LoadError),
    #[error("the import was interrupted, and made no shard")]
    Interrupted,
}

impl Error {
    pub(crate) fn unusable(path: impl AsRef<Path>, problem: impl Into<String>) -> Self {
        Self::Unusable { path: path.as_ref().into(), problem: problem.into() }
    }

    pub(crate) fn io(action: &'static str, path: impl AsRef<Path>) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.as_ref().into(), cause }
    }
}
