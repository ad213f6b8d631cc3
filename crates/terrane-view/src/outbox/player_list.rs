//! The list of players that every client keeps, with their skins and pings.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrane_data::entity_options::LIST_NAME;
use terrane_data::{EntityId, Uuid};
use terrane_protocol::Property;
use terrane_protocol::clientbound::{
    PlayerEntry, PlayerInfoAdd, PlayerInfoRemove, PlayerInfoUpdate,
};
use terrane_world::{Hiding, PlayerHandle, Shard};

use super::Outbox;

const ROWS_PER_PACKET: usize = 1024;
/// A change of ping goes to everybody, so only so many of the largest are sent, and only so often.
const PINGS_PER_UPDATE: usize = 64;
const PING_INTERVAL_BEATS: u64 = 100;
const LEAST_PING_CHANGE_MS: u32 = 5;

#[derive(Default)]
pub(super) struct Rows {
    /// The framed row of each player with a skin. That is over a kilobyte, and compressing
    /// everybody's again at each join would hold up the global tick.
    skinned: FxHashMap<EntityId, Vec<u8>>,
    /// What clients have been told, in milliseconds. A row starts at 0.
    pings: FxHashMap<Uuid, i32>,
    beats: u64,
}

impl Outbox {
    /// Sends a player the rows of these players.
    pub fn send_rows(&mut self, to: &PlayerHandle, players: &[Arc<PlayerHandle>]) {
        let mut skinned = Vec::new();
        let mut modes = Vec::new();
        let mut plain = Vec::new();
        for player in players {
            if let Some(row) = self.rows.skinned.get(&player.id) {
                skinned.extend_from_slice(row);
                modes.push((player.uuid, player.game_mode()));
            } else {
                plain.push(entry(player));
            }
        }
        self.write(to.id, |_, out| out.append(&mut skinned));
        for rows in plain.chunks(ROWS_PER_PACKET) {
            self.send(to.id, &PlayerInfoAdd(rows));
        }
        for rows in modes.chunks(ROWS_PER_PACKET) {
            self.send(to.id, &PlayerInfoUpdate::GameMode(rows));
        }
        for player in players {
            if let Some(name) = player.entity().info.options.text(&LIST_NAME) {
                self.send(to.id, &PlayerInfoUpdate::Name(player.uuid, Some(name)));
            }
        }
        let pings = Vec::from_iter(
            players.iter().filter_map(|it| Some((it.uuid, *self.rows.pings.get(&it.uuid)?))),
        );
        for rows in pings.chunks(ROWS_PER_PACKET) {
            self.send(to.id, &PlayerInfoUpdate::LatencyMs(rows));
        }
    }

    /// Call it on every beat.
    pub fn broadcast_pings(&mut self, shard: &Shard) {
        self.rows.beats += 1;
        if !self.rows.beats.is_multiple_of(PING_INTERVAL_BEATS) {
            return;
        }
        let measured = shard.players().into_iter().filter_map(|player| {
            let latency = self.recipients.get(&player.id)?.sink.latency();
            Some((player.uuid, latency.as_millis().try_into().unwrap_or(i32::MAX)))
        });
        let change =
            |&(id, ms): &(Uuid, i32)| ms.abs_diff(self.rows.pings.get(&id).copied().unwrap_or(0));
        let mut changed = Vec::from_iter(measured.filter(|it| change(it) >= LEAST_PING_CHANGE_MS));
        changed.sort_by_cached_key(|it| Reverse(change(it)));
        changed.truncate(PINGS_PER_UPDATE);
        self.rows.pings.extend(changed.iter().copied());
        let hiding = shard.hiding();
        for hidden in Vec::from_iter(changed.extract_if(.., |(player, _)| hiding.concerns(*player)))
        {
            self.broadcast_about(hidden.0, &hiding, &PlayerInfoUpdate::LatencyMs(&[hidden]));
        }
        if !changed.is_empty() {
            self.broadcast(&PlayerInfoUpdate::LatencyMs(&changed));
        }
    }

    /// Tells everybody of the name under which the list shows a player.
    pub fn broadcast_list_name(&mut self, player: &PlayerHandle, hiding: &Hiding) {
        let options = player.entity().info.options;
        self.broadcast_about(
            player.uuid,
            hiding,
            &PlayerInfoUpdate::Name(player.uuid, options.text(&LIST_NAME)),
        );
    }

    pub(super) fn add_row(
        &mut self,
        player: &PlayerHandle,
        properties: &[Property],
        hiding: &Hiding,
    ) {
        let mut row = Vec::new();
        self.framing
            .write(&mut row, &PlayerInfoAdd(&[PlayerEntry { properties, ..entry(player) }]));
        self.spread(player.uuid, hiding, &row);
        if player.entity().info.options.text(&LIST_NAME).is_some() {
            self.broadcast_list_name(player, hiding);
        }
        if !properties.is_empty() {
            self.rows.skinned.insert(player.id, row);
        }
    }

    pub(super) fn remove_row(&mut self, player: &PlayerHandle, hiding: &Hiding) {
        self.rows.skinned.remove(&player.id);
        self.rows.pings.remove(&player.uuid);
        self.broadcast_about(player.uuid, hiding, &PlayerInfoRemove(&[player.uuid]));
    }
}

fn entry(player: &PlayerHandle) -> PlayerEntry<'_> {
    let PlayerHandle { uuid, ref name, .. } = *player;
    PlayerEntry { uuid, name, properties: &[], game_mode: player.game_mode(), latency_ms: 0 }
}
