//! How far down daylight falls undimmed.

use terrane_data::{BlockPos, Direction, LIGHT_BYTES, Optics};

use super::FULL;
use super::levels::{Array, Levels};
use crate::column::Column;

/// For the blocks at each `z << 4 | x`, the lowest [`Spot::y`](super::window::Spot) with full sky
/// light. All that is above has it too, so it is never written down block by block.
pub(super) struct Daylight {
    pub(super) floors: [u16; 256],
    lowest: u16,
    highest: u16,
}

impl Daylight {
    pub(super) fn new(column: &Column) -> Self {
        let floors = floors(column);
        let (lowest, highest) =
            floors.iter().fold((u16::MAX, 0), |(min, max), &it| (min.min(it), max.max(it)));
        Self { floors, lowest, highest }
    }

    /// The sky light of a section, given what has spread into its shade.
    pub(super) fn complete(&self, section: usize, shade: Option<Array>) -> Levels {
        let bottom = 16 * section as u16;
        if bottom >= self.highest {
            return Levels::Full;
        } else if bottom + 16 <= self.lowest {
            return shade.map_or(Levels::Dark, Levels::Mixed);
        }
        let mut array = shade.unwrap_or_else(|| Box::new([0; LIGHT_BYTES]));
        for (y, layer) in (bottom..).zip(array.as_chunks_mut::<128>().0) {
            if y >= self.highest {
                layer.fill(FULL << 4 | FULL);
            } else if y >= self.lowest {
                for (pair, &[even, odd]) in layer.iter_mut().zip(self.floors.as_chunks().0) {
                    *pair |= FULL * (u8::from(y >= odd) << 4 | u8::from(y >= even));
                }
            }
        }
        Levels::Mixed(array)
    }
}

fn floors(column: &Column) -> [u16; 256] {
    let mut floors = [0; 256];
    // For each z, a bit for each x at which the light is still falling.
    let mut falling = [u16::MAX; 16];
    for (index, section) in column.sections().iter().enumerate().rev() {
        if section.palette().iter().all(|state| state.optics() == Optics::CLEAR) {
            continue;
        }
        for row in (0..256).rev() {
            let (y, z) = (16 * (index + 1) + row / 16, row % 16);
            let mut left = falling[z];
            if left == 0 || section.row(row).is_some_and(|all| all.optics() == Optics::CLEAR) {
                continue;
            }
            while left != 0 {
                let x = left.trailing_zeros() as usize;
                left &= left - 1;
                let here = section.get(row << 4 | x).optics();
                let below = || {
                    let y = column.height().min_y - 16 + y as i32 - 1;
                    column.get(BlockPos::new(x as i32, y, z as i32)).optics()
                };
                floors[z << 4 | x] = if here == Optics::CLEAR {
                    continue;
                } else if here.opacity() > 0 || !Optics::CLEAR.passes_light(Direction::Down, here) {
                    y as u16 + 1
                } else if !here.passes_light(Direction::Down, below()) {
                    y as u16
                } else {
                    continue;
                };
                falling[z] &= !(1 << x);
            }
        }
        if falling == [0; 16] {
            break;
        }
    }
    floors
}
