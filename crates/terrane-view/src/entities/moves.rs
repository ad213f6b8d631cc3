//! The packets that bring viewers up to date with where an entity is.

use terrane_data::{EntityId, Vec3};
use terrane_protocol::Framing;
use terrane_protocol::clientbound::{
    Delta, EntityLook, EntityMove, EntityMoveLook, HeadRotation, SyncEntityPosition,
};
use terrane_world::{Pose, ShownPose};

/// Appends the packets that lead to `now`, which is made of `pose`. Returns where a new viewer
/// must spawn the entity for those packets to hold for it too.
#[inline]
pub(crate) fn write_move(
    shown: &mut ShownPose,
    entity: EntityId,
    now: ShownPose,
    pose: Pose,
    framing: Framing,
    out: &mut Vec<u8>,
) -> ShownPose {
    let before = std::mem::replace(shown, now);
    let ShownPose { position, yaw, pitch, on_ground, .. } = now;
    let turned = (yaw, pitch) != (before.yaw, before.pitch);
    let moved = position != before.position || on_ground != before.on_ground;
    if !(moved || turned || before.is_lost) {
        return before;
    }
    let delta = Delta::between(before.position, position).filter(|_| !before.is_lost);
    match (delta, moved, turned) {
        (Some(delta), true, false) => framing.write(out, &EntityMove { entity, delta, on_ground }),
        (Some(delta), true, true) => {
            framing.write(out, &EntityMoveLook { entity, delta, yaw, pitch, on_ground });
        }
        (Some(_), false, _) => framing.write(out, &EntityLook { entity, yaw, pitch, on_ground }),
        (None, ..) => {
            let (velocity, rotation) = (Vec3::ZERO, pose.rotation);
            let packet = SyncEntityPosition { entity, position, velocity, rotation, on_ground };
            framing.write(out, &packet);
        }
    }
    if yaw != before.yaw || before.is_lost {
        framing.write(out, &HeadRotation { entity, yaw });
    }
    if delta.is_some() { before } else { now }
}
