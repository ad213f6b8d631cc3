//! Players on their way between worlds.

use terrane_data::{Rotation, WorldId};
use terrane_protocol::clientbound::{BlockChange, Login, Respawn, SpawnEntity, SystemChat};
use terrane_rules::operations::EntityOperation;
use terrane_server::TaskError;
use terrane_world::{BlockLocation, Location, SpawnPoint};

use crate::kit::{Kit, UNLOAD_TICKS, at, on_ground};
use crate::orders::Orders;

const FIRST: WorldId = WorldId::OVERWORLD;

fn with_arena() -> (Kit, WorldId) {
    let mut kit = Kit::arena();
    let arena = kit.create_world("arena", "flat").unwrap();
    (kit, arena)
}

#[test]
fn players_at_the_same_place_of_two_worlds_share_nothing() {
    let (mut kit, arena) = with_arena();
    let ann = kit.join("ann");
    let bob = kit.join("bob");
    kit.give(ann, "stone", 5);
    kit.travel(ann, arena, on_ground(0.5, 0.5));
    assert!(kit.seen(ann).was_told::<Respawn<'_>>("minecraft:arena"));
    assert_eq!(kit.seen(ann).slots[36].map(|it| it.1), Some(5));

    kit.seen(ann).packets.clear();
    kit.seen(bob).packets.clear();
    kit.touch(ann, at(2, -1, 0));
    kit.hit(ann, bob);
    kit.pass(5);
    assert_eq!([arena, FIRST].map(|world| kit.block_in(world, at(2, 0, 0))), ["stone", "air"]);
    assert_eq!((kit.seen(bob).count::<BlockChange>(), kit.seen(bob).health), (0, 20.0));
    assert_eq!(kit.seen(ann).count::<SpawnEntity>(), 0);

    kit.travel(bob, arena, on_ground(0.5, 3.5));
    assert_eq!([ann, bob].map(|who| kit.seen(who).count::<SpawnEntity>()), [1, 1]);
}

#[test]
fn a_save_at_any_step_of_a_journey_has_the_player_in_one_world_with_its_items() {
    let mut seen_in = Vec::new();
    for steps in 0.. {
        let (mut kit, arena) = with_arena();
        let ann = kit.join("ann");
        kit.give(ann, "diamond", 9);
        let body = kit.body(ann);
        kit.spawn(async move |global| {
            _ = global.teleport(&body, Location::new(arena, on_ground(900.5, 0.5)), None).await
        });
        let has_ended =
            (0..steps).any(|_| !(kit.step_global() || kit.step_background() || kit.step_region()));
        kit.save().unwrap();

        let mut kit = kit.restart(|_| ());
        let ann = kit.join("ann");
        let (world, x) = (kit.world_of(ann), kit.place_of(ann).x);
        assert_eq!(x, if world == arena { 900.5 } else { 0.5 }, "after {steps} steps");
        assert_eq!(kit.count(ann, "diamond"), 9);
        assert_eq!(kit.seen(ann).was_told::<Login<'_>>("minecraft:arena"), world == arena);
        seen_in.push(world);
        if has_ended {
            assert_eq!((seen_in[0], world), (FIRST, arena));
            break;
        }
    }
}

#[test]
fn removing_a_world_moves_its_players_to_the_first_spawn_whether_alive_dead_or_offline() {
    let (mut kit, arena) = with_arena();
    let [ann, bob, cat] = ["ann", "bob", "cat"].map(|name| kit.join(name));
    for who in [ann, bob, cat] {
        kit.travel(who, arena, on_ground(300.5, 0.5));
    }
    kit.give(ann, "diamond", 2);
    kit.give(cat, "diamond", 3);
    kit.on(bob, |it| it.order(EntityOperation::Kill));
    kit.leave(cat);

    kit.remove_world("arena").unwrap();
    kit.pass(5);
    let cat = kit.join("cat");
    for who in [ann, bob, cat] {
        assert_eq!((kit.world_of(who), kit.place_of(who)), (FIRST, on_ground(0.5, 0.5)));
    }
    assert_eq!((kit.count(ann, "diamond"), kit.count(cat, "diamond")), (2, 3));
    kit.respawn(bob);
    assert_eq!(kit.seen(bob).health, 20.0);
    kit.pass(2 * UNLOAD_TICKS);
    assert!(
        kit.server().engine().regions().iter().all(|region| region.bounds.min.world == FIRST.0)
    );
    assert!(kit.server().game().shard.world_even_if_removed(arena).is_none());
}

#[test]
fn a_player_on_the_way_into_a_world_that_is_removed_ends_up_outside_it() {
    for steps in 0.. {
        let (mut kit, arena) = with_arena();
        let ann = kit.join("ann");
        let body = kit.body(ann);
        kit.spawn(async move |global| {
            let outcome =
                global.teleport(&body, Location::new(arena, on_ground(0.5, 0.5)), None).await;
            assert!(matches!(outcome, Ok(()) | Err(TaskError::WorldRemoved)), "{outcome:?}");
        });
        let has_ended =
            (0..steps).any(|_| !(kit.step_global() || kit.step_background() || kit.step_region()));
        kit.remove_world("arena").unwrap();
        kit.pass(10);
        assert_eq!(kit.world_of(ann), FIRST, "after {steps} steps");
        if has_ended {
            break;
        }
    }
}

#[test]
fn a_player_respawns_in_the_world_of_its_spawn_point_for_as_long_as_that_exists() {
    let (mut kit, arena) = with_arena();
    let ann = kit.join("ann");
    let die = |kit: &mut Kit| {
        kit.on(ann, |it| it.order(EntityOperation::Kill));
        kit.respawn(ann);
        (kit.world_of(ann), kit.place_of(ann))
    };
    kit.travel(ann, arena, on_ground(50.5, 0.5));
    assert_eq!(die(&mut kit), (FIRST, on_ground(0.5, 0.5)));

    let point = SpawnPoint {
        at: BlockLocation::new(arena, at(7, 0, 7)),
        rotation: Rotation::default(),
        is_bed: false,
    };
    kit.on(ann, move |it| it.order(EntityOperation::SetSpawnPoint(Some(point))));
    assert_eq!(die(&mut kit), (arena, on_ground(7.5, 7.5)));
    assert_eq!((kit.seen(ann).health, kit.seen(ann).position), (20.0, on_ground(7.5, 7.5)));

    kit.remove_world("arena").unwrap();
    kit.pass(5);
    assert_eq!(die(&mut kit), (FIRST, on_ground(0.5, 0.5)));
    assert!(kit.seen(ann).was_told::<SystemChat<'_>>("spawn.not_valid"));
}

#[test]
fn a_worlds_rules_hold_for_the_players_in_it_alone() {
    let (mut kit, arena) = with_arena();
    let world = kit.world("arena");
    kit.run(async move |global| {
        let rules = terrane_world::GameRules { keep_inventory: true, ..world.rules() };
        global.shard().set_rules(global.token(), &world, rules);
    });
    let [ann, bob] = ["ann", "bob"].map(|name| kit.join(name));
    kit.travel(ann, arena, on_ground(0.5, 0.5));
    for who in [ann, bob] {
        kit.give(who, "diamond", 1);
        kit.on(who, |it| it.order(EntityOperation::Kill));
    }
    assert_eq!([ann, bob].map(|who| kit.count(who, "diamond")), [1, 0]);
}
