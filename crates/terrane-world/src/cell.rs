//! What lives in one cell, and how it is loaded and captured.

use rustc_hash::FxHashMap;
use terrane_data::{ChunkPos, Uuid};
use terrane_regions::{CellPos, Inbox};
use terrane_store::Heap;

use crate::block_entities::BlockEntities;
use crate::entity::{Entity, Mob};
use crate::extension::BehaviourType;
use crate::game::Game;
use crate::player::Player;
use crate::plugin::Attached;
use crate::records;
use crate::terrain::Terrain;
use crate::tracked::Tracked;
use crate::view::Feed;

/// The contents of a cell. An entity is always in the cell that its position is in.
pub struct Contents {
    pub(crate) terrain: Terrain,
    #[allow(clippy::vec_box, reason = "a player is large, and is taken out for each step")]
    pub(crate) players: Vec<Box<Player>>,
    pub(crate) mobs: Vec<Mob>,
    /// For each mob, whether the next capture must look at it. A capture that read every mob to
    /// find the few that changed would spend most of its time on cache misses.
    pub(crate) touched: Vec<bool>,
    pub(crate) block_entities: BlockEntities,
    pub(crate) chunk_data: ChunkData,
    /// Whether mail for its mobs may have come before a region had the cell, and so knocked in vain.
    pub(crate) may_have_early_mail: bool,
    pub(crate) feed: Feed,
    /// Packets for all who have a chunk, that go into this tick's feed.
    pub(crate) notices: Vec<(ChunkPos, Vec<u8>)>,
    /// How many of the mobs are dropped items or arrows.
    pub(crate) things: usize,
    pub(crate) ticks_since_merge: u8,
    /// Records of mobs that have left or died. They stay with the cell that the key belongs to, so
    /// if it unloads and loads again it does not bring back a mob that is now elsewhere.
    graves: Vec<(ChunkPos, Uuid)>,
    /// Records of the behaviours of mobs that died here.
    dead_behaviours: Vec<(BehaviourType, Uuid)>,
    /// The mobs that died here and have a locator.
    dead_known: Vec<Uuid>,
    /// How many of the mobs are of added types, so that a cell with none is not searched.
    custom_mobs: usize,
}

/// What plugins keep on chunks.
pub(crate) type ChunkData = FxHashMap<ChunkPos, Tracked<Attached>>;

/// An entity's place in its cell. Taking one out moves only the last, so when several are to be
/// visited, go from the last to the first.
#[derive(Clone, Copy)]
pub(crate) enum Occupant {
    Player(usize),
    Mob(usize),
}

impl Contents {
    /// Reads or generates the cell. It waits for the disk.
    pub(crate) fn load(game: &Game, cell: CellPos) -> Self {
        let (mut mobs, mut held, mut chunk_data) = (Vec::new(), Vec::new(), ChunkData::default());
        let terrain = Terrain::load(game, cell, |pos| {
            let loaded =
                (records::load_mobs(game, pos)?, records::load_block_entities(&game.store, pos)?);
            chunk_data.extend(
                records::load_chunk_data(&game.store, pos)?.map(|data| (pos, Tracked::saved(data))),
            );
            mobs.extend(loaded.0);
            held.extend(loaded.1);
            Ok(())
        });
        let mut contents = Self {
            terrain,
            players: Vec::new(),
            touched: vec![false; mobs.len()],
            block_entities: BlockEntities::saved(held),
            chunk_data,
            may_have_early_mail: mobs.iter().any(|mob| mob.known.is_some()),
            dead_known: Vec::new(),
            feed: Feed::default(),
            notices: Vec::new(),
            things: mobs.iter().filter(|mob| mob.state.thing.is_some()).count(),
            ticks_since_merge: 0,
            graves: Vec::new(),
            dead_behaviours: Vec::new(),
            custom_mobs: mobs.iter().filter(|mob| mob.custom.is_some()).count(),
            mobs,
        };
        contents.repack_signs(game.settings.framing);
        contents
    }

