//! Refusals in the words of the Luau API.

use terrane_plugins::{Advice, Refusal, RefusalKind};

pub(super) type Outcome<T> = Result<T, Refusal>;

pub(super) fn invalid(message: impl std::fmt::Display) -> Refusal {
    RefusalKind::Invalid.because(message.to_string())
}

/// What a script is told: the message, and the call to use instead if there is one.
pub(super) fn explain(refusal: &Refusal) -> String {
    let advice = match refusal.advice {
        None => return refusal.message.clone(),
        Some(Advice::ScheduleOnEntity) => "use ctx:schedule(name, args, { on = entity })",
        Some(Advice::ScheduleOnPosition) => "use ctx:schedule(name, args, { on = position })",
        Some(Advice::ScheduleOnGlobal) => r#"use ctx:schedule(name, args, { on = "global" })"#,
        Some(Advice::ScheduleOnOwner) => "use ctx:schedule(name, args, { on = ... })",
        Some(Advice::Kill) => "use ctx:kill",
        Some(Advice::CallAfterTransaction) => "make this call after it",
    };
    format!("{}; {advice}", refusal.message)
}
