//! The `end` generator: an island around the origin, a gulf, and scattered islands beyond it.

use std::ops::Range;

use terrane_data::{BlockPos, BlockState, ChunkPos, DimensionType};

use super::block;
use super::noise::Noise;
use crate::column::Column;
use crate::section::Section;

const MAIN_ISLAND_RADIUS: f32 = 110.0;
const GULF_RADIUS: f32 = 1000.0;
/// The y of the islands' rims.
const RIM_Y: i32 = 58;

pub(super) struct End {
    outline: Noise,
    empty: Column,
    end_stone: BlockState,
}

impl End {
    pub(super) fn new(seed: i64) -> Self {
        Self {
            outline: Noise::new(seed, 21, 0.01, 2),
            empty: Column::filled(DimensionType::END.height, BlockState::AIR, "the_end"),
            end_stone: block("end_stone"),
        }
    }

    pub(super) fn column(&self, chunk: ChunkPos) -> Column {
        let corner = chunk.block(0, 0, 0);
        let land: [Range<i32>; 256] = std::array::from_fn(|at| {
            self.land(corner.x + at as i32 % 16, corner.z + at as i32 / 16)
        });
        let mut column = self.empty.clone();
        if land.iter().all(Range::is_empty) {
            return column;
        }
        for (bottom, section) in (0..RIM_Y + 16).step_by(16).zip(column.sections_mut()) {
            *section = Section::from_fn(|index| {
                let is_land = land[index & 255].contains(&(bottom + (index >> 8) as i32));
                if is_land { self.end_stone } else { BlockState::AIR }
            });
        }
        column
    }

    pub(super) fn spawn(&self) -> BlockPos {
        BlockPos::new(0, self.land(0, 0).end, 0)
    }

    /// The ys that have end stone. An island is a lens, thickest where it is furthest from its rim.
    fn land(&self, x: i32, z: i32) -> Range<i32> {
        let outline = self.outline.at(x, z);
        let distance = (x as f32 * x as f32 + z as f32 * z as f32).sqrt();
        let inland = if distance < GULF_RADIUS {
            1.0 - distance / MAIN_ISLAND_RADIUS + 0.15 * outline
        } else {
            outline - 0.35
        };
        if inland <= 0.0 {
            return 0..0;
        }
        RIM_Y - (inland * 40.0) as i32..RIM_Y + 1 + (inland * 6.0) as i32
    }
}
