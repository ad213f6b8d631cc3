//! What clients are told of the entities around them, against what is there.

use std::collections::HashMap;

use terrane_data::{ItemStack, Uuid, Vec3};
use terrane_protocol::Reader;
use terrane_protocol::clientbound::{self as wire, Clientbound};
use terrane_rules::items::spill;
use terrane_rules::operations::EntityOperation;

use crate::actor::{Who, item};
use crate::first_world::InFirstWorld;
use crate::kit::{Kit, at, on_ground, pig};
use crate::orders::Orders;

/// The entities that one client has. It panics at a packet that a client could not follow.
#[derive(Default)]
struct Screen {
    entities: HashMap<i32, (Uuid, [i64; 3])>,
    spawns: usize,
    /// How often each has moved.
    moves: HashMap<i32, usize>,
    me: Option<i32>,
    pickups: usize,
}

/// In the client's own unit.
fn fixed(Vec3 { x, y, z }: Vec3) -> [i64; 3] {
    [x, y, z].map(|blocks| (blocks * 4096.0 + 0.5).floor() as i64)
}

impl Screen {
    fn update(&mut self, kit: &mut Kit, who: Who) {
        self.me = kit.seen(who).id.map(|id| id.0);
        for (id, fields) in std::mem::take(&mut kit.seen(who).packets) {
            self.obey(id, &mut Reader::new(&fields));
        }
    }

    fn obey(&mut self, id: i32, from: &mut Reader<'_>) {
        match id {
            wire::SpawnEntity::ID => {
                let (entity, uuid) = (from.var_int().unwrap(), from.uuid().unwrap());
                let (_kind, at) = (from.var_int(), fixed(from.position().unwrap()));
                assert_eq!(self.entities.insert(entity, (uuid, at)), None, "spawned twice");
                self.spawns += 1;
            }
            wire::EntityMove::ID | wire::EntityMoveLook::ID => {
                let entity = from.var_int().unwrap();
                *self.moves.entry(entity).or_default() += 1;
                for along in &mut self.entities.get_mut(&entity).expect("a stranger moved").1 {
                    let step = from.bytes(2).unwrap().try_into().unwrap();
                    *along += i64::from(i16::from_be_bytes(step));
                }
            }
            wire::SyncEntityPosition::ID => {
                let entity = from.var_int().unwrap();
                *self.moves.entry(entity).or_default() += 1;
                self.entities.get_mut(&entity).expect("a stranger was placed").1 =
                    fixed(from.position().unwrap());
            }
            wire::DestroyEntities::ID => {
                for _ in 0..from.var_int().unwrap() {
                    self.entities.remove(&from.var_int().unwrap()).expect("a stranger vanished");
                }
            }
            wire::Collect::ID => {
                let (entity, collector) = (from.var_int().unwrap(), from.var_int().unwrap());
                assert!(self.entities.contains_key(&entity), "a stranger was picked up");
                let is_known = self.me == Some(collector) || self.entities.contains_key(&collector);
                assert!(is_known, "a stranger picked something up");
                self.pickups += 1;
            }
            _ => {}
        }
    }
}

fn world(cap: usize) -> Kit {
    Kit::arena().restart(|settings| {
        (settings.max_visible_entities, settings.view_distance) = (cap, 8);
    })
}

/// Near the corner of four cells.
fn somewhere(random: &mut fastrand::Rng) -> Vec3 {
    on_ground(random.f64() * 12.0 - 6.0, random.f64() * 12.0 - 6.0)
}

