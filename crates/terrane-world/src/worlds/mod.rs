//! The worlds of a shard, and what is the same all over each.

mod border;
mod conditions;
mod name;
mod rules;
mod weather;
mod world;

pub use self::border::{Border, BorderError, BorderMove};
pub use self::conditions::{Calendar, Conditions, Spawn};
pub use self::name::{MAX_COPY_DEPTH, MAX_WORLD_NAME_BYTES, MAX_WORLDS, WorldError, WorldName};
pub use self::rules::{GameRules, Rule, RuleValue};
pub use self::weather::{FADE_TICKS, Sky, Spell, Weather};
pub(crate) use self::world::Age;
pub use self::world::World;
