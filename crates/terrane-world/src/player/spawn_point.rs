//! Where a player comes back after a death: a bed, a place set by command, or the world's spawn.

use terrane_data::{BlockPos, BlockState, CollisionBox, MAX_Y, Rotation, Text, Vec3};
use terrane_protocol::clientbound::SystemChat;

use super::Player;
use crate::region::Region;

/// A player's own place to respawn.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub struct SpawnPoint {
    pub at: BlockPos,
    pub rotation: Rotation,
    /// It then holds only while the bed is there.
    pub is_bed: bool,
}

impl Player {
    /// Acts on a right click, and says whether the block is a bed. Nobody sleeps.
    pub(crate) fn use_bed(&mut self, region: &mut Region<'_, '_>, at: BlockPos) -> bool {
        let found = region.block(at).is_ok_and(is_bed);
        if found {
            let rotation = Rotation::new(self.state.pose.rotation.yaw, 0.0);
            self.state.edit().spawn_point = Some(SpawnPoint { at, rotation, is_bed: true });
            self.send(&SystemChat(&Text::translate("block.minecraft.set_spawn", [])));
        }
        found
    }
}

impl SpawnPoint {
    /// The floor beside its bed, or else the lowest place at or above it where a body fits. `None`
    /// if its bed is gone.
    pub(crate) fn landing(self, region: &mut Region<'_, '_>) -> Option<Vec3> {
        let state = region.block(self.at);
        if self.is_bed && !state.is_ok_and(is_bed) {
            return None;
        }
        let mut fits = |feet: Vec3| {
            let body = CollisionBox::of_body(feet, 0.6, 1.8);
            body.blocks().all(|at| {
                let boxes = region.block(at).unwrap_or_default().collision_boxes();
                !boxes.iter().any(|solid| solid.moved(at.corner()).overlaps(&body))
            })
        };
        let beside = [(1, 0), (-1, 0), (0, 1), (0, -1)].into_iter().filter(|_| self.is_bed);
        let mut beside = beside.map(|(x, z)| self.at.offset(x, 0, z).bottom_center());
        if let Some(feet) =
            beside.find(|&feet| fits(feet) && !fits(feet - Vec3::new(0.0, 0.5, 0.0)))
        {
            return Some(feet);
        }
        let places = (self.at.y..=MAX_Y + 1).map(|y| BlockPos { y, ..self.at }.bottom_center());
        Some(places.take(1024).find(|&feet| fits(feet)).unwrap_or(self.at.bottom_center()))
    }
}

fn is_bed(state: BlockState) -> bool {
    state.block().name().ends_with("_bed")
}
