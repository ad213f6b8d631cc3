//! Objectives, teams and scores that every thread can use. It knows no packet, command or save.
//!
//! This crate is internal to Terrane and makes no stability promise. `docs/scoreboard.md` says
//! which context may do what.
//!
//! ```
//! use terrane_scoreboard::{Criterion, Scoreboard};
//! use terrane_sync::{Gate, GlobalOwner};
//!
//! let owner = GlobalOwner::new();
//! let (token, board) = (owner.claim().unwrap(), Scoreboard::new(&owner, Gate::new().into()));
//! board.add_objective(&token, "coins", Criterion::Dummy, None).unwrap();
//! std::thread::scope(|scope| {
//!     scope.spawn(|| board.add("Alex", "coins", 5).unwrap());
//! });
//! assert_eq!(board.get("Alex", "coins"), Ok(Some(5)));
//! ```
//!
//! Only the global tick can change the structure:
//!
//! ```compile_fail,E0277
//! use terrane_scoreboard::{Criterion, Scoreboard};
//! use terrane_sync::{Gate, GlobalOwner};
//!
//! let owner = GlobalOwner::new();
//! let (token, board) = (owner.claim().unwrap(), Scoreboard::new(&owner, Gate::new().into()));
//! std::thread::scope(|scope| {
//!     scope.spawn(|| board.add_objective(&token, "coins", Criterion::Dummy, None).unwrap());
//! });
//! ```

mod board;
mod copies;
mod criterion;
mod error;
mod feed;
mod index;
mod many;
mod membership;
mod objective;
mod operation;
mod page;
mod save;
mod scores;
mod shard;
mod slot;
mod structure;
mod team;
mod transaction;

pub use board::{MAX_NAME_BYTES, Scoreboard};
pub use criterion::{Criterion, CustomStatistic, Statistic};
pub use error::{Error, RestoreError, Result};
pub use feed::{Change, LEADING_ROWS, MAX_HOLDERS_PER_CHANGE, MAX_SENT_ENTITIES};
pub use many::{MAX_MIXED_MODULO_PAIRS, Operands};
pub use membership::{MemberPage, Membership};
pub use objective::{NumberFormat, Objective, ObjectiveOptions, RenderType};
pub use operation::Operation;
pub use page::PageNumber;
pub use save::{Contents, Delta, Header};
pub use scores::{Holder, Score};
pub use shard::{PageKey, ScorePage};
pub use slot::DisplaySlot;
pub use structure::{Id, Structure};
pub use team::{CollisionRule, Team, TeamOptions, Visibility};
pub use transaction::{Action, Step};

/// The name of an objective, a team or a holder.
pub type Name = std::sync::Arc<str>;
