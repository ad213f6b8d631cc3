//! Players at the border of two cells fare the same in a crowd as alone.

use terrane_data::{Direction, Vec3};
use terrane_protocol::serverbound::{DigAction, Hand, Play};

use super::gather;
use crate::actor::{dig, step};
use crate::kit::{Kit, at, on_ground};

/// Each pair has a lane of its own across the border at x=64. The result has a line for each pair.
fn play_in_pairs(pairs: i32) -> Vec<String> {
    let mut kit = Kit::arena_on(2, |_| ());
    kit.set_rules(|rules| rules.natural_health_regeneration = false);
    let lanes = Vec::from_iter((0..pairs).map(|pair| 6 * pair));
    let in_lane = |x: f64, z: i32| on_ground(x, f64::from(z) + 0.5);
    let places = Vec::from_iter(lanes.iter().flat_map(|&z| [in_lane(63.9, z), in_lane(65.5, z)]));
    let crowd = gather(&mut kit, &places);
    for (pair, &z) in crowd.chunks(2).zip(&lanes) {
        kit.give(pair[0], "oak_fence", 3);
        kit.set(at(63, 0, z + 2), "oak_fence");
    }
    kit.pass(20);

    // All in one tick, the first builds and hits over the border, walks across, and builds back.
    for (pair, &z) in crowd.chunks(2).zip(&lanes) {
        let victim = kit.seen(pair[1]).id.unwrap();
        let build = |x| {
            let (hand, face, cursor) = (Hand::Main, Direction::Up, [0.5, 1.0, 0.5]);
            Play::UseItemOn { hand, position: at(x, -1, z + 2), face, cursor, sequence: 1 }
        };
        let drop = dig(DigAction::DropItem, at(0, 0, 0));
        for packet in [build(64), Play::Attack(victim), step(in_lane(64.1, z)), build(62), drop] {
            kit.seen(pair[0]).send(packet);
        }
    }
    kit.pass(1);
    let mut lines = Vec::new();
    for (pair, &z) in crowd.chunks(2).zip(&lanes) {
        let blocks = [62, 63, 64].map(|x| kit.block(at(x, 0, z + 2)));
        assert!(blocks[1].contains("east=true") && blocks[1].contains("west=true"), "{blocks:?}");
        assert_eq!(kit.place_of(pair[0]), in_lane(64.1, z));
        assert_eq!(kit.count(pair[0], "oak_fence"), 0);
        assert_eq!(kit.seen(pair[1]).health, 19.0);
        lines.push(format!("{blocks:?}"));
    }
    assert_eq!(kit.dropped("oak_fence"), vec![1; pairs as usize]);

    // The second is moved over the border, falls there, and is hurt in the tick in which it lands.
    for (pair, &z) in crowd.chunks(2).zip(&lanes) {
        let body = kit.body(pair[1]);
        kit.teleport(&body, in_lane(60.5, z) + Vec3::new(0.0, 8.0, 0.0));
    }
    kit.pass(12);
    for height in (0..8).rev() {
        for (pair, &z) in crowd.chunks(2).zip(&lanes) {
            kit.seen(pair[1]).send(step(in_lane(60.5, z) + Vec3::new(0.0, height.into(), 0.0)));
        }
        kit.pass(1);
    }
    for pair in crowd.chunks(2) {
        assert_eq!(kit.seen(pair[1]).health, 14.0);
    }
    lines
}

#[test]
fn building_hitting_walking_and_falling_at_a_border_are_the_same_in_a_crowd() {
    let alone = play_in_pairs(1);
    assert_eq!(play_in_pairs(70), vec![alone[0].clone(); 70]);
}
