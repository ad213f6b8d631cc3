//! The packets that show a cell's chunks, and keeping them and their light up to date.

mod chunk_packets;
mod edited;
mod encoding;
mod repack;
mod upkeep;

pub(crate) use self::chunk_packets::{ChunkPackets, DataPlace};
pub use self::edited::{EditedCells};
pub(crate) use self::edited::{EditMark, Reading};
pub(crate) use self::encoding::{block_data_packet, chunk_packet, light_packet};
pub use self::repack::{Repack, Repacked};
pub(crate) use self::repack::{Order};
pub use self::upkeep::{LightChange, NeighbourReadings, StaleChunks, TerrainView, quarantined_column};


