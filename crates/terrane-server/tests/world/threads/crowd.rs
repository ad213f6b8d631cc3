//! A seeded crowd that walks, builds, fights and drops items around the corners of cells.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};
use std::thread;

use fastrand::Rng;
use terrane_data::{Direction, EntityId, Vec3, WorldId};
use terrane_plugins::Site;
use terrane_protocol::Reader;
use terrane_protocol::clientbound::{Clientbound, SoundEffect, SpawnEntity};
use terrane_protocol::serverbound::{DigAction, Hand, Play};
use terrane_rules::actions::Action;
use terrane_rules::building::DigStage;
use terrane_rules::operations::EntityOperation;
use terrane_rules::players::Routine;
use terrane_world::{Detail, EntityMut, EventKind, Extent, Leftovers};

use super::{describe, gather, on, same_on_any_threads};
use crate::actor::{Actor, dig, step};
use crate::kit::{Kit, at, on_ground, pig};
use crate::orders::Orders;
use crate::plugins::script::Script;

/// Where four cells meet. They are three cells apart, so each colour has four patches.
const CORNERS: [[i32; 2]; 4] = [[0, 0], [192, 0], [0, 192], [192, 192]];
const PLAYERS: usize = 160;
const TICKS: u32 = 120;
const CRITERIA: &[&str] = &[
    "mined:dirt",
    "used:dirt",
    "dropped:dirt",
    "picked_up:dirt",
    "custom:damage_dealt",
    "custom:damage_taken",
    "custom:open_chest",
    "deathCount",
    "custom:play_time",
];

fn play(threads: usize, heard: &[EventKind]) -> Vec<String> {
    let mut kit = Kit::arena_on(threads, |_| ());
    let mut random = Rng::with_seed(7);
    kit.track(CRITERIA);
    let mut places = Vec::new();
    for number in 0..PLAYERS {
        let [x, z] = CORNERS[number % 4].map(|it| f64::from(it) + random.f64() * 10.0 - 5.0);
        places.push(on_ground(x, z));
    }
    let crowd = gather(&mut kit, &places);
    for [x, z] in CORNERS {
        kit.set(at(x + 4, 0, z + 4), "lava");
        kit.set(at(x - 3, 0, z - 1), "chest");
        kit.summon(pig(on_ground(x.into(), z.into())));
    }
    for &who in &crowd {
        for name in ["dirt", "oak_fence", "iron_sword"] {
            kit.give(who, name, if name == "iron_sword" { 1 } else { 64 });
        }
    }
    for &who in crowd.iter().step_by(7) {
        kit.on(who, |it| it.order(EntityOperation::Damage(18.0, None)));
    }
    kit.set_rules(|rules| rules.natural_health_regeneration = false);
    let events = listen(&mut kit, heard);

    let ids = Vec::from_iter(kit.actors.iter().map(|actor| actor.id.unwrap()));
    for tick in 0..TICKS {
        for (number, actor) in kit.actors.iter_mut().enumerate() {
            let neighbour = ids[number % 4 + 4 * random.usize(..PLAYERS / 4)];
            // Now and then every client catches up after lag.
            for _ in 0..if tick % 30 == 29 { 12 } else { 1 } {
                act(actor, neighbour, &mut random);
            }
        }
        if tick == TICKS / 2 {
            kit.hang_up(crowd[5]);
        }
        kit.pass(1);
    }

    let mut lines = kit.in_world(WorldId::OVERWORLD, at(0, 0, 0), describe);
    lines.append(&mut events.lock().unwrap());
    for criterion in CRITERIA {
        let scores = (0..PLAYERS).map(|number| kit.score(&format!("p{number}"), criterion));
        let scores = Vec::from_iter(scores);
        assert!(scores.iter().any(|&score| score > Some(0)), "nobody has any {criterion}");
        lines.push(format!("{criterion} {scores:?}"));
    }
    lines.extend(kit.actors.iter().map(|actor| format!("bytes {}", hash_packets(actor))));
    lines
}

