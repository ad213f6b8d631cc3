//! A player's life in a region: joining, each tick, its mode, coming back after a death, and leaving.

mod answers;
mod effects;
mod modes;
mod presence;
mod respawning;
mod ticking;

pub use self::answers::show_dialog;
pub(crate) use self::answers::{event_of, pass_on_answer};
pub(crate) use self::effects::{add_effect, follow_attributes, remove_effect};
pub(crate) use self::modes::{ask_to_fly, follow_flight, set_mode, sneak};
pub use self::presence::{greet, join_message, quit, quit_message};
pub(crate) use self::respawning::give_new_body;
pub use self::respawning::{find_landing, revive};
pub use self::ticking::Routine;
pub use crate::combat::suffer_owed_damage;
