//! How copies of a world share its records.
//!
//! The key of every record of a chunk starts with a *layer*. A world writes into its top layer.
//! Copying it *pins* the layers that it has so far and gives it a new top, so neither world can
//! change what the copy starts from. An index lists, for each [`Part`] of each chunk, the layers in
//! which a world has written it. A world reads its own newest version, or else the newest that its
//! source had when it was copied.
//!
//! The first layer of a world that is no copy is not listed, so a world that has never been copied has
//! no index at all.
//!
//! Invariant: no record of a pinned layer changes, and none is deleted while some world can read it.

mod index;
mod saved;
mod storage;
mod table;

pub(crate) use self::index::{ChunkLayerV1, ChunkLayers, IndexEntry, Part, read_index};
pub(crate) use self::saved::WorldLayersV1;
pub(crate) use self::storage::Writing;
pub use self::storage::{LoadedCellCount, WorldStorage};
pub use self::table::{DueSweep, Storages};

use terrane_store::Registry;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .register::<ChunkLayerV1>()
        .register::<WorldLayersV1>()
        .register::<saved::LastLayerV1>();
}
