//! The blocks around a body, and how far it can move among them.

use std::time::Duration;

use terrane_data::{BlockPos, BlockState, Collision, CollisionBox, Vec3, WorldId};
use terrane_regions::{Bounds, CellPos};

use super::terrain::Terrain;
use crate::grid::{cell_of, is_in_world};

const CUBE: &[CollisionBox] = &[CollisionBox { min: [0.0; 3], max: [1.0; 3] }];

/// The blocks of one cell and its eight neighbours, read-only.
pub struct Surroundings<'a> {
    corner: CellPos,
    cells: [Option<&'a Terrain>; 9],
    /// The cells that may be read, if other threads have the rest.
    owned: Option<Bounds>,
}

impl<'a> Surroundings<'a> {
    pub fn new(center: CellPos, terrain: impl Fn(CellPos) -> Option<&'a Terrain>) -> Self {
        let corner = center.offset(-1, -1);
        let cell = |at: usize| terrain(corner.offset(at as i32 % 3, at as i32 / 3));
        Self { corner, cells: std::array::from_fn(cell), owned: None }
    }

    /// The same for a step that has only the `owned` cells. Reading a block of another panics.
    pub(crate) fn within(
        center: CellPos,
        owned: Bounds,
        terrain: impl Fn(CellPos) -> Option<&'a Terrain>,
    ) -> Self {
        let all = Self::new(center, |pos| if owned.contains(pos) { terrain(pos) } else { None });
        Self { owned: Some(owned), ..all }
    }

    /// Differs if any block does, and from that of any other surroundings.
    pub fn revision(&self) -> u64 {
        self.cells.iter().flatten().fold(0, |sum, terrain| sum.wrapping_add(terrain.revision))
    }

    /// The block that holds a point. What is not loaded is air.
    pub fn block_at(&self, point: Vec3) -> BlockState {
        self.block(point.block()).unwrap_or_default()
    }

    /// Whether a mob may go from one place to the other, whose chunk must be loaded and whole.
    #[inline]
    pub fn admits(&self, from: Vec3, to: Vec3) -> bool {
        let chunk = |at: Vec3| (BlockPos::floor(at.x) >> 4, BlockPos::floor(at.z) >> 4);
        is_in_world(to) && (chunk(from) == chunk(to) || self.block(to.block()).is_some())
    }

    /// How far a body could sink, up to `most`.
    pub fn drop_below(&self, mut body: CollisionBox, most: f64) -> f64 {
        -self.slide::<1>(&mut body, -most)
    }

    /// What share of a short `way` a point covers before it meets a block, if it does.
    pub fn first_solid(&self, from: Vec3, way: Vec3) -> Option<f64> {
        let mut passed = CollisionBox::between(from, from + way);
        passed.min[1] -= 0.5;
        let boxes = passed
            .blocks()
            .flat_map(|at| self.boxes(at).iter().map(move |it| it.moved(at.corner())));
        boxes.filter_map(|solid| solid.entered_at(from, way)).min_by(f64::total_cmp)
    }

    /// When any block last changed, on the engine's clock.
    pub fn last_change(&self) -> Option<Duration> {
        self.cells.iter().flatten().filter_map(|terrain| terrain.history.last_change).max()
    }

    /// The states that a block has left since a recent time.
    pub fn former_states(&self, at: BlockPos, since: Duration) -> impl Iterator<Item = BlockState> {
        self.terrain(at).into_iter().flat_map(move |terrain| terrain.history.states(at, since))
    }

    #[inline]
    pub fn block(&self, at: BlockPos) -> Option<BlockState> {
        self.terrain(at)?.block(at)
    }

    #[inline]
    fn terrain(&self, at: BlockPos) -> Option<&'a Terrain> {
        let cell = cell_of(WorldId(self.corner.world), at.chunk());
        let (x, z) = ((cell.x - self.corner.x) as usize, (cell.z - self.corner.z) as usize);
        if x >= 3 || z >= 3 {
            return None;
        }
        let terrain = self.cells[z * 3 + x];
        assert!(
            terrain.is_some() || self.owned.is_none_or(|owned| owned.contains(cell)),
            "a step has read a block beyond its patch"
        );
        terrain
    }

    /// What is not loaded is solid, so a mob never leaves its region by walking.
    #[inline]
    fn boxes(&self, at: BlockPos) -> &'static [CollisionBox] {
        match self.block(at).map(|state| (state, state.collision())) {
            Some((_, Collision::Empty)) => &[],
            Some((state, Collision::Other)) => state.collision_boxes(),
            Some((_, Collision::Full)) | None => CUBE,
        }
    }

    /// Moves `body` up to `distance` along `AXIS` and returns how far it got.
    #[inline]
    pub fn slide<const AXIS: usize>(&self, body: &mut CollisionBox, distance: f64) -> f64 {
        body.slide::<AXIS>(distance, |at| self.boxes(at))
    }
}
