//! The whole engine on a manual clock.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use terrane_regions::{AccessError, ManualClock, SendError, TICK, Tickets};
use terrane_sync::Patience;

use crate::toy::{Message, RollCall, Stepped, at, each_tick, ferry, field, task, token};

/// Long enough for cells to unload and a region to split.
const SETTLING_TICKS: u32 = 150;

#[test]
fn regions_merge_when_bridged_and_split_and_unload_when_the_bridge_goes() {
    let world = Stepped::new();
    let ends = Tickets::new(&world.engine, [at(-2, 0), at(2, 0)]);
    world.ticks(2);
    assert_eq!(world.engine.regions().len(), 2);

    let bridge = Tickets::new(&world.engine, [at(0, 0)]);
    world.ticks(2);
    assert_eq!(world.engine.regions().iter().map(|r| r.census.len()).collect::<Vec<_>>(), [3]);

    drop(bridge);
    world.ticks(20);
    assert_eq!(world.engine.regions().len(), 1, "a split has hysteresis");
    world.ticks(SETTLING_TICKS);
    let bounds: BTreeSet<_> = world.engine.regions().iter().map(|r| r.bounds.min).collect();
    assert_eq!(bounds, BTreeSet::from([at(-3, -1), at(1, -1)]));

    drop(ends);
    world.ticks(SETTLING_TICKS);
    assert!(world.engine.regions().is_empty());
}

#[test]
fn a_region_cannot_reach_beyond_its_cells() {
    let world = Stepped::new();
    let _held = Tickets::new(&world.engine, [at(0, 0), at(3, 0)]);
    let errors = world.ask(at(0, 0), |region, _| [0, 1, 3].map(|x| region.cell(at(x, 0)).err()));
    assert_eq!(errors, [None, Some(AccessError::NotLoaded), Some(AccessError::NotOwned)]);
}

#[test]
fn missed_ticks_are_skipped_not_replayed() {
    let world = Stepped::new();
    let _held = Tickets::new(&world.engine, [at(0, 0)]);
    world.ticks(1);
    world.clock.advance(TICK * 100);
    world.settle();
    assert_eq!(world.ask(at(0, 0), |region, cell| field(region, cell).ticks), 2);
}

#[test]
fn messages_are_handled_between_ticks_in_order() {
    let world = Stepped::new();
    for id in 0..100 {
        world.engine.load_and_send(at(0, 0), Message::Token(token(id))).unwrap();
        world.settle();
    }
    let (ticks, ids) = world.ask(at(0, 0), |region, cell| {
        let field = field(region, cell);
        (field.ticks, field.tokens.iter().map(|token| token.id).collect::<Vec<_>>())
    });
    assert_eq!((ticks, ids), (1, (0..100).collect()));
}

#[test]
fn an_entity_with_no_slot_at_its_destination_stays_where_it_is() {
    let world = Stepped::new();
    let _held = Tickets::new(&world.engine, [at(0, 0), at(9, 0)]);
    let (refusals, left) = world.ask(at(0, 0), |region, here| {
        field(region, here).tokens.extend((0..5000).map(token));
        while ferry(region, here, at(9, 0)) == Ok(true) {}
        let refusals = [at(9, 0), at(20, 0)].map(|to| ferry(region, here, to));
        (refusals, field(region, here).tokens.len())
    });
    assert_eq!(refusals, [Err(SendError::Busy), Err(SendError::NotLoaded)]);
    assert_eq!(left + world.ask(at(9, 0), |region, cell| field(region, cell).tokens.len()), 5000);
}

#[test]
fn an_entitys_timer_keeps_its_remaining_ticks_through_transfers() {
    let world = Stepped::new();
    let _held = Tickets::new(&world.engine, [at(0, 0), at(9, 0)]);
    each_tick(&world.engine, at(0, 0), |region, here| _ = ferry(region, here, at(9, 0)));
    each_tick(&world.engine, at(9, 0), |region, here| _ = ferry(region, here, at(0, 0)));
    let mut traveller = token(1);
    traveller.timers.insert(70, ());
    world.engine.load_and_send(at(0, 0), Message::Token(traveller)).unwrap();
    world.ticks(100);
    assert_eq!(*world.engine.simulation().rung.lock(), [(1, 70)]);
}

#[test]
fn no_cell_unloads_while_a_save_is_uncommitted() {
    let world = Stepped::new();
    world.ask(at(0, 0), |_, _| ());
    let cut = world.engine.cut(Patience::default()).unwrap();
    world.ticks(SETTLING_TICKS);
    assert!(cut.is_captured() && world.engine.regions().len() == 1);
    drop(cut);
    world.ticks(SETTLING_TICKS);
    assert!(world.engine.regions().is_empty());
}

#[test]
fn saves_and_surveys_find_every_token_as_regions_come_go_merge_and_split() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut somewhere = move || at(random.i32(-6..6), random.i32(-6..6));
        let mut random = fastrand::Rng::with_seed(seed + 1000);
        let (world, mut held) = (Stepped::new(), Vec::new());
        let (engine, toy) = (&world.engine, world.engine.simulation());
        (0..200)
            .for_each(|id| engine.load_and_send(somewhere(), Message::Token(token(id))).unwrap());
        for _ in 0..150 {
            held.push(Tickets::new(engine, [somewhere()]));
            if held.len() > 8 {
                held.swap_remove(random.usize(..held.len()));
            }
            world.ticks(random.u32(..12));
            for _ in 0..4 {
                let (from, to) = (somewhere(), somewhere());
                let hop = task(move |region, from| _ = ferry(region, from, to));
                engine.load_and_send(to, task(|_, _| ())).unwrap();
                engine.load_and_send(from, hop).unwrap();
            }
            (0..random.u8(..4)).for_each(|_| _ = engine.run_turn(0));

            let seen = Arc::new(Mutex::new(Vec::new()));
            engine.survey(Arc::new(RollCall(seen.clone())));
            let cut = engine.cut(Patience::default()).unwrap();
            world.settle();
            assert!(cut.is_captured(), "seed {seed}");
            assert_eq!(toy.take_save(), (0..200).collect::<Vec<_>>(), "seed {seed}");
            let mut seen = Arc::into_inner(seen).expect("every region has answered").into_inner();
            world.ticks(2);
            let loaded: Vec<_> = engine.regions().into_iter().flat_map(|r| r.census).collect();
            seen.extend(toy.unloaded(&loaded));
            assert_eq!(BTreeSet::from_iter(seen).len(), 200, "seed {seed}");
        }
    }
}

#[test]
fn regions_that_one_worker_has_taken_over_spread_out_again() {
    let clock = Arc::new(ManualClock::default());
    let engine = crate::toy::engine(2, clock.clone());
    let _held = Tickets::new(&engine, [at(0, 0), at(10, 0)]);
    let are_apart = || engine.regions()[0].lane != engine.regions()[1].lane;
    let lateness = TICK / 10;
    clock.advance(lateness);
    while engine.run_turn(0) {}
    assert!(!are_apart(), "the second worker was late");
    clock.advance(TICK - lateness);
    for _ in 0..30 {
        for worker in [0, 1] {
            while engine.run_turn(worker) {}
        }
        clock.advance(TICK);
    }
    assert!(are_apart());
}
