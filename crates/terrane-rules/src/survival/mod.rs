//! What wears a player's body down, and what restores it.

mod hazards;
mod hunger;

pub(crate) use self::hazards::suffer_hazards;
pub(crate) use self::hunger::{can_digest, digest, eat, wants_to_eat};
