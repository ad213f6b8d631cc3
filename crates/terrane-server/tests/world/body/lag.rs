//! A client is judged by what it can have heard, and one that is silent falls.

use terrane_data::{Direction, GameMode};
use terrane_protocol::clientbound::{BlockAck, Ping, SyncPosition};
use terrane_protocol::serverbound::{DigAction, Hand, Play};

use super::{above_ground, arc, gets_to, small_steps};
use crate::actor::{Who, dig, step};
use crate::kit::{GROUND, Kit, at, on_ground};

/// The answer to the last ping, which a client sends once it has acted on all before it.
fn pong(kit: &mut Kit, who: Who) -> Play {
    let number = kit.seen(who).all::<Ping>().last().unwrap().try_into().unwrap();
    Play::Pong(i32::from_be_bytes(number))
}

fn catch_up(kit: &mut Kit, who: Who) {
    let answer = pong(kit, who);
    kit.send(who, [answer]);
}

fn join_answering(kit: &mut Kit) -> Who {
    let ann = kit.join("ann");
    catch_up(kit, ann);
    ann
}

#[test]
fn a_new_wall_stops_a_client_once_it_has_heard_of_it_or_six_seconds_have_passed() {
    for (ticks, answers, passes) in [(1, true, false), (100, false, true), (125, false, false)] {
        let mut kit = Kit::arena();
        let ann = join_answering(&mut kit);
        kit.fill(at(2, 0, -1), at(2, 2, 1), "bedrock");
        kit.pass(ticks);
        if answers {
            catch_up(&mut kit, ann);
        }
        assert_eq!(gets_to(&mut kit, ann, on_ground(4.5, 0.5)), passes, "after {ticks} ticks");
    }
}

#[test]
fn a_wall_that_only_changes_its_kind_stops_a_lagging_client_too() {
    let mut kit = Kit::arena();
    let ann = join_answering(&mut kit);
    kit.fill(at(2, 0, -1), at(2, 2, 1), "stone");
    kit.pass(1);
    catch_up(&mut kit, ann);
    kit.fill(at(2, 0, -1), at(2, 2, 1), "bedrock");
    assert!(!gets_to(&mut kit, ann, on_ground(4.5, 0.5)));
}

#[test]
fn a_lagging_client_walks_on_a_bridge_that_is_gone_until_it_hears() {
    let mut kit = Kit::arena();
    let ann = join_answering(&mut kit);
    kit.fill(at(0, 9, 0), at(20, 9, 0), "stone");
    kit.move_to(ann, above_ground(0.5, 10.0, 0.5));
    kit.fill(at(0, 9, 0), at(20, 9, 0), "air");
    kit.pass(1);
    let answer = pong(&mut kit, ann);
    assert!(gets_to(&mut kit, ann, above_ground(10.5, 10.0, 0.5)));
    kit.send(ann, [answer]);
    assert!(!gets_to(&mut kit, ann, above_ground(20.5, 10.0, 0.5)));
}

#[test]
fn a_spectator_passes_through_walls_until_it_hears_of_its_new_mode() {
    let mut kit = Kit::arena();
    kit.force(0, 0, true);
    kit.fill(at(2, 0, 0), at(2, 9, 1), "bedrock");
    let ann = join_answering(&mut kit);
    kit.set_mode(ann, GameMode::Spectator);
    kit.set_mode(ann, GameMode::Survival);
    kit.pass(1);
    let answer = pong(&mut kit, ann);
    assert!(gets_to(&mut kit, ann, above_ground(4.5, 8.0, 0.5)));
    assert!(gets_to(&mut kit, ann, on_ground(4.5, 0.5)));
    kit.send(ann, [answer]);
    assert!(!gets_to(&mut kit, ann, on_ground(0.5, 0.5)));
}

#[test]
fn a_client_is_pinged_only_after_changes_and_at_a_bounded_rate() {
    let mut kit = Kit::arena();
    let ann = join_answering(&mut kit);
    kit.pass(100);
    assert_eq!(kit.seen(ann).count::<Ping>(), 1);
    for tick in 0..200 {
        kit.set(at(5, 0, 5), ["stone", "air"][tick % 2]);
        kit.pass(1);
    }
    assert!((40..=50).contains(&kit.seen(ann).count::<Ping>()));
}

