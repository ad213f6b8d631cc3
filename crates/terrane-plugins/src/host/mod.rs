//! The plugins of one shard: which code is in force, and running it.

mod calls;
mod events;
mod generation;
mod lifecycle;
mod links;
mod reports;
mod requests;
mod state;
mod tasks;
mod version;

pub use self::calls::Site;
pub use self::generation::{Generation, PluginStatus};
pub use self::reports::{ParkedTask, PluginReport};
pub use self::state::Plugins;
pub use self::tasks::AsyncRun;
