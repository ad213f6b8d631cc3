//! The library's one error type.

use std::fmt::Display;

use terrane_plugins::{Refusal, RefusalKind};

/// What callbacks, and most calls that they make, return.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why something could not be done.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The place is not loaded.
    NotLoaded,
    /// Another thread owns it, or nobody has it in memory. Schedule a task on it.
    NotOwned,
    /// The world is not as the call needs it: a score is too low, or an inventory is full.
    Unmet,
    /// A name or a number makes no sense, or data does not fit the type that it is read as.
    Invalid,
    /// It is over a stated limit.
    Limit,
    /// Other threads kept changing scores that [`atomic`](crate::Context::atomic) had read.
    Conflict,
    /// A queue is full. Try again in a later tick.
    Busy,
    /// The entity has been removed, or is not loaded.
    NoSuchEntity,
    /// The type or plugin was not added to the [`Server`](crate::Server).
    NotRegistered,
    /// Anything else.
    Other,
}

impl Error {
    /// An error of your own, such as a migration that cannot be done.
    pub fn other(message: impl Display) -> Self {
        Self::new(ErrorKind::Other, message.to_string())
    }

    /// Its cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(super) fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, message.to_string())
    }

    pub(super) fn unknown(what: &str, name: &str) -> Self {
        Self::invalid(format!("there is no {what} {name:?}"))
    }

    /// Not a `From`, which would show an internal type in the library.
    pub(super) fn refused(refusal: impl Into<Refusal>) -> Self {
        let refusal = refusal.into();
        let kind = match refusal.kind {
            RefusalKind::NotOwned => ErrorKind::NotOwned,
            RefusalKind::Invalid => ErrorKind::Invalid,
            RefusalKind::Limit => ErrorKind::Limit,
            RefusalKind::Busy => ErrorKind::Busy,
            RefusalKind::Unmet => ErrorKind::Unmet,
            RefusalKind::Conflict => ErrorKind::Conflict,
        };
        Self::new(kind, refusal.to_string())
    }

    /// The same as a refusal, if it only says that the world is not as a call needs it.
    pub(super) fn as_unmet(&self) -> Option<Refusal> {
        match self.kind {
            ErrorKind::Unmet => Some(RefusalKind::Unmet.because(&self.message)),
            ErrorKind::Conflict => Some(RefusalKind::Conflict.because(&self.message)),
            _ => None,
        }
    }

    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}
