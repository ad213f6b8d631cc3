//! Players, each under its UUID.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use terrane_data::{BlockPos, Components, GameMode, Rotation, Uuid, WorldId};
use terrane_store::{DecodeError, Heap, Record, Store, Stored};

use super::parts::{PoseV1, StackV1};
use super::plugin::ValueV1;
use super::{LoadError, unknown};
use crate::body::Vitals;
use crate::entity::Tags;
use crate::items::Inventory;
use crate::player::{PlayerState, SpawnPoint};
use crate::{Experience, Game};

#[derive(Serialize, Deserialize)]
pub(super) struct PlayerV2 {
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
    items: Vec<(u8, StackV1)>,
    tags: Tags,
    data: Vec<ValueV1>,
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
    tags: Tags,
}

impl Record for PlayerV1 {
    const NAME: &str = "terrane:player";
    const VERSION: u16 = 1;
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
            tags,
        })
    }
}

pub(crate) fn save_player(heap: &mut Heap, uuid: Uuid, name: &str, state: &PlayerState) {
    let (world, Experience { level, points, total }) = (WorldId::OVERWORLD.0, state.experience);
    let spawn_point = |SpawnPoint { at, rotation: Rotation { yaw, pitch }, is_bed }| SpawnPointV1 {
        world,
        at: [at.x, at.y, at.z],
        yaw,
        pitch,
        is_bed,
    };
    let record = PlayerV2 {
        name: name.into(),
        world,
        pose: state.pose.into(),
        game_mode: Some(state.mode.name().into()),
        flying: state.flying,
        vitals: state.vitals.into(),
        experience: [level, points, total],
        spawn_point: state.spawn_point.map(spawn_point),
        selected_slot: state.inventory.selected,
        items: StackV1::list(&state.inventory.slots),
        tags: state.tags.clone(),
        data: ValueV1::list(&state.data),
    };
    heap.put(uuid.as_bytes(), &record);
}

pub(crate) fn load_player(game: &Game, uuid: Uuid) -> Result<Option<PlayerState>, LoadError> {
    let Some(record) = game.store.get::<PlayerV2>(uuid.as_bytes())? else { return Ok(None) };
    let mode = match record.game_mode {
        Some(name) => GameMode::from_name(&name).ok_or_else(|| unknown("the game mode", name))?,
        None => game.settings.game_mode,
    };
    let VitalsV1 { health, food, saturation, exhaustion, air_ticks, fall_distance } = record.vitals;
    let [level, points, total] = record.experience;
    let spawn_point = |SpawnPointV1 { at: [x, y, z], yaw, pitch, is_bed, .. }| SpawnPoint {
        at: BlockPos::new(x, y, z),
        rotation: Rotation::new(yaw, pitch),
        is_bed,
    };
    Ok(Some(PlayerState {
        pose: record.pose.into(),
        mode,
        flying: record.flying && matches!(mode, GameMode::Creative | GameMode::Spectator),
        vitals: Vitals { health, food, saturation, exhaustion, air_ticks, fall_distance },
        experience: Experience { level, points, total },
        spawn_point: record.spawn_point.map(spawn_point),
        inventory: Inventory {
            slots: StackV1::restore_list(record.items)?,
            selected: record.selected_slot.min(8),
        },
        tags: record.tags,
        data: ValueV1::restore(record.data),
    }))
}

/// Shows `visit` what plugins keep on each saved player.
pub(super) fn visit_data(
    store: &Store,
    mut visit: impl FnMut(Vec<ValueV1>),
) -> terrane_store::Result<()> {
    store.visit(|_| true, |_, player: PlayerV2| visit(player.data))
}

impl From<Vitals> for VitalsV1 {
    fn from(
        Vitals { health, food, saturation, exhaustion, air_ticks, fall_distance }: Vitals,
    ) -> Self {
        Self { health, food, saturation, exhaustion, air_ticks, fall_distance }
    }
}
