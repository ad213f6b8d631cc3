//! A callback's context. It is the only way from a plugin to the world, and it refuses whatever the
//! thread that runs the callback does not own.
//!
//! Nothing that it does raises an event there and then, so callbacks never nest. What would, such as
//! a teleport, follows as a step of its own.

mod atomic;
mod context;
mod entities;
mod items;
mod names;
mod requests;
mod scheduling;
mod starting;
mod storage;
mod text;

pub use self::context::{Scope, ScopeKind};
pub use self::entities::Body;
pub use self::items::{ChestMenu, ItemHolder, plugin_slot};
pub(crate) use self::scheduling::TaskChange;
pub use self::storage::DataOwner;
pub(crate) use self::text::{check_text, make_sendable};

type Result<T> = std::result::Result<T, crate::Refusal>;
