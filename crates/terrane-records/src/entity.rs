//! Every entity but a player, under its chunk and UUID.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use terrane_data::{ChunkPos, EntityType, GameMode, Text, Uuid, Vec3, WorldId};
use terrane_store::{DecodeError, Heap, Record, Store, Stored};
use terrane_world::{
    Attached, Attacker, ChunkLocation, Creature, DroppedItem, Entity, EntityInfo, EntityKind,
    EntityState, Pose, Projectile, Tags,
};

use crate::attached::ValueV1;
use crate::error::{LoadError, unknown};
use crate::keys::{CHUNK_KEY_BYTES, FIRST_LAYER, Layer, chunk_key};
use crate::options::OptionsV1;
use crate::parts::{PoseV1, TagsV1};
use crate::stacks::{StackV1, StackV2};

pub(crate) type MobV3 = SavedMob<StackV2, (Cow<'static, str>, Layer), Option<Box<ExtraV1>>>;

type MobV2 = SavedMob<StackV1, Cow<'static, str>, ()>;

/// Versions 2 and 3 differ in how they hold a stack, and in that 3 names the layer of a behaviour and has extras.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedMob<Stack, Behaviour, Extra> {
    /// Without `minecraft:`. Borrowed when saving, so that a capture allocates nothing.
    kind: Cow<'static, str>,
    pose: PoseV1,
    /// `None` at rest.
    velocity: Option<[f64; 3]>,
    /// `None` if it has never been hurt.
    health: Option<f32>,
    no_ai: bool,
    tags: TagsV1,
    /// For a mob of an added type, the name of the record that holds its value.
    pub(crate) behaviour: Option<Behaviour>,
    thing: Option<ThingV1<Stack>>,
    /// `Some` if plugins know the mob, which then has a locator too.
    data: Option<Vec<ValueV1>>,
    extra: Extra,
}

/// What few entities have.
#[derive(Serialize, Deserialize)]
pub(crate) struct ExtraV1 {
    options: OptionsV1,
    vehicle: Option<Uuid>,
}

#[derive(Serialize, Deserialize)]
enum ThingV1<Stack> {
    Item {
        stack: Option<Stack>,
        age_ticks: u16,
        delay_ticks: u8,
    },
    Arrow {
        stack: Option<Stack>,
        archer: (Uuid, std::sync::Arc<str>),
        bow_name: Option<Text>,
        power: u8,
        punch: u8,
        is_critical: bool,
        age_ticks: u16,
    },
}

#[derive(Serialize, Deserialize)]
struct MobV1 {
    kind: Cow<'static, str>,
    pose: PoseV1,
    rise: f64,
    no_ai: bool,
    tags: TagsV1,
    behaviour: Option<Cow<'static, str>>,
}

impl Record for MobV3 {
    const NAME: &str = "terrane:mob";
    const VERSION: u16 = 3;

    fn migrate(old: Stored<'_>) -> Result<Self, DecodeError> {
        let MobV2 { kind, pose, velocity, health, no_ai, tags, behaviour, thing, data, extra: () } =
            old.decode()?;
        let thing = thing.map(|thing| match thing {
            ThingV1::Item { stack, age_ticks, delay_ticks } => {
                ThingV1::Item { stack: stack.map(Into::into), age_ticks, delay_ticks }
            }
            ThingV1::Arrow { stack, archer, bow_name, power, punch, is_critical, age_ticks } => {
                let stack = stack.map(Into::into);
                ThingV1::Arrow { stack, archer, bow_name, power, punch, is_critical, age_ticks }
            }
        });
        let behaviour = behaviour.map(|name| (name, FIRST_LAYER));
        Ok(Self { kind, pose, velocity, health, no_ai, tags, behaviour, thing, data, extra: None })
    }
}

impl Record for MobV2 {
    const NAME: &str = "terrane:mob";
    const VERSION: u16 = 2;

