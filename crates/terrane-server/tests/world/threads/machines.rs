//! Clocks, wires and conveyors over many cells, made of blocks that the test gives a behaviour.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use terrane_data::{Block, BlockPos, BlockState, Direction, ItemStack, WorldId};
use terrane_rules::Cause;
use terrane_rules::items::spill;
use terrane_rules::operations::set_block;
use terrane_server::ServerSettings;
use terrane_world::{BlockBehaviour, BlockEntity, Click, Region};

use super::{describe, same_on_any_threads};
use crate::actor::item;
use crate::kit::{Kit, at};

/// The machine covers this many cells each way, so each colour has four patches.
const SIDE_CELLS: i32 = 6;
const SIDE: i32 = 64 * SIDE_CELLS;
const CLOCK: [&str; 2] = ["iron_block", "gold_block"];
const WIRE: [&str; 2] = ["coal_block", "redstone_block"];
const CONVEYOR: &str = "lapis_block";
const ORE: &str = "gold_ore";
const PROBE: &str = "emerald_block";

type Hook = Box<dyn Fn(&mut Region<'_>, BlockPos) + Send + Sync>;

enum Part {
    /// It changes between off and on every other tick.
    Clock,
    /// It is on while the block to its west is.
    Wire,
    /// It hands what it holds to the conveyor to its east, or else drops it.
    Conveyor,
    /// It drops an item on a random tick.
    Ore,
    /// It runs a hook once, as a block entity's tick.
    Probe { needs_whole_region: bool, hook: Hook },
}

impl BlockBehaviour for Part {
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
        _: BlockState,
        side: Option<Direction>,
    ) {
        if matches!(self, Self::Wire) && side == Some(Direction::West) {
            let is_on = is_on(region, at.neighbor(Direction::West));
            set_block(region, at, state(WIRE[usize::from(is_on)]), Cause::Rule).unwrap();
        }
    }

    fn scheduled_tick(&self, region: &mut Region<'_>, at: BlockPos, _: BlockState) {
        let next = state(CLOCK[usize::from(!is_on(region, at))]);
        set_block(region, at, next, Cause::Rule).unwrap();
        region.schedule_tick(at, next.block(), 2).unwrap();
    }

    fn has_random_ticks(&self, _: BlockState) -> bool {
        matches!(self, Self::Ore)
    }

    fn random_tick(&self, region: &mut Region<'_>, at: BlockPos, _: BlockState) {
        spill(region, ItemStack::new(item("raw_gold"), 1), at.neighbor(Direction::Up));
    }

    fn block_entity_tick(&self, region: &mut Region<'_>, at: BlockPos, own: BlockState) -> bool {
        if let Self::Probe { hook, .. } = self {
            hook(region, at);
            return false;
        }
        let count = held(region, at);
        if count == 0 {
            return false;
        }
        hold(region, at, count - 1);
        let east = at.neighbor(Direction::East);
        if region.block_or_air(east) == own {
            hold(region, east, held(region, east) + 1);
        } else {
            spill(region, ItemStack::new(item("apple"), 1), at.neighbor(Direction::Up));
        }
        count > 1
    }

    fn needs_whole_region(&self, _: &Region<'_>) -> bool {
        matches!(self, Self::Probe { needs_whole_region: true, .. })
    }
}

fn state(name: &str) -> BlockState {
    name.parse().unwrap()
}

fn is_on(region: &Region<'_>, at: BlockPos) -> bool {
    [state(CLOCK[1]), state(WIRE[1])].contains(&region.block(at).unwrap())
}

fn held(region: &Region<'_>, at: BlockPos) -> u8 {
    region.block_entity(at).and_then(|it| it.slots.first()?.as_ref()).map_or(0, |it| it.count)
}

fn hold(region: &mut Region<'_>, at: BlockPos, count: u8) {
    let slots = [(count > 0).then(|| ItemStack::new(item("apple"), count))].into();
    region.block_entities(at).set(at, Some(BlockEntity { slots, ..BlockEntity::default() }));
}

fn with_parts(probe: Option<Part>) -> impl FnOnce(&mut ServerSettings) {
    let mut registries = terrane_rules::registries();
    registries.blocks.set(CLOCK.map(|name| state(name).block()), Part::Clock);
    registries.blocks.set(WIRE.map(|name| state(name).block()), Part::Wire);
    registries.blocks.set(Block::from_name(CONVEYOR), Part::Conveyor);
    registries.blocks.set(Block::from_name(ORE), Part::Ore);
    if let Some(probe) = probe {
        registries.blocks.set(Block::from_name(PROBE), probe);
    }
    |settings| settings.registries = Arc::new(registries)
}

fn in_region<R: Send + 'static>(
    kit: &mut Kit,
    task: impl FnOnce(&mut Region<'_>) -> R + Send + 'static,
) -> R {
    kit.in_world(WorldId::OVERWORLD, at(0, 0, 0), task)
}

