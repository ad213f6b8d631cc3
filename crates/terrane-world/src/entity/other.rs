//! Any entity but a player.

use std::any::Any;

use terrane_data::{ChunkPos, CollisionBox, EntityId, EntityType, ItemStack, Uuid, Vec3, WorldId};
use terrane_regions::Inbox;

use super::gestures::{Gesture, Shown};
use super::kinds::{Creature, EntityKind, Mind, MobSpec};
use super::store::Bodied;
use super::wounds::Wounds;
use crate::attached::Attached;
use crate::grid::Location;
use crate::identity::{Directory, EntityInfo, EntityRef, Listing, Mail, Pose, Tags};
use crate::tracked::Tracked;

/// How long an entity keeps its [`Recent`] after something has happened to it.
const RECENT_TICKS: u8 = 100;

/// A tick reads the first three fields of each entity, and a capture the six from `state` on. They
/// lie together, since both spend most of their time waiting for memory.
#[repr(C)]
pub struct Entity {
    pub mind: Mind,
    pub recent: Option<Box<Recent>>,
    pub state: Tracked<EntityState>,
    pub custom: Option<Box<Custom>>,
    /// This is made when somebody first refers to the entity.
    pub inbox: Option<Inbox<Mail>>,
    /// This is `Some` once somebody has asked for the entity to be found by its UUID even when it is
    /// not loaded. Mark `state` as changed after changing it.
    pub data: Option<Box<Attached>>,
    pub uuid: Uuid,
    /// Where the entity was last stored. Only the records read and write this.
    pub stored_at: Option<(u32, ChunkPos)>,
    pub id: EntityId,
    pub world: WorldId,
    /// Whether it leaves the world at the end of its next step.
    pub is_discarded: bool,
    listing: Option<Box<Listing>>,
    /// It is apart, so that a tick and a capture have a quarter less to read.
    pub shown: Box<Shown>,
}

/// What is saved of an entity.
pub struct EntityState {
    pub entity_type: EntityType,
    pub pose: Pose,
    /// In blocks a tick, apart from its own walking.
    pub velocity: Vec3,
    pub tags: Tags,
    pub kind: EntityKind,
}

/// What an entity has only for a while after something has happened to it. It is not saved.
#[derive(Default)]
pub struct Recent {
    pub wounds: Wounds,
    pub gestures: Vec<Gesture>,
    pub ticks_to_attack: u8,
    /// For how long a dead creature is still seen falling over.
    pub corpse_ticks: u8,
    ticks_left: u8,
}

/// What a creature of a type that the program has added has beyond an ordinary one.
pub struct Custom {
    pub type_name: &'static str,
    /// The program's own value. It is `None` only while a step has it.
    pub value: Option<Box<dyn Any + Send>>,
    /// Where the value was last stored. Only the records read and write this.
    pub stored_in: Option<(WorldId, u32)>,
}

impl EntityState {
    /// An entity at rest, with no tags.
    pub fn new(entity_type: EntityType, pose: Pose, kind: EntityKind) -> Self {
        Self { entity_type, pose, velocity: Vec3::ZERO, tags: Tags::default(), kind }
    }

    #[inline]
    pub fn body(&self) -> CollisionBox {
        CollisionBox::of_body(
            self.pose.position,
            self.entity_type.width(),
            self.entity_type.height(),
        )
    }

    /// In half hearts. What does not live has 1 for as long as it is there.
    #[inline]
    pub fn health(&self) -> f32 {
        match &self.kind {
            EntityKind::Creature(creature) => creature.health,
            EntityKind::Item(item) => f32::from(item.stack.is_some()),
            EntityKind::Projectile(projectile) => f32::from(!projectile.is_spent),
        }
    }

    #[inline]
    pub fn creature(&self) -> Option<&Creature> {
        if let EntityKind::Creature(creature) = &self.kind { Some(creature) } else { None }
    }

    pub fn creature_mut(&mut self) -> Option<&mut Creature> {
        if let EntityKind::Creature(creature) = &mut self.kind { Some(creature) } else { None }
    }

    /// Whether it is a creature that has not died.
    pub fn is_living(&self) -> bool {
        self.creature().is_some_and(|creature| creature.health > 0.0)
    }

