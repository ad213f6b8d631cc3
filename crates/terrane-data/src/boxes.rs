//! The geometry of boxes whose sides follow the axes.

use crate::{BlockPos, CollisionBox, Vec3};

/// Boxes that overlap by less than this only touch.
const SLACK: f64 = 1e-7;

impl CollisionBox {
    /// The box of a body whose feet are at `at`.
    #[inline]
    pub fn of_body(at: Vec3, width: f64, height: f64) -> Self {
        let reach = width / 2.0;
        Self {
            min: [at.x - reach, at.y, at.z - reach],
            max: [at.x + reach, at.y + height, at.z + reach],
        }
    }

    /// The whole cube of a block.
    pub fn of_block(at: BlockPos) -> Self {
        Self::of_body(at.bottom_center(), 1.0, 1.0)
    }

    /// The least box that holds both points.
    pub fn between(a: Vec3, b: Vec3) -> Self {
        Self {
            min: [a.x.min(b.x), a.y.min(b.y), a.z.min(b.z)],
            max: [a.x.max(b.x), a.y.max(b.y), a.z.max(b.z)],
        }
    }

    /// The least box that holds both boxes.
    #[inline]
    #[must_use]
    pub fn including(self, other: Self) -> Self {
        Self {
            min: std::array::from_fn(|axis| self.min[axis].min(other.min[axis])),
            max: std::array::from_fn(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    /// Larger by `across` on each of the four sides, and by `up` at the top and the bottom.
    #[inline]
    #[must_use]
    pub fn grown(self, across: f64, up: f64) -> Self {
        let by = [across, up, across];
        Self {
            min: std::array::from_fn(|axis| self.min[axis] - by[axis]),
            max: std::array::from_fn(|axis| self.max[axis] + by[axis]),
        }
    }

    /// The same box, this far away.
    #[inline]
    #[must_use]
    pub fn moved(self, by: Vec3) -> Self {
        let shift = |[x, y, z]: [f64; 3]| [x + by.x, y + by.y, z + by.z];
        Self { min: shift(self.min), max: shift(self.max) }
    }

    /// Whether the two share more than a surface.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] < other.max[axis] && other.min[axis] < self.max[axis])
    }

    /// How far `point` is from the nearest point of the box.
    pub fn distance_to(&self, Vec3 { x, y, z }: Vec3) -> f64 {
        let gap = |axis: usize, at: f64| (self.min[axis] - at).max(at - self.max[axis]).max(0.0);
        Vec3::new(gap(0, x), gap(1, y), gap(2, z)).length()
    }

    /// What share of `way`, from 0 to 1, a point that starts at `from` covers before it is inside.
    pub fn entered_at(&self, from: Vec3, way: Vec3) -> Option<f64> {
        let (mut enters, mut leaves) = (0_f64, 1_f64);
        for (axis, (at, by)) in
            [(from.x, way.x), (from.y, way.y), (from.z, way.z)].into_iter().enumerate()
        {
            if by != 0.0 {
                let (a, b) = ((self.min[axis] - at) / by, (self.max[axis] - at) / by);
                (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
            } else if at < self.min[axis] || at > self.max[axis] {
                return None;
            }
        }
        (enters <= leaves).then_some(enters)
    }

    /// The least and greatest of the blocks that it reaches into.
    pub fn corners(&self) -> [BlockPos; 2] {
        [self.min, self.max].map(|[x, y, z]| Vec3::new(x, y, z).block())
    }

    /// Every block that it reaches into.
    pub fn blocks(&self) -> impl Iterator<Item = BlockPos> + use<> {
        let [from, to] = self.corners();
        let columns = (from.z..=to.z).flat_map(move |z| (from.x..=to.x).map(move |x| (x, z)));
        columns.flat_map(move |(x, z)| (from.y..=to.y).map(move |y| BlockPos::new(x, y, z)))
    }

    /// Moves the box up to `distance` along `AXIS`, and returns how far it got. `solids` gives the
    /// boxes of a block, relative to its corner. Those that the box is already inside do not hold
    /// it, so a body that is built over can walk out.
    #[inline]
    pub fn slide<'a, const AXIS: usize>(
        &mut self,
        mut distance: f64,
        solids: impl Fn(BlockPos) -> &'a [Self],
    ) -> f64 {
        if distance == 0.0 {
            return 0.0;
        }
        let (mut from, mut to) = (self.min.map(|at| at + SLACK), self.max.map(|at| at - SLACK));
        if distance > 0.0 {
            (from[AXIS], to[AXIS]) = (self.max[AXIS], self.max[AXIS] + distance);
        } else {
            (from[AXIS], to[AXIS]) = (self.min[AXIS] + distance, self.min[AXIS]);
        }
        // Fences and walls reach half a block above their own.
        from[1] -= 0.5 - 2.0 * SLACK;
        let (from, to) = (from.map(BlockPos::floor), to.map(BlockPos::floor));
        for y in from[1]..to[1] + 1 {
            for z in from[2]..to[2] + 1 {
                for x in from[0]..to[0] + 1 {
                    for solid in solids(BlockPos::new(x, y, z)) {
                        distance = self.clip::<AXIS>(solid, [x, y, z].map(f64::from), distance);
                    }
                }
            }
        }
        self.min[AXIS] += distance;
        self.max[AXIS] += distance;
        distance
    }

    /// Shortens `distance` so that the box stops at `solid`, which is relative to `corner`.
    #[inline]
    fn clip<const AXIS: usize>(&self, solid: &Self, corner: [f64; 3], distance: f64) -> f64 {
        let gap_before = |axis: usize| corner[axis] + solid.min[axis] - self.max[axis];
        let gap_after = |axis: usize| self.min[axis] - corner[axis] - solid.max[axis];
        let misses = |axis| axis != AXIS && (gap_before(axis) > -SLACK || gap_after(axis) > -SLACK);
        if misses(0) || misses(1) || misses(2) {
            distance
        } else if distance > 0.0 && gap_before(AXIS) > -SLACK {
            distance.min(gap_before(AXIS).max(0.0))
        } else if distance < 0.0 && gap_after(AXIS) > -SLACK {
            distance.max(-gap_after(AXIS).max(0.0))
        } else {
            distance
        }
    }
}

impl BlockPos {
    /// The block coordinate that holds `value`. It is quicker than `f64::floor`, which is a library
    /// call on the baseline x86-64 target.
    #[inline]
    pub fn floor(value: f64) -> i32 {
        let whole = value as i32;
        whole.saturating_sub(i32::from(f64::from(whole) > value))
    }
}
