//! The players, or the mobs, of one cell in this tick: who they are, who is new in which slot, and
//! their packets.
//!
//! Players and mobs have a list each, so that one who comes or goes moves at most one other. Viewers
//! follow those few changes, and never compare whole lists.

use std::ops::Range;
use std::sync::Arc;

use terrane_data::{EntityId, EntityOptions, EntityType, ItemStack, Uuid, Vec3};
use terrane_protocol::Framing;
use terrane_protocol::clientbound::{
    ArrowMetadata, EntityVelocity, ItemMetadata, OptionsMetadata, SpawnEntity,
};
use terrane_regions::CellPos;
use terrane_world::{Pose, Shown, ShownPose};

use super::appearance::Appearance;
use super::moves::write_move;
use super::options::write_options;
use crate::beat::Beat;

/// Who is in each slot. It is replaced when that changes, so the same pointer means the same list.
pub(crate) type EntityList = Arc<[EntityId]>;

#[derive(Default)]
pub(crate) struct EntityUpdates {
    pub(crate) ids: EntityList,
    /// The last tick's list of ids, if it was another.
    pub(crate) earlier: Option<EntityList>,
    /// The slots in which somebody else was in the last tick, or nobody.
    pub(crate) arrivals: Vec<Arrival>,
    pub(crate) spawn_data: Vec<SpawnData>,
    /// For the slots that a spawn packet does not say all about.
    looks: Vec<(usize, Look)>,
    /// By slot, for those that have any.
    options: Vec<(usize, EntityOptions)>,
    /// By slot. They go before the streams.
    pub(crate) pickups: Vec<(usize, Pickup)>,
    /// Gestures, and every move.
    pub(crate) near: Stream,
    /// Gestures, and on a thin beat the sum of the moves since the last.
    pub(crate) far: Stream,
}

pub(crate) struct Arrival {
    pub(crate) slot: usize,
    /// Where the entity was last listed, however long ago.
    pub(crate) from: Option<(CellPos, u32)>,
}

pub(crate) struct SpawnData {
    pub(crate) uuid: Uuid,
    kind: EntityType,
    /// Where to spawn it before its packets.
    pub(crate) spawn_at: ShownPose,
}

/// Packets that name a second entity, and so are only for viewers who have that one too. Any other
/// would see the item fly to its own player.
pub(crate) struct Pickup {
    pub(crate) taker: EntityId,
    pub(crate) packets: Vec<u8>,
}

pub(crate) enum Look {
    Player(Arc<Appearance>),
    Item(ItemStack),
    Arrow { velocity: Vec3, in_ground: bool },
}

/// Each slot's packets, one after another.
#[derive(Default)]
pub(crate) struct Stream {
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

/// Writes a list over the last tick's.
pub(crate) struct UpdateWriter<'a> {
    updates: &'a mut EntityUpdates,
    cell: CellPos,
    beat: Beat,
    /// Of the arrivals.
    ids: Vec<EntityId>,
}

impl EntityUpdates {
    pub(crate) fn begin(&mut self, cell: CellPos, beat: Beat) -> UpdateWriter<'_> {
        self.arrivals.clear();
        self.spawn_data.clear();
        self.looks.clear();
        self.options.clear();
        self.pickups.clear();
        for stream in [&mut self.near, &mut self.far] {
            stream.bytes.clear();
            stream.ends.clear();
        }
        UpdateWriter { updates: self, cell, beat, ids: Vec::new() }
    }

    /// Appends what a viewer needs before a slot's first packets from the [near](Self::near) stream.
    pub(crate) fn introduce(&self, slot: usize, framing: Framing, out: &mut Vec<u8>) {
        let (entity, SpawnData { uuid, kind, spawn_at }) = (self.ids[slot], &self.spawn_data[slot]);
        let (uuid, kind, ShownPose { position, yaw, pitch, .. }) = (*uuid, *kind, *spawn_at);
        let found = self.options.binary_search_by_key(&slot, |options| options.0).ok();
        let defaults = EntityOptions::default();
        let options = found.map_or(&defaults, |at| &self.options[at].1);
        let data = if kind.hangs() { options.facing() as u8 } else { 0 };
        framing.write(
            out,
            &SpawnEntity { entity, uuid, kind, position, yaw, pitch, head_yaw: yaw, data },
        );
        if !options.is_empty() || kind == EntityType::PAINTING {
            write_options(
                OptionsMetadata { entity, kind, before: &defaults, now: options },
                framing,
                out,
            );
        }
        let look = self.looks.binary_search_by_key(&slot, |look| look.0).ok();
        match look.map(|at| &self.looks[at].1) {
            Some(Look::Player(appearance)) => out.extend_from_slice(&appearance.introduction),
            Some(Look::Item(stack)) => framing.write(out, &ItemMetadata { entity, stack }),
            Some(&Look::Arrow { velocity, in_ground }) => {
                framing.write(out, &EntityVelocity { entity, velocity });
                framing.write(out, &ArrowMetadata { entity, in_ground });
            }
            None => {}
        }
    }
}