    /// What picking it up gives.
    pub fn stack(&self) -> Option<&ItemStack> {
        match &self.kind {
            EntityKind::Creature(_) => None,
            EntityKind::Item(item) => item.stack.as_ref(),
            EntityKind::Projectile(projectile) => projectile.stack.as_ref(),
        }
    }
}

impl From<MobSpec> for EntityState {
    fn from(MobSpec { kind, pose, health, no_ai, tags }: MobSpec) -> Self {
        let creature = Creature { health: health.min(kind.max_health()), no_ai };
        Self { tags, ..Self::new(kind, pose, EntityKind::Creature(creature)) }
    }
}

impl Entity {
    /// An entity that has never existed before.
    pub fn create(id: EntityId, world: WorldId, state: EntityState) -> Self {
        Self::new(id, Uuid::new_v4(), world, Tracked::unsaved(state))
    }

    pub fn new(id: EntityId, uuid: Uuid, world: WorldId, state: Tracked<EntityState>) -> Self {
        Self {
            id,
            uuid,
            world,
            mind: new_mind(id, state.pose.position),
            shown: Box::new(Shown::new(state.pose)),
            state,
            recent: None,
            is_discarded: false,
            inbox: None,
            data: None,
            custom: None,
            stored_at: None,
            listing: None,
        }
    }

    /// Gives a new entity the id that it had to wait for, before anybody has seen it.
    pub(crate) fn set_id(&mut self, id: EntityId) {
        self.id = id;
        self.mind = new_mind(id, self.state.pose.position);
    }

    pub fn location(&self) -> Location {
        Location::new(self.world, self.state.pose.position)
    }

    pub fn info(&self) -> EntityInfo {
        EntityInfo {
            uuid: self.uuid,
            kind: self.state.entity_type,
            world: self.world,
            pose: self.state.pose,
            tags: self.state.tags.clone(),
            is_alive: self.state.health() > 0.0,
            player: None,
        }
    }

    /// A way for other threads to reach the entity.
    pub fn refer(&mut self) -> EntityRef {
        let cell = self.location().cell();
        let id = self.uuid.as_u128();
        let address = self.inbox.get_or_insert_with(|| Inbox::new(id, cell)).address();
        EntityRef { info: self.info(), address }
    }

    /// Lets the directory find the entity for as long as it is in memory.
    pub fn list_in(&mut self, directory: &Directory) {
        if self.listing.is_none() {
            self.listing = Some(Box::new(directory.list(self.id, self.refer())));
        }
    }

    pub fn is_listed(&self) -> bool {
        self.listing.is_some()
    }

    /// The entity's attached data. From now on it can be found quickly when it is not loaded too.
    pub fn data_mut(&mut self, directory: &Directory) -> &mut Attached {
        self.list_in(directory);
        self.state.mark_unsaved();
        self.data.get_or_insert_default()
    }

    /// The same without changing any data.
    pub fn make_findable(&mut self, directory: &Directory) {
        if self.data.is_none() {
            self.data_mut(directory);
        }
    }

    pub fn recent_mut(&mut self) -> &mut Recent {
        let recent = self.recent.get_or_insert_default();
        recent.ticks_left = RECENT_TICKS;
        recent
    }

    /// Shows something to those who see the entity.
    pub fn show(&mut self, gesture: Gesture) {
        self.recent_mut().gestures.push(gesture);
    }

    /// Call once a tick.
    #[inline]
    pub fn age_recent(&mut self) {
        let Some(recent) = &mut self.recent else { return };
        recent.wounds.tick();
        recent.ticks_to_attack = recent.ticks_to_attack.saturating_sub(1);
        recent.corpse_ticks = recent.corpse_ticks.saturating_sub(1);
        recent.ticks_left -= 1;
        if recent.ticks_left == 0 {
            self.recent = None;
        }
    }
}

impl Bodied for Entity {
    #[inline]
    fn position(&self) -> Vec3 {
        self.state.pose.position
    }

    fn width(&self) -> f64 {
        self.state.entity_type.width()
    }

    #[inline]
    fn needs_capture(&self) -> bool {
        self.state.has_changed() | self.inbox.is_some() | self.custom.is_some()
    }
}

/// The place seeds it, so that the same summons give the same walks.
fn new_mind(id: EntityId, position: Vec3) -> Mind {
    Mind::new(position.x.to_bits() ^ position.z.to_bits().rotate_left(32) ^ id.0 as u64)
}
