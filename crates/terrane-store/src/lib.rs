//! Internal to Terrane, with no stability promise: the save on disk.
//!
//! The store knows no game. It maps a [`Record`] type and a key to a value, and changes that map
//! one whole instant at a time. Tick threads encode into a [`Heap`], the save coordinator calls
//! [`Store::commit`], and background threads load. `docs/saves.md` describes the files.

mod bulk;
mod changes;
mod codec;
mod commit;
mod compaction;
mod coordinator;
mod disk;
mod error;
mod folder;
mod heap;
mod load;
mod manifest;
mod options;
mod os;
mod overdue;
mod pending;
mod record;
mod recovery;
mod registry;
mod retention;
mod rewrite;
mod room;
mod segment;
#[cfg(feature = "sim")]
pub mod sim;
mod store;
pub mod tools;
mod upkeep;

pub use bulk::Encoded;
pub use coordinator::{Coordinator, SaveError, SaveReport, SaveStatus, Saves, SettleRequests};
pub use disk::{Disk, FileState, FolderLock, Map, NewFile, StoredFile};
pub use error::{Error, Result};
pub use heap::{Heap, SaveKind};
pub use options::Options;
pub use overdue::SaveOverdue;
pub use record::{DecodeError, Record, Stored};
pub use recovery::FallBack;
pub use registry::Registry;
pub use retention::Retention;
pub use rewrite::Rewrite;
pub use store::{CommitStats, Store, Summary};
