//! Dimension types, which give a world its height, its sky and its light.

use crate::{MIN_Y, SECTION_COUNT};

/// Blocks in a section.
pub const SECTION_BLOCKS: usize = 4096;

/// Biomes in a section: one for every 4×4×4 blocks.
pub const SECTION_BIOMES: usize = 64;

/// Bytes of light for a section: four bits a block, with the even index in the low bits.
pub const LIGHT_BYTES: usize = SECTION_BLOCKS / 2;

/// What worlds of one kind have in common. Clients take their looks from the entry of this name in
/// the `dimension_type` registry.
#[derive(Debug, PartialEq)]
pub struct DimensionType {
    /// Its name, with the namespace.
    pub name: &'static str,
    /// Where its blocks are.
    pub height: Height,
    /// Whether light comes from the sky.
    pub has_skylight: bool,
    /// Whether rain and thunder come and go.
    pub has_weather: bool,
    /// Whether a bed sets a player's spawn point.
    pub has_working_beds: bool,
    /// How many blocks of the overworld one block stands for, along x and z.
    pub coordinate_scale: f64,
    /// The entry of the `world_clock` registry by which clients move its sky.
    pub clock: &'static str,
}

/// The range of y in which a world has blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Height {
    /// The lowest block's y, which is a multiple of 16.
    pub min_y: i32,
    /// How many sections of 16 blocks a chunk has.
    pub sections: usize,
}

impl DimensionType {
    /// The type of the first world, as a rule.
    pub const OVERWORLD: &Self = &Self {
        name: "minecraft:overworld",
        height: Height { min_y: MIN_Y, sections: SECTION_COUNT },
        has_skylight: true,
        has_weather: true,
        has_working_beds: true,
        coordinate_scale: 1.0,
        clock: "minecraft:overworld",
    };

    /// The Nether's type.
    pub const NETHER: &Self = &Self {
        name: "minecraft:the_nether",
        height: Height { min_y: 0, sections: 16 },
        has_skylight: false,
        has_weather: false,
        has_working_beds: false,
        coordinate_scale: 8.0,
        clock: "minecraft:overworld",
    };

    /// The End's type.
    pub const END: &Self = &Self {
        name: "minecraft:the_end",
        height: Height { min_y: 0, sections: 16 },
        has_skylight: true,
        has_weather: false,
        has_working_beds: false,
        coordinate_scale: 1.0,
        clock: "minecraft:the_end",
    };
}

impl Height {
    /// The highest block's y.
    #[inline]
    pub const fn max_y(self) -> i32 {
        self.min_y + 16 * self.sections as i32 - 1
    }

    /// Whether blocks can be at this y.
    #[inline]
    pub const fn contains(self, y: i32) -> bool {
        self.min_y <= y && y <= self.max_y()
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;
    use crate::registry;

    #[derive(Deserialize)]
    struct Entry {
        min_y: i32,
        height: usize,
        has_skylight: bool,
        coordinate_scale: f64,
    }

    #[test]
    fn each_type_agrees_with_what_clients_are_told() {
        for own in [DimensionType::OVERWORLD, DimensionType::NETHER, DimensionType::END] {
            let id = registry::id_of("dimension_type", own.name).unwrap();
            let bytes = registry::entries("dimension_type")[id as usize].nbt();
            let told: Entry =
                fastnbt::from_bytes_with_opts(bytes, fastnbt::DeOpts::network_nbt()).unwrap();
            assert_eq!(own.height, Height { min_y: told.min_y, sections: told.height / 16 });
            assert_eq!(own.has_skylight, told.has_skylight);
            assert_eq!(own.coordinate_scale, told.coordinate_scale);
            assert!(registry::id_of("world_clock", own.clock).is_some());
        }
    }
}
