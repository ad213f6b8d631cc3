//! Furnaces, blast furnaces and smokers. One that is cold and has nothing to do gets no ticks.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use terrane_data::properties::LIT;
use terrane_data::recipes::{Cooking, Oven, burn_ticks, remainder};
use terrane_data::{Block, BlockPos, BlockState, Item, ItemStack, WindowClick, WindowKind};
use terrane_scoreboard::{CustomStatistic, Statistic};
use terrane_world::{
    BlockBehaviour, BlockData, Click, Menu, MenuPurpose, Player, Region, Registries, Slot,
    count_in, pour, size_of_slots, split_off,
};

use super::families::named;
use super::opening::{ask_to_open, is_still_at, may_go_on};
use super::plain::{Front, oriented};
use crate::cause::Cause;
use crate::items::{ItemLimit, MAX_FURNACE_BYTES, check_chunk, check_growth};
use crate::menus::{COOKED, FUEL, RAW, move_items, open_menu};
use crate::setting::set_block;
use crate::statistics::tally;

const KIND: &str = "furnace";
/// How many ticks of cooking are lost in each tick with no fire.
const COOLING: u32 = 2;

struct Furnace {
    oven: Oven,
    title_key: &'static str,
    statistic: CustomStatistic,
}

struct FurnaceMenu(BlockPos, Oven);

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Fire {
    ticks_left: u32,
    /// How long the last fuel burnt for in all.
    fuel_ticks: u32,
    cooked_ticks: u32,
    /// The points for what has been cooked since a player last took some out.
    experience: f32,
}

#[derive(Clone, PartialEq)]
struct Contents {
    slots: [Slot; 3],
    fire: Fire,
}

pub(super) fn register(registries: &mut Registries) {
    for (name, oven, title_key, statistic) in [
        ("furnace", Oven::Furnace, "container.furnace", CustomStatistic::INTERACT_WITH_FURNACE),
        (
            "blast_furnace",
            Oven::BlastFurnace,
            "container.blast_furnace",
            CustomStatistic::INTERACT_WITH_BLAST_FURNACE,
        ),
        ("smoker", Oven::Smoker, "container.smoker", CustomStatistic::INTERACT_WITH_SMOKER),
    ] {
        registries.blocks.set(named(&[name]), Furnace { oven, title_key, statistic });
    }
    registries.add_block_data(KIND, |json| match serde_json::from_str::<Fire>(json) {
        Ok(fire) => Ok(Arc::new(fire)),
        Err(error) => Err(error.to_string()),
    });
}

/// A copy of its three slots, if the block at `at` is a furnace of any kind.
pub fn furnace_slots(region: &Region<'_>, at: BlockPos) -> Option<Vec<Slot>> {
    region.registries.blocks.family::<Furnace>(region.block_or_air(at).block())?;
    Some(Contents::of(region, at).slots.into())
}

pub(crate) fn check_furnace(
    region: &Region<'_>,
    at: BlockPos,
    slots: &[Slot],
) -> Result<(), ItemLimit> {
    let [before, after] = [&Contents::of(region, at).slots, slots].map(size_of_slots);
    check_growth(before, after, MAX_FURNACE_BYTES, ItemLimit::Furnace)?;
    check_chunk(region, at, after.saturating_sub(before))
}

/// Ask [`check_furnace`] first. Cooking starts again if there is something else to cook.
pub(crate) fn set_furnace(region: &mut Region<'_>, at: BlockPos, slots: Vec<Slot>) {
    let mut contents = Contents::of(region, at);
    if slots == contents.slots {
        return;
    }
    if !contents.slots[RAW]
        .as_ref()
        .zip(slots[RAW].as_ref())
        .is_some_and(|(old, new)| old.is_like(new))
    {
        contents.fire.cooked_ticks = 0;
    }
    contents.slots.clone_from_slice(&slots);
    contents.store(region, at);
}

impl BlockBehaviour for Furnace {
    fn state_for_placement(
        &self,
        _: &Region<'_>,
        _: BlockPos,
        block: Block,
        click: Click,
    ) -> Option<BlockState> {
        oriented(block, Front::ToPlayer, click)
    }

    fn used(
        &self,
        region: &mut Region<'_>,
        player: &mut Player,
        Click { block: at, .. }: Click,
    ) -> bool {
        if let Some(title) = ask_to_open(region, player, at, &[at], self.title_key) {
            open_menu(region, player, Arc::new(FurnaceMenu(at, self.oven)), title);
            tally(region.shard, player, self.statistic, 1);
        }
        true
    }

    fn block_entity_tick(&self, region: &mut Region<'_>, at: BlockPos, state: BlockState) -> bool {
        let before = Contents::of(region, at);
        let mut after = before.clone();
        after.cook(self.oven);
        if after == before {
            return false;
        }
        let _ = set_block(region, at, state.set(LIT, after.fire.ticks_left > 0), Cause::Rule);
        after.store(region, at);
        true
    }
}

impl Contents {
    fn of(region: &Region<'_>, at: BlockPos) -> Self {
        let held = region.block_entity(at);
        Self {
            slots: std::array::from_fn(|slot| held?.slots.get(slot)?.clone()),
            fire: held.and_then(|it| it.data()).copied().unwrap_or_default(),
        }
    }