    fn migrate(old: Stored<'_>) -> Result<Self, DecodeError> {
        let MobV1 { kind, pose, rise, no_ai, tags, behaviour } = old.decode()?;
        let velocity = Some([0.0, rise, 0.0]);
        Ok(Self {
            kind,
            pose,
            velocity,
            health: None,
            no_ai,
            tags,
            behaviour,
            thing: None,
            data: None,
            extra: (),
        })
    }
}

impl Record for MobV1 {
    const NAME: &str = "terrane:mob";
    const VERSION: u16 = 1;
}

/// Under the UUID of a mob that plugins know: the chunk that its record is under.
#[derive(Serialize, Deserialize)]
pub(crate) struct LocatorV1 {
    world: u32,
    x: i32,
    z: i32,
}

impl Record for LocatorV1 {
    const NAME: &str = "terrane:locator";
    const VERSION: u16 = 1;
}

/// Writes the entity under its chunk, with its locator if it has one.
#[inline(always)]
pub(crate) fn save_entity(heap: &mut Heap, layer: Layer, entity: &Entity) {
    let EntityState { entity_type, pose, velocity, ref tags, ref kind, ref options } =
        *entity.state;
    let chunk = pose.position.chunk();
    let health = entity.state.health();
    let mut record = MobV3 {
        kind: entity_type.name().into(),
        pose: pose.into(),
        velocity: (velocity != Vec3::ZERO).then_some([velocity.x, velocity.y, velocity.z]),
        health: (health != entity_type.max_health()).then_some(health),
        no_ai: entity.state.creature().is_some_and(|creature| creature.no_ai),
        tags: TagsV1(tags.clone()),
        behaviour: entity.custom.as_ref().map(|custom| {
            let (_, value_layer) = custom.stored_in.expect("the value is written first");
            (custom.type_name.into(), value_layer)
        }),
        thing: None,
        data: entity.data.as_deref().map(ValueV1::list),
        extra: None,
    };
    if !options.is_empty() || entity.vehicle().is_some() {
        record.extra =
            Some(Box::new(ExtraV1 { options: OptionsV1::of(options), vehicle: entity.vehicle() }));
    }
    if entity.state.creature().is_none() {
        record.thing = ThingV1::of(kind);
    }
    if entity.data.is_some() {
        heap.put(
            entity.uuid.as_bytes(),
            &LocatorV1 { world: entity.world.0, x: chunk.x, z: chunk.z },
        );
    }
    heap.put(&entity_key(layer, chunk, entity.uuid), &record);
}

/// The chunk that an entity's saved locator names, if it has one. It may wait for the disk.
pub fn locate_entity(store: &Store, uuid: Uuid) -> Result<Option<ChunkLocation>, LoadError> {
    let located =
        |LocatorV1 { world, x, z }| ChunkLocation::new(WorldId(world), ChunkPos::new(x, z));
    Ok(store.get(uuid.as_bytes())?.map(located))
}

/// Shows `visit` what plugins keep on each saved entity.
pub(crate) fn visit_entity_data(
    store: &Store,
    mut visit: impl FnMut(Vec<ValueV1>),
) -> Result<(), LoadError> {
    // Only an entity that has a locator can have data.
    let keys = store.keys::<LocatorV1>(&[])?;
    let located: FxHashSet<Uuid> =
        keys.iter().filter_map(|key| Uuid::from_slice(key).ok()).collect();
    if !located.is_empty() {
        let is_wanted = |key: &[u8]| uuid_in(key).is_some_and(|uuid| located.contains(&uuid));
        store.visit(is_wanted, |_, entity: MobV3| visit(entity.data.unwrap_or_default()))?;
    }
    Ok(())
}

pub(crate) fn entity_key(layer: Layer, chunk: ChunkPos, uuid: Uuid) -> [u8; CHUNK_KEY_BYTES + 16] {
    let mut key = [0; CHUNK_KEY_BYTES + 16];
    key[..CHUNK_KEY_BYTES].copy_from_slice(&chunk_key(layer, chunk));
    key[CHUNK_KEY_BYTES..].copy_from_slice(uuid.as_bytes());
    key
}

