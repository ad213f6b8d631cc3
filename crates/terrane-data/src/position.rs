//! Coordinates and directions. X points east, y up and z south.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use serde::{Deserialize, Serialize};

use crate::properties::Axis;

/// The lowest block's y in the overworld.
pub const MIN_Y: i32 = -64;
/// Blocks from the bottom of the overworld to its top.
pub const WORLD_HEIGHT: i32 = 384;
/// The highest block's y in the overworld.
pub const MAX_Y: i32 = MIN_Y + WORLD_HEIGHT - 1;
/// Sections of 16×16×16 blocks in a chunk of the overworld.
pub const SECTION_COUNT: usize = WORLD_HEIGHT as usize / 16;

/// A block's coordinates.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[allow(missing_docs)]
pub struct BlockPos {
    pub x: i32,
    pub y: i32,
    pub z: i32,
}

impl BlockPos {
    /// The block at these coordinates.
    #[inline]
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self { x, y, z }
    }

    /// The chunk that holds this block.
    #[inline]
    pub const fn chunk(self) -> ChunkPos {
        ChunkPos::new(self.x >> 4, self.z >> 4)
    }

    /// The block this far away. Saturates, since coordinates can come from users.
    #[inline]
    pub const fn offset(self, x: i32, y: i32, z: i32) -> Self {
        Self::new(self.x.saturating_add(x), self.y.saturating_add(y), self.z.saturating_add(z))
    }

    /// The block that touches this face.
    #[inline]
    pub const fn neighbor(self, face: Direction) -> Self {
        let (x, y, z) = face.offset();
        self.offset(x, y, z)
    }

    /// Whether y is from [`MIN_Y`] to [`MAX_Y`].
    #[inline]
    pub const fn is_within_height(self) -> bool {
        MIN_Y <= self.y && self.y <= MAX_Y
    }

    /// The corner with the least coordinates.
    #[inline]
    pub const fn corner(self) -> Vec3 {
        Vec3::new(self.x as f64, self.y as f64, self.z as f64)
    }

    /// The middle of the block.
    #[inline]
    pub fn center(self) -> Vec3 {
        self.corner() + Vec3::new(0.5, 0.5, 0.5)
    }

    /// Where an entity in this block stands.
    #[inline]
    pub fn bottom_center(self) -> Vec3 {
        self.corner() + Vec3::new(0.5, 0.0, 0.5)
    }
}

/// The coordinates of a column of 16×16 blocks.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[allow(missing_docs)]
pub struct ChunkPos {
    pub x: i32,
    pub z: i32,
}

impl ChunkPos {
    /// The chunk at these coordinates.
    #[inline]
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// The block at `x` and `z` (0 to 15) within this chunk, at the world's `y`.
    #[inline]
    pub const fn block(self, x: i32, y: i32, z: i32) -> BlockPos {
        BlockPos::new((self.x << 4) + x, y, (self.z << 4) + z)
    }

    /// The greater of the distances along x and z, in chunks.
    #[inline]
    pub fn distance(self, other: Self) -> u32 {
        self.x.abs_diff(other.x).max(self.z.abs_diff(other.z))
    }
}

/// A point or a displacement, in blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Vec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);

    /// The vector with these components.
    #[inline]
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    /// The block that holds this point.
    #[inline]
    pub fn block(self) -> BlockPos {
        BlockPos::new(self.x.floor() as i32, self.y.floor() as i32, self.z.floor() as i32)
    }

    /// The chunk that holds this point.
    #[inline]
    pub fn chunk(self) -> ChunkPos {
        self.block().chunk()
    }

    /// The square of the length.
    #[inline]
    pub fn length_squared(self) -> f64 {
        self.x * self.x + self.y * self.y + self.z * self.z
    }

    /// The Euclidean length.
    #[inline]
    pub fn length(self) -> f64 {
        self.length_squared().sqrt()
    }

    /// The same without its y.
    #[inline]
    pub fn level(self) -> Self {
        Self { y: 0.0, ..self }
    }

    /// The square of the distance to `other`.
    #[inline]
    pub fn distance_squared(self, other: Self) -> f64 {
        (self - other).length_squared()
    }

    /// Whether no component is infinite or NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite() && self.z.is_finite()
    }
}

impl Add for Vec3 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vec3 {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Mul<f64> for Vec3 {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl Neg for Vec3 {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        self * -1.0
    }
}

impl AddAssign for Vec3 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3 {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// Where an entity looks, in degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rotation {
    /// 0 is south and 90 is west.
    pub yaw: f32,
    /// -90 is up and 90 is down.
    pub pitch: f32,
}

impl Rotation {
    /// The rotation with these angles.
    #[inline]
    pub const fn new(yaw: f32, pitch: f32) -> Self {
        Self { yaw, pitch }
    }

    /// The way that it points, one block long.
    pub fn direction(self) -> Vec3 {
        let [(yaw_sin, yaw_cos), (pitch_sin, pitch_cos)] =
            [self.yaw, self.pitch].map(|degrees| f64::from(degrees).to_radians().sin_cos());
        Vec3::new(-yaw_sin * pitch_cos, -pitch_sin, yaw_cos * pitch_cos)
    }

    /// The nearest compass direction.
    pub fn facing(self) -> Direction {
        let quarter = (self.yaw / 90.0 + 0.5).floor() as i32 & 3;
        [Direction::South, Direction::West, Direction::North, Direction::East][quarter as usize]
    }
}

/// A face of a block. The discriminant is its protocol id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Direction {
    Down,
    Up,
    North,
    South,
    West,
    East,
}

impl Direction {
    /// Every face, in id order.
    pub const ALL: [Self; 6] =
        [Self::Down, Self::Up, Self::North, Self::South, Self::West, Self::East];

    /// The four compass directions, clockwise.
    pub const HORIZONTAL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    /// One step in this direction, as x, y and z.
    #[inline]
    pub const fn offset(self) -> (i32, i32, i32) {
        [(0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1), (-1, 0, 0), (1, 0, 0)][self as usize]
    }

    /// The face on the other side.
    pub const fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The value of a block's `facing` property.
    pub const fn name(self) -> &'static str {
        ["down", "up", "north", "south", "west", "east"][self as usize]
    }

    /// The axis that it lies on.
    pub const fn axis(self) -> Axis {
        [Axis::Y, Axis::Z, Axis::X][self as usize / 2]
    }

    /// A quarter turn to the right, seen from above. Up and down stay as they are.
    pub const fn clockwise(self) -> Self {
        match self {
            Self::North => Self::East,
            Self::East => Self::South,
            Self::South => Self::West,
            Self::West => Self::North,
            Self::Up | Self::Down => self,
        }
    }
}

/// An angle in 256ths of a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Angle(pub u8);

impl Angle {
    /// Rounds down, and wraps around.
    #[inline]
    pub fn from_degrees(degrees: f32) -> Self {
        Self((degrees * (256.0 / 360.0)).floor() as i64 as u8)
    }
}
