//! A mob, which here is any entity but a player: a creature, a dropped item or an arrow.

use terrane_data::{ChunkPos, CollisionBox, EntityId, EntityType, ItemStack, Uuid, Vec3};
use terrane_protocol::Packet;
use terrane_regions::{CellPos, Inbox};

use super::clearing::Clearing;
use super::wander::Wander;
use super::{EntityInfo, EntityRef, Order, Pose, Tags};
use crate::Game;
use crate::combat::{Arrow, Wounds};
use crate::extension::{Custom, Directory, Listing};
use crate::items::{DroppedItem, Slot};
use crate::plugin::{Attached, Known};
use crate::tracked::Tracked;
use crate::view::{Pickup, Shown};

/// How long a mob stays stirred.
const STIR_TICKS: u8 = 100;

/// A creature to summon.
#[derive(Clone, Debug)]
pub struct MobSpec {
    /// A type for which [`EntityType::is_mob`] holds.
    pub kind: EntityType,
    /// Where it starts.
    pub pose: Pose,
    /// In half hearts, above 0. No mob has more than its type's most.
    pub health: f32,
    /// With no AI, a mob neither wanders nor falls.
    pub no_ai: bool,
    /// Its labels.
    pub tags: Tags,
}

pub(crate) struct Mob {
    pub(crate) id: EntityId,
    pub(crate) uuid: Uuid,
    pub(crate) state: Tracked<MobState>,
    /// The chunk under which the store has this mob. It is always in the mob's own cell.
    pub(crate) saved_in: Option<ChunkPos>,
    pub(crate) shown: Shown,
    /// Made when somebody first refers to the mob.
    pub(crate) inbox: Option<Inbox<Order>>,
    pub(crate) custom: Option<Box<Custom>>,
    pub(crate) known: Option<Box<Known>>,
    /// Lists a mob that plugins have only looked at, for as long as it is in memory.
    pub(crate) sighting: Option<Box<Listing>>,
    pub(crate) stir: Option<Box<Stir>>,
    pub(super) wander: Wander,
    pub(super) clearing: Clearing,
}

/// What a mob has only for a while after something has happened to it. It is not saved.
#[derive(Default)]
pub(crate) struct Stir {
    pub(crate) wounds: Wounds,
    /// Packets for viewers that go into this tick's feed.
    pub(crate) gestures: Vec<u8>,
    /// Likewise, and before the gestures.
    pub(crate) pickups: Vec<Pickup>,
    pub(crate) ticks_to_bite: u8,
    pub(crate) corpse_ticks: u8,
    pub(super) ticks_left: u8,
}

pub(crate) struct MobState {
    pub(crate) kind: EntityType,
    pub(crate) pose: Pose,
    /// Blocks a tick, apart from its own walking.
    pub(crate) velocity: Vec3,
    /// With none it is removed, soon. No step removes another entity than its own, so that nobody
    /// else's place in a cell changes.
    pub(crate) health: f32,
    pub(crate) no_ai: bool,
    pub(crate) tags: Tags,
    /// `None` for a creature.
    pub(crate) thing: Option<Box<Thing>>,
}

#[derive(Clone)]
pub(crate) enum Thing {
    Item(DroppedItem),
    Arrow(Arrow),
}

impl MobState {
    #[inline]
    pub(crate) fn body(&self) -> CollisionBox {
        CollisionBox::of_body(self.pose.position, self.kind.width(), self.kind.height())
    }

    pub(crate) fn is_living(&self) -> bool {
        self.thing.is_none() && self.health > 0.0
    }

    pub(crate) fn item(&self) -> Option<&DroppedItem> {
        if let Thing::Item(item) = self.thing.as_deref()? { Some(item) } else { None }
    }

    pub(crate) fn item_mut(&mut self) -> Option<&mut DroppedItem> {
        if let Thing::Item(item) = self.thing.as_deref_mut()? { Some(item) } else { None }
    }

    /// What picking it up gives.
    pub(crate) fn stack(&self) -> Option<&ItemStack> {
        let (Thing::Item(DroppedItem { stack, .. }) | Thing::Arrow(Arrow { stack, .. })) =
            self.thing.as_deref()?;
        stack.as_ref()
    }