    fn store(self, region: &mut Region<'_>, at: BlockPos) {
        region.block_entities(at).edit(at, |held| {
            held.slots = self.slots.into();
            held.data = Some(Arc::new(self.fire));
        });
    }

    /// One tick.
    fn cook(&mut self, oven: Oven) {
        self.fire.ticks_left = self.fire.ticks_left.saturating_sub(1);
        let is_stocked = self.slots[RAW].is_some() && self.slots[FUEL].is_some();
        if self.fire.ticks_left == 0 && !is_stocked {
            self.fire.cooked_ticks = self.fire.cooked_ticks.saturating_sub(COOLING);
            return;
        }
        let Some(recipe) = self.recipe(oven).filter(|_| self.keep_burning(oven)) else {
            self.fire.cooked_ticks = 0;
            return;
        };
        self.fire.cooked_ticks += 1;
        if self.fire.cooked_ticks >= oven.cooking_ticks() {
            self.finish(recipe);
        }
    }

    /// The recipe for what is in it, if there is room for the result.
    fn recipe(&self, oven: Oven) -> Option<&'static Cooking> {
        let recipe = oven.recipe(self.slots[RAW].as_ref()?.item)?;
        let mut made = Some(ItemStack::new(recipe.result, 1));
        (pour(&mut made, &mut self.slots[COOKED].clone(), 1) == 1).then_some(recipe)
    }

    /// Lights the next fuel if the fire is out, and says whether it burns.
    fn keep_burning(&mut self, oven: Oven) -> bool {
        let fuel = self.slots[FUEL].as_ref().map_or(Item::AIR, |it| it.item);
        if self.fire.ticks_left == 0
            && let Some(ticks) = burn_ticks(oven, fuel)
        {
            self.fire.ticks_left = ticks;
            self.fire.fuel_ticks = ticks;
            split_off(&mut self.slots[FUEL], 1);
            pour(&mut remainder(fuel).map(|it| ItemStack::new(it, 1)), &mut self.slots[FUEL], 1);
        }
        self.fire.ticks_left > 0
    }

    fn finish(&mut self, recipe: &Cooking) {
        split_off(&mut self.slots[RAW], 1);
        pour(&mut Some(ItemStack::new(recipe.result, 1)), &mut self.slots[COOKED], 1);
        self.fire.cooked_ticks = 0;
        self.fire.experience += recipe.experience;
        let has_bucket =
            self.slots[FUEL].as_ref().is_some_and(|it| (it.item.name(), it.count) == ("bucket", 1));
        if recipe.result.name() == "sponge" && has_bucket {
            self.slots[FUEL] = Item::from_name("water_bucket").map(|it| ItemStack::new(it, 1));
        }
    }
}

impl Menu for FurnaceMenu {
    fn purpose(&self) -> MenuPurpose<'_> {
        MenuPurpose::Container(self.0)
    }

    fn kind(&self) -> WindowKind {
        WindowKind::Oven(self.1)
    }

    fn slots(&self, region: &Region<'_>, _: &Player) -> Vec<Slot> {
        Contents::of(region, self.0).slots.into()
    }

    fn gauges(&self, region: &Region<'_>) -> Vec<i16> {
        let Contents { slots, fire } = Contents::of(region, self.0);
        let whole_ticks = if slots[RAW].is_some() { self.1.cooking_ticks() } else { 0 };
        [fire.ticks_left, fire.fuel_ticks, fire.cooked_ticks, whole_ticks]
            .map(|it| it as i16)
            .into()
    }

    fn click(&self, region: &mut Region<'_>, player: &mut Player, click: &WindowClick) {
        if !may_go_on(self, &[self.0], region, player, click) {
            return;
        }
        let Contents { slots: before, fire } = Contents::of(region, self.0);
        let check = |region: &Region<'_>, after: &[Slot]| check_furnace(region, self.0, after);
        let Some(after) = move_items(region, player, click, before.to_vec(), check) else { return };
        let taken = count_in(&before[COOKED]).saturating_sub(count_in(&after[COOKED]));
        if let Some(cooked) = before[COOKED].as_ref().filter(|_| taken > 0) {
            tally(region.shard, player, Statistic::Crafted(cooked.item), taken.into());
            // A part of a point is the chance of one more.
            let points = (fire.experience + player.random.f32()) as i32;
            player.state.edit().experience.add_points(points);
            Contents { slots: before, fire: Fire { experience: 0.0, ..fire } }
                .store(region, self.0);
        }
        set_furnace(region, self.0, after);
    }

    fn is_within_reach(&self, region: &Region<'_>, player: &mut Player) -> bool {
        let furnace =
            region.registries.blocks.family::<Furnace>(region.block_or_air(self.0).block());
        furnace.is_some_and(|it| it.oven == self.1) && is_still_at(region, player, &[self.0])
    }
}

impl BlockData for Fire {
    fn kind(&self) -> &'static str {
        KIND
    }

    fn is_shown(&self) -> bool {
        false
    }

    fn to_json(&self) -> String {
        serde_json::to_string(self).expect("it has only numbers")
    }
}
