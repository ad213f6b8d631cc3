//! The light that clients end up with, however changes, loads and background jobs interleave.
//!
//! Watchers stand at the origin and see from -48 to 63, so the cell from x=64 on is loaded only
//! when it is forced.

mod watcher;

use std::path::Path;

use tempfile::TempDir;
use terrane_data::{BlockPos, BlockState};
use terrane_regions::TICK;
use terrane_rules::Cause;
use terrane_rules::operations::set_block;
use terrane_server::{ServerSettings, SteppedServer};
use terrane_store::{Options, Store};

use self::watcher::{BLOCK, SKY, Watcher};
use crate::first_world::InFirstWorld;
use crate::kit::{GROUND, UNLOAD_TICKS};

/// Light is right this long after the last change.
const SETTLE_TICKS: u32 = 22;
/// The same, in a cell that has kept changing.
const BUSY_SETTLE_TICKS: u32 = 102;

/// Background jobs run only when the world is stepped.
fn open(folder: &Path) -> SteppedServer {
    let settings = ServerSettings { view_distance: 3, ..ServerSettings::new(folder) };
    let store = Store::open(folder.join("save"), terrane_records::registry(), Options::default());
    SteppedServer::open_on_one_thread(store.unwrap(), settings).unwrap()
}

fn ground(x: i32, z: i32) -> BlockPos {
    BlockPos::new(x, GROUND, z)
}

/// Loads the block's cell if need be, and does not keep it.
fn set(world: &mut SteppedServer, at: BlockPos, block: &str) {
    let state: BlockState = block.parse().unwrap();
    world.run(async move |global| {
        let _loaded = global.load(at.chunk().in_first()).await.unwrap();
        global
            .at(at.chunk().in_first(), move |region| set_block(region, at, state, Cause::Command))
            .await
            .unwrap()
            .unwrap();
    });
}

fn tick_without_background(world: &mut SteppedServer, ticks: u32) {
    for _ in 0..ticks {
        world.clock().advance(TICK);
        while world.step_global() | world.step_region() {}
    }
}

#[test]
fn a_cell_that_loads_gets_light_from_its_neighbours_unsaved_blocks() {
    let folder = TempDir::new().unwrap();
    let mut world = open(folder.path());
    world.run(async |global| global.set_forced(ground(64, 0).chunk().in_first(), true));
    set(&mut world, ground(64, 0), "torch");
    world.tick(SETTLE_TICKS);
    let alice = Watcher::join(&mut world, "Alice");
    assert_eq!([63, 51, 50].map(|x| alice.level(BLOCK, ground(x, 0))), [13, 1, 0]);
    assert_eq!(alice.level(BLOCK, ground(63, -1)), 12);
}

#[test]
fn light_comes_from_a_cell_that_is_not_loaded_without_an_update() {
    let folder = TempDir::new().unwrap();
    let mut world = open(folder.path());
    set(&mut world, ground(77, 5), "glowstone");
    world.tick(UNLOAD_TICKS);
    let alice = Watcher::join(&mut world, "Alice");
    world.tick(SETTLE_TICKS);
    assert_eq!(alice.level(BLOCK, ground(63, 5)), 1);
    assert_eq!(*alice.seen.updated.lock(), []);

    set(&mut world, ground(77, 5), "air");
    world.tick(SETTLE_TICKS);
    assert_eq!(alice.level(BLOCK, ground(63, 5)), 0);
}

#[test]
fn a_burst_of_changes_sends_each_changed_section_once_and_no_other() {
    let folder = TempDir::new().unwrap();
    let mut world = open(folder.path());
    let alice = Watcher::join(&mut world, "Alice");
    for x in 20..25 {
        set(&mut world, BlockPos::new(x, -40, 24), "light[level=2]");
        world.tick(2);
    }
    set(&mut world, BlockPos::new(-20, GROUND - 2, 3), "stone");
    set(&mut world, ground(-30, -30), "glass");
    world.tick(3 * SETTLE_TICKS);
    assert_eq!(*alice.seen.updated.lock(), [(1, 1, BLOCK, -3)]);
}

