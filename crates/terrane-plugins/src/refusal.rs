//! Why a plugin's call did nothing.

use std::fmt;

use terrane_rules::operations::OperationError;
use terrane_world::{DataLimit, PlaceError, WorldError};

/// Why a call did nothing. It is shown with advice that names no language. A language that has better
/// advice shows `message` and words `advice` itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub kind: RefusalKind,
    pub message: String,
    pub advice: Option<Advice>,
}

/// The kinds of [`Refusal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    /// Another thread owns it, or nobody has it in memory.
    NotOwned,
    /// The call makes no sense.
    Invalid,
    /// It is over a stated limit.
    Limit,
    /// A queue is full.
    Busy,
    /// The world is not as the call needs it: a score is too low, or an inventory is full.
    Unmet,
    /// A score that a transaction has read has changed since. Run it again.
    Conflict,
}

/// What the plugin can do instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    ScheduleOnEntity,
    ScheduleOnPosition,
    ScheduleOnGlobal,
    /// Schedule a task on whatever is to change.
    ScheduleOnOwner,
    Kill,
    CallAfterTransaction,
}

impl RefusalKind {
    pub fn because(self, message: impl Into<String>) -> Refusal {
        Refusal { kind: self, message: message.into(), advice: None }
    }
}

impl Refusal {
    #[must_use]
    pub fn advise(self, advice: Advice) -> Self {
        Self { advice: Some(advice), ..self }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let advice = match self.advice {
            None => "",
            Some(Advice::Kill) => "; kill the entity instead",
            Some(Advice::CallAfterTransaction) => "; make this call after it",
            Some(
                Advice::ScheduleOnEntity
                | Advice::ScheduleOnPosition
                | Advice::ScheduleOnGlobal
                | Advice::ScheduleOnOwner,
            ) => "; schedule a task on its owner",
        };
        write!(f, "{}{advice}", self.message)
    }
}

impl std::error::Error for Refusal {}

impl From<PlaceError> for Refusal {
    fn from(error: PlaceError) -> Self {
        RefusalKind::Invalid.because(error.to_string())
    }
}

impl From<DataLimit> for Refusal {
    fn from(error: DataLimit) -> Self {
        RefusalKind::Limit.because(error.to_string())
    }
}

impl From<WorldError> for Refusal {
    fn from(error: WorldError) -> Self {
        let kind = match error {
            WorldError::Unknown(_) | WorldError::Exists(_) => RefusalKind::Unmet,
            WorldError::TooMany | WorldError::TooDeep => RefusalKind::Limit,
            _ => RefusalKind::Invalid,
        };
        kind.because(error.to_string())
    }
}

impl From<OperationError> for Refusal {
    fn from(error: OperationError) -> Self {
        use OperationError::{GroundIsFull, NoContainer, NoRoomFor, TooFew, TooLarge};
        let kind = match error {
            NoContainer(_) | NoRoomFor(_) | TooLarge(_) | TooFew { .. } => RefusalKind::Unmet,
            GroundIsFull(_) => RefusalKind::Limit,
            _ => RefusalKind::Invalid,
        };
        kind.because(error.to_string())
    }
}

impl From<terrane_scoreboard::Error> for Refusal {
    fn from(error: terrane_scoreboard::Error) -> Self {
        let kind = match error {
            terrane_scoreboard::Error::OutOfBounds { .. } => RefusalKind::Unmet,
            terrane_scoreboard::Error::Mismatch { .. } => RefusalKind::Conflict,
            _ => RefusalKind::Invalid,
        };
        kind.because(error.to_string())
    }
}