#[test]
fn clients_keep_the_true_places_of_a_herd_that_churns_whatever_the_cap() {
    for (seed, cap) in [(1, 0), (2, 5), (3, 70), (4, 512)] {
        let (mut kit, mut random) = (world(cap), fastrand::Rng::with_seed(seed));
        let mut viewers = ["ann", "bob"].map(|name| (kit.join(name), Screen::default()));
        kit.force(5000, 0, true);
        let mut herd = Vec::from_iter((0..150).map(|_| kit.summon(pig(somewhere(&mut random)))));
        for tick in 1..=400 {
            let (at, to) = (random.usize(..herd.len()), somewhere(&mut random));
            match random.u8(..12) {
                0 | 1 => herd.push(kit.summon(pig(to))),
                2 => {
                    let mob = herd.swap_remove(at);
                    kit.run(async move |global| {
                        global
                            .with_entity(&mob, |it| it.order(EntityOperation::Kill))
                            .await
                            .unwrap()
                    });
                }
                3 | 4 => kit.teleport(&herd[at], to),
                5 => {
                    kit.teleport(&herd[at], on_ground(5010.0, 8.0));
                    kit.pass(random.u32(..2));
                    kit.teleport(&herd[at], to);
                }
                6 => kit.move_to(viewers[at % 2].0, to),
                _ => {}
            }
            kit.pass(1);
            for (who, screen) in &mut viewers {
                screen.update(&mut kit, *who);
                assert!(cap == 0 || screen.entities.len() <= cap);
            }
            if tick % 50 != 0 {
                continue;
            }
            kit.run(async |global| global.set_frozen(true));
            kit.pass(3);
            let mut truth = kit.mobs();
            truth.extend(kit.server().game().shard.players().iter().map(|it| it.entity().info));
            let truth = HashMap::<_, _>::from_iter(truth.iter().map(|it| (it.uuid, it.pose)));
            for (who, screen) in &mut viewers {
                screen.update(&mut kit, *who);
                let others = truth.len() - 1;
                assert_eq!(screen.entities.len(), if cap == 0 { others } else { others.min(cap) });
                for (uuid, at) in screen.entities.values() {
                    assert_eq!(*at, fixed(truth[uuid].position), "cap {cap}, tick {tick}");
                }
            }
            kit.run(async |global| global.set_frozen(false));
        }
    }
}

#[test]
fn an_entity_that_crosses_between_cells_is_not_spawned_again() {
    let (mut kit, mut screen) = (world(512), Screen::default());
    let (ann, mut random) = (kit.join("ann"), fastrand::Rng::with_seed(1));
    let herd = Vec::from_iter((0..100).map(|_| kit.summon(pig(somewhere(&mut random)))));
    for _ in 0..20 {
        herd.iter().step_by(3).for_each(|mob| kit.teleport(mob, somewhere(&mut random)));
        kit.pass(1);
    }
    screen.update(&mut kit, ann);
    assert_eq!((screen.spawns, screen.entities.len()), (100, 100));
}

#[test]
fn the_nearest_move_in_every_tick_and_the_rest_in_every_third_unless_the_cap_is_off() {
    for (cap, every_tick) in [(512, 48), (0, 60)] {
        let (mut kit, mut screen) = (world(cap), Screen::default());
        let ann = kit.join("ann");
        // They fall for as long as the test lasts.
        (0..60).for_each(|x| _ = kit.summon(pig(Vec3::new(x.into(), 300.0, 8.0))));
        kit.pass(20);
        screen.update(&mut kit, ann);
        screen.moves.clear();
        kit.pass(30);
        screen.update(&mut kit, ann);
        let mut moves = Vec::from_iter(screen.moves);
        moves.sort_unstable();
        let expected = (0..60).map(|at| if at < every_tick { 30 } else { 10 });
        assert_eq!(Vec::from_iter(moves.iter().map(|it| it.1)), Vec::from_iter(expected));
    }
}

#[test]
fn a_pickup_is_shown_only_to_those_who_see_both_the_item_and_its_taker() {
    // The item lies in the last cell that the far viewer sees, and its taker stands in the next.
    let mut kit = world(512);
    let players = [("taker", 128.05), ("near", 120.0), ("far", -8.0)];
    let mut viewers = players.map(|(name, x)| (kit.join_at(name, x, 8.5), Screen::default()));
    let (stack, place) = (ItemStack::new(item("dirt"), 3), at(127, 0, 8));
    kit.run(async move |global| {
        global
            .at(place.chunk().in_first(), move |region| spill(region, stack, place))
            .await
            .unwrap()
    });
    let mut screens_after = |ticks| {
        kit.pass(ticks);
        viewers.each_mut().map(|(who, screen)| {
            screen.update(&mut kit, *who);
            (screen.entities.len(), screen.pickups)
        })
    };
    assert_eq!(screens_after(2), [(2, 0), (3, 0), (2, 0)]);
    assert_eq!(screens_after(20), [(1, 1), (2, 1), (1, 0)]);
    assert_eq!(kit.count(viewers[0].0, "dirt"), 3);
}
