//! Terrain that nobody has changed.
//!
//! It is not saved but generated again at each load, so **a released generator's output is
//! frozen**; a test holds its checksum. Different terrain needs a new generator name.

use std::fmt;
use std::str::FromStr;

use terrane_data::{Biome, BlockPos, BlockState, ChunkPos, MAX_Y, MIN_Y, SECTION_COUNT};

use super::column::{Biomes, Column};
use super::hills::{self, Hills};
use super::recent::Recent;
use super::section::Section;

/// A kind of terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GeneratorKind {
    /// Rolling land with lakes and trees, from a seed.
    Hills,
    /// Bedrock at y=-64, dirt, and grass at y=-61.
    Flat,
    /// Nothing but a small stone platform under the spawn point.
    Void,
    /// Barrier blocks from the bottom to the top, which keep everything inside imported terrain.
    Barrier,
}

pub(crate) enum Generator {
    Hills(Box<Hills>, Recent),
    Flat(Column),
    Void(Column),
    Barrier(Column),
}

const PLATFORM_Y: i32 = 63;
const PLATFORM_RADIUS: i32 = 2;

impl GeneratorKind {
    const NAMES: [(Self, &str); 4] = [
        (Self::Hills, "hills"),
        (Self::Flat, "flat"),
        (Self::Void, "void"),
        (Self::Barrier, "barrier"),
    ];
}

impl FromStr for GeneratorKind {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::NAMES.iter().find(|(_, known)| *known == name);
        found.map(|(kind, _)| *kind).ok_or("expected \"hills\", \"flat\", \"void\" or \"barrier\"")
    }
}

impl fmt::Display for GeneratorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize].1)
    }
}

impl Generator {
    pub(crate) fn new(kind: GeneratorKind, seed: i64) -> Self {
        match kind {
            GeneratorKind::Hills => Self::Hills(Box::new(Hills::new(seed)), Recent::new()),
            GeneratorKind::Flat => {
                let layers = ["bedrock", "dirt", "dirt", "grass_block"].map(block);
                let mut column = empty_column("plains");
                let layer = |index: usize| layers.get(index >> 8).copied().unwrap_or_default();
                column.sections[0] = Section::from_fn(layer);
                Self::Flat(column)
            }
            GeneratorKind::Void => Self::Void(empty_column("the_void")),
            GeneratorKind::Barrier => {
                let mut column = empty_column("the_void");
                column.sections.fill(Section::Uniform(block("barrier")));
                Self::Barrier(column)
            }
        }
    }

    pub(crate) fn column(&self, chunk: ChunkPos) -> Column {
        let mut column = self.bare_column(chunk);
        if matches!(self, Self::Void(_)) {
            let platform = platform_under(self.spawn()).filter(|at| at.chunk() == chunk);
            platform.for_each(|at| column.set(at, block("stone")));
        }
        column
    }

    /// Without the void's platform.
    pub(crate) fn bare_column(&self, chunk: ChunkPos) -> Column {
        match self {
            Self::Hills(hills, recent) => recent.get_or(chunk, || hills.column(chunk)),
            Self::Flat(column) | Self::Void(column) | Self::Barrier(column) => column.clone(),
        }
    }

    /// A place to stand, on dry ground and under open sky.
    pub(crate) fn spawn(&self) -> BlockPos {
        match self {
            Self::Hills(hills, _) => hills.spawn(),
            Self::Flat(_) => BlockPos::new(0, MIN_Y + 4, 0),
            Self::Void(_) => BlockPos::new(0, PLATFORM_Y + 1, 0),
            Self::Barrier(_) => BlockPos::new(0, MAX_Y + 1, 0),
        }
    }

    pub(crate) fn sea_level(&self) -> i32 {
        if matches!(self, Self::Flat(_)) { MIN_Y + 1 } else { hills::SEA_LEVEL }
    }
}

/// The blocks of a small floor for somebody who stands at `spawn`.
pub(crate) fn platform_under(spawn: BlockPos) -> impl Iterator<Item = BlockPos> {
    let across = || -PLATFORM_RADIUS..=PLATFORM_RADIUS;
    across().flat_map(move |x| across().map(move |z| spawn.offset(x, -1, z)))
}

pub(crate) fn block(state: &str) -> BlockState {
    state.parse().expect("generators use blocks that exist")
}

pub(super) fn empty_column(biome: &str) -> Column {
    let biome = Biome::from_name(biome).expect("generators use biomes that exist");
    Column { sections: [Section::AIR; SECTION_COUNT], biomes: Biomes::One(biome) }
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
            for section in &column.sections {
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
}
