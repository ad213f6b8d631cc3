//! The list of players that every client keeps, with their skins and pings.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use terrane_data::{EntityId, Uuid};
use terrane_protocol::Property;
use terrane_protocol::clientbound::{
    PlayerEntry, PlayerInfoAdd, PlayerInfoRemove, PlayerInfoUpdate,
};

use super::Global;
use crate::PlayerHandle;

const ROWS_PER_PACKET: usize = 1024;

/// A change of ping goes to everybody, so only so many of the largest are sent, and only so often.
const PINGS_PER_UPDATE: usize = 64;
const PING_INTERVAL_BEATS: u64 = 100;
const LEAST_PING_CHANGE_MS: u32 = 5;

#[derive(Default)]
pub(super) struct Rows {
    /// The framed row of each player with a skin. That is over a kilobyte, and compressing
    /// everybody's again at each join would hold up the global tick.
    skinned: RefCell<FxHashMap<EntityId, Vec<u8>>>,
    /// What clients have been told, in milliseconds. A row starts at 0.
    pings: RefCell<FxHashMap<Uuid, i32>>,
    beats: Cell<u64>,
}

impl Global {
    /// Tells those who are listed already.
    pub(super) fn add_row(&self, player: &PlayerHandle, properties: &[Property]) {
        let mut row = Vec::new();
        let packet = PlayerInfoAdd(&[PlayerEntry { properties, ..entry(player) }]);
        self.game().settings.framing.write(&mut row, &packet);
        self.0.outbox.borrow_mut().write_shared(|_, out| out.extend(&row));
        if !properties.is_empty() {
            self.0.rows.skinned.borrow_mut().insert(player.id, row);
        }
    }

    pub(super) fn remove_row(&self, player: &PlayerHandle) {
        self.0.rows.skinned.borrow_mut().remove(&player.id);
        self.0.rows.pings.borrow_mut().remove(&player.uuid);
        self.broadcast(&PlayerInfoRemove(&[player.uuid]));
    }

    pub(super) fn send_rows(&self, to: &PlayerHandle) {
        let (players, skinned) = (self.game().players.read(), self.0.rows.skinned.borrow());
        let (mut plain, mut modes) = (Vec::new(), Vec::new());
        for player in players.values() {
            if let Some(row) = skinned.get(&player.id) {
                self.0.outbox.borrow_mut().write(to.id, |_, out, _| out.extend(row));
                modes.push((player.uuid, player.game_mode()));
            } else {
                plain.push(entry(player));
            }
        }
        plain.chunks(ROWS_PER_PACKET).for_each(|rows| self.send(to, &PlayerInfoAdd(rows)));
        modes
            .chunks(ROWS_PER_PACKET)
            .for_each(|rows| self.send(to, &PlayerInfoUpdate::GameMode(rows)));
        let pings = Vec::from_iter(self.0.rows.pings.borrow().iter().map(|(&id, &ms)| (id, ms)));
        pings
            .chunks(ROWS_PER_PACKET)
            .for_each(|rows| self.send(to, &PlayerInfoUpdate::LatencyMs(rows)));
    }

    /// Call it on every beat.
    pub(super) fn broadcast_pings(&self) {
        let Rows { pings, beats, .. } = &self.0.rows;
        beats.update(|beats| beats + 1);
        if !beats.get().is_multiple_of(PING_INTERVAL_BEATS) {
            return;
        }
        let (players, mut told) = (self.game().players.read(), pings.borrow_mut());
        let measured = players
            .values()
            .map(|it| (it.uuid, it.sink.latency().as_millis().try_into().unwrap_or(i32::MAX)));
        let change = |&(id, ms): &(Uuid, i32)| ms.abs_diff(told.get(&id).copied().unwrap_or(0));
        let mut changed = Vec::from_iter(measured.filter(|it| change(it) >= LEAST_PING_CHANGE_MS));
        changed.sort_by_cached_key(|it| Reverse(change(it)));
        changed.truncate(PINGS_PER_UPDATE);
        if !changed.is_empty() {
            self.broadcast(&PlayerInfoUpdate::LatencyMs(&changed));
            told.extend(changed);
        }
    }
}

fn entry(player: &PlayerHandle) -> PlayerEntry<'_> {
    let PlayerHandle { uuid, ref name, .. } = *player;
    PlayerEntry { uuid, name, properties: &[], game_mode: player.game_mode(), latency_ms: 0 }
}
