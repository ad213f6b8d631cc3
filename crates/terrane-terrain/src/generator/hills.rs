//! The `hills` generator. Its output is frozen.

use terrane_data::{BlockPos, BlockState, ChunkPos, DimensionType, MIN_Y};

use super::block;
use super::noise::{Noise, scramble};
use crate::column::Column;
use crate::section::Section;

/// The y just above the water.
pub(super) const SEA_LEVEL: i32 = 63;
const SOIL_DEPTH: i32 = 3;
/// The map is cut into squares of this size, each with at most one tree.
const TREE_PLOT: i32 = 8;
const CROWN_RADIUS: i32 = 2;

pub(super) struct Hills {
    seed: u64,
    relief: Noise,
    woods: Noise,
    /// Bedrock under stone, shared by every chunk.
    bottom: Column,
    stone: BlockState,
    dirt: BlockState,
    grass: BlockState,
    sand: BlockState,
    water: BlockState,
    log: BlockState,
    leaves: BlockState,
}

struct Tree {
    foot: BlockPos,
    height: i32,
}

impl Hills {
    pub(super) fn new(seed: i64) -> Self {
        let (bedrock, stone) = (block("bedrock"), block("stone"));
        let mut bottom = Column::filled(DimensionType::OVERWORLD.height, BlockState::AIR, "plains");
        bottom.sections_mut()[0] =
            Section::from_fn(|index| if index < 256 { bedrock } else { stone });
        Self {
            seed: seed as u64,
            relief: Noise::new(seed, 1, 0.003, 4),
            woods: Noise::new(seed, 2, 0.006, 1),
            bottom,
            stone,
            dirt: block("dirt"),
            grass: block("grass_block"),
            sand: block("sand"),
            water: block("water"),
            log: block("oak_log"),
            leaves: block("oak_leaves[persistent=true]"),
        }
    }

    pub(super) fn column(&self, chunk: ChunkPos) -> Column {
        let corner = chunk.block(0, 0, 0);
        let ground: [i32; 256] = std::array::from_fn(|at| {
            self.ground(corner.x + at as i32 % 16, corner.z + at as i32 / 16)
        });
        let lowest =
            self.bottom.section_index(ground.iter().fold(i32::MAX, |a, &b| a.min(b)) - SOIL_DEPTH);
        let highest =
            self.bottom.section_index(ground.iter().fold(SEA_LEVEL - 1, |a, &b| a.max(b)));
        let mut column = self.bottom.clone();
        column.sections_mut()[1..lowest].fill(Section::Uniform(self.stone));
        for section in lowest..=highest {
            let base = MIN_Y + 16 * section as i32;
            let block = |index: usize| self.layer(base + (index >> 8) as i32, ground[index & 255]);
            column.sections_mut()[section] = Section::from_fn(block);
        }
        for tree in self.trees_reaching(corner, corner.offset(15, 0, 15)) {
            self.grow(&tree, chunk, &mut column);
        }
        column
    }

    /// The first grassy, treeless place in ever wider rings about the origin.
    pub(super) fn spawn(&self) -> BlockPos {
        let directions = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
        let places =
            (0..10_000).flat_map(|ring| directions.map(|(x, z)| (3 * ring * x, 3 * ring * z)));
        let mut places = places.map(|(x, z)| BlockPos::new(x, self.ground(x, z) + 1, z));
        let is_clear =
            |&at: &BlockPos| at.y > SEA_LEVEL + 1 && self.trees_reaching(at, at).next().is_none();
        places.find(is_clear).unwrap_or(BlockPos::new(0, SEA_LEVEL, 0))
    }

    /// The y of the highest block of land.
    fn ground(&self, x: i32, z: i32) -> i32 {
        67 + (self.relief.at(x, z) * 26.0).floor() as i32
    }

    fn layer(&self, y: i32, ground: i32) -> BlockState {
        match ground - y {
            ..0 if y < SEA_LEVEL => self.water,
            ..0 => BlockState::AIR,
            0..=SOIL_DEPTH if ground <= SEA_LEVEL => self.sand,
            0 => self.grass,
            1..=SOIL_DEPTH => self.dirt,
            _ => self.stone,
        }
    }

    /// The trees whose crowns reach into this rectangle, in an order that neighbours agree on.
    fn trees_reaching(&self, min: BlockPos, max: BlockPos) -> impl Iterator<Item = Tree> {
        let (min, max) = (
            min.offset(-CROWN_RADIUS, 0, -CROWN_RADIUS),
            max.offset(CROWN_RADIUS, 0, CROWN_RADIUS),
        );
        let plots = |from: i32, to: i32| from.div_euclid(TREE_PLOT)..=to.div_euclid(TREE_PLOT);
        let plots = plots(min.x, max.x).flat_map(move |x| plots(min.z, max.z).map(move |z| (x, z)));
        plots.filter_map(|(x, z)| self.tree_of_plot(x, z)).filter(move |Tree { foot, .. }| {
            (min.x..=max.x).contains(&foot.x) && (min.z..=max.z).contains(&foot.z)
        })
    }

    fn tree_of_plot(&self, plot_x: i32, plot_z: i32) -> Option<Tree> {
        let place = u64::from(plot_x as u32) << 32 | u64::from(plot_z as u32);
        let [dx, dz, tall, luck, ..] = scramble(scramble(self.seed) ^ place).to_le_bytes();
        let x = plot_x * TREE_PLOT + i32::from(dx) % (TREE_PLOT - 2);
        let z = plot_z * TREE_PLOT + i32::from(dz) % (TREE_PLOT - 2);
        let chance = 0.25 + 0.6 * self.woods.at(x, z);
        let ground = (f32::from(luck) < 256.0 * chance).then(|| self.ground(x, z))?;
        let foot = BlockPos::new(x, ground + 1, z);
        (ground > SEA_LEVEL).then_some(Tree { foot, height: 4 + i32::from(tall) % 3 })
    }

    fn grow(&self, tree: &Tree, chunk: ChunkPos, column: &mut Column) {
        for up in 0..=tree.height {
            let radius = match tree.height - up {
                0 | 1 => 1,
                2 | 3 => CROWN_RADIUS,
                _ => 0,
            };
            for (x, z) in (-radius..=radius).flat_map(|x| (-radius..=radius).map(move |z| (x, z))) {
                let at = tree.foot.offset(x, up, z);
                let is_corner = x.abs() == radius && z.abs() == radius;
                if at.chunk() != chunk {
                    continue;
                } else if (x, z) == (0, 0) && up < tree.height {
                    column.set(at, self.log);
                } else if !is_corner && column.get(at).is_air() {
                    column.set(at, self.leaves);
                }
            }
        }
    }
}
