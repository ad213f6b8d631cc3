//! What the global tick sends to clients.

use terrane_data::{Text, WorldId};
use terrane_protocol::Packet;
use terrane_protocol::clientbound::{EntityStatus, SoundEffect, SystemChat};
use terrane_world::PlayerHandle;

use super::context::Global;

/// How far a sound carries at volume 1, or any lower one.
const RANGE_BLOCKS: f64 = 16.0;
/// How far from the listener a sound is played that would not carry.
const NEARBY_BLOCKS: f64 = 2.0;

impl Global {
    /// Sends a packet to every player, at the next tick.
    pub fn broadcast(&self, packet: &impl Packet) {
        self.0.outbox.borrow_mut().broadcast(packet);
    }

    /// Sends a packet to one player, unless that player has left.
    pub fn send(&self, to: &PlayerHandle, packet: &impl Packet) {
        self.0.outbox.borrow_mut().send(to.id, packet);
    }

    /// Ends a player's connection, and so that login.
    pub fn disconnect(&self, player: &PlayerHandle, reason: Text) {
        self.0.outbox.borrow().disconnect(player.id, reason);
    }

    /// Shows a line to every player and logs it.
    pub fn announce(&self, line: &Text) {
        tracing::info!("{line}");
        self.broadcast(&SystemChat(line));
    }

    /// Plays a sound in a world to a player, and says whether it is heard. One who is in that world and
    /// out of its range hears it from the right direction at `min_volume`, if that is above 0.
    pub fn play_sound(
        &self,
        to: &PlayerHandle,
        world: WorldId,
        sound: SoundEffect<'_>,
        min_volume: f32,
    ) -> bool {
        let listener = to.entity().info.location();
        let way = sound.position - listener.position;
        let distance = way.x.hypot(way.y).hypot(way.z);
        if listener.world != world {
            return false;
        } else if distance <= RANGE_BLOCKS * f64::from(sound.volume.max(1.0)) {
            self.send(to, &sound);
        } else if min_volume > 0.0 {
            let position = listener.position + way * (NEARBY_BLOCKS / distance);
            self.send(to, &SoundEffect { position, volume: min_volume, ..sound });
        } else {
            return false;
        }
        true
    }

    pub(super) fn broadcast_scoreboard_changes(&self) {
        let changes = self.shard().scoreboard.changes(self.token());
        self.0.outbox.borrow_mut().broadcast_scoreboard(&changes);
    }

    pub(super) fn send_permissions(&self, player: &PlayerHandle) {
        let rights = self.game().access.rights(player.uuid);
        self.send(player, &EntityStatus::permission_level(player.id, rights.level));
        self.0
            .outbox
            .borrow_mut()
            .write(player.id, |framing, out| self.0.commands.declare(&rights, framing, out));
    }
}
