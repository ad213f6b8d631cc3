//! Why the scoreboard refused.

use crate::{MAX_MIXED_MODULO_PAIRS, MAX_NAME_BYTES, Name, PageKey};

/// The result of a scoreboard operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation was refused. Nothing was changed, except as `DivideByZero` says.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error("there is no objective '{0}'")]
    UnknownObjective(Name),

    #[error("there is no team '{0}'")]
    UnknownTeam(Name),

    #[error("there is already an objective '{0}'")]
    DuplicateObjective(Name),

    #[error("there is already a team '{0}'")]
    DuplicateTeam(Name),

    #[error("the name of an objective or a team takes 1 to {MAX_NAME_BYTES} bytes, not {bytes}")]
    BadName { bytes: usize },

    #[error("objective '{0}' is read-only")]
    ReadOnly(Name),

    #[error("objective '{0}' is not a trigger")]
    NotTrigger(Name),

    #[error("trigger '{0}' is not enabled for this holder")]
    TriggerLocked(Name),

    /// As in vanilla, the missing scores on either side have been created.
    #[error("cannot divide by zero")]
    DivideByZero,

    #[error(
        "%= with both positive and negative divisors takes at most {MAX_MIXED_MODULO_PAIRS} pairs \
         of a target and a source, not {pairs}"
    )]
    TooManyPairs { pairs: usize },

    #[error("the score would be {result}, outside {min} to {max}")]
    OutOfBounds { result: i64, min: i32, max: i32 },

    #[error("the score is not the expected one")]
    Mismatch { found: Option<i32> },
}

/// Why a board was not filled. The board is as it was.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant and fields")]
pub enum RestoreError {
    #[error("the scoreboard can be filled only at start-up, before its first use")]
    AfterStartUp,

    #[error("a display slot shows the unknown objective '{0}'")]
    UnknownObjective(Name),

    #[error("a holder is on the unknown team '{0}'")]
    UnknownTeam(Name),

    #[error("the page of scores {0:?} is empty, has no objective or holds another page's holders")]
    MisplacedScores(PageKey),
}