#[test]
fn a_change_that_is_undone_in_time_or_leaves_light_alone_starts_no_job() {
    let folder = TempDir::new().unwrap();
    let mut world = open(folder.path());
    let _alice = Watcher::join(&mut world, "Alice");
    set(&mut world, ground(0, 0), "torch");
    set(&mut world, ground(5, 5), "oak_fence");
    world.tick(5);
    set(&mut world, ground(0, 0), "air");
    tick_without_background(&mut world, SETTLE_TICKS);
    assert!(!world.step_background());

    set(&mut world, ground(0, 0), "torch");
    tick_without_background(&mut world, SETTLE_TICKS);
    assert!(world.step_background());
}

#[test]
fn a_chunk_that_changes_in_every_tick_is_sent_and_its_light_keeps_up() {
    let folder = TempDir::new().unwrap();
    let mut world = open(folder.path());
    world.run(async |global| global.set_forced(ground(0, 0).chunk().in_first(), true));
    let mut late = None;
    for step in 0..100 {
        set(&mut world, BlockPos::new(step % 10, 0, step / 10), "stone");
        world.tick(1);
        if step == 30 {
            late = Some(Watcher::join(&mut world, "Late"));
        }
    }
    assert_eq!(late.unwrap().level(SKY, BlockPos::new(4, -1, 2)), 12);
}

#[test]
fn a_cell_that_keeps_changing_is_lit_every_five_seconds_until_it_has_rested() {
    let folder = TempDir::new().unwrap();
    let mut world = open(folder.path());
    let (alice, lamp) = (Watcher::join(&mut world, "Alice"), BlockPos::new(24, -40, 24));
    let updates = || alice.seen.updated.lock().len();
    let mut levels = (1..=7).cycle();
    let mut change = |world: &mut SteppedServer, times: u32| {
        let before = updates();
        for level in levels.by_ref().take(times as usize) {
            set(world, lamp, &format!("light[level={level}]"));
            world.tick(25);
        }
        updates() - before
    };
    assert_eq!(change(&mut world, 5), 5);
    change(&mut world, 4);
    assert_eq!(change(&mut world, 12), 3);
    world.tick(BUSY_SETTLE_TICKS);
    assert_eq!(alice.level(BLOCK, lamp), 7);
    world.tick(5 * BUSY_SETTLE_TICKS);
    assert_eq!(change(&mut world, 5), 5);
}

#[test]
fn after_random_changes_everybody_has_the_light_that_a_restart_gives() {
    const BLOCKS: [&str; 6] = ["air", "air", "stone", "torch", "glowstone", "oak_slab"];
    for seed in 0..6 {
        let (folder, mut random) = (TempDir::new().unwrap(), fastrand::Rng::with_seed(seed));
        let mut world = open(folder.path());
        let mut coordinate = || [-1, 15, 63][random.usize(..3)] + random.i32(-14..16);
        let places: Vec<_> =
            (0..12).map(|up| ground(coordinate(), coordinate()).offset(0, 2 * up, 0)).collect();
        let mut watchers = Vec::new();
        for round in 0..120 {
            let (at, block) = (places[random.usize(..12)], BLOCKS[random.usize(..6)]);
            let state: BlockState = block.parse().unwrap();
            // Not `set`, which would run the waiting jobs before the change.
            world.spawn(async move |global| {
                let _loaded = global.load(at.chunk().in_first()).await.unwrap();
                let change = move |region: &mut terrane_world::Region<'_>| {
                    set_block(region, at, state, Cause::Command).unwrap()
                };
                global.at(at.chunk().in_first(), change).await.unwrap();
            });
            tick_without_background(&mut world, [0, 1, 7, 20][random.usize(..4)]);
            (0..random.u8(..4)).for_each(|_| _ = world.step_background());
            if round % 50 == 15 {
                watchers.push(Watcher::join(&mut world, &format!("Watcher{round}")));
            }
        }
        world.tick(SETTLE_TICKS + BUSY_SETTLE_TICKS);
        world.save().unwrap();
        let views = Vec::from_iter(watchers.into_iter().map(|it| it.seen.light.lock().clone()));
        drop(world);

        let fresh = Watcher::join(&mut open(folder.path()), "Fresh");
        let fresh = fresh.seen.light.lock();
        for view in views {
            let wrong = fresh.iter().find(|(key, levels)| view[key] != **levels);
            assert_eq!(wrong.map(|(key, _)| key), None, "seed {seed}");
        }
    }
}
