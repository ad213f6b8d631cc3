//! Why something that the global tick has asked of a region did not happen.

use terrane_rules::operations::OperationError;

/// Why a task did not run, or did not finish.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TaskError {
    /// Its place is not loaded.
    #[error("That position is not loaded")]
    NotLoaded,
    /// Its world has been removed.
    #[error("That world has been removed")]
    WorldRemoved,
    /// The region has checked the operation, and it cannot be done.
    #[error(transparent)]
    Refused(#[from] OperationError),
    /// Its entity has died, unloaded or left.
    #[error("No entity was found")]
    Gone,
    /// Its region did not get to it in time.
    #[error("A region is not responding; see \"regions\"")]
    TimedOut,
    /// A plugin has refused it.
    #[error("A plugin has prevented that")]
    Cancelled,
    /// It panicked, and the region went on.
    #[error("A task failed: {0}")]
    Panicked(String),
}
