//! The world border: a square that can move, and hurts those who are outside it.

use terrane_data::{BlockPos, Vec3};
use terrane_protocol::clientbound::{
    BorderCenter, BorderInit, BorderResize, BorderSize, BorderWarningBlocks, BorderWarningTicks,
};

use crate::{Game, Global};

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
        let sizes = [self.size, self.resize_packet().to];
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

    pub(super) fn packet(&self) -> BorderInit {
        let Self { center: [x, z], warning_blocks, warning_ticks, .. } = *self;
        let (resize, limit) = (self.resize_packet(), Self::MAX_COORDINATE as i32);
        BorderInit { center: BorderCenter { x, z }, resize, limit, warning_blocks, warning_ticks }
    }

    fn resize_packet(&self) -> BorderResize {
        let (to, ticks) = self.moving.map_or((self.size, 0), |it| (it.to, it.ticks_left));
        BorderResize { from: self.size, to, ticks }
    }

    /// The least and greatest x, then z.
    fn edges(&self) -> [(f64, f64); 2] {
        let (half, limit) = (self.size / 2.0, Self::MAX_COORDINATE);
        self.center.map(|middle| ((middle - half).max(-limit), (middle + half).min(limit)))
    }
}

impl Game {
    /// The world border, as of the last global tick.
    pub fn border(&self) -> Border {
        *self.worldwide.border.read()
    }
}

impl Global {
    /// Replaces the world border, and tells clients what differs.
    pub fn set_border(&self, border: Border) -> Result<(), BorderError> {
        border.check()?;
        let before = self.game().border();
        self.game().worldwide.border.write(self.token(), |it| *it = border);
        if border.center != before.center {
            self.broadcast(&border.packet().center);
        }
        if (border.size, border.moving) != (before.size, before.moving) {
            match border.moving {
                Some(_) => self.broadcast(&border.resize_packet()),
                None => self.broadcast(&BorderSize(border.size)),
            }
        }
        if border.warning_blocks != before.warning_blocks {
            self.broadcast(&BorderWarningBlocks(border.warning_blocks));
        }
        if border.warning_ticks != before.warning_ticks {
            self.broadcast(&BorderWarningTicks(border.warning_ticks));
        }
        Ok(())
    }

    pub(super) fn tick_border(&self) {
        let Some(BorderMove { to, ticks_left }) = self.game().border().moving else { return };
        self.game().worldwide.border.write(self.token(), |border| {
            border.size += (to - border.size) / f64::from(ticks_left);
            *border = border.resized(to, ticks_left.saturating_sub(1));
        });
    }
}