    pub(crate) fn capture(&mut self, heap: &mut Heap) {
        if heap.wants_everything() {
            self.mark_all_unsaved();
        }
        for chunk in self.terrain.chunks.iter_mut().flatten() {
            if let Some(column) = chunk.column.take_change() {
                records::save_column(heap, chunk.pos, column.clone());
            }
        }
        self.block_entities.capture(heap);
        for (&chunk, data) in &mut self.chunk_data {
            data.take_change().inspect(|data| records::save_chunk_data(heap, chunk, data));
        }
        self.dead_known.drain(..).for_each(|uuid| records::delete_locator(heap, uuid));
        // Graves first: a mob may have left and come back to the same key.
        self.graves.drain(..).for_each(|(chunk, uuid)| records::delete_mob(heap, chunk, uuid));
        self.dead_behaviours
            .drain(..)
            .for_each(|(kind, uuid)| (kind.delete)(heap, uuid.as_bytes()));
        for (mob, touched) in self.mobs.iter_mut().zip(&mut self.touched).filter(|it| *it.1) {
            records::save_mob(heap, mob);
            mob.inbox.take_if(Inbox::is_forgotten);
            // An inbox that is still in use is looked at again, to be dropped then.
            *touched = mob.inbox.is_some();
        }
        self.players.iter_mut().for_each(|player| player.capture(heap));
    }

    #[cold]
    fn mark_all_unsaved(&mut self) {
        for chunk in self.terrain.chunks.iter_mut().flatten() {
            chunk.column.mark_unsaved();
        }
        self.chunk_data.values_mut().for_each(|data| data.mark_unsaved());
        self.mobs.iter_mut().for_each(|mob| mob.state.mark_unsaved());
        self.touched.fill(true);
        self.players.iter_mut().for_each(|player| player.state.mark_unsaved());
    }

    pub(crate) fn add(&mut self, entity: Entity) {
        match entity {
            Entity::Player(player) => self.players.push(player),
            Entity::Mob(mob) => {
                self.custom_mobs += usize::from(mob.custom.is_some());
                self.things += usize::from(mob.state.thing.is_some());
                let has_more = mob.custom.is_some() || mob.inbox.is_some();
                self.touched.push(has_more || mob.state.has_changed());
                self.mobs.push(mob);
            }
        }
    }

    pub(crate) fn take(&mut self, occupant: Occupant) -> Entity {
        match occupant {
            Occupant::Player(at) => Entity::Player(self.players.swap_remove(at)),
            Occupant::Mob(at) => {
                self.custom_mobs -= usize::from(self.mobs[at].custom.is_some());
                self.things -= usize::from(self.mobs[at].state.thing.is_some());
                self.touched.swap_remove(at);
                Entity::Mob(self.mobs.swap_remove(at))
            }
        }
    }

    /// Undoes [`take`](Self::take), order included, so that viewers see no change.
    pub(crate) fn put_back(&mut self, occupant: Occupant, entity: Entity) {
        let (players, mobs) = (self.players.len(), self.mobs.len());
        self.add(entity);
        match occupant {
            Occupant::Player(at) => self.players.swap(at, players),
            Occupant::Mob(at) => {
                self.mobs.swap(at, mobs);
                self.touched.swap(at, mobs);
            }
        }
    }

    /// Call for an entity that was taken and will not be put back.
    pub(crate) fn note_leaving(&mut self, entity: &mut Entity) {
        if let Entity::Mob(mob) = entity {
            self.graves.extend(mob.saved_in.take().map(|chunk| (chunk, mob.uuid)));
        }
    }

    /// Call after [`note_leaving`](Self::note_leaving) for a mob that is gone for good.
    pub(crate) fn note_death(&mut self, mob: &Mob) {
        self.dead_known.extend(mob.known.as_ref().map(|_| mob.uuid));
        self.dead_behaviours.extend(mob.custom.as_ref().map(|custom| (custom.kind, mob.uuid)));
    }

    /// Those that take a step of their own in each tick, from the last to the first.
    pub(crate) fn actors(&self) -> impl Iterator<Item = Occupant> {
        let searched = if self.custom_mobs > 0 { self.mobs.len() } else { 0 };
        let custom = (0..searched).filter(|&at| self.mobs[at].custom.is_some());
        (0..self.players.len()).map(Occupant::Player).chain(custom.map(Occupant::Mob)).rev()
    }

    pub(crate) fn occupants_with_mail(&self) -> Vec<Occupant> {
        let players = (0..self.players.len()).filter(|&at| self.players[at].inbox.waiting() > 0);
        let has_mail = |&at: &usize| self.mobs[at].inbox.as_ref().is_some_and(|i| i.waiting() > 0);
        let mobs = (0..self.mobs.len()).filter(has_mail);
        players.map(Occupant::Player).chain(mobs.map(Occupant::Mob)).rev().collect()
    }
}
