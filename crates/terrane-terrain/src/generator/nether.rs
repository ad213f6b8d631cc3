//! The `nether` generator: one cavern between a rolling floor and a rolling ceiling.

use terrane_data::{BlockPos, BlockState, ChunkPos, DimensionType};

use super::block;
use super::noise::Noise;
use crate::column::Column;
use crate::section::Section;

/// The y just above the lava.
pub(super) const LAVA_LEVEL: i32 = 32;
const ROOF_Y: i32 = 127;

pub(super) struct Nether {
    floor: Noise,
    ceiling: Noise,
    patches: Noise,
    empty: Column,
    bedrock: BlockState,
    netherrack: BlockState,
    soul_sand: BlockState,
    glowstone: BlockState,
    lava: BlockState,
}

/// The cavern at one x and z.
struct Shaft {
    /// The y of the floor's highest block, and of the ceiling's lowest.
    floor: i32,
    ceiling: i32,
    has_soul_sand: bool,
    has_glowstone: bool,
}

impl Nether {
    pub(super) fn new(seed: i64) -> Self {
        Self {
            floor: Noise::new(seed, 11, 0.008, 3),
            ceiling: Noise::new(seed, 12, 0.02, 2),
            patches: Noise::new(seed, 13, 0.05, 1),
            empty: Column::filled(DimensionType::NETHER.height, BlockState::AIR, "nether_wastes"),
            bedrock: block("bedrock"),
            netherrack: block("netherrack"),
            soul_sand: block("soul_sand"),
            glowstone: block("glowstone"),
            lava: block("lava"),
        }
    }

    pub(super) fn column(&self, chunk: ChunkPos) -> Column {
        let corner = chunk.block(0, 0, 0);
        let shafts: [Shaft; 256] = std::array::from_fn(|at| {
            self.shaft(corner.x + at as i32 % 16, corner.z + at as i32 / 16)
        });
        let mut column = self.empty.clone();
        for (bottom, section) in (0..ROOF_Y).step_by(16).zip(column.sections_mut()) {
            *section = Section::from_fn(|index| {
                self.layer(bottom + (index >> 8) as i32, &shafts[index & 255])
            });
        }
        column
    }

    /// The first bare netherrack above the lava, going east from the origin.
    pub(super) fn spawn(&self) -> BlockPos {
        for x in (0..30_000).step_by(3) {
            let shaft = self.shaft(x, 0);
            if shaft.floor > LAVA_LEVEL + 1 && !shaft.has_soul_sand {
                return BlockPos::new(x, shaft.floor + 1, 0);
            }
        }
        BlockPos::new(0, LAVA_LEVEL, 0)
    }

    fn shaft(&self, x: i32, z: i32) -> Shaft {
        let patch = self.patches.at(x, z);
        Shaft {
            floor: 38 + (self.floor.at(x, z) * 22.0).floor() as i32,
            ceiling: 100 + (self.ceiling.at(x, z) * 16.0).floor() as i32,
            has_soul_sand: patch < -0.6,
            has_glowstone: patch > 0.85,
        }
    }

    fn layer(&self, y: i32, shaft: &Shaft) -> BlockState {
        if y == 0 || y == ROOF_Y {
            self.bedrock
        } else if y == shaft.floor && shaft.has_soul_sand {
            self.soul_sand
        } else if y == shaft.ceiling && shaft.has_glowstone {
            self.glowstone
        } else if y <= shaft.floor || y >= shaft.ceiling {
            self.netherrack
        } else if y < LAVA_LEVEL {
            self.lava
        } else {
            BlockState::AIR
        }
    }
}
