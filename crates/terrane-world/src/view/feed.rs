//! What happened in one cell in this tick, as framed packets.

use std::ops::Range;

use bytes::Bytes;
use terrane_data::{ChunkPos, EntityType};
use terrane_protocol::Framing;
use terrane_regions::CellPos;

use super::Beat;
use super::roll::{Look, Roll};
use crate::cell::Contents;
use crate::entity::{MobState, Thing};

#[derive(Default)]
pub(crate) struct Feed {
    /// `None` in a cell that has none.
    pub(super) players: Option<Box<Roll>>,
    pub(super) mobs: Option<Box<Roll>>,
    block_bytes: Vec<u8>,
    block_changes: Vec<(ChunkPos, Range<usize>)>,
    /// The packets of the signs that have a new text.
    pub(super) signs: Vec<(ChunkPos, Bytes)>,
}

impl Contents {
    /// Whether the feed is empty and would stay so.
    pub(crate) fn is_quiet(&self, has_viewers: bool) -> bool {
        let has_entities_to_show =
            has_viewers && !(self.players.is_empty() && self.mobs.is_empty());
        self.feed.is_empty()
            && !has_entities_to_show
            && self.notices.is_empty()
            && self.block_entities.rewritten.is_empty()
            && !self.terrain.changed
    }

    pub(crate) fn write_feed(&mut self, cell: CellPos, beat: Beat) {
        self.feed.signs = self.repack_signs(beat.framing);
        self.write_block_changes(beat.framing);
        self.call_players(cell, beat);
        self.call_mobs(cell, beat);
    }

    fn write_block_changes(&mut self, framing: Framing) {
        let feed = &mut self.feed;
        feed.block_changes.clear();
        feed.block_bytes = Vec::new();
        if std::mem::take(&mut self.terrain.changed) {
            for chunk in self.terrain.chunks.iter_mut().flatten() {
                let start = feed.block_bytes.len();
                chunk.announce(framing, &mut feed.block_bytes);
                let bytes = start..feed.block_bytes.len();
                feed.block_changes.extend((!bytes.is_empty()).then_some((chunk.pos, bytes)));
            }
        }
        for (chunk, bytes) in self.notices.drain(..) {
            feed.block_changes
                .push((chunk, feed.block_bytes.len()..feed.block_bytes.len() + bytes.len()));
            feed.block_bytes.extend(bytes);
        }
    }

    fn call_players(&mut self, cell: CellPos, beat: Beat) {
        if self.players.is_empty() {
            return self.feed.players = None;
        }
        let mut roll = self.feed.players.get_or_insert_default().begin(cell, beat);
        for player in &mut self.players {
            let Some(appearance) = player.write_gestures(roll.gestures()) else { continue };
            roll.dress(Look::Player(appearance));
            let who = (player.handle.id, player.handle.uuid, EntityType::PLAYER);
            roll.call(who, player.state.pose, &mut player.shown);
        }
        roll.end();
    }

    /// With no viewer in the region, mobs are left out; the first one finds them all new.
    fn call_mobs(&mut self, cell: CellPos, beat: Beat) {
        if self.mobs.is_empty() || !beat.has_viewers {
            return self.feed.mobs = None;
        }
        let mut roll = self.feed.mobs.get_or_insert_default().begin(cell, beat);
        for mob in &mut self.mobs {
            if let Some(stir) = &mut mob.stir {
                stir.pickups.drain(..).for_each(|pickup| roll.pick_up(pickup));
                roll.gestures().append(&mut stir.gestures);
            }
            if let Some(look) = look_of(&mob.state) {
                roll.dress(look);
            }
            roll.call((mob.id, mob.uuid, mob.state.kind), mob.state.pose, &mut mob.shown);
        }
        roll.end();
    }
}

impl Feed {
    pub(super) fn is_empty(&self) -> bool {
        self.players.is_none()
            && self.mobs.is_none()
            && self.block_changes.is_empty()
            && self.signs.is_empty()
    }

    pub(super) fn block_changes(&self) -> impl Iterator<Item = (ChunkPos, &[u8])> {
        self.block_changes.iter().map(|(chunk, bytes)| (*chunk, &self.block_bytes[bytes.clone()]))
    }
}

#[inline]
fn look_of(state: &MobState) -> Option<Look> {
    match state.thing.as_deref()? {
        Thing::Item(item) => item.stack.clone().map(Look::Item),
        Thing::Arrow(_) => {
            Some(Look::Arrow { velocity: state.velocity, in_ground: state.pose.on_ground })
        }
    }
}
