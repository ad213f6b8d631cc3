//! Telling a client where it is. The game's client falls through a chunk that it lacks, so the
//! position waits until the ground has been sent. The body is at its new place from the start.

use terrane_data::{ChunkPos, Rotation, Vec3};
use terrane_world::{Notice, OwedPosition, Player, Pose, Silence, Track};

use super::flight::take_off;

/// A teleport within the player's world, which starts the fall and the limits afresh.
pub(crate) fn move_by_force(player: &mut Player, position: Vec3, rotation: Option<Rotation>) {
    put_at(player, position, rotation);
    player.state.edit().vitals.fall_distance = 0.0;
    take_off(&mut player.movement.flight, position.y);
    player.movement.track = Track::default();
    player.movement.silence = Silence { is_arriving: true, ..Silence::default() };
}

/// Places a body that the client has only now been told of.
pub fn place_new_body(player: &mut Player) {
    let Pose { position, rotation, .. } = player.state.pose;
    put_at(player, position, Some(rotation));
    take_off(&mut player.movement.flight, position.y);
    player.movement.silence = Silence { is_arriving: true, is_loading: true, ..Silence::default() };
}

/// Sends the position that the client is owed, unless a chunk under the body `is_coming` still. A
/// quarantined chunk never comes.
pub fn send_owed_position(player: &mut Player, is_coming: impl Fn(&Player, ChunkPos) -> bool) {
    if player.movement.owed.is_some()
        && !chunks_underfoot(player).any(|chunk| is_coming(player, chunk))
    {
        send_position(player);
    }
}

pub(crate) fn put_at(player: &mut Player, position: Vec3, rotation: Option<Rotation>) {
    let pose = &mut player.state.edit().pose;
    *pose = Pose { position, rotation: rotation.unwrap_or(pose.rotation), on_ground: false };
    player.movement.has_confirmed = false;
    let owed = player.movement.owed.get_or_insert(OwedPosition { sets_rotation: false });
    owed.sets_rotation |= rotation.is_some();
    if !player.is_new_body && has_ground(player) {
        send_position(player);
    }
}

pub(crate) fn confirm_position(player: &mut Player, teleport_id: i32) {
    if teleport_id == player.movement.last_teleport && player.movement.owed.is_none() {
        player.movement.has_confirmed = true;
    }
}

pub(crate) fn has_ground(player: &Player) -> bool {
    chunks_underfoot(player).all(|chunk| player.knows_chunk(chunk))
}

fn chunks_underfoot(player: &Player) -> impl Iterator<Item = ChunkPos> + use<> {
    let [min, max] = player.body().corners().map(|corner| corner.chunk());
    (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| ChunkPos::new(x, z)))
}

fn send_position(player: &mut Player) {
    let Some(OwedPosition { sets_rotation }) = player.movement.owed.take() else { return };
    let Pose { position, rotation, .. } = player.state.pose;
    let teleport_id = player.movement.last_teleport.wrapping_add(1);
    player.movement.last_teleport = teleport_id;
    player.notify(Notice::Position {
        teleport_id,
        position,
        rotation: sets_rotation.then_some(rotation),
    });
}
