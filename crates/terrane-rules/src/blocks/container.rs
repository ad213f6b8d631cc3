//! Chests, barrels and shulker boxes: their contents, and the menu that shows them.

use std::sync::Arc;

use terrane_data::properties::{CHEST_TYPE, ChestType, OPEN};
use terrane_data::{Block, BlockPos, BlockState, SoundCategory, WindowClick, WindowKind};
use terrane_scoreboard::CustomStatistic;
use terrane_world::{
    BlockBehaviour, Click, Effect, Menu, MenuPurpose, Player, Region, Registries, Slot,
    size_of_slots,
};

use super::chest::{other_half_of_chest, part_chest};
use super::families::{named, tagged};
use super::opening::{ask_to_open, is_still_at, may_go_on};
use super::plain::{Front, oriented};
use crate::cause::Cause;
use crate::items::{
    ItemLimit, MAX_CONTAINER_BYTES, MAX_SHULKER_BOX_BYTES, check_chunk, check_growth,
};
use crate::menus::{move_items, open_menu};
use crate::setting::set_block;
use crate::statistics::tally;

/// Of a barrel, a shulker box, or one half of a double chest.
pub const CONTAINER_SLOTS: usize = 27;

pub(crate) struct Container {
    front: Front,
    /// What it is called in its sounds.
    sound_name: &'static str,
    title_key: &'static str,
    opening_statistic: CustomStatistic,
    /// Whether its stacks go with its item when it breaks, as those of a shulker box do.
    pub(crate) is_portable: bool,
}

/// The window of the containers at these places, top half first.
struct ContainerMenu(Vec<BlockPos>);

pub(super) fn register(registries: &mut Registries) {
    let chest = Container {
        front: Front::ToPlayer,
        sound_name: "chest",
        title_key: "container.chest",
        opening_statistic: CustomStatistic::OPEN_CHEST,
        is_portable: false,
    };
    let barrel = Container {
        sound_name: "barrel",
        title_key: "container.barrel",
        opening_statistic: CustomStatistic::OPEN_BARREL,
        ..chest
    };
    let shulker_box = Container {
        front: Front::OutOfFace,
        sound_name: "shulker_box",
        title_key: "container.shulkerBox",
        opening_statistic: CustomStatistic::OPEN_SHULKER_BOX,
        is_portable: true,
    };
    let blocks = &mut registries.blocks;
    blocks.set(named(&["chest", "trapped_chest"]).chain(tagged("copper_chests")), chest);
    blocks.set(named(&["barrel"]), barrel);
    blocks.set(tagged("shulker_boxes"), shulker_box);
}

/// Whether players can keep items in this block.
pub fn is_container(registries: &Registries, state: BlockState) -> bool {
    registries.blocks.family::<Container>(state.block()).is_some()
}

/// The blocks that open together with this one, top half first. There are none if it is no container.
pub fn container_parts(region: &Region<'_>, at: BlockPos) -> Vec<BlockPos> {
    let state = region.block_or_air(at);
    if !is_container(region.registries, state) {
        return Vec::new();
    }
    match other_half_of_chest(region, at, state) {
        Some((other, _)) if state.value(CHEST_TYPE) == Some(ChestType::Right) => vec![at, other],
        Some((other, _)) => vec![other, at],
        None => vec![at],
    }
}

/// A copy of what the containers at `parts` hold, one's slots after another's.
pub fn container_slots(region: &Region<'_>, parts: &[BlockPos]) -> Vec<Slot> {
    let mut slots = Vec::with_capacity(parts.len() * CONTAINER_SLOTS);
    for (index, &at) in parts.iter().enumerate() {
        slots.extend(region.block_entity(at).iter().flat_map(|held| held.slots.iter().cloned()));
        slots.resize((index + 1) * CONTAINER_SLOTS, None);
    }
    slots
}

/// Whether the containers at `parts` may have these slots.
pub(crate) fn check_containers(
    region: &Region<'_>,
    parts: &[BlockPos],
    slots: &[Slot],
) -> Result<(), ItemLimit> {
    let mut growth: Vec<(BlockPos, isize)> = Vec::new();
    for (&at, after) in parts.iter().zip(slots.chunks(CONTAINER_SLOTS)) {
        let before = container_slots(region, &[at]);
        check_container(region.registries, region.block_or_air(at), &before, after)?;
        let added = size_of_slots(after) as isize - size_of_slots(&before) as isize;
        match growth.iter_mut().find(|(other, _)| other.chunk() == at.chunk()) {
            Some((_, sum)) => *sum += added,
            None => growth.push((at, added)),
        }
    }
    growth.into_iter().try_for_each(|(at, added)| check_chunk(region, at, added.max(0) as usize))
}

