//! The tick rate, freezing, stepping and sprinting.

use std::cell::Cell;
use std::rc::Rc;

use terrane_data::{ChunkPos, GameMode};
use terrane_protocol::clientbound::{BlockChange, EntityMove, PlayerChat, Time};
use terrane_protocol::serverbound::DigAction::{Finish, Start};
use terrane_protocol::serverbound::Play;
use terrane_regions::TICK;
use terrane_server::{Global, GlobalSystem};
use terrane_store::Heap;

use crate::actor::dig;
use crate::first_world::InFirstWorld;
use crate::kit::{Kit, at, on_ground, pig};

const WEEK_TICKS: u32 = 7 * 24_000;

/// The ticks of the global tick, and then of each region.
fn ticks(kit: &Kit) -> Vec<u64> {
    let regions = kit.server().engine().regions().into_iter().map(|region| region.rate.ticks);
    [kit.server().game().shard.first_world().calendar().age_ticks as u64]
        .into_iter()
        .chain(regions)
        .collect()
}

fn ticks_during(kit: &mut Kit, act: impl FnOnce(&mut Kit)) -> Vec<u64> {
    let before = ticks(kit);
    act(kit);
    ticks(kit).iter().zip(before).map(|(after, before)| after - before).collect()
}

fn two_regions() -> Kit {
    let mut kit = Kit::arena();
    [0, 1000].into_iter().for_each(|x| kit.force(x, 0, true));
    kit
}

/// Lets the clock run, in steps short enough for this rate.
fn pass_seconds(kit: &mut Kit, seconds: u32) {
    let period = kit.server().engine().tempo().period;
    kit.pass((20 * seconds * TICK).div_duration_f64(period).round() as u32);
}

#[test]
fn every_region_and_the_global_tick_follow_the_rate() {
    let mut kit = two_regions();
    for rate in [1u16, 10_000, 5, 20, 100, 20] {
        kit.run(async move |global| global.set_tick_rate(rate.into()));
        assert_eq!(ticks_during(&mut kit, |kit| pass_seconds(kit, 2)), [2 * u64::from(rate); 3]);
    }
}

#[test]
fn waits_and_time_outs_follow_the_clock_at_any_tempo() {
    let tempos: [fn(&Global); 3] =
        [|it| it.set_tick_rate(1.0), |it| it.set_tick_rate(10_000.0), |it| it.set_frozen(true)];
    for set_tempo in tempos {
        let (mut kit, has_woken) = (Kit::arena(), Rc::new(Cell::new(false)));
        kit.run(async move |global| set_tempo(&global));
        let flag = has_woken.clone();
        kit.spawn(async move |global| {
            global.sleep(30).await;
            flag.set(true);
        });
        kit.run(async |global| global.sprint(1000).await);
        pass_seconds(&mut kit, 1);
        assert!(!has_woken.get());
        pass_seconds(&mut kit, 1);
        assert!(has_woken.get());
    }
}

#[test]
fn mining_slows_with_the_rate_as_a_client_does_and_never_speeds_up() {
    // A wooden pickaxe takes 17 to 23 of the client's ticks. The count starts after half a second.
    for (rate, seconds) in [(5.0, 3..=4), (20.0, 1..=1), (200.0, 1..=1)] {
        let mut kit = Kit::arena();
        let ann = kit.join("ann");
        kit.set(at(4, 0, 0), "stone");
        kit.give(ann, "wooden_pickaxe", 1);
        kit.run(async move |global| global.set_tick_rate(rate));
        kit.send(ann, [dig(Start, at(4, 0, 0)), dig(Finish, at(4, 0, 0))]);
        kit.pass((rate / 2.0) as u32);
        let taken = (0..9).find(|_| {
            let is_gone = kit.block(at(4, 0, 0)) == "minecraft:air";
            pass_seconds(&mut kit, 1);
            is_gone
        });
        assert!(seconds.contains(&taken.unwrap()), "{taken:?} at {rate}");
    }
}

