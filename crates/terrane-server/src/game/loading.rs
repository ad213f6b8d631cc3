//! Reading or generating a cell, on the background pool.

use std::sync::Arc;

use terrane_data::{ChunkPos, WorldId};
use terrane_records as records;
use terrane_records::{CellRecords, LoadedCellCount, WorldStorage};
use terrane_regions::{CellPos, Load};
use terrane_terrain::Column;
use terrane_view::{CellView, NeighbourReadings, TerrainView, quarantined_column};
use terrane_world::{Cell, Chunk, Terrain, World, chunks_of};

use super::cell::LoadedCell;
use super::slot::CellSlot;
use super::state::Game;
use crate::profile::in_world;

/// A cell that is wanted. From now on it counts as loaded, so its world stays.
pub(crate) struct CellLoad {
    load: Load<Game>,
    world: Arc<World>,
    count: LoadedCellCount,
}

impl CellLoad {
    pub(super) fn new(game: &Game, load: Load<Game>) -> Self {
        let id = WorldId(load.cell().world);
        let found = game.shard.world_even_if_removed(id).zip(game.storages.get(id));
        let (world, storage) = found.expect("whoever loads a cell has checked its world");
        Self { load, world, count: storage.count_cell() }
    }
}

impl Game {
    pub(super) fn start_load(&self, wanted: CellLoad) {
        if self.is_behind_on_saving() {
            let mut held = self.held_loads.lock();
            if held.is_empty() {
                tracing::warn!(
                    "Too much is unsaved: no login or chunk loads until a save succeeds"
                );
            }
            return held.push(wanted);
        }
        self.background.spawn(move || {
            let CellLoad { load, world, count } = wanted;
            let Some(engine) = load.engine() else { return };
            let game = engine.simulation();
            let pos = load.cell();
            load.finish(CellSlot::new(game.read_cell(pos, world, CellRecords::new(count))));
            game.newly_loaded.lock().insert(pos);
            game.plugins.ring();
        });
    }

    pub(crate) fn resume_held_loads(&self) {
        if !self.is_behind_on_saving() {
            let held = std::mem::take(&mut *self.held_loads.lock());
            for load in held {
                self.start_load(load);
            }
        }
    }

    /// The blocks of a chunk as it would load now, to light those beside it. It waits for the disk.
    pub(super) fn stored_column(
        &self,
        world: &World,
        storage: &WorldStorage,
        chunk: ChunkPos,
    ) -> Column {
        match records::load_column(&self.store, storage, chunk, world.dimension.height) {
            Ok(Some(column)) => column,
            Ok(None) => self.columns.column(&world.generator, chunk),
            Err(_) => quarantined_column(world.dimension),
        }
    }

    fn read_cell(&self, pos: CellPos, world: Arc<World>, mut records: CellRecords) -> LoadedCell {
        let readings = NeighbourReadings::take(&self.edited_cells, pos);
        let mut saved = Vec::new();
        let chunks =
            chunks_of(pos).map(|pos| match records.load_chunk(self.cell_store(), &world, pos) {
                Ok(mut chunk) => {
                    let column = chunk
                        .column
                        .take()
                        .unwrap_or_else(|| self.columns.column(&world.generator, pos));
                    saved.push(chunk);
                    Some(Chunk::new(pos, column, &self.settings.registries.blocks))
                }
                Err(error) => {
                    let ChunkPos { x, z } = pos;
                    tracing::error!(
                        "Chunk {x}, {z}{} is quarantined and left as it is on disk: {error}",
                        in_world(&self.shard, world.id)
                    );
                    None
                }
            });
        let mut cell = Cell::new(pos, world.clone(), Terrain::new(chunks));
        for chunk in saved {
            records.add_chunk(&mut cell, chunk);
        }
        let framing = self.settings.framing;
        let terrain = TerrainView::new(&cell, readings, framing, |chunk| {
            self.stored_column(&world, records.storage(), chunk)
        });
        let view = CellView::new(&mut cell, terrain, framing);
        let may_have_early_mail = cell.entities.values().any(|entity| entity.inbox.is_some());
        LoadedCell { cell, view, records, connections: Vec::new(), may_have_early_mail }
    }
}
