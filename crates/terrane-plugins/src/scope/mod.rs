//! A callback's context. It is the only way from a plugin to the world, and it refuses whatever the
//! thread that runs the callback does not own.
//!
//! Nothing that it does to the world raises an event there and then, so no rule is in mid-change under a
//! second callback. What would, such as a teleport, follows as a step of its own. Callbacks nest only
//! where a plugin asks for another by name: see `calling`.

mod atomic;
mod calling;
mod clients;
mod context;
mod editing;
mod entities;
mod items;
mod names;
mod options;
mod players;
mod requests;
mod scheduling;
mod starting;
mod storage;
mod text;

pub use self::calling::guarded_action;
pub use self::context::{Scope, ScopeKind};
pub use self::editing::{Edit, check_area};
pub use self::entities::Body;
pub use self::items::{ChestMenu, ItemHolder, plugin_slot};
pub use self::names::check_own_name;
pub(crate) use self::names::find_name;
pub use self::options::{options_data, read_options};
pub(crate) use self::scheduling::TaskChange;
pub use self::storage::DataOwner;
pub(crate) use self::text::{check_text, make_sendable};

type Result<T> = std::result::Result<T, crate::Refusal>;
