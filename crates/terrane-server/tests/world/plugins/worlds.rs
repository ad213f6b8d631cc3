//! Plugins in many worlds.

use serde_json::json;
use terrane_data::WorldId;
use terrane_plugins::Target::{self, Block, Global};
use terrane_plugins::{DataOwner, RefusalKind, Schedule, WorldChange};
use terrane_world::{BlockLocation, Detail, EventKind, Location, WorldName};

use super::{HOME, Stage, after, on, player, refusal, there};
use crate::first_world::InFirstWorld;
use crate::kit::{UNLOAD_TICKS, on_ground, statue};

fn copy(from: &str, name: &str) -> WorldChange {
    WorldChange::Copy {
        from: from.parse().unwrap(),
        name: name.parse().unwrap(),
        is_temporary: true,
    }
}

#[test]
fn a_plugin_hears_how_each_of_its_changes_has_ended_in_order() {
    let mut stage = Stage::new();
    stage.join("ann");
    for kind in [EventKind::WorldCreate, EventKind::WorldRemove] {
        stage.listen(on(kind), |_, event, notes| {
            let Detail::World { name } = &event.detail else { unreachable!() };
            notes.add(format!("{} {}", event.kind.name(), name.short()))
        });
    }
    stage.within(player("ann"), |scope| {
        let remove = WorldChange::Remove("match".parse().unwrap());
        let changes = [
            copy("overworld", "match"),
            copy("the_end", "match"),
            remove,
            copy("the_end", "match"),
        ];
        for (number, change) in changes.into_iter().enumerate() {
            scope.change_worlds(change, Some(("note", &json!(format!("done {number}"))))).unwrap();
        }
        assert_eq!(
            refusal(scope.change_worlds(WorldChange::Remove(WorldName::first()), None)),
            Some(RefusalKind::Invalid)
        );
    });
    let (events, tasks): (Vec<_>, Vec<_>) =
        stage.noted().into_iter().partition(|note| note.starts_with("world_"));
    assert_eq!(events, ["world_create match", "world_remove match", "world_create match"]);
    assert_eq!(tasks, ["done 0", "there is already a world minecraft:match", "done 2", "done 3"]);
}

#[test]
fn a_callback_owns_only_its_own_world_and_a_task_keeps_its_world_through_a_restart() {
    let mut stage = Stage::new();
    let arena = stage.create_world("arena", "flat").unwrap();
    let there = BlockLocation::new(arena, HOME);
    stage.force(HOME.x, HOME.z, true);
    stage.within(Block(there), move |scope| {
        assert_eq!(scope.world(), arena);
        scope.set_data(DataOwner::Chunk(there.chunk()), "owner", &json!("ann")).unwrap();
        let refused = scope.block(HOME.in_first()).unwrap_err();
        assert!(refused.kind == RefusalKind::NotOwned && refused.message.contains("another world"));
    });
    assert_eq!(
        stage.within(Block(HOME.in_first()), |scope| scope
            .data(DataOwner::Chunk(HOME.chunk().in_first()), "owner")),
        Ok(None)
    );

    let notes = stage.notes.clone();
    stage.reload(|script| {
        script.task("where", move |scope, _| notes.add(scope.shard().world_name(scope.world())))
    });
    stage.schedule("where", "", after(10, Block(there)));
    let mut stage = stage.restart();
    stage.pass(12);
    assert_eq!(stage.noted(), ["minecraft:arena"]);
}

#[test]
fn the_tasks_in_a_removed_world_end_as_if_their_targets_had_died() {
    let mut stage = Stage::new();
    let arena = stage.create_world("arena", "flat").unwrap();
    let block = Block(BlockLocation::new(arena, HOME));
    let mob = stage.within(block, move |scope| {
        Target::Mob(scope.summon(arena, statue(on_ground(1.5, 1.5))).unwrap().uuid)
    });
    let retiring = |schedule| Schedule { retired: Some("note".into()), ..schedule };
    stage.schedule("fail", "on a mob", retiring(after(100_000, mob)));
    stage.schedule("fail", "later", retiring(after(100_000, block)));
    stage.pass(2 * UNLOAD_TICKS);
    stage.schedule("fail", "asleep", retiring(Schedule { waits_for_load: true, ..there(block) }));

    stage.remove_world("arena").unwrap();
    stage.schedule("fail", "too late", retiring(there(block)));
    stage.pass(25);
    let mut noted = stage.noted();
    noted.sort();
    assert_eq!(noted, ["asleep", "later", "on a mob", "too late"]);
    assert_eq!((stage.tally().retired, stage.tally().pending), (4, 0));
    let refused = stage.within(Global, move |scope| {
        scope.teleport(mob, Location::new(arena, on_ground(0.5, 0.5)), None)
    });
    assert_eq!(refusal(refused), Some(RefusalKind::Unmet));
}

#[test]
fn a_plugin_can_take_the_players_of_a_removed_world_where_it_likes() {
    let mut stage = Stage::new();
    let [hub, arena] = ["hub", "arena"].map(|name| stage.create_world(name, "flat").unwrap());
    let [ann, bob] = ["ann", "bob"].map(|name| stage.join(name));
    for who in [ann, bob] {
        stage.travel(who, arena, on_ground(0.5, 0.5));
    }
    stage.listen(on(EventKind::WorldRemove), move |scope, _, _| {
        Ok(scope.teleport(player("ann"), Location::new(hub, on_ground(0.5, 0.5)), None)?)
    });
    stage.listen(on(EventKind::WorldChange), |scope, event, notes| {
        let Detail::World { name } = &event.detail else { unreachable!() };
        let who = event.entity.as_ref().unwrap().holder();
        notes.add(format!(
            "{who} from {} to {}",
            name.short(),
            scope.shard().world_name(scope.world()).short()
        ))
    });
    stage.remove_world("arena").unwrap();
    stage.pass(10);
    assert_eq!([ann, bob].map(|who| stage.world_of(who)), [hub, WorldId::OVERWORLD]);
    let mut noted = stage.noted();
    noted.sort();
    assert_eq!(noted, ["ann from arena to hub", "bob from arena to overworld"]);
}

#[test]
fn a_task_that_repeats_on_a_mob_ends_with_its_world_and_lets_that_unload() {
    let mut stage = Stage::new();
    let arena = stage.create_world("arena", "flat").unwrap();
    let boss = stage.within(Block(BlockLocation::new(arena, HOME)), move |scope| {
        Target::Mob(scope.summon(arena, statue(on_ground(1.5, 1.5))).unwrap().uuid)
    });
    stage.schedule("note", "roar", Schedule { every: Some(10), ..there(boss) });
    assert_eq!(stage.timeline(20), "roar@10 roar@20");
    stage.remove_world("arena").unwrap();
    assert_eq!(stage.timeline(UNLOAD_TICKS), "");
    assert_eq!((stage.tally().retired, stage.server().engine().cells()), (1, 0));
}
