//! Loading the chunks of a cell, and capturing what has changed in them.

mod blocks;
mod entities;
mod loading;

pub(crate) use self::entities::reads_entities_of;
pub use self::entities::{save_traveller, search_entities};
pub use self::loading::{SavedChunk, load_column};

use terrane_data::{BlockPos, ChunkPos};
use terrane_store::{Heap, Store};
use terrane_sync::Epoch;
use terrane_world::{CELL_CHUNKS, Cell, Player, Registries, Shard, chunk_slot};

use crate::custom::CustomRecords;
use crate::keys::Layer;
use crate::layers::{
    ChunkLayers, IndexEntry, LoadedCellCount, Part, Storages, WorldStorage, Writing,
};
use crate::player::save_player;

/// What the records of cells are read from and written with.
#[derive(Clone, Copy)]
pub struct CellStore<'a> {
    pub store: &'a Store,
    pub storages: &'a Storages,
    pub shard: &'a Shard,
    pub registries: &'a Registries,
    pub custom: &'a dyn CustomRecords,
}

/// Where the records of one loaded cell are, and what is yet to be deleted.
pub struct CellRecords {
    count: LoadedCellCount,
    /// These go by [`chunk_slot`](terrane_world::chunk_slot). A quarantined chunk has none.
    layers: [Option<ChunkLayers>; CELL_CHUNKS],
    /// Whether each chunk has a record of waiting ticks.
    has_ticks: [bool; CELL_CHUNKS],
    entities: entities::EntityRecords,
}

/// One capture of one cell.
struct Capture<'a> {
    heap: &'a mut Heap,
    writing: Writing,
    layers: &'a mut [Option<ChunkLayers>; CELL_CHUNKS],
}

impl CellRecords {
    pub fn new(count: LoadedCellCount) -> Self {
        Self {
            count,
            layers: [None; CELL_CHUNKS],
            has_ticks: [false; CELL_CHUNKS],
            entities: Default::default(),
        }
    }

    pub fn storage(&self) -> &WorldStorage {
        self.count.storage()
    }

    /// Writes what has changed in `epoch`.
    pub fn capture(
        &mut self,
        cell: &mut Cell,
        store: CellStore<'_>,
        epoch: Epoch,
        heap: &mut Heap,
    ) {
        let writing = self.storage().writing(epoch);
        let mut capture = Capture { heap, writing, layers: &mut self.layers };
        if capture.heap.wants_everything() {
            mark_all_unsaved(cell);
        }
        capture.blocks(cell, &mut self.has_ticks);
        capture.entities(cell, &mut self.entities, store, epoch);
        cell.players.visit_touched(|player| {
            capture_player(capture.heap, player);
            false
        });
    }
}

/// Writes the player if it has changed.
pub fn capture_player(heap: &mut Heap, player: &mut Player) {
    if player.state.take_change().is_some() || heap.wants_everything() {
        save_player(heap, player.handle.uuid, &player.handle.name, &player.state);
    }
}

impl Capture<'_> {
    /// The layer to write a part of a chunk in, and whether that is a new version of the part, which
    /// must then be written whole.
    #[inline]
    fn claim(&mut self, chunk: ChunkPos, part: Part) -> (Layer, bool) {
        let layers = self.layers[chunk_slot(chunk)]
            .as_mut()
            .expect("nothing changes in a quarantined chunk");
        let is_new = !self.writing.may_change(layers.of(part));
        if is_new {
            layers.set(part, self.writing.top);
        }
        let layer = layers.of(part);
        if is_new || self.heap.wants_everything() {
            self.writing.list(self.heap, IndexEntry { chunk, part, layer });
        }
        (layer, is_new)
    }
}

#[cold]
fn mark_all_unsaved(cell: &mut Cell) {
    for chunk in cell.terrain.chunks.iter_mut().flatten() {
        chunk.column.mark_unsaved();
    }
    let held: Vec<BlockPos> = cell.block_entities.iter().map(|(at, _)| at).collect();
    cell.block_entities.unsaved.extend(held);
    for data in cell.chunk_data.values_mut() {
        data.mark_unsaved();
    }
    for entity in cell.entities.values_mut() {
        entity.state.mark_unsaved();
    }
    cell.entities.touch_all();
    cell.players.touch_all();
}
