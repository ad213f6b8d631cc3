//! What lives in one loaded cell.

mod block_entities;
mod block_ticks;
mod contents;
mod history;
mod surroundings;
mod terrain;

pub use self::block_entities::{BlockData, BlockEntities, BlockEntity};
pub use self::block_ticks::{BlockTicks, BlockWork};
pub use self::contents::{BlockChange, Cell, Changes, Effect};
pub use self::history::{History, LONGEST_LAG};
pub use self::surroundings::Surroundings;
pub use self::terrain::{Chunk, Terrain};
