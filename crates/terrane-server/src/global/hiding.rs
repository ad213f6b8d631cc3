//! Hiding players from each other.

use std::sync::Arc;

use terrane_data::Uuid;
use terrane_protocol::Packet;
use terrane_protocol::clientbound::PlayerInfoRemove;
use terrane_world::PlayerHandle;

use super::context::Global;

impl Global {
    /// With no `viewer` it is for everybody. Regions follow with the body on their next beat.
    pub(super) fn set_hidden(
        &self,
        player: &Arc<PlayerHandle>,
        viewer: Option<Uuid>,
        is_hidden: bool,
    ) {
        let shard = self.shard();
        let viewers = match viewer {
            Some(viewer) => Vec::from_iter(shard.player_by_id(viewer)),
            None => shard.players(),
        };
        if viewers.is_empty() {
            return;
        }
        let before = shard.hiding();
        let mut after = (*before).clone();
        after.set(player.uuid, viewer, is_hidden);

        // Clients get the scores and teams of those who are online, which would give the player away.
        match [&*before, &after].map(|it| it.hides_from_all(player.uuid)) {
            [false, true] => shard.scoreboard.note_offline(self.token(), &player.name),
            [true, false] => shard.scoreboard.note_online(self.token(), &player.name),
            _ => {}
        }
        let mut outbox = self.0.outbox.borrow_mut();
        for viewer in viewers {
            match [&*before, &after].map(|it| it.hides(player.uuid, viewer.uuid)) {
                [false, true] => outbox.send(viewer.id, &PlayerInfoRemove(&[player.uuid])),
                [true, false] => outbox.send_rows(&viewer, std::slice::from_ref(player)),
                _ => {}
            }
        }
        // A client shows no body that comes before its row in the list.
        if !is_hidden {
            outbox.flush_urgent();
        }
        shard.set_hiding(self.token(), after);
    }

    /// Sends a packet about a player to everybody from whom that player is not hidden.
    pub(super) fn broadcast_about(&self, player: &PlayerHandle, packet: &impl Packet) {
        self.0.outbox.borrow_mut().broadcast_about(player.uuid, &self.shard().hiding(), packet);
    }
}
