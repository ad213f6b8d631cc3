//! One benchmark to a module.

pub mod backlog;
pub mod builders;
pub mod chunks;
pub mod codec;
pub mod console;
pub mod crowd;
pub mod edit;
pub mod empty;
mod groups;
pub mod growth;
pub mod idle;
pub mod import;
pub mod load;
pub mod plugins;
pub mod reshape;
pub mod rush;
pub mod saves;
pub mod scaling;
pub mod scoreboard;
pub mod sharing;
pub mod siege;
pub mod soak;
pub mod spread;
pub mod tasks;
pub mod timers;
mod wandering;
pub mod worlds;
