//! The rules of placing, breaking and opening blocks, one to a file.

mod asking;
mod chests;
mod connecting;
mod keeping;
mod mining;
mod opening;
mod orienting;
mod pairs;
mod reach;
mod signs;
mod touching;

use terrane_data::{BlockPos, BlockState, Components, Direction, Item, ItemStack, Rotation};

pub(crate) use self::chests::{is_chest, other_half_of_chest, part as part_chest};
pub(crate) use self::mining::{Mining, mining_efficiency};
pub use self::signs::{MAX_SIGNS_PER_CHUNK, Side, Sign, is_sign};
use crate::region::{PlaceError, Region};

/// A right click on a block.
#[derive(Clone, Copy, Debug)]
pub struct Click {
    /// The block.
    pub block: BlockPos,
    /// Which of its faces.
    pub face: Direction,
    /// The point that was hit, from 0 to 1 along each axis of the block.
    pub cursor: [f32; 3],
    /// Where the player looks.
    pub rotation: Rotation,
    /// Whether the player sneaks.
    pub sneaking: bool,
}

const SIDES: [Direction; 4] =
    [Direction::North, Direction::East, Direction::South, Direction::West];

impl Region<'_, '_> {
    /// Places an item's block as a player would, and says whether there was room for it.
    pub fn place(&mut self, item: Item, click: Click) -> bool {
        let Some(plan) = self.plan(item, click) else { return false };
        let partner = chests::partner(self, plan[0], click);
        self.build(&plan, partner);
        true
    }

    /// Breaks a block as a player would, with its other half, and returns what it was. It drops no
    /// loot, but what it holds is never lost: a container spills, or drops with its items inside.
    pub fn break_block(&mut self, at: BlockPos) -> Result<BlockState, PlaceError> {
        let broken = self.block(at)?;
        self.remove_block(at, broken)?;
        Ok(broken)
    }

    /// The same, and it drops what it gives when it is mined with `tool`.
    pub fn harvest_block(
        &mut self,
        at: BlockPos,
        tool: Option<&ItemStack>,
    ) -> Result<BlockState, PlaceError> {
        let broken = self.block(at)?;
        if let Some(kept) = self.remove_block(at, broken)? {
            self.drop_loot((at, broken), tool, kept);
        }
        Ok(broken)
    }

    /// Gives the components that the block has kept, or `None` if it has dropped with them already.
    fn remove_block(
        &mut self,
        at: BlockPos,
        broken: BlockState,
    ) -> Result<Option<Components>, PlaceError> {
        let kept = self.take_kept(at, broken);
        self.container(at).into_iter().flatten().for_each(|stack| self.spill(stack, at));
        for at in [at].into_iter().chain(pairs::other_half(self, at, broken)) {
            let is_waterlogged = self.block(at)?.get("waterlogged") == Some("true");
            self.set_block(at, if is_waterlogged { water() } else { BlockState::AIR })?;
            connecting::refresh_around(self, at);
        }
        let Some(item) = broken.block().item().filter(|_| keeping::holds_items(&kept)) else {
            return Ok(Some(kept));
        };
        self.spill(ItemStack { item, count: 1, components: kept }, at);
        Ok(None)
    }

    /// Drops what a block gives when it is broken with `tool`. Its own item gets back what it has `kept`.
    fn drop_loot(
        &mut self,
        (at, broken): (BlockPos, BlockState),
        tool: Option<&ItemStack>,
        mut kept: Components,
    ) {
        if !self.game().rules().block_drops {
            return;
        }
        let silk_touch = tool.is_some_and(|tool| tool.enchantment("silk_touch") > 0);
        let tool = tool.map_or(Item::AIR, |it| it.item);
        for (item, mut count) in broken.loot(tool, silk_touch, &mut fastrand::f32) {
            if !kept.is_empty() && broken.block().item() == Some(item) {
                self.spill(ItemStack { item, count: 1, components: std::mem::take(&mut kept) }, at);
                count -= 1;
            }
            if count > 0 {
                self.spill(ItemStack::new(item, count), at);
            }
        }
    }

    /// `partner` is the chest that the new one joins.
    fn build(&mut self, plan: &[(BlockPos, BlockState)], partner: Option<(BlockPos, BlockState)>) {
        for &(at, state) in plan {
            self.set_block(at, state).expect("the plan has read it");
        }
        if let Some(partner) = partner {
            chests::join(self, plan[0], partner);
        }
        plan.iter().for_each(|&(at, _)| connecting::refresh_around(self, at));
    }

    /// Every block that a placement sets. All their places are free and in this region.
    fn plan(&mut self, item: Item, click: Click) -> Option<Vec<(BlockPos, BlockState)>> {
        let (block, beside) = (item.block()?, click.block.neighbor(click.face));
        let clicked = self.block(click.block).ok()?;
        if orienting::hits_open_side_of_slab(clicked, block, click.face) {
            return Some(vec![(click.block, orienting::double_slab(clicked))]);
        }
        // A click on grass or water acts as one on the ground beneath it.
        let (at, click) = match clicked.is_replaceable() && clicked.block() != block {
            true => (
                click.block,
                Click {
                    face: Direction::Up,
                    cursor: [click.cursor[0], 0.0, click.cursor[2]],
                    ..click
                },
            ),
            false => (beside, click),
        };
        let before = self.block(at).ok()?;
        if orienting::is_half_slab(before, block) {
            return Some(vec![(at, orienting::double_slab(before))]);
        }
        let state = orienting::state_for(item, click)?;
        let state = with(state, "waterlogged", flag(before == water()));
        let blocks = pairs::complete(self, at, state, click);
        let is_free =
            |&(at, _): &(BlockPos, _)| self.block(at).is_ok_and(BlockState::is_replaceable);
        blocks.iter().all(is_free).then_some(blocks)
    }
}

/// The state with a property changed, or as it is if it lacks that property or value.
fn with(state: BlockState, property: &str, value: &str) -> BlockState {
    state.with(property, value).unwrap_or(state)
}

fn flag(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}

/// Whether the block's name ends with any of these.
fn is_any(state: BlockState, endings: &[&str]) -> bool {
    let name = state.block().name();
    endings.iter().any(|ending| name.ends_with(ending))
}

fn facing(state: BlockState) -> Option<Direction> {
    let name = state.get("facing")?;
    Direction::ALL.into_iter().find(|direction| direction.name() == name)
}

/// A quarter turn to the right, seen from above.
fn right_of(side: Direction) -> Direction {
    SIDES.iter().position(|&known| known == side).map_or(side, |at| SIDES[(at + 1) % 4])
}

fn water() -> BlockState {
    "water".parse().expect("there is water")
}
