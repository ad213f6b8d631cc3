//! Terrain that nobody has changed.
//!
//! It is not saved but generated again at each load, so **a released generator's output is
//! frozen**; a test holds its checksum. Different terrain needs a new generator name.

mod cache;
mod end;
mod hills;
mod kind;
mod nether;
mod noise;

pub use self::cache::ColumnCache;
pub use self::kind::{GeneratorKind, UnknownGenerator};

use std::sync::Arc;

use terrane_data::{BlockPos, BlockState, ChunkPos, MIN_Y};

use self::end::End;
use self::hills::Hills;
use self::nether::Nether;
use crate::column::Column;
use crate::section::Section;

const PLATFORM_Y: i32 = 63;
const PLATFORM_RADIUS: i32 = 2;

/// Makes the chunks of one world. Cloning is cheap.
#[derive(Clone)]
pub struct Generator {
    kind: GeneratorKind,
    seed: i64,
    shape: Arc<Shape>,
}

enum Shape {
    /// Every chunk is this one.
    Uniform(Column),
    Hills(Hills),
    Nether(Nether),
    End(End),
}

impl Generator {
    pub fn new(kind: GeneratorKind, seed: i64) -> Self {
        let height = kind.dimension().height;
        let shape = match kind {
            GeneratorKind::Hills => Shape::Hills(Hills::new(seed)),
            GeneratorKind::Nether => Shape::Nether(Nether::new(seed)),
            GeneratorKind::End => Shape::End(End::new(seed)),
            GeneratorKind::Flat => {
                let layers = ["bedrock", "dirt", "dirt", "grass_block"].map(block);
                let layer = |index: usize| layers.get(index >> 8).copied().unwrap_or_default();
                let mut column = Column::filled(height, BlockState::AIR, "plains");
                column.sections_mut()[0] = Section::from_fn(layer);
                Shape::Uniform(column)
            }
            GeneratorKind::Void => {
                Shape::Uniform(Column::filled(height, BlockState::AIR, "the_void"))
            }
            GeneratorKind::Barrier => {
                Shape::Uniform(Column::filled(height, block("barrier"), "the_void"))
            }
        };
        Self { kind, seed, shape: Arc::new(shape) }
    }

    pub fn kind(&self) -> GeneratorKind {
        self.kind
    }

    pub fn seed(&self) -> i64 {
        self.seed
    }

    pub fn column(&self, chunk: ChunkPos) -> Column {
        let mut column = self.bare_column(chunk);
        if self.kind == GeneratorKind::Void {
            for at in platform_under(self.spawn()).filter(|at| at.chunk() == chunk) {
                column.set(at, block("stone"));
            }
        }
        column
    }

    /// The same without the void's platform.
    pub fn bare_column(&self, chunk: ChunkPos) -> Column {
        match &*self.shape {
            Shape::Uniform(column) => column.clone(),
            Shape::Hills(hills) => hills.column(chunk),
            Shape::Nether(nether) => nether.column(chunk),
            Shape::End(end) => end.column(chunk),
        }
    }

    /// A place to stand, on dry ground.
    pub fn spawn(&self) -> BlockPos {
        let height = self.kind.dimension().height;
        match (&*self.shape, self.kind) {
            (Shape::Hills(hills), _) => hills.spawn(),
            (Shape::Nether(nether), _) => nether.spawn(),
            (Shape::End(end), _) => end.spawn(),
            (_, GeneratorKind::Flat) => BlockPos::new(0, height.min_y + 4, 0),
            (_, GeneratorKind::Barrier) => BlockPos::new(0, height.max_y() + 1, 0),
            _ => BlockPos::new(0, PLATFORM_Y + 1, 0),
        }
    }

    pub fn sea_level(&self) -> i32 {
        match self.kind {
            GeneratorKind::Flat => MIN_Y + 1,
            GeneratorKind::Nether => nether::LAVA_LEVEL,
            GeneratorKind::End => 0,
            _ => hills::SEA_LEVEL,
        }
    }
}

/// The blocks of a small floor for somebody who stands at `spawn`.
pub fn platform_under(spawn: BlockPos) -> impl Iterator<Item = BlockPos> {
    let across = || -PLATFORM_RADIUS..=PLATFORM_RADIUS;
    across().flat_map(move |x| across().map(move |z| spawn.offset(x, -1, z)))
}

