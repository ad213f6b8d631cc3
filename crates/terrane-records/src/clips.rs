//! Clips: the blocks that a plugin has copied, loaded from a schematic, or replaced by an edit.
//!
//! A clip has a part for each chunk, under its id and that chunk. An edit writes the part in the step in
//! which it changes the chunk, so the parts also say how far it has got. The plugin's name for the clip
//! leads to the id only once the edit has ended.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use terrane_data::{BlockPos, BlockState, ChunkPos, WorldId};
use terrane_store::{Heap, Record, Registry, Store};
use terrane_world::{BlockBox, BlockVolume, Registries};

use crate::block_entity::BlockEntityV2;
use crate::error::{LoadError, unknown};

#[derive(Clone, Copy, Debug)]
pub struct Clip {
    pub id: u64,
    /// Where its blocks were. Those of a schematic were in no world.
    pub world: Option<WorldId>,
    pub area: BlockBox,
    /// The block that a paste puts at its position. It need not be in the area.
    pub origin: BlockPos,
}

/// Under the plugin's name, a zero byte and the clip's name.
#[derive(Serialize, Deserialize)]
struct ClipV1 {
    id: u64,
    world: Option<u32>,
    corners: [[i32; 3]; 2],
    origin: [i32; 3],
}

/// Under the clip's id, and the chunk's x and z, all big-endian.
#[derive(Serialize, Deserialize)]
pub struct ClipPartV1 {
    corners: [[i32; 3]; 2],
    /// Block states by name. `None` leaves a block as it is.
    palette: Vec<Option<String>>,
    /// An index into the palette, and how many blocks in a row have it. A part with none says nothing.
    runs: Vec<(u16, u32)>,
    held: Vec<([i32; 3], BlockEntityV2)>,
}

impl Record for ClipV1 {
    const NAME: &str = "terrane:clip";
    const VERSION: u16 = 1;
}

impl Record for ClipPartV1 {
    const NAME: &str = "terrane:clip_part";
    const VERSION: u16 = 1;
}

pub(crate) fn register(registry: &mut Registry) {
    registry.register::<ClipV1>().register::<ClipPartV1>();
}

impl Clip {
    /// It may wait for the disk, as may all that reads here.
    pub fn load(store: &Store, plugin: &str, name: &str) -> Result<Option<Self>, LoadError> {
        Ok(store.get(&name_key(plugin, name))?.map(|ClipV1 { id, world, corners, origin }| Self {
            id,
            world: world.map(WorldId),
            area: area_of(corners),
            origin: position_of(origin),
        }))
    }

    /// Gives it a name.
    pub fn save(self, heap: &mut Heap, plugin: &str, name: &str) {
        let Self { id, world, area, origin } = self;
        let record = ClipV1 {
            id,
            world: world.map(|it| it.0),
            corners: corners_of(area),
            origin: numbers_of(origin),
        };
        heap.put(&name_key(plugin, name), &record);
    }

    pub fn delete_name(heap: &mut Heap, plugin: &str, name: &str) {
        heap.delete::<ClipV1>(&name_key(plugin, name));
    }

    pub fn delete_parts(self, heap: &mut Heap) {
        for (chunk, _) in self.area.by_chunk() {
            heap.delete::<ClipPartV1>(&part_key(self.id, chunk));
        }
    }

    /// The chunks that have a part.
    pub fn chunks(self, store: &Store) -> Result<FxHashSet<ChunkPos>, LoadError> {
        let keys = FxHashSet::from_iter(store.keys::<ClipPartV1>(&self.id.to_be_bytes())?);
        let chunks = self.area.by_chunk().map(|(chunk, _)| chunk);
        Ok(chunks.filter(|&chunk| keys.contains(&part_key(self.id, chunk)[..])).collect())
    }

    /// What the clip has in `area`, once it is moved `by` so much.
    pub fn read(
        self,
        store: &Store,
        registries: &Registries,
        area: BlockBox,
        by: [i32; 3],
    ) -> Result<BlockVolume, LoadError> {
        let mut volume = BlockVolume::empty(area);
        for (chunk, _) in area.moved(by.map(|it| -it)).by_chunk() {
            if let Some(part) = store.get::<ClipPartV1>(&part_key(self.id, chunk))? {
                volume.take_from(&part.restore(registries)?, by);
            }
        }
        Ok(volume)
    }
}

impl ClipPartV1 {
    /// The volume lies within one chunk.
    pub fn of(volume: &BlockVolume) -> Self {
        let mut part = Self::only_done(volume.area);
        let mut indexes = FxHashMap::default();
        for run in volume.blocks.chunk_by(|a, b| a == b) {
            let index = *indexes.entry(run[0]).or_insert_with(|| {
                part.palette.push(run[0].map(|state| state.to_string()));
                part.palette.len() as u16 - 1
            });
            part.runs.push((index, run.len() as u32));
        }
        part.held.extend(
            volume.held.iter().map(|(at, held)| (numbers_of(*at), BlockEntityV2::of(held))),
        );
        part
    }

    /// One that only says that an edit has done this area.
    pub fn only_done(area: BlockBox) -> Self {
        Self { corners: corners_of(area), palette: Vec::new(), runs: Vec::new(), held: Vec::new() }
    }

    pub fn save(&self, heap: &mut Heap, clip: u64) {
        heap.put(&part_key(clip, position_of(self.corners[0]).chunk()), self);
    }

    fn restore(self, registries: &Registries) -> Result<BlockVolume, LoadError> {
        let parse =
            |name: &String| name.parse::<BlockState>().map_err(|_| unknown("the block", name));
        let palette = self.palette.iter().map(|it| it.as_ref().map(parse).transpose());
        let palette = palette.collect::<Result<Vec<_>, _>>()?;
        let mut volume = BlockVolume::empty(area_of(self.corners));
        let mut rest = &mut volume.blocks[..];
        for (index, count) in self.runs {
            let run = rest.split_off_mut(..count as usize).zip(palette.get(usize::from(index)));
            let (run, &state) = run.ok_or_else(|| unknown("a run of a clip", index))?;
            run.fill(state);
        }
        for (at, held) in self.held {
            volume.held.push((position_of(at), held.restore(registries)?));
        }
        Ok(volume)
    }
}

fn name_key(plugin: &str, name: &str) -> Vec<u8> {
    format!("{plugin}\0{name}").into_bytes()
}

fn part_key(clip: u64, chunk: ChunkPos) -> Vec<u8> {
    [&clip.to_be_bytes()[..], &chunk.x.to_be_bytes(), &chunk.z.to_be_bytes()].concat()
}

pub fn numbers_of(BlockPos { x, y, z }: BlockPos) -> [i32; 3] {
    [x, y, z]
}

pub fn position_of([x, y, z]: [i32; 3]) -> BlockPos {
    BlockPos::new(x, y, z)
}

pub fn corners_of(area: BlockBox) -> [[i32; 3]; 2] {
    [area.min, area.max].map(numbers_of)
}

pub fn area_of([a, b]: [[i32; 3]; 2]) -> BlockBox {
    BlockBox::between(position_of(a), position_of(b))
}