/// Ask [`check_containers`] first.
pub(crate) fn set_container(region: &mut Region<'_>, parts: &[BlockPos], slots: &[Slot]) {
    for (&at, slots) in parts.iter().zip(slots.chunks(CONTAINER_SLOTS)) {
        if container_slots(region, &[at]) != slots {
            region.block_entities(at).edit(at, |held| held.slots = slots.into());
        }
    }
}

impl BlockBehaviour for Container {
    fn state_for_placement(
        &self,
        _: &Region<'_>,
        _: BlockPos,
        block: Block,
        click: Click,
    ) -> Option<BlockState> {
        oriented(block, self.front, click)
    }

    fn used(&self, region: &mut Region<'_>, player: &mut Player, click: Click) -> bool {
        let parts = container_parts(region, click.block);
        let title_key = if parts.len() == 2 { "container.chestDouble" } else { self.title_key };
        if let Some(title) = ask_to_open(region, player, click.block, &parts, title_key) {
            open_menu(region, player, Arc::new(ContainerMenu(parts)), title);
            tally(region.shard, player, self.opening_statistic, 1);
        }
        true
    }

    fn removed(&self, region: &mut Region<'_>, at: BlockPos, state: BlockState) {
        part_chest(region, at, state);
    }
}

impl Menu for ContainerMenu {
    fn purpose(&self) -> MenuPurpose<'_> {
        MenuPurpose::Container(self.0[0])
    }

    fn kind(&self) -> WindowKind {
        WindowKind::Chest(3 * self.0.len() as u8)
    }

    fn slots(&self, region: &Region<'_>, _: &Player) -> Vec<Slot> {
        container_slots(region, &self.0)
    }

    fn click(&self, region: &mut Region<'_>, player: &mut Player, click: &WindowClick) {
        if !may_go_on(self, &self.0, region, player, click) {
            return;
        }
        let slots = self.slots(region, player);
        let check = |region: &Region<'_>, slots: &[Slot]| check_containers(region, &self.0, slots);
        if let Some(slots) = move_items(region, player, click, slots, check) {
            set_container(region, &self.0, &slots);
        }
    }

    fn is_within_reach(&self, region: &Region<'_>, player: &mut Player) -> bool {
        container_parts(region, self.0[0]) == self.0 && is_still_at(region, player, &self.0)
    }

    fn opened(&self, region: &mut Region<'_>) {
        for &part in &self.0 {
            count_opener(region, part, 1);
        }
    }

    fn closed(&self, region: &mut Region<'_>) {
        for &part in &self.0 {
            count_opener(region, part, -1);
        }
    }
}

/// Whether a container of this kind may have these slots in place of those.
fn check_container(
    registries: &Registries,
    state: BlockState,
    before: &[Slot],
    after: &[Slot],
) -> Result<(), ItemLimit> {
    let is_portable =
        |block| registries.blocks.family::<Container>(block).is_some_and(|it| it.is_portable);
    let count_portable = |slots: &[Slot]| {
        slots.iter().flatten().filter(|stack| stack.item.block().is_some_and(is_portable)).count()
    };
    let mut limit = MAX_CONTAINER_BYTES;
    if is_portable(state.block()) {
        limit = MAX_SHULKER_BOX_BYTES;
        if count_portable(after) > count_portable(before) {
            return Err(ItemLimit::NestedBox);
        }
    }
    check_growth(size_of_slots(before), size_of_slots(after), limit, ItemLimit::Container(limit))
}

/// The lid is up while anybody has the container open.
fn count_opener(region: &mut Region<'_>, at: BlockPos, change: i32) {
    let Ok(state) = region.block(at) else { return };
    let openers = region.block_entities(at).count_opener(at, change);
    let Some(container) = region.registries.blocks.family::<Container>(state.block()) else {
        return;
    };
    if openers != change.max(0) {
        return;
    }
    let is_open = openers > 0;
    if state.accepts(OPEN, is_open) {
        let _ = set_block(region, at, state.set(OPEN, is_open), Cause::Rule);
    } else {
        region.show(Effect::Lid { at, block: state.block(), is_open });
    }
    if state.value(CHEST_TYPE) != Some(ChestType::Left) {
        let action = if is_open { "open" } else { "close" };
        region.play_sound(
            &format!("block.{}.{action}", container.sound_name),
            SoundCategory::Block,
            at.center(),
        );
    }
}