#[test]
fn a_frozen_game_stands_still_around_players_who_join_move_build_and_chat() {
    let mut kit = two_regions();
    let high = on_ground(1.0, 1.0) + terrane_data::Vec3::new(0.0, 30.0, 0.0);
    let mob = kit.summon(pig(high));
    kit.run(async |global| global.set_frozen(true));
    let calendar = kit.server().game().shard.first_world().calendar();

    let ann = kit.join_at("ann", 500.0, 0.0);
    kit.set_mode(ann, GameMode::Creative);
    kit.walk(ann, on_ground(500.5, 0.0));
    kit.pass(20);
    kit.send(ann, [dig(Start, at(501, -1, 0)), Play::Chat("hello".into())]);
    assert_eq!(kit.place_of(ann), on_ground(500.5, 0.0));
    assert_eq!(kit.block(at(501, -1, 0)), "minecraft:air");
    assert!(kit.seen(ann).count::<BlockChange>() > 0);
    assert!(kit.seen(ann).was_told::<PlayerChat>("hello"));
    assert_eq!(
        (kit.position(&mob), kit.server().game().shard.first_world().calendar()),
        (high, calendar)
    );

    kit.run(async |global| global.set_frozen(false));
    kit.pass(3);
    assert!(kit.position(&mob).y < high.y);
}

#[test]
fn steps_give_everybody_exactly_that_many_ticks() {
    let mut kit = two_regions();
    assert!(!kit.run(async |global| global.step_ticks(5)));
    kit.run(async |global| global.set_frozen(true));
    assert!(kit.run(async |global| global.step_ticks(7)));
    assert_eq!(ticks_during(&mut kit, |kit| kit.pass(3)), [3; 3]);
    assert_eq!(ticks_during(&mut kit, |kit| kit.pass(30)), [4; 3]);

    kit.run(async |global| global.step_ticks(7));
    kit.pass(2);
    assert!(kit.run(async |global| global.stop_steps()));
    assert_eq!(ticks_during(&mut kit, |kit| kit.pass(30)), [0; 3]);
}

#[test]
fn a_client_gets_the_outcome_of_a_sprint_and_not_every_tick_of_it() {
    let mut kit = two_regions();
    let ann = kit.join("ann");
    kit.summon(pig(on_ground(3.0, 3.0)));
    kit.run(async |global| global.set_frozen(true));
    kit.pass(2);
    kit.seen(ann).packets.clear();
    let sprint = |kit: &mut Kit| {
        assert_eq!(kit.run(async |global| global.sprint(5000).await).unwrap().ticks, 5000);
        kit.pass(5);
    };
    assert_eq!(ticks_during(&mut kit, sprint), [5000; 3]);
    assert!(kit.server().game().shard.ticking().is_frozen);
    assert!(kit.seen(ann).count::<EntityMove>() <= 1);
    assert!((1..=3).contains(&kit.seen(ann).count::<Time>()));
}

/// Every 20 ticks it asks two regions a question in turn, and adds to a score if all that was done
/// within the tick.
struct Courier;

impl GlobalSystem for Courier {
    fn tick(&mut self, global: &Global) {
        let (own, sent_at) =
            (global.clone(), global.game().shard.first_world().calendar().age_ticks);
        if sent_at % 20 == 0 {
            global.spawn(async move {
                for x in [0, 62] {
                    own.at(ChunkPos::new(x, 0).in_first(), |_| ()).await.unwrap();
                }
                let is_in_time = own.game().shard.first_world().calendar().age_ticks == sent_at;
                own.game().shard.scoreboard.add("trips", "dummy", is_in_time.into()).unwrap();
            });
        }
    }

    fn capture(&mut self, _: &mut Heap) {}
}

#[test]
fn a_sprint_on_real_threads_finishes_each_ticks_round_trips_before_the_next() {
    let mut kit = Kit::with(|it| it.extensions.systems.push(|_| Ok(Box::new(Courier))));
    kit.run(async |global| global.set_frozen(true));
    [0, 1000].into_iter().for_each(|x| kit.force(x, 0, true));
    kit.track(&["dummy"]);
    let threads = terrane_regions::Threads::start(kit.server().engine(), |it| panic!("{it:?}"));
    let sprint = |kit: &mut Kit| {
        kit.spawn(async |global| drop(global.sprint(WEEK_TICKS)));
        kit.step_global();
        while kit.server().engine().tempo().sprint_left.is_some() {
            if !kit.step_global() {
                std::thread::yield_now();
            }
        }
    };
    assert_eq!(ticks_during(&mut kit, sprint), [u64::from(WEEK_TICKS); 3]);
    assert_eq!(kit.score("trips", "dummy"), Some(8400));
    drop(threads);
}
