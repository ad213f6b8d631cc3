//! A crowd's actions wait for the whole region if somebody listens for their events.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use terrane_data::{Hand, Vec3};
use terrane_protocol::serverbound::{DigAction, Input, Play, WindowClick};
use terrane_world::EventKind;

use super::{gather, on};
use crate::actor::{Who, dig, step};
use crate::kit::{Kit, at, on_ground};
use crate::plugins::script::Script;

const PLAYERS: usize = 130;
/// So many act that their steps get a phase in patches too.
const ACTORS: usize = 20;

#[test]
fn each_action_raises_its_event_in_a_crowd() {
    let mut kit = Kit::arena_on(2, |_| ());
    let places = Vec::from_iter(
        (0..PLAYERS)
            .map(|it| on_ground(0.5 + 2.0 * (it % 13) as f64, 0.5 + 2.0 * (it / 13) as f64)),
    );
    let crowd = gather(&mut kit, &places);
    for &who in &crowd[..ACTORS] {
        for (item, count) in [("golden_apple", 9), ("bow", 1), ("arrow", 9)] {
            kit.give(who, item, count);
        }
    }
    let global = kit.run(async |global| global);
    for kind in [
        EventKind::Move,
        EventKind::Sneak,
        EventKind::EntityUse,
        EventKind::BlockHit,
        EventKind::InventoryClick,
        EventKind::ItemDrop,
        EventKind::ItemUse,
        EventKind::Food,
        EventKind::HeldItem,
        EventKind::ProjectileLaunch,
    ] {
        let heard = Arc::new(AtomicUsize::new(0));
        let counted = heard.clone();
        let listener = Script::named("listener").handler(on(kind), move |_, event| {
            event.is_cancelled = kind != EventKind::HeldItem;
            counted.fetch_add(1, Ordering::Relaxed);
            Ok(())
        });
        listener.install(&global).unwrap();
        for (number, &who) in crowd[..ACTORS].iter().enumerate() {
            let packet = packet_for(kind, &mut kit, places[number], crowd[number + 13]);
            kit.seen(who).send(packet);
        }
        kit.pass(if kind == EventKind::Food || kind == EventKind::ProjectileLaunch {
            35
        } else {
            3
        });
        if kind == EventKind::ProjectileLaunch {
            for &who in &crowd[..ACTORS] {
                kit.seen(who).send(dig(DigAction::ReleaseItem, at(0, 0, 0)));
            }
            kit.pass(2);
        }
        assert_eq!(heard.load(Ordering::Relaxed), ACTORS, "{kind:?}");
    }
}

fn packet_for(kind: EventKind, kit: &mut Kit, place: Vec3, neighbour: Who) -> Play {
    match kind {
        EventKind::Move => step(place + Vec3::new(0.55, 0.0, 0.0)),
        EventKind::Sneak => Play::Input(Input { sneak: true, ..Input::default() }),
        EventKind::EntityUse => Play::Interact {
            height: 1.0,
            entity: kit.seen(neighbour).id.unwrap(),
            hand: Hand::Main,
        },
        EventKind::BlockHit => dig(DigAction::Start, place.block().offset(0, -1, 0)),
        EventKind::InventoryClick => {
            Play::WindowClick(Box::new(WindowClick { slot: 36, ..Default::default() }))
        }
        EventKind::ItemDrop => dig(DigAction::DropItem, at(0, 0, 0)),
        EventKind::HeldItem => Play::HeldSlot(1),
        _ => Play::UseItem { hand: Hand::Main, sequence: 1, rotation: Default::default() },
    }
}
