//! Why something in the save cannot be used.

/// Why something in the save cannot be used. Its bytes are left as they are.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The store could not read it.
    #[error(transparent)]
    Store(#[from] terrane_store::Error),
    /// It was read, but makes no sense to this version.
    #[error("the save holds {0}, which this version of Terrane does not understand")]
    Unknown(String),
}

pub(crate) fn unknown(what: &str, name: impl std::fmt::Debug) -> LoadError {
    LoadError::Unknown(format!("{what} {name:?}"))
}
