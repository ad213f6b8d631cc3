//! Spreading one kind of light through a window.
//!
//! Every step costs one level, so taking the brightest blocks first settles each block once. The
//! work goes with the number of blocks that are lit but not under open sky.

use terrane_data::{ChunkPos, Direction, LIGHT_BYTES, Optics, SECTION_BLOCKS};

use super::FULL;
use super::daylight::Daylight;
use super::levels::{Array, Levels};
use super::window::{Spot, Window};

const SIDEWAYS: [Direction; 4] =
    [Direction::North, Direction::South, Direction::West, Direction::East];

pub(super) struct Flood<'a> {
    window: &'a Window,
    /// For each column. Empty for block light.
    daylight: Vec<Daylight>,
    /// For each column and section, unless nothing has spread into it.
    arrays: Vec<Option<Array>>,
    /// For each level, the blocks that have yet to pass it on.
    fronts: [Vec<(Spot, Optics)>; FULL as usize + 1],
}

impl<'a> Flood<'a> {
    pub(super) fn from_sky(window: &'a Window) -> Self {
        let mut flood = Self::new(window, window.columns.iter().map(Daylight::new).collect());
        for column in 0..window.columns.len() {
            let corner = window.spot(column, 0, 0);
            for (at, y) in (0..=u8::MAX).zip(flood.daylight[column].floors) {
                let floor = Spot { x: corner.x | at & 15, z: corner.z | at >> 4, y };
                if window.matters(floor, FULL) {
                    flood.leak_daylight(floor);
                }
            }
        }
        flood.spread()
    }

    pub(super) fn from_blocks(window: &'a Window) -> Self {
        let mut flood = Self::new(window, Vec::new());
        for (index, column) in window.columns.iter().enumerate() {
            for (light_section, section) in (1..).zip(column.sections()) {
                if section.palette().iter().all(|state| state.optics().emission() == 0) {
                    continue;
                }
                for block in 0..SECTION_BLOCKS {
                    let optics = section.get(block).optics();
                    if optics.emission() == 0 {
                        continue;
                    }
                    let spot = window.spot(index, light_section, block);
                    if window.matters(spot, optics.emission()) {
                        flood.set(spot, optics, optics.emission());
                    }
                }
            }
        }
        flood.spread()
    }

    pub(super) fn take(&mut self, chunk: ChunkPos) -> Vec<Levels> {
        let column = self.window.index_of(chunk);
        let sections = self.window.light_sections;
        let arrays = self.arrays[column * sections..][..sections].iter_mut().enumerate();
        let levels = arrays.map(|(section, array)| match self.daylight.get(column) {
            Some(daylight) => daylight.complete(section, array.take()),
            None => array.take().map_or(Levels::Dark, Levels::Mixed),
        });
        levels.collect()
    }

    fn new(window: &'a Window, daylight: Vec<Daylight>) -> Self {
        let arrays = vec![None; window.columns.len() * window.light_sections];
        Self { window, daylight, arrays, fronts: Default::default() }
    }

    /// Lights the shade that is below and beside the shaft of daylight that ends at `floor`.
    fn leak_daylight(&mut self, floor: Spot) {
        self.pass(floor, self.window.optics(floor), Direction::Down, FULL - 1);
        for direction in SIDEWAYS {
            let Some(beside) = self.window.step(floor, direction) else { continue };
            for y in floor.y..self.floor_at(beside) {
                let from = Spot { y, ..floor };
                self.pass(from, self.window.optics(from), direction, FULL - 1);
            }
        }
    }

    fn spread(mut self) -> Self {
        for level in (2..=FULL).rev() {
            for (from, optics) in std::mem::take(&mut self.fronts[usize::from(level)]) {
                for direction in Direction::ALL {
                    self.pass(from, optics, direction, level - 1);
                }
            }
        }
        self
    }

    /// Raises the next block to `level`, if light gets there.
    #[inline(always)]
    fn pass(&mut self, from: Spot, optics: Optics, direction: Direction, level: u8) {
        let Some(to) = self.window.step(from, direction) else { return };
        if to.y < self.floor_at(to) && self.get(to) < level && self.window.matters(to, level) {
            let next = self.window.optics(to);
            if optics.passes_light(direction, next) {
                self.set(to, next, level);
            }
        }
    }

    #[inline]
    fn floor_at(&self, spot: Spot) -> u16 {
        let daylight = self.daylight.get(self.window.index_at(spot));
        daylight.map_or(u16::MAX, |daylight| daylight.floors[spot.block() & 255])
    }

    #[inline]
    fn get(&self, spot: Spot) -> u8 {
        let (array, block) = (&self.arrays[self.window.section_at(spot)], spot.block());
        array.as_ref().map_or(0, |array| array[block / 2] >> (block % 2 * 4) & FULL)
    }

    #[inline]
    fn set(&mut self, spot: Spot, optics: Optics, level: u8) {
        let array = &mut self.arrays[self.window.section_at(spot)];
        let pair = &mut array.get_or_insert_with(|| Box::new([0; LIGHT_BYTES]))[spot.block() / 2];
        let shift = spot.block() % 2 * 4;
        *pair = *pair & !(FULL << shift) | level << shift;
        self.fronts[usize::from(level)].push((spot, optics));
    }
}