pub(crate) fn uuid_in(entity_key: &[u8]) -> Option<Uuid> {
    Uuid::from_slice(entity_key.get(CHUNK_KEY_BYTES..)?).ok()
}

/// The key of the value of a creature of an added type. It has no chunk, so walking does not rewrite
/// the value, and in the first layer it is the UUID alone.
pub(crate) fn custom_key(layer: Layer, uuid: Uuid) -> Vec<u8> {
    let prefix = if layer == FIRST_LAYER { &[][..] } else { &layer.to_be_bytes() };
    [prefix, uuid.as_bytes()].concat()
}

impl MobV3 {
    /// Whom it rides on.
    pub(crate) fn vehicle(&self) -> Option<Uuid> {
        self.extra.as_ref()?.vehicle
    }

    /// The entity's state, and what is attached to it.
    pub(crate) fn restore(
        self,
        world: WorldId,
    ) -> Result<(EntityState, Option<Attached>), LoadError> {
        let entity_type = EntityType::from_name(&self.kind)
            .ok_or_else(|| unknown("the entity type", &self.kind))?;
        let health = self.health.unwrap_or(entity_type.max_health());
        let kind = match self.thing {
            Some(thing) => thing.restore(world, health)?,
            None if entity_type.is_fixture() => EntityKind::Fixture { is_broken: health <= 0.0 },
            None => EntityKind::Creature(Creature { health, no_ai: self.no_ai }),
        };
        let velocity = self.velocity.map_or(Vec3::ZERO, |[x, y, z]| Vec3::new(x, y, z));
        let options = self.extra.map(|it| it.options).unwrap_or_default().restore(entity_type)?;
        let state = EntityState {
            entity_type,
            pose: self.pose.into(),
            velocity,
            tags: self.tags.0,
            kind,
            options,
        };
        Ok((state, self.data.map(ValueV1::restore)))
    }
}

impl ThingV1<StackV2> {
    fn of(kind: &EntityKind) -> Option<Self> {
        Some(match kind {
            EntityKind::Creature(_) | EntityKind::Fixture { .. } => return None,
            EntityKind::Item(item) => {
                let DroppedItem { ref stack, age_ticks, delay_ticks } = **item;
                Self::Item { stack: stack.as_ref().map(StackV2::of), age_ticks, delay_ticks }
            }
            EntityKind::Projectile(arrow) => {
                let Projectile {
                    ref stack, ref shooter, power, punch, is_critical, age_ticks, ..
                } = **arrow;
                let (name, _) = shooter.info.player.clone().expect("only players shoot");
                let archer = (shooter.info.uuid, name);
                let stack = stack.as_ref().map(StackV2::of);
                Self::Arrow {
                    stack,
                    archer,
                    bow_name: shooter.weapon.clone(),
                    power,
                    punch,
                    is_critical,
                    age_ticks,
                }
            }
        })
    }

    fn restore(self, world: WorldId, health: f32) -> Result<EntityKind, LoadError> {
        let restore = |stack: Option<StackV2>| stack.map(StackV2::restore).transpose();
        Ok(match self {
            Self::Item { stack, age_ticks, delay_ticks } => {
                EntityKind::Item(Box::new(DroppedItem {
                    stack: restore(stack)?,
                    age_ticks,
                    delay_ticks,
                }))
            }
            Self::Arrow {
                stack,
                archer: (uuid, name),
                bow_name,
                power,
                punch,
                is_critical,
                age_ticks,
            } => {
                let info = EntityInfo {
                    uuid,
                    kind: EntityType::PLAYER,
                    world,
                    pose: Pose::default(),
                    tags: Tags::default(),
                    options: Default::default(),
                    is_alive: true,
                    player: Some((name, GameMode::Survival)),
                };
                let shooter = Attacker { id: None, info, weapon: bow_name };
                let stack = restore(stack)?;
                let is_spent = health <= 0.0;
                EntityKind::Projectile(Box::new(Projectile {
                    stack,
                    shooter,
                    power,
                    punch,
                    is_critical,
                    age_ticks,
                    is_spent,
                }))
            }
        })
    }
}
