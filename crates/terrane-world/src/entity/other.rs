//! Any entity but a player.

use std::any::Any;

use terrane_data::entity_options::{
    INTERACTION_HEIGHT, INTERACTION_WIDTH, MARKER, MAX_WIDTH, SMALL,
};
use terrane_data::{
    ChunkPos, CollisionBox, EntityId, EntityOptions, EntityType, ItemStack, Uuid, Vec3, WorldId,
};
use terrane_regions::Inbox;

use super::gestures::{Gesture, Shown};
use super::hanging::hanging_body;
use super::kinds::{Creature, EntityKind, Mind, MobSpec};
use super::riding::Riding;
use super::store::Bodied;
use super::wounds::Wounds;
use crate::attached::Attached;
use crate::grid::Location;
use crate::identity::{Directory, EntityInfo, EntityRef, Listing, Mail, Pose, Tags};
use crate::tracked::Tracked;

/// How long an entity keeps its [`Recent`] after something has happened to it.
const RECENT_TICKS: u8 = 100;

/// A tick reads the first four fields of each entity, and a capture the six from `state` on. They
/// lie together, since both spend most of their time waiting for memory.
#[repr(C)]
pub struct Entity {
    pub mind: Mind,
    pub recent: Option<Box<Recent>>,
    /// Mark `state` as changed after changing its vehicle.
    pub riding: Option<Box<Riding>>,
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
    pub options: EntityOptions,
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
        Self {
            entity_type,
            pose,
            velocity: Vec3::ZERO,
            tags: Tags::default(),
            kind,
            options: EntityOptions::default(),
        }
    }

    #[inline]
    pub fn body(&self) -> CollisionBox {
        if self.is_fixture() {
            return self.fixture_body();
        }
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
            EntityKind::Fixture { is_broken } => f32::from(!is_broken),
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

    #[inline]
    pub fn is_fixture(&self) -> bool {
        matches!(self.kind, EntityKind::Fixture { .. })
    }

    /// Whether it is a dropped item or a projectile.
    pub fn is_loose(&self) -> bool {
        matches!(self.kind, EntityKind::Item(_) | EntityKind::Projectile(_))
    }

    #[cold]
    fn fixture_body(&self) -> CollisionBox {
        let Self { entity_type, pose, ref options, .. } = *self;
        let [width, height] = match entity_type {
            _ if entity_type.hangs() => return hanging_body(entity_type, pose.position, options),
            EntityType::INTERACTION => {
                [&INTERACTION_WIDTH, &INTERACTION_HEIGHT].map(|it| options.number(it).into())
            }
            _ if options.is(&MARKER) => [0.0; 2],
            _ if options.is(&SMALL) => [entity_type.width() / 2.0, entity_type.height() / 2.0],
            _ => [entity_type.width(), entity_type.height()],
        };
        CollisionBox::of_body(pose.position, width, height)
    }

    /// What picking it up gives.
    pub fn stack(&self) -> Option<&ItemStack> {
        match &self.kind {
            EntityKind::Creature(_) | EntityKind::Fixture { .. } => None,
            EntityKind::Item(item) => item.stack.as_ref(),
            EntityKind::Projectile(projectile) => projectile.stack.as_ref(),
        }
    }
}

impl From<MobSpec> for EntityState {
    fn from(
        MobSpec { kind, mut pose, health, no_ai, tags, options, velocity, .. }: MobSpec,
    ) -> Self {
        let own = if kind.is_fixture() {
            EntityKind::Fixture { is_broken: false }
        } else {
            EntityKind::Creature(Creature { health: health.min(kind.max_health()), no_ai })
        };
        if kind.hangs() {
            pose.position = pose.position.block().center();
        }
        Self { tags, options, velocity, ..Self::new(kind, pose, own) }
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
            riding: None,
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
            options: self.state.options.clone(),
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

    /// Whom it rides on.
    #[inline]
    pub fn vehicle(&self) -> Option<Uuid> {
        self.riding.as_ref()?.vehicle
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
        match self.state.entity_type {
            // Their options can make them wider at any time.
            EntityType::INTERACTION | EntityType::PAINTING => MAX_WIDTH.into(),
            other => other.width().max(1.0),
        }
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
