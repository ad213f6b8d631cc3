//! A place in a world.

use std::fmt;

use serde::de::{self, IgnoredAny, MapAccess};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use terrane_data::{Rotation, Vec3, WorldId};
use terrane_world::{BlockLocation, Location, PlaceError, Pose, Shard, is_in_world};

use super::{Context, Error, Result, WorldName};

/// A point, in blocks, and perhaps a world and a direction to look in. Where a block is meant, it is
/// the one that holds the point.
///
/// Every position that a plugin is given names its world. One that names none is in the
/// [context's](Context::world) when it is used, and compares as one in the first world.
///
/// ```
/// use terrane::{Position, WorldName};
///
/// let here = Position::new(0.5, 70.0, 0.5);
/// assert_eq!(here.world(), None);
/// assert_eq!(here, here.in_world(WorldName::OVERWORLD));
/// assert_ne!(here, here.in_world("arena".parse()?));
/// # Ok::<(), terrane::Error>(())
/// ```
///
/// It is saved as a map, the `{ x, y, z, world }` of scripts, so it can gain fields even in a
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
    /// This is the first world unless `names_world` is set.
    world: WorldName,
    names_world: UncomparedFlag,
}

/// A flag whose two states are equal, since `0.0 == -0.0`.
///
/// Programs compare the positions that they are given with constants that name no world, also in
/// patterns. A constant is a pattern only if its `PartialEq` is derived, which cannot skip a field.
#[derive(Clone, Copy, PartialEq)]
struct UncomparedFlag(f32);

impl Position {
    /// The point with these coordinates. It names no world.
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        let world = WorldName::OVERWORLD;
        Self { x, y, z, facing: None, world, names_world: UncomparedFlag::CLEAR }
    }

    /// The point with the same coordinates in this world.
    #[must_use]
    pub const fn in_world(self, world: WorldName) -> Self {
        Self { world, names_world: UncomparedFlag::SET, ..self }
    }

    /// The world that it names.
    pub const fn world(self) -> Option<WorldName> {
        if self.names_world.is_set() { Some(self.world) } else { None }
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

    /// The distance to another point. It is infinite if the two name different worlds.
    pub fn distance(self, other: Self) -> f64 {
        if self.names_world.is_set() && other.names_world.is_set() && self.world != other.world {
            return f64::INFINITY;
        }
        Vec3::new(self.x - other.x, self.y - other.y, self.z - other.z).length()
    }

    pub(super) fn of(world: WorldName, Vec3 { x, y, z }: Vec3) -> Self {
        Self::new(x, y, z).in_world(world)
    }

    pub(super) fn of_pose(world: WorldName, Pose { position, rotation, .. }: Pose) -> Self {
        Self::of(world, position).with_facing(rotation.yaw, rotation.pitch)
    }

    /// `default` is the world if it names none. It fails if it names one that does not exist.
    pub(super) fn locate(self, shard: &Shard, default: WorldId) -> Result<Location> {
        let point = self.point()?;
        if !self.names_world.is_set() {
            return Ok(Location::new(default, point));
        }
        match self.world.id_in(shard) {
            Ok(world) => Ok(Location::new(world, point)),
            // The regions of a removed world run for a moment longer, and still hand out its name.
            Err(_) if self.world == WorldName::of_id(shard, default) => {
                Ok(Location::new(default, point))
            }
            Err(error) => Err(error),
        }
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

    /// NaN would otherwise be taken for block 0.
    fn point(self) -> Result<Vec3> {
        let point = Vec3::new(self.x, self.y, self.z);
        let (yaw, pitch) = self.facing.unwrap_or_default();
        if !(point.is_finite() && yaw.is_finite() && pitch.is_finite()) {
            return Err(Error::invalid("a position takes finite numbers"));
        }
        Ok(point)
    }
}

impl UncomparedFlag {
    const CLEAR: Self = Self(0.0);
    const SET: Self = Self(-0.0);

    const fn is_set(self) -> bool {
        self.0.is_sign_negative()
    }
}

impl Context<'_> {
    pub(super) fn location(&self, at: Position) -> Result<Location> {
        at.locate(self.shard(), self.world)
    }

    pub(super) fn block_location(&self, at: Position) -> Result<BlockLocation> {
        self.location(at).map(Location::block)
    }
}

impl fmt::Debug for UncomparedFlag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.is_set().fmt(f)
    }
}

impl Serialize for Position {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut numbers = vec![("x", self.x), ("y", self.y), ("z", self.z)];
        if let Some((yaw, pitch)) = self.facing {
            numbers.extend([("yaw", yaw.into()), ("pitch", pitch.into())]);
        }
        let world = self.world();
        let mut map = to.serialize_map(Some(numbers.len() + usize::from(world.is_some())))?;
        for (key, number) in numbers {
            map.serialize_entry(key, &number)?;
        }
        if let Some(world) = world {
            map.serialize_entry("world", &world)?;
        }
        map.end()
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
        let mut world = None;
        while let Some(key) = map.next_key::<String>()? {
            match ["x", "y", "z", "yaw", "pitch"].iter().position(|&name| name == key) {
                Some(at) => numbers[at] = Some(map.next_value()?),
                None if key == "world" => world = Some(map.next_value()?),
                None => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        let [Some(x), Some(y), Some(z), yaw, pitch] = numbers else {
            return Err(de::Error::custom("a position needs x, y and z"));
        };
        let mut position = Position::new(x, y, z);
        if let Some(yaw) = yaw {
            position = position.with_facing(yaw as f32, pitch.unwrap_or(0.0) as f32);
        }
        if let Some(world) = world {
            position = position.in_world(world);
        }
        Ok(position)
    }
}
