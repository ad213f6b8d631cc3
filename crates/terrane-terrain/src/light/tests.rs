//! The engine against a flood fill that skips nothing.

use std::collections::VecDeque;

use terrane_data::{
    BlockPos, BlockState, ChunkPos, DimensionType, Direction, MAX_Y, MIN_Y, Optics, WORLD_HEIGHT,
};

use super::Lighting;
use super::levels::Levels;
use super::window::{Area, Window};
use crate::column::Column;
use crate::generator::{Generator, GeneratorKind, block};
use crate::section::block_index;

const BOTTOM: i32 = MIN_Y - 16;
const HEIGHT: i32 = WORLD_HEIGHT + 32;

const BLOCKS: [&str; 18] = [
    "air",
    "air",
    "stone",
    "stone",
    "water",
    "lava",
    "glass",
    "oak_leaves",
    "oak_slab",
    "oak_slab[type=top]",
    "oak_slab[type=top,waterlogged=true]",
    "oak_stairs[facing=east]",
    "oak_stairs[facing=west,half=top]",
    "snow[layers=5]",
    "torch",
    "glowstone",
    "magma_block",
    "enchanting_table",
];

/// Whole chunks, from `corner` on.
struct Scene {
    corner: BlockPos,
    size: (i32, i32),
    columns: Vec<Column>,
}

impl Scene {
    fn random(area: Area, kind: GeneratorKind, random: &mut fastrand::Rng) -> Self {
        let (generator, chunks) = (Generator::new(kind, 1), Vec::from_iter(area.with_ring()));
        let corner = chunks[0].block(0, BOTTOM, 0);
        let beyond = chunks[chunks.len() - 1].block(15, 0, 15).offset(1, 0, 1);
        let size = (beyond.x - corner.x, beyond.z - corner.z);
        let columns = chunks.iter().map(|&chunk| generator.column(chunk)).collect();
        let mut scene = Self { corner, size, columns };
        let levels = [MIN_Y - 4, 54, MAX_Y - 12];
        for _ in 0..random.usize(10..70) {
            let from = BlockPos::new(
                corner.x + random.i32(0..size.0),
                levels[random.usize(..3)] + random.i32(0..20),
                corner.z + random.i32(0..size.1),
            );
            // Lone blocks, roofs, and lumps that may be of any blocks at all.
            let [x, y, z] = [[1, 1, 1], [40, 1, 40], [12, 12, 12]][random.usize(..3)]
                .map(|most| random.i32(1..=most));
            let (mixture, plain) = (random.u8(..6), block(BLOCKS[random.usize(..BLOCKS.len())]));
            for step in 0..x * y * z {
                let state = match mixture {
                    0 => BlockState::from_id(random.u16(..BlockState::COUNT as u16)).unwrap(),
                    1 => block(BLOCKS[random.usize(..BLOCKS.len())]),
                    _ => plain,
                };
                let at = from.offset(step % x, step / x / z, step / x % z);
                if (MIN_Y..=MAX_Y).contains(&at.y) && scene.index(at).is_some() {
                    let column = scene.column_index(at);
                    scene.columns[column].set(at, state);
                }
            }
        }
        scene
    }

    fn column_index(&self, at: BlockPos) -> usize {
        ((at.z - self.corner.z) / 16 * (self.size.0 / 16) + (at.x - self.corner.x) / 16) as usize
    }

    fn index(&self, at: BlockPos) -> Option<usize> {
        let (x, y, z) = (at.x - self.corner.x, at.y - BOTTOM, at.z - self.corner.z);
        let (width, depth) = self.size;
        let is_inside =
            (0..width).contains(&x) && (0..HEIGHT).contains(&y) && (0..depth).contains(&z);
        is_inside.then_some(((y * depth + z) * width + x) as usize)
    }

    fn optics(&self, at: BlockPos) -> Optics {
        self.columns[self.column_index(at)].get(at).optics()
    }

    fn blocks(&self) -> impl Iterator<Item = BlockPos> {
        let (width, depth) = self.size;
        (0..width * depth * HEIGHT)
            .map(move |at| self.corner.offset(at % width, at / width / depth, at / width % depth))
    }

    /// Relaxes every block until nothing changes.
    fn flood(&self, is_sky: bool) -> Vec<u8> {
        let source = |at: BlockPos| match is_sky {
            true => 15 * u8::from(at.y == BOTTOM + HEIGHT - 1),
            false => self.optics(at).emission(),
        };
        let mut levels = Vec::from_iter(self.blocks().map(source));
        let mut queue = VecDeque::from_iter(self.blocks().filter(|&at| source(at) > 0));
        while let Some(from) = queue.pop_front() {
            let level = levels[self.index(from).unwrap()];
            for direction in Direction::ALL {
                let to = from.neighbor(direction);
                let Some(index) = self.index(to).filter(|&it| levels[it] < level) else { continue };
                let falls = is_sky && level == 15 && direction == Direction::Down;
                let next = level.saturating_sub(self.optics(to).opacity().max((!falls).into()));
                if next > levels[index]
                    && self.optics(from).passes_light(direction, self.optics(to))
                {
                    levels[index] = next;
                    queue.push_back(to);
                }
            }
        }
        levels
    }
}

fn level(sections: &[Levels], at: BlockPos) -> u8 {
    let index = block_index(at.x, at.y, at.z);
    match &sections[(at.y - BOTTOM) as usize / 16] {
        Levels::Dark => 0,
        Levels::Full => 15,
        Levels::Mixed(array) => array[index / 2] >> (index % 2 * 4) & 15,
    }
}

#[test]
fn random_scenes_are_lit_as_a_plain_flood_fill_lights_them() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let first = ChunkPos::new(random.i32(-40..40), random.i32(-40..40));
        let last = ChunkPos::new(first.x + random.i32(0..2), first.z + random.i32(0..2));
        let area = Area::holding([first, last]).unwrap();
        let kind = [GeneratorKind::Hills, GeneratorKind::Flat, GeneratorKind::Void];
        let scene = Scene::random(area, kind[seed as usize % 3], &mut random);
        let (sky, block) = (scene.flood(true), scene.flood(false));

        let mut columns = scene.columns.iter().cloned();
        let window = Window::new(area, |_| columns.next().unwrap());
        let mut lighting = Lighting::new(&window, DimensionType::OVERWORLD);
        for (x, z) in (first.x..=last.x).flat_map(|x| (first.z..=last.z).map(move |z| (x, z))) {
            let chunk = ChunkPos::new(x, z);
            let light = lighting.take(chunk);
            for step in 0..256 * HEIGHT {
                let at = chunk.block(step % 16, BOTTOM + step / 256, step / 16 % 16);
                let index = scene.index(at).unwrap();
                let found = (level(&light.sky, at), level(&light.block, at));
                assert_eq!(found, (sky[index], block[index]), "seed {seed} at {at:?}");
            }
        }
    }
}
