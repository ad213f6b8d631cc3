//! Players, each under its UUID.

use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use terrane_data::{
    BlockPos, Components, EntityType, GameMode, Rotation, StatusEffect, Uuid, WorldId,
};
use terrane_store::{DecodeError, Heap, Record, Store, Stored};
use terrane_world::{
    ActiveEffect, Attached, Attribute, BaseAttributes, BlockLocation, ENDER_SLOTS, Effects,
    Experience, Inventory, PlayerState, SpawnPoint, Vitals,
};

use crate::attached::ValueV1;
use crate::error::{LoadError, unknown};
use crate::options::OptionsV1;
use crate::parts::{PoseV1, TagsV1};
use crate::stacks::{SlotsV2, StackV1};

pub(crate) type PlayerV3 = SavedPlayer<ItemsV2, ExtraV1>;
type PlayerV2 = SavedPlayer<Vec<(u8, StackV1)>, ()>;

/// Versions 2 and 3 differ in how they hold items, and in that 3 has extras.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedPlayer<Items, Extra> {
    name: String,
    world: u32,
    pose: PoseV1,
    /// `None` means the world's setting.
    game_mode: Option<Cow<'static, str>>,
    flying: bool,
    vitals: VitalsV1,
    /// The level, the points towards the next, and the total.
    experience: [i32; 3],
    spawn_point: Option<SpawnPointV1>,
    selected_slot: u8,
    /// By the slot in the inventory window. 46 is the cursor.
    items: Items,
    tags: TagsV1,
    data: Vec<ValueV1>,
    extra: Extra,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ExtraV1 {
    options: OptionsV1,
    /// The base values that have been set, by name.
    attributes: Vec<(String, f32)>,
    effects: Vec<EffectV1>,
    absorption: f32,
}

#[derive(Serialize, Deserialize)]
struct EffectV1 {
    name: String,
    level: u16,
    ticks_left: Option<u32>,
    shows_icon: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ItemsV2 {
    /// 47 to 55 are the grid of a crafting table.
    slots: SlotsV2,
    ender: SlotsV2,
    /// The shard's age at which the allowance for copying items is whole again.
    copying_whole_at_ms: u64,
}

#[derive(Serialize, Deserialize)]
struct VitalsV1 {
    health: f32,
    food: u8,
    saturation: f32,
    exhaustion: f32,
    air_ticks: i16,
    fall_distance: f32,
}

#[derive(Serialize, Deserialize)]
struct SpawnPointV1 {
    world: u32,
    at: [i32; 3],
    yaw: f32,
    pitch: f32,
    is_bed: bool,
}

#[derive(Serialize, Deserialize)]
struct PlayerV1 {
    name: String,
    world: u32,
    pose: PoseV1,
    flying: bool,
    dead: bool,
    selected_slot: u8,
    /// The slot in the inventory window (46 is the cursor), the item without `minecraft:`, and the count.
    items: Vec<(u8, Cow<'static, str>, u8)>,
    tags: TagsV1,
}

impl Record for PlayerV1 {
    const NAME: &str = "terrane:player";
    const VERSION: u16 = 1;
}

impl Record for PlayerV3 {
    const NAME: &str = "terrane:player";
    const VERSION: u16 = 3;

    fn migrate(old: Stored<'_>) -> Result<Self, DecodeError> {
        let old: PlayerV2 = old.decode()?;
        Ok(Self {
            name: old.name,
            world: old.world,
            pose: old.pose,
            game_mode: old.game_mode,
            flying: old.flying,
            vitals: old.vitals,
            experience: old.experience,
            spawn_point: old.spawn_point,
            selected_slot: old.selected_slot,
            items: ItemsV2 {
                slots: old.items.into(),
                ender: SlotsV2::of(&[]),
                copying_whole_at_ms: 0,
            },
            tags: old.tags,
            data: old.data,
            extra: ExtraV1::default(),
        })
    }
}

impl Record for PlayerV2 {
    const NAME: &str = "terrane:player";
    const VERSION: u16 = 2;

