//! What several records have in them.

use serde::{Deserialize, Serialize};
use terrane_data::{Rotation, Vec3};
use terrane_world::{Pose, Tags};

#[derive(Serialize, Deserialize)]
pub(crate) struct PoseV1 {
    position: [f64; 3],
    yaw: f32,
    pitch: f32,
    on_ground: bool,
}

impl From<Pose> for PoseV1 {
    fn from(Pose { position: Vec3 { x, y, z }, rotation, on_ground }: Pose) -> Self {
        Self { position: [x, y, z], yaw: rotation.yaw, pitch: rotation.pitch, on_ground }
    }
}

impl From<PoseV1> for Pose {
    fn from(PoseV1 { position: [x, y, z], yaw, pitch, on_ground }: PoseV1) -> Self {
        Self { position: Vec3::new(x, y, z), rotation: Rotation::new(yaw, pitch), on_ground }
    }
}

/// This is saved as a list of strings.
pub(crate) struct TagsV1(pub(crate) Tags);

impl Serialize for TagsV1 {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.as_slice().serialize(to)
    }
}

impl<'de> Deserialize<'de> for TagsV1 {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self(Vec::<String>::deserialize(from)?.into_iter().collect()))
    }
}