impl UpdateWriter<'_> {
    /// Where the next entity's packets go, other than its moves.
    pub(crate) fn gestures(&mut self) -> &mut Vec<u8> {
        &mut self.updates.near.bytes
    }

    /// Says that the next entity, or some of it, was picked up.
    pub(crate) fn pick_up(&mut self, pickup: Pickup) {
        self.updates.pickups.push((self.updates.spawn_data.len(), pickup));
    }

    /// How the next entity looks.
    pub(crate) fn set_look(&mut self, look: Look) {
        self.updates.looks.push((self.updates.spawn_data.len(), look));
    }

    /// The options of the next entity, unless that is a player.
    #[inline]
    pub(crate) fn set_options(
        &mut self,
        entity: EntityId,
        kind: EntityType,
        now: &EntityOptions,
        shown: &mut Shown,
    ) {
        if !now.is_clone_of(&shown.options) {
            let change = OptionsMetadata { entity, kind, before: &shown.options, now };
            write_options(change, self.beat.framing, &mut self.updates.near.bytes);
            shown.options = now.clone();
        }
        if !now.is_empty() {
            self.updates.options.push((self.updates.spawn_data.len(), now.clone()));
        }
    }

    /// Gives an entity the next slot.
    #[inline]
    pub(crate) fn add(
        &mut self,
        (id, uuid, kind): (EntityId, Uuid, EntityType),
        pose: Pose,
        shown: &mut Shown,
    ) {
        let (
            EntityUpdates { ids, arrivals, spawn_data, near, far, .. },
            Beat { framing, is_thin, .. },
        ) = (&mut *self.updates, self.beat);
        let slot = spawn_data.len();
        let from = shown.slot.replace((self.cell, slot as u32));
        if ids.get(slot) != Some(&id) {
            arrivals.push(Arrival { slot, from });
            self.ids.push(id);
        }
        let gestures = &near.bytes[near.start_of(slot)..];
        if !gestures.is_empty() {
            far.bytes.extend_from_slice(gestures);
        }
        let now = ShownPose::new(pose);
        if is_thin {
            write_move(&mut shown.far, id, now, pose, framing, &mut far.bytes);
        }
        let spawn_at = write_move(&mut shown.near, id, now, pose, framing, &mut near.bytes);
        near.ends.push(near.bytes.len() as u32);
        far.ends.push(far.bytes.len() as u32);
        spawn_data.push(SpawnData { uuid, kind, spawn_at });
    }

    pub(crate) fn end(self) {
        let EntityUpdates { ids, earlier, arrivals, spawn_data, .. } = self.updates;
        *earlier = (!arrivals.is_empty() || ids.len() != spawn_data.len()).then(|| {
            let mut all = ids.to_vec();
            all.resize(spawn_data.len(), EntityId(0));
            for (arrival, id) in arrivals.iter().zip(self.ids) {
                all[arrival.slot] = id;
            }
            std::mem::replace(ids, all.into())
        });
    }
}

impl Stream {
    pub(crate) fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The packets of a run of slots.
    #[inline]
    pub(crate) fn of(&self, slots: Range<usize>) -> &[u8] {
        &self.bytes[self.start_of(slots.start)..self.start_of(slots.end)]
    }

    #[inline]
    fn start_of(&self, slot: usize) -> usize {
        slot.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
    }
}
