//! The checked operations. Commands and plugins of every language change the world through these,
//! and they are made of the same functions that the rules use.
//!
//! [`EntityOperation`] and [`BlockOperation`] are data, so they can be sent to whoever owns the target.

mod error;
mod in_bulk;
mod item_edit;
mod on_blocks;
mod on_entities;
mod on_signs;
mod spawning;

pub use self::error::{OperationError, check_place, check_stack};
pub use self::in_bulk::ChunkEdit;
pub use self::item_edit::ItemEdit;
pub use self::on_blocks::{BlockOperation, Fill, FillMode};
pub use self::on_entities::{EntityOperation, ExperienceChange, max_health, move_entity};
pub use self::on_signs::{read_sign, write_sign};
pub use self::spawning::{can_be_summoned, check_mob, drop_item, summon};
pub use crate::setting::{set_block, set_blocks};
