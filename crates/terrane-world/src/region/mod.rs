//! What a rule works on: the cells that its thread owns, the tables of behaviour, and whoever listens.

mod block_behaviour;
mod block_updates;
mod bystanders;
mod cell_tick;
mod context;
mod event_detail;
mod events;
mod extent;
mod nearby;
mod registries;

pub use self::block_behaviour::{BlockBehaviour, BlockTable, Click};
pub use self::bystanders::{Bystander, Bystanders, FURTHEST_SIGHT};
pub use self::cell_tick::CellTick;
pub use self::context::{Cells, PlaceError, Region};
pub use self::event_detail::{ClickedSlot, Detail, InventoryClick, ServerEntry};
pub use self::events::{Audience, Event, EventKind, Listener};
pub use self::extent::{Extent, HOOK_REACH, Leftovers};
pub use self::nearby::{EntityPlace, Nearby};
pub use self::registries::{CreatureType, Goal, Intent, ReadBlockData, Registries};
