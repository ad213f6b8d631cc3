//! What can go wrong, each as one line.

use std::io;
use std::path::{Path, PathBuf};

/// The result of a store operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a store operation failed. The message is one line and includes its cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },

    #[error("{} is in use by another process; stop that one or use another folder", path.display())]
    Locked { path: PathBuf },

    #[error("{} is damaged: {problem}", path.display())]
    Damaged { path: PathBuf, problem: String },

    #[error(
        "no whole save in {} ({problem}); nothing was changed: restore a backup with \
         `terrane restore`, keep what is left with `terrane repair`, or move the folder away to \
         start a new world",
        path.display()
    )]
    NoWholeSave { path: PathBuf, problem: String },

    #[error(
        "the newest save in {} is damaged ({problem}), and the newest whole one is from {time}; \
         nothing was changed: keep all that is whole with `terrane repair --from BACKUP` or \
         `terrane repair --drop`, or go back with `terrane restore --at {time}` or `--from BACKUP`",
        path.display()
    )]
    OnlyOlderSave { path: PathBuf, problem: String, time: String },

    #[error(
        "{problem}. All that is in memory is saved, but other records may be lost: put that file \
         back, or stop the server and run `terrane repair --from BACKUP`"
    )]
    Lost { problem: String },

    #[error("all is saved but {count} record(s), of which the first is {record}: {problem}")]
    LeftOut { count: usize, record: String, problem: String },

    #[error(
        "{} holds {what} version {found}, but this program reads up to version {supported}; \
         upgrade it, or restore an earlier save",
        path.display()
    )]
    TooNew { path: PathBuf, what: String, found: u32, supported: u32 },

    #[error("cannot save {record}: {problem}")]
    Encode { record: String, problem: String },

    #[error("cannot load {record} from {}: {problem}", path.display())]
    Decode { path: PathBuf, record: String, problem: String },

    #[error("cannot save until a restart, because changes are missing: {problem}")]
    Incomplete { problem: String },

    #[error("{} {problem}", path.display())]
    Unusable { path: PathBuf, problem: String },

    #[error("bad record types: {problem}")]
    Registry { problem: String },
}

impl Error {
    /// Whether a commit wrote what it could, and the save lacks records all the same.
    pub fn is_loss(&self) -> bool {
        matches!(self, Self::Lost { .. } | Self::LeftOut { .. })
    }

    pub(crate) fn is_full_disk(&self) -> bool {
        use io::ErrorKind::{QuotaExceeded, StorageFull};
        matches!(self, Self::Io { cause, .. } if matches!(cause.kind(), StorageFull | QuotaExceeded))
    }

    pub(crate) fn io(action: &'static str, path: &Path, cause: io::Error) -> Self {
        Self::Io { action, path: path.to_owned(), cause }
    }

    pub(crate) fn unusable(path: &Path, problem: impl Into<String>) -> Self {
        Self::Unusable { path: path.to_owned(), problem: problem.into() }
    }

    pub(crate) fn damaged(path: &Path, problem: impl Into<String>) -> Self {
        Self::Damaged { path: path.to_owned(), problem: problem.into() }
    }
}

/// Names a record in a message.
pub(crate) fn describe(type_name: &str, key: &[u8]) -> String {
    const SHOWN_BYTES: usize = 64;
    let shown = &key[..key.len().min(SHOWN_BYTES)];
    let more = if shown.len() < key.len() { "..." } else { "" };
    if shown.iter().all(u8::is_ascii_graphic) {
        return format!("`{type_name}` record \"{}{more}\"", shown.escape_ascii());
    }
    format!("`{type_name}` record 0x{}{more}", hex::encode(shown))
}
