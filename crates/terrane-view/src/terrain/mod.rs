//! The packets that show a cell's chunks, and keeping them and their light up to date.

mod chunk_packets;
mod edited;
mod encoding;
mod repack;
mod upkeep;

pub(crate) use self::chunk_packets::DataPlace;
pub use self::edited::EditedCells;
pub(crate) use self::encoding::block_data_packet;
pub use self::repack::{Repack, Repacked};
pub use self::upkeep::{
    LightChange, NeighbourReadings, StaleChunks, TerrainView, quarantined_column,
};
