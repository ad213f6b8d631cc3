//! Mobs, each under its chunk and UUID.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use terrane_data::{ChunkPos, EntityType, GameMode, Text, Uuid, Vec3};
use terrane_store::{DecodeError, Heap, Record, Store, Stored};

use super::parts::PoseV1;
use super::plugin::{ValueV1, save_locator};
use super::stacks::{StackV1, StackV2};
use super::{CHUNK_KEY_BYTES, LoadError, chunk_key, unknown};
use crate::combat::{Arrow, Attacker};
use crate::entity::{EntityInfo, Mob, MobState, Pose, Tags, Thing};
use crate::extension::Custom;
use crate::game::Game;
use crate::items::DroppedItem;
use crate::tracked::Tracked;

pub(super) type MobV3 = SavedMob<StackV2>;
type MobV2 = SavedMob<StackV1>;

/// Versions 2 and 3 differ only in how they hold a stack.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedMob<Stack> {
    /// Without `minecraft:`. Borrowed when saving, so that a capture allocates nothing.
    kind: Cow<'static, str>,
    pose: PoseV1,
    /// `None` at rest.
    velocity: Option<[f64; 3]>,
    /// `None` if it has never been hurt.
    health: Option<f32>,
    no_ai: bool,
    tags: Tags,
    /// For a mob of an added type, the name of the record that is under its UUID.
    behaviour: Option<Cow<'static, str>>,
    thing: Option<ThingV1<Stack>>,
    /// `Some` if plugins know the mob, which then has a locator too.
    data: Option<Vec<ValueV1>>,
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
    tags: Tags,
    behaviour: Option<Cow<'static, str>>,
}

impl Record for MobV3 {
    const NAME: &str = "terrane:mob";
    const VERSION: u16 = 3;

    fn migrate(old: Stored<'_>) -> Result<Self, DecodeError> {
        let MobV2 { kind, pose, velocity, health, no_ai, tags, behaviour, thing, data } =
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
        Ok(Self { kind, pose, velocity, health, no_ai, tags, behaviour, thing, data })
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
        })
    }
}

impl Record for MobV1 {
    const NAME: &str = "terrane:mob";
    const VERSION: u16 = 1;
}

/// Writes the mob if it has changed, moving its record if it has changed chunks.
#[inline]
pub(crate) fn save_mob(heap: &mut Heap, mob: &mut Mob) {
    if let Some(behaviour) = mob.custom.as_mut().and_then(|custom| custom.behaviour.as_mut()) {
        behaviour.capture(mob.uuid.as_bytes(), heap);
    }
    let Some(state) = mob.state.take_change() else { return };
    let MobState { kind, pose, velocity, health, no_ai, .. } = *state;
    let chunk = pose.position.chunk();
    if let Some(before) = mob.saved_in.replace(chunk).filter(|&before| before != chunk) {
        delete_mob(heap, before, mob.uuid);
    }
    let record = MobV3 {
        kind: kind.name().into(),
        pose: pose.into(),
        velocity: (velocity != Vec3::ZERO).then_some([velocity.x, velocity.y, velocity.z]),
        health: (health != kind.max_health()).then_some(health),
        no_ai,
        tags: state.tags.clone(),
        behaviour: mob.custom.as_ref().map(|custom| custom.kind.name.into()),
        thing: state.thing.as_deref().map(ThingV1::of),
        data: mob.known.as_ref().map(|known| ValueV1::list(&known.data)),
    };
    if mob.known.is_some() {
        save_locator(heap, mob.uuid, chunk);
    }
    heap.put(&mob_key(chunk, mob.uuid), &record);
}

pub(crate) fn delete_mob(heap: &mut Heap, chunk: ChunkPos, uuid: Uuid) {
    heap.delete::<MobV3>(&mob_key(chunk, uuid));
}

