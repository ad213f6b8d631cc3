//! Reading or generating a cell, on the background pool.

use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use terrane_data::{ChunkPos, WorldId};
use terrane_records as records;
use terrane_records::{CellRecords, LoadedCellCount, WorldStorage};
use terrane_regions::{CellPos, Load, Urgency};
use terrane_sync::SharedLock;
use terrane_terrain::Column;
use terrane_view::{CellView, NeighbourReadings, TerrainView, quarantined_column};
use terrane_world::{Cell, Chunk, Terrain, World, chunks_of};

use super::cell::LoadedCell;
use super::slot::CellSlot;
use super::state::Game;
use crate::profile::in_world;

/// The cells that are wanted, until a thread begins to read them.
#[derive(Default)]
pub(crate) struct Loads(Arc<SharedLock<Wanted>>);

#[derive(Default)]
struct Wanted {
    cells: FxHashMap<CellPos, CellLoad>,
    /// Those that have no job yet, because saving must catch up first.
    held: Vec<CellPos>,
}

/// From now on the cell counts as loaded, so its world stays.
struct CellLoad {
    load: Load<Game>,
    world: Arc<World>,
    count: LoadedCellCount,
    urgency: Urgency,
    since: Duration,
}

impl Loads {
    /// How many cells wait, and how long the first has.
    pub(crate) fn waiting(&self, now: Duration) -> Option<(usize, Duration)> {
        let cells = &self.0.lock().cells;
        Some((cells.len(), now.saturating_sub(cells.values().map(|it| it.since).min()?)))
    }
}

impl Game {
    pub(super) fn queue_load(&self, load: Load<Self>) {
        let (cell, urgency) = (load.cell(), load.urgency());
        let id = WorldId(cell.world);
        let found = self.shard.world_even_if_removed(id).zip(self.storages.get(id));
        let (world, storage) = found.expect("whoever loads a cell has checked its world");
        let since = self.settings.clock.now();
        let load = CellLoad { load, world, count: storage.count_cell(), urgency, since };
        let mut wanted = self.loads.0.lock();
        wanted.cells.insert(cell, load);
        if !self.is_behind_on_saving() {
            drop(wanted);
            return self.spawn_load(cell, urgency);
        }
        if wanted.held.is_empty() {
            tracing::warn!("Too much is unsaved: no login or chunk loads until a save succeeds");
        }
        wanted.held.push(cell);
    }

    /// The cell gets a second job, further ahead. Whichever comes first loads it.
    pub(super) fn requeue_load(&self, cell: CellPos, urgency: Urgency) {
        let mut wanted = self.loads.0.lock();
        let Some(load) = wanted.cells.get_mut(&cell) else { return };
        load.urgency = urgency;
        drop(wanted);
        if !self.is_behind_on_saving() {
            self.spawn_load(cell, urgency);
        }
    }

    pub(crate) fn resume_held_loads(&self) {
        if self.is_behind_on_saving() {
            return;
        }
        let held = std::mem::take(&mut self.loads.0.lock().held);
        for cell in held {
            let urgency = self.loads.0.lock().cells.get(&cell).map(|load| load.urgency);
            if let Some(urgency) = urgency {
                self.spawn_load(cell, urgency);
            }
        }
    }

    fn spawn_load(&self, cell: CellPos, urgency: Urgency) {
        let wanted = Arc::downgrade(&self.loads.0);
        self.background.spawn(urgency, move || {
            let load = wanted.upgrade().and_then(|wanted| wanted.lock().cells.remove(&cell));
            let Some(CellLoad { load, world, count, .. }) = load else { return };
            let Some(engine) = load.engine() else { return };
            let loaded = engine.simulation().read_cell(cell, world, CellRecords::new(count));
            // It takes its tasks when its first owner answers this.
            engine.mailer().knock(cell);
            load.finish(CellSlot::new(loaded));
        });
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
        let all_tasks = self.plugins.tasks.clone();
        LoadedCell { cell, view, records, connections: Vec::new(), all_tasks }
    }
}
