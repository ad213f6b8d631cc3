//! Places where somebody will appear, and the nearest at which they neither suffocate nor fall.
//!
//! They are all asked for first, and each is tried while its chunk is at hand. So only that chunk
//! counts, and the world is read once.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use terrane_data::{BlockPos, BlockState, ChunkPos, CollisionBox, MAX_Y, MIN_Y, Vec3};
use terrane_records::OuterTerrain;

/// A fall that does not hurt.
const SAFE_DROP: f64 = 3.0;
/// Positions are sums of floats, so a body may reach this far into what it touches.
const SLACK: f64 = 1e-4;

#[derive(Default)]
pub(crate) struct Probes {
    all: Vec<Probe>,
    by_chunk: FxHashMap<ChunkPos, Vec<ProbeId>>,
}

#[derive(Clone, Copy)]
pub(crate) struct ProbeId(usize);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Need {
    /// Room for a body.
    Room,
    /// That, and ground or water under it. If they are lacking, the nearest place in height.
    Ground,
    /// Likewise, but the highest place: the game lets players spawn on top of what is there.
    Surface,
    /// The lowest place from there up that has room, and under which a floor can be built.
    Platform,
}

struct Probe {
    at: Vec3,
    need: Need,
    found: OnceLock<Option<Vec3>>,
}

/// The blocks of one chunk, with air all around it.
struct Ground<F> {
    chunk: ChunkPos,
    block: F,
}

impl Probes {
    /// `at` must be in the world.
    pub(crate) fn add(&mut self, at: Vec3, need: Need) -> ProbeId {
        let id = ProbeId(self.all.len());
        self.all.push(Probe { at, need, found: OnceLock::new() });
        self.by_chunk.entry(at.chunk()).or_default().push(id);
        id
    }

    pub(crate) fn try_chunk(&self, chunk: ChunkPos, block: impl Fn(BlockPos) -> BlockState) {
        let ground = Ground { chunk, block };
        for &ProbeId(index) in self.by_chunk.get(&chunk).into_iter().flatten() {
            let Probe { at, need, ref found } = self.all[index];
            found.get_or_init(|| ground.footing(at, need));
        }
    }

    /// Tries those whose chunks were not imported.
    pub(crate) fn try_the_rest(&self, outer_terrain: &OuterTerrain) {
        let untried =
            self.by_chunk.par_iter().filter(|(_, ids)| self.all[ids[0].0].found.get().is_none());
        untried.for_each(|(&chunk, _)| self.try_chunk(chunk, outer_terrain.blocks(chunk)));
    }

    /// The place itself if it will do. `None` if nothing in its chunk will.
    pub(crate) fn footing(&self, ProbeId(index): ProbeId) -> Option<Vec3> {
        *self.all[index].found.get().expect("every probe has been tried")
    }
}

impl<F: Fn(BlockPos) -> BlockState> Ground<F> {
    fn footing(&self, at: Vec3, need: Need) -> Option<Vec3> {
        if need == Need::Platform {
            let heights = (at.y as i32).clamp(MIN_Y + 1, MAX_Y)..=MAX_Y + 1;
            return heights.map(|y| Vec3 { y: y.into(), ..at }).find(|&feet| self.has_room(feet));
        } else if self.has_room(at) && (need == Need::Room || self.is_held(at)) {
            return Some(at);
        }
        let wanted_y = if need == Need::Surface { f64::from(MAX_Y + 1) } else { at.y };
        let mut columns = Vec::from_iter((0..256).map(|it| self.chunk.block(it & 15, 0, it >> 4)));
        let distance = |column: &BlockPos| (column.center() - at).level().length_squared();
        columns.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        columns.into_iter().find_map(|column| {
            let tops = (MIN_Y..=MAX_Y).filter_map(|y| self.top_of(BlockPos { y, ..column }));
            let free = tops.filter(|&feet| self.has_room(feet) && self.is_held(feet));
            free.min_by(|a, b| (a.y - wanted_y).abs().total_cmp(&(b.y - wanted_y).abs()))
        })
    }

    /// Where feet would rest on this block, or swim above it.
    fn top_of(&self, at: BlockPos) -> Option<Vec3> {
        let state = self.get(at);
        let tops = state.collision_boxes().iter().map(|solid| solid.max[1]);
        let top = tops.chain(is_water(state).then_some(1.0)).max_by(f64::total_cmp)?;
        Some(at.bottom_center() + Vec3::new(0.0, top, 0.0))
    }

    fn has_room(&self, feet: Vec3) -> bool {
        let body = CollisionBox::of_body(feet, 0.6, 1.8).grown(-SLACK, -SLACK);
        !self.touches(body) && !body.blocks().any(|at| is_lava(self.get(at)))
    }

    fn is_held(&self, feet: Vec3) -> bool {
        let depth = SAFE_DROP + SLACK;
        let fall = CollisionBox::of_body(feet - Vec3::new(0.0, depth, 0.0), 0.6 - SLACK, depth);
        let floor = CollisionBox::of_body(feet - Vec3::new(0.0, SLACK, 0.0), 0.6 - SLACK, SLACK);
        let has = |wanted: fn(BlockState) -> bool| fall.blocks().any(|at| wanted(self.get(at)));
        self.touches(floor) || !has(is_lava) && (self.touches(fall) || has(is_water))
    }

    /// A fence reaches into the block above it.
    fn touches(&self, space: CollisionBox) -> bool {
        space.grown(0.0, 0.5).blocks().any(|at| {
            self.get(at).collision_boxes().iter().any(|it| it.moved(at.corner()).overlaps(&space))
        })
    }

    fn get(&self, at: BlockPos) -> BlockState {
        if at.chunk() == self.chunk { (self.block)(at) } else { BlockState::AIR }
    }
}

fn is_lava(state: BlockState) -> bool {
    state.has_fluid() && state.block().name() == "lava"
}

fn is_water(state: BlockState) -> bool {
    state.has_fluid() && !is_lava(state)
}