pub(crate) fn load_mobs(game: &Game, chunk: ChunkPos) -> Result<Vec<Mob>, LoadError> {
    let restore = |(key, record): (Vec<u8>, MobV3)| {
        let MobV3 { kind, pose, velocity, health, no_ai, tags, behaviour, thing, data } = record;
        let kind = EntityType::from_name(&kind).ok_or_else(|| unknown("the entity type", kind))?;
        let (uuid, pose) = (Uuid::from_slice(&key[CHUNK_KEY_BYTES..]).ok(), Pose::from(pose));
        let uuid = uuid.filter(|_| pose.position.chunk() == chunk);
        let uuid = uuid.ok_or_else(|| unknown("a mob under the wrong key", &key))?;
        let velocity = velocity.map_or(Vec3::ZERO, |[x, y, z]| Vec3::new(x, y, z));
        let (health, thing) =
            (health.unwrap_or(kind.max_health()), thing.map(ThingV1::restore).transpose()?);
        let state = Tracked::saved(MobState { kind, pose, velocity, health, no_ai, tags, thing });
        let mut mob = Mob::new(game.new_entity_id(), uuid, state);
        mob.saved_in = Some(chunk);
        if let Some(name) = behaviour {
            let Some(kind) = game.settings.extensions.behaviour_type(&name) else {
                game.note_unknown_behaviour(&name);
                return Ok(None);
            };
            let behaviour = (kind.load)(&game.store, uuid.as_bytes())?;
            let behaviour =
                behaviour.ok_or_else(|| unknown("a mob that lacks its record", name))?;
            mob.custom = Some(Custom::new(kind, behaviour));
        }
        data.into_iter().for_each(|data| mob.list_with(game, ValueV1::restore(data)));
        Ok(Some(mob))
    };
    game.store
        .scan(&chunk_key(chunk))?
        .into_iter()
        .map(restore)
        .filter_map(Result::transpose)
        .collect()
}

impl Game {
    /// The chunks under which the store has these mobs. It reads the key of every saved mob.
    pub(crate) fn search_saved_mobs(
        &self,
        wanted: &FxHashSet<Uuid>,
    ) -> Result<FxHashMap<Uuid, ChunkPos>, LoadError> {
        let uuid_in = |key: &[u8]| Uuid::from_slice(key.get(CHUNK_KEY_BYTES..)?).ok();
        let mut found = FxHashMap::default();
        self.store.visit(
            |key| uuid_in(key).is_some_and(|uuid| wanted.contains(&uuid)),
            |key, mob: MobV3| {
                let chunk = Pose::from(mob.pose).position.chunk();
                found.extend(uuid_in(key).map(|uuid| (uuid, chunk)));
            },
        )?;
        Ok(found)
    }
}

/// Shows `visit` what plugins keep on these saved mobs.
pub(super) fn visit_data(
    store: &Store,
    mobs: &FxHashSet<Uuid>,
    mut visit: impl FnMut(Vec<ValueV1>),
) -> terrane_store::Result<()> {
    let is_wanted = |key: &[u8]| {
        let uuid = key.get(CHUNK_KEY_BYTES..).and_then(|bytes| Uuid::from_slice(bytes).ok());
        uuid.is_some_and(|uuid| mobs.contains(&uuid))
    };
    store.visit(is_wanted, |_, mob: MobV3| visit(mob.data.unwrap_or_default()))
}

fn mob_key(chunk: ChunkPos, uuid: Uuid) -> [u8; CHUNK_KEY_BYTES + 16] {
    let mut key = [0; CHUNK_KEY_BYTES + 16];
    key[..CHUNK_KEY_BYTES].copy_from_slice(&chunk_key(chunk));
    key[CHUNK_KEY_BYTES..].copy_from_slice(uuid.as_bytes());
    key
}

impl ThingV1<StackV2> {
    fn of(thing: &Thing) -> Self {
        match *thing {
            Thing::Item(DroppedItem { ref stack, age_ticks, delay_ticks }) => {
                Self::Item { stack: stack.as_ref().map(StackV2::of), age_ticks, delay_ticks }
            }
            Thing::Arrow(Arrow { ref stack, ref archer, power, punch, is_critical, age_ticks }) => {
                let name = archer.info.player.as_ref().map(|(name, _)| name.clone());
                let (stack, bow_name) = (stack.as_ref().map(StackV2::of), archer.weapon.clone());
                let archer = (archer.info.uuid, name.expect("only players shoot"));
                Self::Arrow { stack, archer, bow_name, power, punch, is_critical, age_ticks }
            }
        }
    }

    fn restore(self) -> Result<Box<Thing>, LoadError> {
        let restore = |stack: Option<StackV2>| stack.map(StackV2::restore).transpose();
        Ok(Box::new(match self {
            Self::Item { stack, age_ticks, delay_ticks } => {
                Thing::Item(DroppedItem { stack: restore(stack)?, age_ticks, delay_ticks })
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
                let (kind, player) = (EntityType::PLAYER, Some((name, GameMode::Survival)));
                let info = EntityInfo {
                    uuid,
                    kind,
                    pose: Pose::default(),
                    tags: Tags::default(),
                    is_alive: true,
                    player,
                };
                let archer = Attacker { id: None, info, weapon: bow_name };
                Thing::Arrow(Arrow {
                    stack: restore(stack)?,
                    archer,
                    power,
                    punch,
                    is_critical,
                    age_ticks,
                })
            }
        }))
    }
}
