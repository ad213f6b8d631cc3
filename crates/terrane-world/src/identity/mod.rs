//! Entities as any thread can hold them, without owning them.

mod directory;
mod info;
mod player_handle;
mod tags;

pub use self::directory::{Directory, Listing};
pub use self::info::{EntityInfo, EntityRef, Mail, Pose};
pub use self::player_handle::PlayerHandle;
pub(crate) use self::player_handle::Published;
pub use self::tags::Tags;