    pub(crate) fn stack_mut(&mut self) -> Option<&mut Slot> {
        let (Thing::Item(DroppedItem { stack, .. }) | Thing::Arrow(Arrow { stack, .. })) =
            self.thing.as_deref_mut()?;
        Some(stack)
    }
}

impl MobSpec {
    /// An ordinary mob of this type.
    pub fn new(kind: EntityType, position: Vec3) -> Self {
        Self {
            kind,
            pose: Pose::at(position),
            health: kind.max_health(),
            no_ai: false,
            tags: Tags::default(),
        }
    }
}

impl Mob {
    /// A mob that has never existed before.
    pub(crate) fn summon(
        id: EntityId,
        MobSpec { kind, pose, health, no_ai, tags }: MobSpec,
    ) -> Self {
        let (velocity, health) = (Vec3::ZERO, health.min(kind.max_health()));
        let state = MobState { kind, pose, velocity, health, no_ai, tags, thing: None };
        Self::new(id, Uuid::new_v4(), Tracked::unsaved(state))
    }

    pub(crate) fn new(id: EntityId, uuid: Uuid, state: Tracked<MobState>) -> Self {
        let position = state.pose.position;
        // Seeded by the place, so that the same summons give the same walks.
        let seed = position.x.to_bits() ^ position.z.to_bits().rotate_left(32) ^ id.0 as u64;
        let (shown, wander) = (Shown::new(state.pose), Wander::new(seed));
        Self {
            id,
            uuid,
            state,
            saved_in: None,
            shown,
            inbox: None,
            custom: None,
            known: None,
            sighting: None,
            stir: None,
            wander,
            clearing: Clearing::default(),
        }
    }

    pub(crate) fn stir(&mut self) -> &mut Stir {
        let stir = self.stir.get_or_insert_default();
        stir.ticks_left = STIR_TICKS;
        stir
    }

    /// Sends a packet to those who see the mob.
    pub(crate) fn gesture(&mut self, game: &Game, packet: &impl Packet) {
        game.settings.framing.write(&mut self.stir().gestures, packet);
    }

    /// Call before a plugin gets the mob's UUID, so that this finds it quickly. Nothing is saved.
    pub(crate) fn note_sighting(&mut self, game: &Game) {
        if self.known.is_none() && self.sighting.is_none() {
            let listing = game.directory.list(self.id, self.refer(self.state.pose.cell()));
            self.sighting = Some(Box::new(listing));
        }
    }

    /// Gives the mob room for data and a saved locator, which finds it quickly when it is not loaded.
    pub(crate) fn make_known(&mut self, game: &Game) {
        if self.known.is_none() {
            self.state.edit();
            match self.sighting.take() {
                Some(listing) => {
                    let data = Attached::default();
                    self.known = Some(Box::new(Known { data, _listing: *listing }));
                }
                None => self.list_with(game, Attached::default()),
            }
        }
    }

    pub(crate) fn list_with(&mut self, game: &Game, data: Attached) {
        let _listing = game.directory.list(self.id, self.refer(self.state.pose.cell()));
        self.known = Some(Box::new(Known { data, _listing }));
    }

    /// Makes a mob of an added type findable by its UUID, if it is not yet.
    pub(crate) fn list_in(&mut self, directory: &Directory) {
        if let Some(mut custom) = self.custom.take_if(|custom| custom.listing.is_none()) {
            custom.listing = Some(directory.list(self.id, self.refer(self.state.pose.cell())));
            self.custom = Some(custom);
        }
    }

    pub(crate) fn info(&self) -> EntityInfo {
        let MobState { kind, pose, health, ref tags, .. } = *self.state;
        EntityInfo {
            uuid: self.uuid,
            kind,
            pose,
            tags: tags.clone(),
            is_alive: health > 0.0,
            player: None,
        }
    }

    pub(crate) fn refer(&mut self, cell: CellPos) -> EntityRef {
        let address = self.inbox.get_or_insert_with(|| Inbox::new(cell)).address();
        EntityRef { info: self.info(), address }
    }
}