fn act(actor: &mut Actor, neighbour: EntityId, random: &mut Rng) {
    let feet = actor.position.block();
    let near = at(feet.x + random.i32(-2..=2), 0, feet.z + random.i32(-2..=2));
    let touch = |position| {
        let (hand, face, cursor) = (Hand::Main, Direction::Up, [0.5, 1.0, 0.5]);
        Play::UseItemOn { hand, position, face, cursor, sequence: 1 }
    };
    match random.u8(..40) {
        0 => actor.send(touch(near.neighbor(Direction::Down))),
        1 => actor.send(Play::CloseWindow(actor.window)),
        2..=5 => {
            actor.send(dig(DigAction::Start, near));
            actor.send(dig(DigAction::Finish, near));
        }
        6..=19 => actor.send(Play::Attack(neighbour)),
        20 => actor.send(dig(DigAction::DropItem, near)),
        21 => actor.send(Play::HeldSlot(random.u8(..3))),
        22 => actor.send(touch(near)),
        _ => {}
    }
    let way = Vec3::new(random.f64() - 0.5, 0.0, random.f64() - 0.5);
    actor.position += way * 0.4;
    actor.send(step(actor.position));
}

/// Installs a plugin that notes these events, and cancels those about every third block.
fn listen(kit: &mut Kit, kinds: &[EventKind]) -> Arc<Mutex<Vec<String>>> {
    let events = Arc::new(Mutex::new(Vec::new()));
    let region_thread = thread::current().id();
    let mut script = Script::named("watch");
    for &kind in kinds {
        let events = events.clone();
        script = script.handler(on(kind), move |_, event| {
            let is_on_helper = thread::current().id() != region_thread;
            let who = event.entity.as_ref().map(|it| it.pose);
            let line = format!("event {} {is_on_helper} {who:?} {:?}", kind.name(), event.detail);
            events.lock().unwrap().push(line);
            event.is_cancelled = matches!(event.detail, Detail::Block { at, .. } if at.z % 3 == 0);
            Ok(())
        });
    }
    kit.run(async move |global| script.install(&global).unwrap());
    events
}

/// A new entity's UUID and a sound's seed are left out, since no two runs share them.
fn hash_packets(actor: &Actor) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (id, fields) in &actor.packets {
        id.hash(&mut hasher);
        let mut reader = Reader::new(fields);
        match *id {
            SpawnEntity::ID => {
                reader.var_int().unwrap().hash(&mut hasher);
                reader.uuid().unwrap();
                reader.rest().hash(&mut hasher);
            }
            SoundEffect::ID => fields[..fields.len() - 8].hash(&mut hasher),
            _ => fields.hash(&mut hasher),
        }
    }
    hasher.finish()
}

#[test]
fn a_crowd_ends_the_same_on_any_number_of_threads() {
    let lines = same_on_any_threads(|threads| play(threads, &[]));
    assert!(lines.iter().any(|line| line.starts_with("entity") && line.contains("dirt")));
    assert!(lines.iter().any(|line| line.contains("oak_fence[") && line.contains("=true")));
}

#[test]
fn handlers_hear_a_crowd_in_one_order_and_on_the_thread_of_the_region() {
    use EventKind::{BlockBreak, BlockPlace, BlockUse, ContainerOpen, Damage, Death, Quit};
    let heard = [BlockBreak, BlockPlace, BlockUse, ContainerOpen, Damage, Death, Quit];
    let lines = same_on_any_threads(|threads| play(threads, &heard));
    for kind in heard {
        let start = format!("event {} false", kind.name());
        assert!(lines.iter().any(|line| line.starts_with(&start)), "nobody heard of {kind:?}");
    }
}

#[test]
fn a_listener_for_blocks_holds_back_digging_but_not_walking() {
    let mut kit = Kit::arena();
    let ann = kit.join_at("Ann", 5.5, 5.5);
    let what_fits = |kit: &mut Kit| {
        kit.on(ann, |it| {
            let mut site = it.site();
            let Site::Entity(region, EntityMut::Player(player)) = &mut site else {
                unreachable!("Ann is a player")
            };
            let position = Some(on_ground(5.7, 5.5));
            let alone = region.reborrow().within(Extent::Body);
            let walks = Action::Move { position, rotation: None, on_ground: true }
                .fits(&alone, player)
                && [Routine::Greet, Routine::ContinueActions, Routine::EndBeat]
                    .iter()
                    .all(|routine| routine.fits(&alone, player));
            let (middle, leftovers) = (player.location().cell(), &mut Leftovers::default());
            let patch = region.reborrow().within(Extent::Patch { middle, leftovers });
            (walks, Action::Dig { stage: DigStage::Start, at: at(6, -1, 5) }.fits(&patch, player))
        })
    };
    assert_eq!(what_fits(&mut kit), (true, true));
    listen(&mut kit, &[EventKind::BlockBreak]);
    assert_eq!(what_fits(&mut kit), (true, false));
}