#[test]
fn a_door_that_is_opened_and_passed_in_one_burst_is_open() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.set(at(2, 0, 0), "oak_door[facing=east]");
    kit.set(at(2, 1, 0), "oak_door[facing=east,half=upper]");
    let (hand, face, cursor) = (Hand::Main, Direction::West, [0.0, 0.5, 0.5]);
    let open = Play::UseItemOn { hand, position: at(2, 1, 0), face, cursor, sequence: 1 };
    let walk = small_steps(on_ground(0.5, 0.5), on_ground(4.5, 0.5)).map(step);
    kit.send(ann, [open].into_iter().chain(walk));
    assert_eq!(kit.place_of(ann), on_ground(4.5, 0.5));
}

#[test]
fn a_tunnel_that_is_mined_and_walked_in_one_burst_takes_its_time_and_is_not_put_back() {
    let mut kit = Kit::arena();
    let ann = kit.join_at("ann", 1.5, 0.5);
    kit.fill(at(2, 0, -1), at(3, 2, 1), "dirt");
    let blocks = [at(2, 1, 0), at(2, 0, 0), at(3, 1, 0), at(3, 0, 0)];
    let mining = blocks.map(|it| [dig(DigAction::Start, it), dig(DigAction::Finish, it)]);
    let walk = small_steps(on_ground(1.5, 0.5), on_ground(4.5, 0.5)).map(step);
    kit.seen(ann).packets.clear();
    kit.send(ann, mining.into_iter().flatten().chain(walk));
    assert_eq!(kit.seen(ann).count::<BlockAck>(), 0, "that would bring the blocks back");
    kit.pass(30);
    assert!(kit.place_of(ann).x < 3.0);
    kit.pass(30);
    assert_eq!(kit.place_of(ann), on_ground(4.5, 0.5));
    assert_eq!(kit.seen(ann).count::<SyncPosition>(), 0);
    assert!(kit.seen(ann).count::<BlockAck>() > 0);
}

#[test]
fn a_client_that_sends_no_moves_or_too_few_falls_and_is_hurt() {
    for moves_every in [1000, 50] {
        let mut kit = Kit::arena();
        let ann = kit.join("ann");
        kit.set_rules(|rules| rules.natural_health_regeneration = false);
        let high = above_ground(0.5, 10.0, 0.5);
        kit.move_to(ann, high);
        for tick in 1..160 {
            kit.send(ann, (tick % moves_every == 0 && tick < 110).then(|| step(high)));
            assert!(tick > 115 || kit.place_of(ann) == high, "it may only lag");
        }
        assert_eq!(kit.seen(ann).position, on_ground(0.5, 0.5));
        assert_eq!(kit.seen(ann).health, 13.0);
    }
}

#[test]
fn a_silent_client_falls_when_its_ground_goes_and_water_catches_it() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.set(at(0, 59, 0), "stone");
    kit.set(at(0, 5, 0), "water");
    kit.move_to(ann, above_ground(0.5, 60.0, 0.5));
    kit.pass(200);
    kit.set(at(0, 59, 0), "air");
    kit.pass(200);
    assert!((GROUND + 4..=GROUND + 5).contains(&kit.place_of(ann).block().y));
    assert_eq!(kit.seen(ann).health, 20.0);
}

#[test]
fn a_long_fall_with_stalls_is_left_to_the_client() {
    let mut kit = Kit::arena();
    let (ann, floor) = (kit.join("ann"), f64::from(GROUND));
    kit.move_to(ann, above_ground(0.5, 370.0, 0.5));
    kit.seen(ann).packets.clear();
    for burst in arc(floor + 370.0, 0.0, floor + 1.0).chunks(60) {
        kit.pass(59);
        kit.send(ann, burst.iter().map(|y| step(above_ground(0.5, y - floor, 0.5))));
    }
    assert_eq!(kit.seen(ann).count::<SyncPosition>(), 0);
}

#[test]
fn a_client_that_joins_in_mid_air_has_thirty_seconds_to_load() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    let high = above_ground(0.5, 10.0, 0.5);
    kit.move_to(ann, high);
    kit.leave(ann);
    let ann = kit.join("ann");
    kit.pass(580);
    assert_eq!(kit.place_of(ann), high);
    kit.pass(60);
    assert_eq!(kit.place_of(ann), on_ground(0.5, 0.5));
}
