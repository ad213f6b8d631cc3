//! The world border: a square that can move, and hurts those who are outside it.

use terrane_data::{BlockPos, Vec3};

/// The world border at one tick. Lengths are in blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Border {
    /// The x and z of its middle.
    pub center: [f64; 2],
    /// Its width now.
    pub size: f64,
    /// The change of width that is under way.
    pub moving: Option<BorderMove>,
    /// Damage for each block beyond the buffer.
    pub damage_per_block: f64,
    /// How far outside it is still safe.
    pub damage_buffer: f64,
    /// The screen reddens this near to it.
    pub warning_blocks: i32,
    /// The screen reddens this long before it arrives.
    pub warning_ticks: i32,
}

/// A steady change of the border's width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BorderMove {
    /// The width at the end.
    pub to: f64,
    /// How long it has yet to go.
    pub ticks_left: u32,
}

/// Why a border cannot be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum BorderError {
    #[error("the border cannot be narrower than 1 block")]
    TooSmall,
    #[error("the border cannot be wider than {} blocks", Border::MAX_SIZE)]
    TooBig,
    #[error("the border's centre cannot be further out than {} blocks", Border::MAX_COORDINATE)]
    TooFar,
    #[error("the border's damage and warnings must be finite and not negative")]
    BadAmount,
}

impl Default for Border {
    fn default() -> Self {
        Self {
            center: [0.0; 2],
            size: Self::MAX_SIZE,
            moving: None,
            damage_per_block: 0.2,
            damage_buffer: 5.0,
            warning_blocks: 5,
            warning_ticks: 15 * 20,
        }
    }
}

impl Border {
    /// Neither the middle nor an edge is further than this from the origin.
    pub const MAX_COORDINATE: f64 = 29_999_984.0;
    /// The greatest width.
    pub const MAX_SIZE: f64 = 2.0 * Self::MAX_COORDINATE;

    /// How far the nearest edge is. It is negative outside.
    pub fn distance_inside(&self, at: Vec3) -> f64 {
        let [(west, east), (north, south)] = self.edges();
        (at.x - west).min(east - at.x).min(at.z - north).min(south - at.z)
    }

    /// Whether any of this block is inside.
    pub fn contains_block(&self, block: BlockPos) -> bool {
        let ([(west, east), (north, south)], Vec3 { x, z, .. }) = (self.edges(), block.corner());
        x + 1.0 > west && x < east && z + 1.0 > north && z < south
    }

    /// What one hit takes from a player here: nothing, or whole points from 1 up.
    pub fn damage_at(&self, at: Vec3) -> f32 {
        let beyond = -self.distance_inside(at) - self.damage_buffer;
        if beyond > 0.0 && self.damage_per_block > 0.0 {
            (beyond * self.damage_per_block).floor().clamp(1.0, f32::MAX.into()) as f32
        } else {
            0.0
        }
    }

    /// This border, on its way to another width. With no ticks, it is there at once.
    #[must_use]
    pub fn resized(self, to: f64, ticks: u32) -> Self {
        match ticks {
            0 => Self { size: to, moving: None, ..self },
            ticks_left => Self { moving: Some(BorderMove { to, ticks_left }), ..self },
        }
    }

    /// Whether a world can have this border.
    pub fn check(&self) -> Result<(), BorderError> {
        let sizes = [self.size, self.moving.map_or(self.size, |it| it.to)];
        let (blocks, ticks) = (self.warning_blocks.into(), self.warning_ticks.into());
        let amounts = [self.damage_per_block, self.damage_buffer, blocks, ticks];
        if !sizes.iter().all(|&size| size >= 1.0) {
            Err(BorderError::TooSmall)
        } else if sizes.iter().any(|&size| size > Self::MAX_SIZE) {
            Err(BorderError::TooBig)
        } else if !self.center.iter().all(|along| along.abs() <= Self::MAX_COORDINATE) {
            Err(BorderError::TooFar)
        } else if !amounts.iter().all(|amount| (0.0..f64::INFINITY).contains(amount)) {
            Err(BorderError::BadAmount)
        } else {
            Ok(())
        }
    }

    /// This border once so many ticks have passed.
    pub(super) fn after(self, ticks: i64) -> Self {
        let Some(BorderMove { to, ticks_left }) = self.moving else { return self };
        let passed = ticks.clamp(0, ticks_left.into()) as u32;
        let size = self.size + (to - self.size) * f64::from(passed) / f64::from(ticks_left.max(1));
        Self { size, ..self }.resized(to, ticks_left - passed)
    }

    /// The least and greatest x, then z.
    fn edges(&self) -> [(f64, f64); 2] {
        let (half, limit) = (self.size / 2.0, Self::MAX_COORDINATE);
        self.center.map(|middle| ((middle - half).max(-limit), (middle + half).min(limit)))
    }
}
