//! A place in the world.

use std::fmt;

use serde::de::{self, IgnoredAny, MapAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use terrane_data::{Rotation, Vec3};
use terrane_world::{BlockLocation, Location, PlaceError, Pose, is_in_world};

use super::{Context, Error, Result};

/// A point in the world, in blocks, and perhaps a direction to look in. Where a block is meant, it is
/// the one that holds the point.
///
/// It is saved as a map, the `{ x, y, z }` of scripts, so it can gain fields even in a
/// [`Saved`](crate::Saved) type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    /// East.
    pub x: f64,
    /// Up.
    pub y: f64,
    /// South.
    pub z: f64,
    facing: Option<(f32, f32)>,
}

impl Position {
    /// The point with these coordinates.
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z, facing: None }
    }

    /// The same point, looking this way, in degrees. A yaw of 0 is south and a pitch of 90 is down.
    #[must_use]
    pub const fn with_facing(self, yaw: f32, pitch: f32) -> Self {
        Self { facing: Some((yaw, pitch)), ..self }
    }

    /// Its yaw and pitch, which an entity's position always has.
    pub const fn facing(self) -> Option<(f32, f32)> {
        self.facing
    }

    /// The point this far away.
    #[must_use]
    pub const fn offset(self, x: f64, y: f64, z: f64) -> Self {
        Self { x: self.x + x, y: self.y + y, z: self.z + z, ..self }
    }

    /// The distance to another point.
    pub fn distance(self, other: Self) -> f64 {
        Vec3::new(self.x - other.x, self.y - other.y, self.z - other.z).length()
    }

    pub(super) fn of(Vec3 { x, y, z }: Vec3) -> Self {
        Self::new(x, y, z)
    }

    pub(super) fn of_pose(Pose { position, rotation, .. }: Pose) -> Self {
        Self::of(position).with_facing(rotation.yaw, rotation.pitch)
    }

    /// NaN would otherwise be taken for block 0.
    pub(super) fn point(self) -> Result<Vec3> {
        let (point, (yaw, pitch)) =
            (Vec3::new(self.x, self.y, self.z), self.facing.unwrap_or_default());
        let is_finite = point.is_finite() && yaw.is_finite() && pitch.is_finite();
        is_finite.then_some(point).ok_or_else(|| Error::invalid("a position takes finite numbers"))
    }

    pub(super) fn check_bounds(self) -> Result {
        if !is_in_world(self.point()?) {
            return Err(Error::refused(PlaceError::OutOfWorld));
        }
        Ok(())
    }

    pub(super) fn rotation(self) -> Option<Rotation> {
        self.facing.map(|(yaw, pitch)| Rotation::new(yaw, pitch.clamp(-90.0, 90.0)))
    }
}

impl Context<'_> {
    pub(super) fn location(&self, at: Position) -> Result<Location> {
        Ok(Location::new(self.world, at.point()?))
    }

    pub(super) fn block_location(&self, at: Position) -> Result<BlockLocation> {
        self.location(at).map(Location::block)
    }
}

impl Serialize for Position {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut fields = vec![("x", self.x), ("y", self.y), ("z", self.z)];
        if let Some((yaw, pitch)) = self.facing {
            fields.extend([("yaw", yaw.into()), ("pitch", pitch.into())]);
        }
        to.collect_map(fields)
    }
}

impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Fields)
    }
}

struct Fields;

impl<'de> de::Visitor<'de> for Fields {
    type Value = Position;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a position with x, y and z")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Position, M::Error> {
        let mut numbers = [None::<f64>; 5];
        while let Some(key) = map.next_key::<String>()? {
            match ["x", "y", "z", "yaw", "pitch"].iter().position(|&name| name == key) {
                Some(at) => numbers[at] = Some(map.next_value()?),
                None => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        let [Some(x), Some(y), Some(z), yaw, pitch] = numbers else {
            return Err(de::Error::custom("a position needs x, y and z"));
        };
        Ok(Position { x, y, z, facing: yaw.map(|yaw| (yaw as f32, pitch.unwrap_or(0.0) as f32)) })
    }
}
