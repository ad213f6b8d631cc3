//! How a player may move, and how its client is told where it is.

mod arrival;
mod falling;
mod flight;
mod lag;
mod silence;
mod speed;
mod walking;
mod walls;

pub use self::arrival::{place_new_body, send_owed_position};
pub(crate) use self::arrival::{confirm_position, has_ground, move_by_force, put_at};
pub(crate) use self::falling::{fall, fall_damage};
pub(crate) use self::flight::{bounce, expire_lifts, is_thrown_up, pull_down, stall, take_off};
pub use self::lag::{send_due_ping};
pub(crate) use self::lag::{may_still_fly, may_still_spectate, note_answer, note_leaving_mode, plan_ping};
pub(crate) use self::silence::{fall_if_silent, note_move};
pub(crate) use self::speed::{LONGEST_MOVE, keeps_pace};
pub(crate) use self::walking::{Footing, find_footing, walk};
pub(crate) use self::walls::{blocks_towards, is_walled_off, track_to};