/// Each row of cells has a wire and three conveyors from end to end, and a line of ore.
fn run_machine(threads: usize) -> Vec<String> {
    let mut kit = Kit::arena_on(threads, with_parts(None));
    for cell in 0..SIDE_CELLS * SIDE_CELLS {
        kit.force(64 * (cell % SIDE_CELLS), 64 * (cell / SIDE_CELLS), true);
    }
    let rows = (0..SIDE_CELLS).map(|row| 64 * row);
    for z in rows.clone() {
        kit.fill(at(1, 0, z), at(SIDE - 1, 0, z), WIRE[0]);
        kit.set(at(0, 0, z), CLOCK[0]);
        kit.fill(at(0, 0, z + 61), at(SIDE - 1, 0, z + 63), CONVEYOR);
        for gap in (40..SIDE).step_by(64) {
            kit.set(at(gap, 0, z + 62), "air");
        }
        kit.fill(at(0, 0, z + 30), at(SIDE - 1, 0, z + 31), ORE);
        in_region(&mut kit, move |region| {
            region.schedule_tick(at(0, 0, z), state(CLOCK[0]).block(), 1).unwrap();
            for (x, z) in (0..SIDE).flat_map(|x| [61, 62, 63].map(|lane| (x, z + lane))) {
                if region.block_or_air(at(x, 0, z)) == state(CONVEYOR) {
                    hold(region, at(x, 0, z), 3);
                }
            }
        });
    }
    let mut lines = Vec::new();
    for tick in 0..24 {
        kit.pass(1);
        for z in rows.clone() {
            let far_end = in_region(&mut kit, move |region| is_on(region, at(SIDE - 1, 0, z)));
            assert_eq!(far_end, tick % 4 < 2, "a wire carries its signal within the tick");
        }
        if tick % 8 == 7 {
            lines.extend(in_region(&mut kit, describe));
        }
    }
    let on_conveyors: usize = in_region(&mut kit, |region| {
        let places = (0..SIDE).flat_map(|x| (0..SIDE).map(move |z| at(x, 0, z)));
        places.map(|at| usize::from(held(region, at))).sum()
    });
    let dropped: usize = kit.dropped("apple").iter().sum();
    assert!(dropped > 0 && !kit.dropped("raw_gold").is_empty());
    assert_eq!(on_conveyors + dropped, (3 * (3 * SIDE - SIDE_CELLS) * SIDE_CELLS) as usize);
    lines
}

/// A row of four cells, and a probe in the first and the last, which have one colour.
fn with_two_probes(needs_whole_region: bool, hook: Hook) -> Kit {
    let mut kit = Kit::arena_on(2, with_parts(Some(Part::Probe { needs_whole_region, hook })));
    for x in [0, 64, 128, 192] {
        kit.force(x, 0, true);
    }
    for x in [0, 192] {
        kit.set(at(x, 0, 0), PROBE);
    }
    in_region(&mut kit, |region| {
        for x in [0, 192] {
            region.wake_block_entity(at(x, 0, 0));
            // These make the colour worth a helper.
            for index in 0..200 {
                region.wake_block_entity(at(x + index % 20, 1, 1 + index / 20));
            }
        }
    });
    kit
}

#[test]
fn a_machine_over_many_cells_runs_the_same_on_any_number_of_threads() {
    same_on_any_threads(run_machine);
}

#[test]
fn block_entities_of_distant_cells_tick_at_the_same_time() {
    let meeting = Arc::new((Mutex::new(0), Condvar::new()));
    let met = Arc::new(AtomicUsize::new(0));
    let counted = met.clone();
    let meet = move |_: &mut Region<'_>, _| {
        let (arrivals, somebody_came) = &*meeting;
        let mut arrivals = arrivals.lock().unwrap();
        *arrivals += 1;
        somebody_came.notify_all();
        let patience = Duration::from_secs(60);
        let (_arrivals, waited) =
            somebody_came.wait_timeout_while(arrivals, patience, |count| *count < 2).unwrap();
        counted.fetch_add(usize::from(!waited.timed_out()), Ordering::Relaxed);
    };
    with_two_probes(false, Box::new(meet)).pass(5);
    assert_eq!(met.load(Ordering::Relaxed), 2, "each ticks once, and then is idle");
}

#[test]
fn a_block_that_asks_for_the_whole_region_reaches_any_cell() {
    let reach = |region: &mut Region<'_>, from: BlockPos| {
        set_block(region, at(200 - from.x, 0, 40), state("stone"), Cause::Rule).unwrap();
    };
    let mut kit = with_two_probes(true, Box::new(reach));
    kit.pass(1);
    assert_eq!([8, 200].map(|x| kit.block(at(x, 0, 40))), ["minecraft:stone"; 2]);
}

#[test]
#[should_panic(expected = "needs the whole region")]
fn a_block_that_reaches_beyond_its_patch_is_not_told_that_the_cell_is_unloaded() {
    let reach = |region: &mut Region<'_>, from: BlockPos| _ = region.block(at(200 - from.x, 0, 0));
    with_two_probes(false, Box::new(reach)).pass(1);
}

#[test]
fn a_block_entity_goes_on_after_a_restart() {
    let mut kit = Kit::arena_on(1, with_parts(None));
    kit.force(0, 0, true);
    kit.set(at(5, 0, 5), CONVEYOR);
    in_region(&mut kit, |region| hold(region, at(5, 0, 5), 10));
    kit.pass(4);
    assert_eq!(in_region(&mut kit, |region| held(region, at(5, 0, 5))), 6);
    kit.save().unwrap();
    let mut kit = kit.restart(with_parts(None));
    kit.pass(8);
    assert_eq!(kit.dropped("apple").iter().sum::<usize>(), 10);
}
