//! The rules of hurting and dying.

mod archery;
mod armour;
mod damage;
mod death;
mod knockback;
mod melee;
mod teams;

pub(crate) use self::archery::{can_shoot, pointing, shoot};
pub(crate) use self::damage::suffer;
pub use self::damage::{hurt, suffer_owed_damage};
pub(crate) use self::death::{announce_creature_death, kill_creature, kill_player};
pub(crate) use self::knockback::{allow_for_launch, allow_for_push, launch, push_along};
pub(crate) use self::melee::{attack, attack_fits, note_weapon};
pub use self::teams::hears_of_death;
pub(crate) use self::teams::{may_harm, may_push};
