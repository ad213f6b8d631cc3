//! Neighbour updates, scheduled ticks and random ticks, with blocks that a test gives a behaviour.

use std::sync::Arc;

use terrane_data::{Block, BlockPos, BlockState, Direction, WorldId};
use terrane_rules::Cause;
use terrane_rules::operations::set_block;
use terrane_server::ServerSettings;
use terrane_world::{BlockBehaviour, Click, Region};

use crate::kit::{Kit, UNLOAD_TICKS, at};

const FUSE_TICKS: u32 = 30;

/// It turns to gold when a neighbour is gold, after its delay.
struct Fuse {
    delay_ticks: u32,
}

/// It turns to gold on a random tick.
struct Ore;

impl BlockBehaviour for Fuse {
    fn state_for_placement(
        &self,
        _: &Region<'_>,
        _: BlockPos,
        _: Block,
        _: Click,
    ) -> Option<BlockState> {
        None
    }

    fn neighbour_changed(
        &self,
        region: &mut Region<'_>,
        at: BlockPos,
        state: BlockState,
        side: Option<Direction>,
    ) {
        if side.is_none_or(|side| region.block_or_air(at.neighbor(side)) != gold()) {
            return;
        }
        match self.delay_ticks {
            0 => turn_to_gold(region, at),
            delay_ticks => region.schedule_tick(at, state.block(), delay_ticks).unwrap(),
        }
    }

    fn scheduled_tick(&self, region: &mut Region<'_>, at: BlockPos, _: BlockState) {
        turn_to_gold(region, at);
    }
}

impl BlockBehaviour for Ore {
    fn state_for_placement(
        &self,
        _: &Region<'_>,
        _: BlockPos,
        _: Block,
        _: Click,
    ) -> Option<BlockState> {
        None
    }

    fn has_random_ticks(&self, _: BlockState) -> bool {
        true
    }

    fn random_tick(&self, region: &mut Region<'_>, at: BlockPos, _: BlockState) {
        turn_to_gold(region, at);
    }
}

fn gold() -> BlockState {
    "gold_block".parse().unwrap()
}

fn turn_to_gold(region: &mut Region<'_>, at: BlockPos) {
    set_block(region, at, gold(), Cause::Rule).unwrap();
}

fn with_test_blocks(settings: &mut ServerSettings) {
    let mut registries = terrane_rules::registries();
    registries.blocks.set(Block::from_name("coal_block"), Fuse { delay_ticks: 0 });
    registries.blocks.set(Block::from_name("iron_block"), Fuse { delay_ticks: FUSE_TICKS });
    registries.blocks.set(Block::from_name("gold_ore"), Ore);
    settings.registries = Arc::new(registries);
}

fn light(kit: &mut Kit, at: BlockPos) {
    kit.in_world(WorldId::OVERWORLD, at, move |region| turn_to_gold(region, at));
}

/// How many ticks pass until the block is gold.
fn ticks_until_gold(kit: &mut Kit, world: WorldId, at: BlockPos) -> u32 {
    let is_gold = |_: &u32| {
        let is_gold = kit.block_in(world, at) == "gold_block";
        if !is_gold {
            kit.pass(1);
        }
        is_gold
    };
    (0..200).find(is_gold).expect("the block never turns to gold")
}

#[test]
fn updates_run_along_a_line_and_across_cells_within_one_step() {
    let mut kit = Kit::with_arena(with_test_blocks);
    for x in [0, 64, 128] {
        kit.force(x, 0, true);
    }
    kit.fill(at(1, 0, 0), at(150, 0, 0), "coal_block");
    kit.set(at(0, 0, 0), "gold_block");
    assert_eq!(kit.block(at(1, 0, 0)), "minecraft:coal_block", "a command updates no neighbour");
    light(&mut kit, at(1, 1, 0));
    assert_eq!(kit.block(at(150, 0, 0)), "minecraft:gold_block");
}

#[test]
fn a_scheduled_tick_comes_after_its_delay_on_either_side_of_a_cell_border() {
    let mut kit = Kit::with_arena(with_test_blocks);
    kit.force(0, 0, true);
    kit.pass(7);
    kit.force(64, 0, true);
    kit.fill(at(63, 0, 0), at(65, 0, 0), "iron_block");
    light(&mut kit, at(62, 0, 0));
    for x in 63..=65 {
        assert_eq!(ticks_until_gold(&mut kit, WorldId::OVERWORLD, at(x, 0, 0)), FUSE_TICKS);
    }
}

#[test]
fn a_scheduled_tick_is_dropped_if_its_block_has_gone() {
    let mut kit = Kit::with_arena(with_test_blocks);
    kit.force(0, 0, true);
    kit.set(at(1, 0, 0), "iron_block");
    light(&mut kit, at(0, 0, 0));
    kit.set(at(1, 0, 0), "stone");
    kit.pass(2 * FUSE_TICKS);
    assert_eq!(kit.block(at(1, 0, 0)), "minecraft:stone");
}

#[test]
fn a_scheduled_tick_keeps_its_remaining_time_in_a_save_and_in_a_copy() {
    let mut kit = Kit::with_arena(with_test_blocks);
    kit.force(0, 0, true);
    kit.set(at(5, 0, 5), "iron_block");
    light(&mut kit, at(4, 0, 5));
    kit.pass(10);
    let copy = kit.copy_world("overworld", "copy").unwrap();
    kit.force(0, 0, false);
    kit.save().unwrap();

    let mut kit = kit.restart(with_test_blocks);
    kit.pass(UNLOAD_TICKS);
    for world in [WorldId::OVERWORLD, copy] {
        // A cell has its first tick as it loads.
        assert_eq!(ticks_until_gold(&mut kit, world, at(5, 0, 5)), FUSE_TICKS - 10 - 1);
    }
    kit.save().unwrap();
    assert_eq!(
        kit.saved_keys("block_ticks").len(),
        1,
        "only the layer that the copy shares has one"
    );
}

#[test]
fn an_update_for_a_block_that_is_not_loaded_waits_for_it_through_a_restart() {
    let mut kit = Kit::with_arena(with_test_blocks);
    kit.set_in(WorldId::OVERWORLD, at(64, 0, 5), "coal_block");
    kit.force(0, 0, true);
    kit.pass(2 * UNLOAD_TICKS);
    light(&mut kit, at(63, 0, 5));
    kit.pass(50);
    assert_eq!(kit.server().engine().cells(), 1);
    kit.save().unwrap();

    let mut kit = kit.restart(with_test_blocks);
    assert!(ticks_until_gold(&mut kit, WorldId::OVERWORLD, at(64, 0, 5)) <= 20);
}

#[test]
fn three_blocks_of_a_section_get_a_random_tick_in_each_tick() {
    let mut kit = Kit::with_arena(with_test_blocks);
    kit.force(0, 0, true);
    let (low, high) = (BlockPos::new(0, 0, 0), BlockPos::new(15, 15, 15));
    kit.fill(low, high, "gold_ore");
    kit.save().unwrap();
    let mut kit = kit.restart(with_test_blocks);
    kit.pass(100);
    let turned = kit.in_world(WorldId::OVERWORLD, low, |region| {
        (0..4096)
            .filter(|index| {
                region.block_or_air(BlockPos::new(index & 15, index >> 8, index >> 4 & 15))
                    == gold()
            })
            .count()
    });
    // About 11 of the 300 picks fall on a block that has turned already.
    assert!((270..=303).contains(&turned), "{turned}");
}