/// A block state that the code names.
pub fn block(state: &str) -> BlockState {
    state.parse().expect("the game has this block")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// Counts blocks by name, and sums their names and places into a checksum.
    fn sample(generator: &Generator) -> (BTreeMap<String, u32>, u32) {
        let (mut counts, mut checksum) = (BTreeMap::new(), flate2::Crc::new());
        let mut names = BTreeMap::new();
        for step in -12..12 {
            let far = if step % 4 == 0 { 140_000 * step } else { 0 };
            let column = generator.column(ChunkPos::new(step * 5 + far, step * 3 - far));
            for section in column.sections() {
                for state in (0..4096).map(|index| section.get(index)) {
                    checksum
                        .update(names.entry(state).or_insert_with(|| state.to_string()).as_bytes());
                }
                for (state, count) in section.census() {
                    *counts.entry(state.block().name().to_owned()).or_default() += u32::from(count);
                }
            }
        }
        (counts, checksum.sum())
    }

    #[test]
    fn released_generators_give_the_same_terrain_for_ever() {
        let sum = |kind, seed| sample(&Generator::new(kind, seed)).1;
        let sums = [
            sum(GeneratorKind::Hills, 1),
            sum(GeneratorKind::Hills, -7_000_000_001),
            sum(GeneratorKind::Flat, 1),
            sum(GeneratorKind::Void, 1),
        ];
        assert_eq!(sums, [2016403785, 434740941, 1519895981, 3671019959]);
    }

    #[test]
    fn barrier_is_solid_throughout() {
        let (counts, _) = sample(&Generator::new(GeneratorKind::Barrier, 1));
        assert_eq!(Vec::from_iter(counts.keys()), ["barrier"]);
    }

    #[test]
    fn hills_have_land_water_and_trees() {
        let (counts, _) = sample(&Generator::new(GeneratorKind::Hills, 1));
        for name in ["bedrock", "stone", "grass_block", "sand", "water", "oak_log", "oak_leaves"] {
            assert!(counts.get(name).is_some_and(|&count| count > 0), "no {name} in {counts:?}");
        }
    }

    #[test]
    fn the_spawn_point_is_on_dry_ground_under_open_sky() {
        let hills = (0..200).map(|seed| (GeneratorKind::Hills, seed));
        for (kind, seed) in hills.chain([(GeneratorKind::Flat, 0), (GeneratorKind::Void, 0)]) {
            let generator = Generator::new(kind, seed);
            let (spawn, ground) = (generator.spawn(), [block("grass_block"), block("stone")]);
            let column = generator.column(spawn.chunk());
            assert!(ground.contains(&column.get(spawn.offset(0, -1, 0))), "{kind} {seed}");
            assert!((0..20).all(|up| column.get(spawn.offset(0, up, 0)).is_air()), "{kind} {seed}");
        }
    }

    #[test]
    fn the_nether_and_the_end_give_the_same_terrain_for_ever() {
        let sums = [GeneratorKind::Nether, GeneratorKind::End]
            .map(|kind| sample(&Generator::new(kind, 1)).1);
        assert_eq!(sums, [1_511_146_183, 2_783_937_868]);
    }

    #[test]
    fn the_nether_has_lava_between_a_floor_and_a_roof() {
        let generator = Generator::new(GeneratorKind::Nether, 1);
        let (counts, _) = sample(&generator);
        for name in ["netherrack", "lava", "soul_sand", "glowstone"] {
            assert!(counts.get(name).is_some_and(|&count| count > 0), "no {name} in {counts:?}");
        }
        let column = generator.column(ChunkPos::new(3, 4));
        assert_eq!(column.height(), terrane_data::Height { min_y: 0, sections: 16 });
        assert_eq!([0, 127].map(|y| column.get(BlockPos::new(48, y, 64))), [block("bedrock"); 2]);
    }

    #[test]
    fn players_start_on_solid_ground_in_the_nether_and_the_end() {
        for kind in [GeneratorKind::Nether, GeneratorKind::End] {
            for seed in 0..100 {
                let generator = Generator::new(kind, seed);
                let spawn = generator.spawn();
                let column = generator.column(spawn.chunk());
                let ground = column.get(spawn.offset(0, -1, 0));
                assert!(
                    [block("netherrack"), block("end_stone")].contains(&ground),
                    "{kind} {seed}"
                );
                assert!(
                    (0..3).all(|up| column.get(spawn.offset(0, up, 0)).is_air()),
                    "{kind} {seed}"
                );
            }
        }
    }
}
