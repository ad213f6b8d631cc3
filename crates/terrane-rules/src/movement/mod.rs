//! How a player may move, and how its client is told where it is.

mod arrival;
mod falling;
mod flight;
mod lag;
mod silence;
mod speed;
mod walking;
mod walls;

pub(crate) use self::arrival::{confirm_position, move_by_force};
pub use self::arrival::{place_new_body, send_owed_position};
pub(crate) use self::falling::fall_damage;
pub(crate) use self::flight::{expire_lifts, take_off};
pub use self::lag::send_due_ping;
pub(crate) use self::lag::{note_answer, note_leaving_mode, plan_ping};
pub(crate) use self::silence::fall_if_silent;
pub(crate) use self::walking::walk;
pub(crate) use self::walls::is_walled_off;
