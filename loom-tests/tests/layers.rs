//! Copies of a world: the global tick makes one, or lets go of one, while a region saves a cell of the
//! source.

#![cfg(loom)]

use std::sync::{Arc, LazyLock};

use loom::thread::{Builder, JoinHandle};
use terrane_data::{BlockPos, BlockState, WorldId};
use terrane_records::{CellRecords, CellStore, CustomRecords, LoadError, Storages, load_column};
use terrane_scoreboard::Scoreboard;
use terrane_store::sim::SimDisk;
use terrane_store::{Heap, Options, Store};
use terrane_sync::{Epoch, Gate, GlobalOwner};
use terrane_terrain::{Generator, GeneratorKind};
use terrane_world::{
    BossBars, Cell, Chunk, Conditions, Custom, Registries, Shard, Terrain, WorldName, WorldSpec,
    cell_of,
};

const SOURCE: WorldId = WorldId::OVERWORLD;
const AT: BlockPos = BlockPos::new(0, 0, 0);
/// Encoding a chunk needs more than loom gives a thread.
const STACK_BYTES: usize = 1 << 18;

static REGISTRIES: LazyLock<Registries> = LazyLock::new(terrane_rules::registries);

struct Save {
    store: Store,
    storages: Storages,
    shard: Shard,
}

/// A cell of the source with one chunk.
struct LoadedCell {
    cell: Cell,
    records: CellRecords,
}

struct NoCustomTypes;

#[test]
fn a_copy_has_the_edits_of_a_cell_that_unloads_as_it_is_made() {
    model(|save| {
        let loaded = save.load_and_set("stone");
        let region = spawn(&save, |save| save.unload(loaded, Epoch(1)));
        let is_at_rest = save.storages.begin_copy(SOURCE).unwrap();
        let copy = if is_at_rest {
            let copy = save.storages.finish_copy();
            assert_eq!(save.block(copy), "stone");
            region.join().unwrap();
            copy
        } else {
            region.join().unwrap();
            save.storages.cut(Epoch(2));
            save.storages.finish_copy()
        };
        save.unload(save.load_and_set("dirt"), Epoch(2));
        assert_eq!([copy, SOURCE].map(|world| save.block(world)), ["stone", "dirt"]);
    });
}

#[test]
fn a_capture_that_comes_after_the_cut_is_still_part_of_the_copy() {
    model(|save| {
        let loaded = save.load_and_set("stone");
        assert!(!save.storages.begin_copy(SOURCE).unwrap());
        let region = spawn(&save, |save| save.unload(loaded, Epoch(1)));
        save.storages.cut(Epoch(2));
        region.join().unwrap();
        assert_eq!(save.block(save.storages.finish_copy()), "stone");
    });
}

#[test]
fn a_source_that_is_saved_as_one_of_its_copies_goes_changes_nothing_that_the_other_reads() {
    model(|save| {
        let [kept, removed] = ["stone", "glass"].map(|block| {
            save.unload(save.load_and_set(block), Epoch(1));
            assert!(save.storages.begin_copy(SOURCE).unwrap());
            save.storages.finish_copy()
        });
        save.storages.remove(removed, Epoch(1));
        for sweep in save.storages.due_sweeps(Epoch(1), Epoch(2)) {
            save.storages.finish_sweep(&sweep);
        }
        let loaded = save.load_and_set("dirt");
        let region = spawn(&save, |save| save.unload(loaded, Epoch(2)));
        save.storages.due_sweeps(Epoch(1), Epoch(2));
        region.join().unwrap();
        assert!(save.storages.get(removed).is_none());
        assert_eq!([kept, SOURCE].map(|world| save.block(world)), ["stone", "dirt"]);
    });
}

impl Save {
    fn new() -> Self {
        let mut options = Options::default();
        options.parallel = false;
        options.background_compaction = false;
        let store =
            Store::open_on(Arc::new(SimDisk::default()), terrane_records::registry(), options)
                .unwrap();
        let owner = GlobalOwner::new();
        let world = WorldSpec {
            id: SOURCE,
            name: WorldName::first(),
            generator: Generator::new(GeneratorKind::Void, 0),
            is_temporary: false,
            conditions: Conditions::new(AT, 0, 0),
        };
        let shard = Shard::new(
            &owner,
            Scoreboard::new(&owner, Arc::new(Gate::new())),
            vec![world],
            BossBars::default(),
        );
        Self { storages: Storages::load(&store, &[SOURCE].into()).unwrap(), store, shard }
    }

    fn cell_store(&self) -> CellStore<'_> {
        CellStore {
            store: &self.store,
            storages: &self.storages,
            shard: &self.shard,
            registries: &REGISTRIES,
            custom: &NoCustomTypes,
        }
    }

    fn load_and_set(&self, block: &str) -> LoadedCell {
        let world = self.shard.first_world();
        let mut records = CellRecords::new(self.storages.get(SOURCE).unwrap().count_cell());
        let saved = records.load_chunk(self.cell_store(), &world, AT.chunk()).unwrap();
        let mut chunk =
            Chunk::new(AT.chunk(), world.generator.bare_column(AT.chunk()), &REGISTRIES.blocks);
        chunk.column.edit().set(AT, block.parse::<BlockState>().unwrap());
        let mut terrain = Terrain::new(Default::default());
        terrain.chunks[0] = Some(chunk);
        let mut cell = Cell::new(cell_of(SOURCE, AT.chunk()), world, terrain);
        records.add_chunk(&mut cell, saved);
        LoadedCell { cell, records }
    }

    fn unload(&self, mut loaded: LoadedCell, epoch: Epoch) {
        self.store.depart(epoch, |heap| {
            loaded.records.capture(&mut loaded.cell, self.cell_store(), epoch, heap)
        });
    }

    fn block(&self, world: WorldId) -> &'static str {
        let height = self.shard.first_world().dimension.height;
        let column =
            load_column(&self.store, &self.storages.get(world).unwrap(), AT.chunk(), height);
        column.unwrap().map_or("air", |column| column.get(AT).block().name())
    }
}

impl CustomRecords for NoCustomTypes {
    fn load(&self, _: &Store, _: &str, _: &[u8]) -> Result<Option<Custom>, LoadError> {
        Ok(None)
    }

    fn save(&self, _: &mut Heap, _: &mut Custom, _: &[u8], _: bool) {}

    fn delete(&self, _: &mut Heap, _: &str, _: &[u8]) {}
}

fn model(body: fn(Arc<Save>)) {
    LazyLock::force(&REGISTRIES);
    loom_tests::model(move || {
        let main =
            Builder::new().stack_size(STACK_BYTES).spawn(move || body(Arc::new(Save::new())));
        main.unwrap().join().unwrap();
    });
}

fn spawn(save: &Arc<Save>, work: impl FnOnce(&Save) + Send + 'static) -> JoinHandle<()> {
    let save = save.clone();
    Builder::new().stack_size(STACK_BYTES).spawn(move || work(&save)).unwrap()
}
