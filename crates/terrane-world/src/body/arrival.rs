//! Telling a client where it is. The game's client falls through a chunk that it lacks, so the
//! position waits until the ground has been sent. The body is at its new place from the start.

use terrane_data::{ChunkPos, Rotation, Vec3};
use terrane_protocol::clientbound::SyncPosition;

use super::Track;
use crate::entity::Pose;
use crate::player::Player;

/// A position that the client has yet to be sent.
#[derive(Clone, Copy)]
pub(super) struct OwedPosition {
    sets_rotation: bool,
}

impl Player {
    /// A teleport, which starts the fall and the limits afresh.
    pub(crate) fn move_by_force(&mut self, position: Vec3, rotation: Option<Rotation>) {
        self.put_at(position, rotation);
        self.state.edit().vitals.fall_distance = 0.0;
        self.flight.take_off(position.y);
        self.movement.track = Track::default();
        self.movement.silence.note_teleport();
    }

    /// Places a body that the client has only now been told of, at a login or a respawn.
    pub(crate) fn place_new_body(&mut self) {
        let Pose { position, rotation, .. } = self.state.pose;
        self.put_at(position, Some(rotation));
        self.flight.take_off(position.y);
        self.movement.silence.note_loading();
    }

    pub(super) fn put_at(&mut self, position: Vec3, rotation: Option<Rotation>) {
        let pose = &mut self.state.edit().pose;
        *pose = Pose { position, rotation: rotation.unwrap_or(pose.rotation), on_ground: false };
        self.awaiting_confirmation = true;
        let owed = self.movement.owed.get_or_insert(OwedPosition { sets_rotation: false });
        owed.sets_rotation |= rotation.is_some();
        if !self.reborn && self.has_ground() {
            self.send_position();
        }
    }

    pub(crate) fn confirm_position(&mut self, teleport_id: i32) {
        if teleport_id == self.last_teleport && !self.is_owed_position() {
            self.awaiting_confirmation = false;
        }
    }

    pub(crate) fn is_owed_position(&self) -> bool {
        self.movement.owed.is_some()
    }

    /// Sends what must follow the beat's chunks and block changes.
    pub(crate) fn follow_chunks(&mut self) {
        if self.chunks.has_all_changes() {
            self.send_ping();
        }
        // A quarantined chunk never comes, and is not awaited.
        if self.is_owed_position() && !self.chunks_underfoot().any(|it| self.chunks.awaits(it)) {
            self.send_position();
        }
    }

    pub(super) fn has_ground(&self) -> bool {
        self.chunks_underfoot().all(|chunk| self.chunks.has(chunk))
    }

    fn chunks_underfoot(&self) -> impl Iterator<Item = ChunkPos> + use<> {
        let [min, max] = self.body().corners().map(|corner| corner.chunk());
        (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| ChunkPos::new(x, z)))
    }

    fn send_position(&mut self) {
        let Some(OwedPosition { sets_rotation }) = self.movement.owed.take() else { return };
        let Pose { position, rotation, .. } = self.state.pose;
        self.last_teleport = self.last_teleport.wrapping_add(1);
        let rotation = sets_rotation.then_some(rotation);
        self.send(&SyncPosition { teleport_id: self.last_teleport, position, rotation });
    }
}
