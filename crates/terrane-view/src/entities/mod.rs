//! The packets of a cell's entities, and which of them each client gets.

mod appearance;
mod gestures;
mod moves;
mod options;
mod rides;
mod selection;
mod subscription;
mod updates;

pub use self::appearance::Looks;
pub(crate) use self::appearance::{player_metadata, write_appearance};
pub use self::gestures::sound_packet;
pub(crate) use self::gestures::{write_effect, write_gesture};
pub(crate) use self::rides::Rides;
pub(crate) use self::selection::{EntityView, Watcher};
pub(crate) use self::updates::{EntityUpdates, Look, Pickup, UpdateWriter};
