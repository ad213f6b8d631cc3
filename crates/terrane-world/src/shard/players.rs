//! Who is online.

use std::sync::Arc;

use imbl::OrdMap;
use terrane_data::{EntityId, Uuid};
use terrane_sync::GlobalToken;

use super::Shard;
use crate::identity::PlayerHandle;

#[derive(Clone, Default)]
pub(super) struct Players {
    /// Entity ids grow, so this is the order of joining.
    by_entity: OrdMap<EntityId, Arc<PlayerHandle>>,
    by_uuid: imbl::HashMap<Uuid, Arc<PlayerHandle>>,
}

impl Shard {
    /// Everybody who is online, in the order of joining.
    pub fn players(&self) -> Vec<Arc<PlayerHandle>> {
        self.players.read().by_entity.values().cloned().collect()
    }

    pub fn player_count(&self) -> usize {
        self.players.read().by_entity.len()
    }

    /// The online player of this name; failing that, one whose name differs only in case.
    pub fn player(&self, name: &str) -> Option<Arc<PlayerHandle>> {
        let players = self.players.read();
        let alike =
            players.by_entity.values().filter(|player| player.name.eq_ignore_ascii_case(name));
        alike.min_by_key(|player| *player.name != *name).cloned()
    }

    pub fn player_by_id(&self, uuid: Uuid) -> Option<Arc<PlayerHandle>> {
        self.players.read().by_uuid.get(&uuid).cloned()
    }

    pub fn add_player(&self, token: &GlobalToken, player: &Arc<PlayerHandle>) {
        self.players.write(token, |players| {
            players.by_entity.insert(player.id, player.clone());
            players.by_uuid.insert(player.uuid, player.clone());
        });
    }

    pub fn remove_player(&self, token: &GlobalToken, player: &PlayerHandle) {
        self.players.write(token, |players| {
            players.by_entity.remove(&player.id);
            players.by_uuid.remove(&player.uuid);
        });
    }
}