    fn migrate(old: Stored<'_>) -> Result<Self, DecodeError> {
        let PlayerV1 { name, world, pose, flying, dead, selected_slot, items, tags } =
            old.decode()?;
        let stack =
            |(at, item, count)| (at, StackV1 { item, count, components: Components::default() });
        let health = if dead { 0.0 } else { Vitals::FRESH.health };
        Ok(Self {
            name,
            world,
            pose,
            game_mode: None,
            flying,
            vitals: Vitals { health, ..Vitals::FRESH }.into(),
            experience: [0; 3],
            spawn_point: None,
            selected_slot,
            items: items.into_iter().map(stack).collect(),
            data: Vec::new(),
            extra: (),
            tags,
        })
    }
}

pub fn save_player(heap: &mut Heap, uuid: Uuid, name: &str, state: &PlayerState) {
    let Experience { level, points, total } = state.experience;
    let spawn_point = |SpawnPoint { at, rotation: Rotation { yaw, pitch }, is_bed }| SpawnPointV1 {
        world: at.world.0,
        at: [at.pos.x, at.pos.y, at.pos.z],
        yaw,
        pitch,
        is_bed,
    };
    let record = PlayerV3 {
        name: name.into(),
        world: state.world.0,
        pose: state.pose.into(),
        game_mode: Some(state.mode.name().into()),
        flying: state.flying,
        vitals: state.vitals.into(),
        experience: [level, points, total],
        spawn_point: state.spawn_point.map(spawn_point),
        selected_slot: state.inventory.selected,
        items: ItemsV2 {
            slots: SlotsV2::of(&state.inventory.slots),
            ender: SlotsV2::of(&state.inventory.ender),
            copying_whole_at_ms: state.inventory.copying_whole_at.as_millis() as u64,
        },
        tags: TagsV1(state.tags.clone()),
        data: ValueV1::list(&state.data),
        extra: ExtraV1::of(state),
    };
    heap.put(uuid.as_bytes(), &record);
}

/// The player's world may have been removed since. `default_mode` is for a record that has no mode.
pub fn load_player(
    store: &Store,
    uuid: Uuid,
    default_mode: GameMode,
) -> Result<Option<PlayerState>, LoadError> {
    let Some(record) = store.get::<PlayerV3>(uuid.as_bytes())? else { return Ok(None) };
    let mode = match record.game_mode {
        Some(name) => GameMode::from_name(&name).ok_or_else(|| unknown("the game mode", name))?,
        None => default_mode,
    };
    let VitalsV1 { health, food, saturation, exhaustion, air_ticks, fall_distance } = record.vitals;
    let [level, points, total] = record.experience;
    let spawn_point = |SpawnPointV1 { world, at: [x, y, z], yaw, pitch, is_bed }| SpawnPoint {
        at: BlockLocation::new(WorldId(world), BlockPos::new(x, y, z)),
        rotation: Rotation::new(yaw, pitch),
        is_bed,
    };
    let mut state = PlayerState {
        world: WorldId(record.world),
        pose: record.pose.into(),
        mode,
        flying: record.flying,
        vitals: Vitals { health, food, saturation, exhaustion, air_ticks, fall_distance },
        experience: Experience { level, points, total },
        spawn_point: record.spawn_point.map(spawn_point),
        inventory: Inventory {
            slots: record.items.slots.restore()?,
            ender: if record.items.ender.is_empty() {
                Vec::new()
            } else {
                record.items.ender.restore::<ENDER_SLOTS>()?.into()
            },
            copying_whole_at: Duration::from_millis(record.items.copying_whole_at_ms),
            selected: record.selected_slot.min(8),
        },
        tags: record.tags.0,
        data: ValueV1::restore(record.data),
        attributes: record.extra.attributes()?,
        effects: record.extra.effects()?,
        options: record.extra.options.restore(EntityType::PLAYER)?,
    };
    state.flying &= state.may_fly();
    Ok(Some(state))
}

/// The record of a player who is offline, for changing what plugins keep on it.
pub struct OfflinePlayer {
    uuid: Uuid,
    record: PlayerV3,
}

impl OfflinePlayer {
    /// The result is `None` for a player who has never joined. It may wait for the disk.
    pub fn load(store: &Store, uuid: Uuid) -> Result<Option<(Self, Attached)>, LoadError> {
        let Some(mut record) = store.get::<PlayerV3>(uuid.as_bytes())? else { return Ok(None) };
        let data = ValueV1::restore(std::mem::take(&mut record.data));
        Ok(Some((Self { uuid, record }, data)))
    }

    pub fn save(&mut self, heap: &mut Heap, data: &Attached) {
        self.record.data = ValueV1::list(data);
        heap.put(self.uuid.as_bytes(), &self.record);
    }
}

impl ExtraV1 {
    fn of(state: &PlayerState) -> Self {
        let base = |(attribute, name, _): (_, &str, _)| {
            Some((name.into(), state.attributes.get(attribute)?))
        };
        let effect = |&ActiveEffect { effect, level, ticks_left, shows_icon }| EffectV1 {
            name: effect.name().into(),
            level,
            ticks_left,
            shows_icon,
        };
        Self {
            options: OptionsV1::of(&state.options),
            attributes: Attribute::OF_PLAYERS.into_iter().filter_map(base).collect(),
            effects: state.effects.active.iter().map(effect).collect(),
            absorption: state.effects.absorption,
        }
    }

    fn attributes(&self) -> Result<BaseAttributes, LoadError> {
        let mut attributes = BaseAttributes::default();
        for (name, value) in &self.attributes {
            attributes.set(
                Attribute::from_name(name).ok_or_else(|| unknown("the attribute", name))?,
                Some(*value),
            );
        }
        Ok(attributes)
    }

    fn effects(&self) -> Result<Effects, LoadError> {
        let mut effects = Effects { absorption: self.absorption, ..Effects::default() };
        for &EffectV1 { ref name, level, ticks_left, shows_icon } in &self.effects {
            let effect =
                StatusEffect::from_name(name).ok_or_else(|| unknown("the effect", name))?;
            effects.active.push(ActiveEffect {
                effect,
                level: level.max(1),
                ticks_left,
                shows_icon,
            });
        }
        Ok(effects)
    }
}

/// Shows `visit` each saved player's id and name, and whether it has any items or experience.
pub fn visit_players(
    store: &Store,
    mut visit: impl FnMut(Uuid, String, bool),
) -> terrane_store::Result<()> {
    store.visit(
        |_| true,
        |key, player: PlayerV3| {
            let has_things = !player.items.slots.is_empty()
                || !player.items.ender.is_empty()
                || player.experience != [0; 3];
            if let Ok(uuid) = Uuid::from_slice(key) {
                visit(uuid, player.name, has_things);
            }
        },
    )
}

/// Shows `visit` what plugins keep on each saved player.
pub(crate) fn visit_player_data(
    store: &Store,
    mut visit: impl FnMut(Vec<ValueV1>),
) -> terrane_store::Result<()> {
    store.visit(|_| true, |_, player: PlayerV3| visit(player.data))
}

impl From<Vitals> for VitalsV1 {
    fn from(
        Vitals { health, food, saturation, exhaustion, air_ticks, fall_distance }: Vitals,
    ) -> Self {
        Self { health, food, saturation, exhaustion, air_ticks, fall_distance }
    }
}
