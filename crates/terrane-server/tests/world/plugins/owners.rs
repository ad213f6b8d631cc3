//! What a region does for plugins by itself, and what waits when there is too much to do.

use std::sync::mpsc;
use std::time::Duration;

use serde_json::json;
use terrane_data::{BlockPos, Text};
use terrane_plugins::Target::Block;
use terrane_plugins::{RefusalKind, Schedule, Scope, Target};
use terrane_protocol::clientbound::SystemChat;
use terrane_regions::TICK;
use terrane_server::Backlog;
use terrane_world::{Detail, EventKind};

use super::following::summon;
use super::{FAR, HOME, Stage, after, on, player, refusal, there};
use crate::first_world::InFirstWorld;
use crate::kit::{GROUND, on_ground};

impl Stage {
    /// Runs `act` as a task in the next tick. The global tick does nothing after it has begun that tick.
    fn without_global(
        &mut self,
        target: Target,
        act: impl FnOnce(&mut Scope<'_>) + Send + 'static,
    ) {
        self.schedule("act", "", after(1, target));
        *self.act.lock().unwrap() = Some(Box::new(act));
        self.clock().advance(TICK);
        while self.step_global() {}
        while self.step_region() {}
    }

    /// Gives the plugin the task `slow`, which notes its argument and takes `time` on the clock.
    fn add_slow_task(&mut self, time: Duration) {
        let notes = self.notes.clone();
        let clock = self.clock().clone();
        self.reload(|it| {
            it.task("slow", move |_, args| {
                clock.advance(time);
                notes.add(args)
            })
        });
    }
}

#[test]
fn a_region_schedules_tells_hurts_and_teleports_without_the_global_tick() {
    let mut stage = Stage::new();
    let ann = stage.join("ann");
    let mob = stage.within(Block(HOME.in_first()), summon);
    for kind in [EventKind::Teleport, EventKind::Damage, EventKind::Death] {
        stage.listen(on(kind), move |_, _, notes| notes.add(kind.name()));
    }
    let beside = on_ground(-8.5, -8.5);
    stage.without_global(player("ann"), move |it| {
        it.tell(player("ann"), Text::literal("hello")).unwrap();
        it.teleport(mob, beside.in_first(), None).unwrap();
        it.damage(mob, 1.0, None).unwrap();
        it.schedule("note", &json!("blocks"), there(Block(HOME.in_first()))).unwrap();
        it.schedule("note", &json!("player"), Schedule::default()).unwrap();
    });
    let mut noted = stage.noted();
    noted.sort();
    assert_eq!(noted, ["blocks", "damage", "player", "teleport"]);
    assert!(stage.seen(ann).was_told::<SystemChat<'_>>("hello"));
    assert_eq!(stage.mobs()[0].pose.position, beside);

    stage.without_global(mob, move |it| it.kill(mob).unwrap());
    assert_eq!(stage.noted().last().unwrap(), "death");
}

#[test]
fn a_mob_takes_its_repeating_task_into_the_next_cell_and_misses_no_tick() {
    let mut stage = Stage::new();
    stage.join("ann");
    let mob = stage.within(Block(HOME.in_first()), summon);
    stage.schedule("note", "run", Schedule { every: Some(1), ..there(mob) });
    for x in [-3.5, 3.5, -3.5] {
        stage.without_global(mob, move |it| {
            it.teleport(mob, on_ground(x, 0.5).in_first(), None).unwrap()
        });
        assert_eq!(stage.noted(), ["run"]);
    }
    assert_eq!(stage.timeline(2), "run@1 run@2");
}

#[test]
fn one_entitys_requests_keep_their_order_when_some_need_the_global_tick() {
    let mut stage = Stage::new();
    stage.join("ann");
    let mob = stage.within(Block(HOME.in_first()), summon);
    // It sends the second teleport out of the region, after its event has been raised there.
    stage.listen(on(EventKind::Teleport), |_, event, notes| {
        let Detail::Move { to, .. } = &mut event.detail else { unreachable!() };
        notes.add(to.position.x)?;
        if to.position.x == 2.0 {
            to.position = FAR.bottom_center();
        }
        Ok(())
    });
    stage.within(mob, move |it| {
        for x in [1.0, 2.0, 3.0, 8000.0, 5.0] {
            it.teleport(mob, on_ground(x, 0.5).in_first(), None).unwrap();
        }
    });
    assert_eq!(stage.timeline(3), "1 2 3 8000 5");
    assert_eq!(stage.mobs()[0].pose.position.x, 5.0);
}

#[test]
fn a_message_for_one_player_does_not_overtake_the_plugins_broadcast_from_anywhere() {
    for origin in [player("ann"), Block(FAR.in_first()), Target::Global] {
        let mut stage = Stage::new();
        let ann = stage.join("ann");
        stage.within(origin, |it| it.broadcast(Text::literal("first"))).unwrap();
        stage.within(player("ann"), |it| it.tell(player("ann"), Text::literal("second"))).unwrap();
        stage.pass(1);
        let lines = stage.seen(ann).all::<SystemChat<'_>>().map(String::from_utf8_lossy);
        let lines = lines.collect::<String>();
        assert!(lines.find("first").unwrap() < lines.find("second").unwrap(), "{lines}");
    }
}

#[test]
fn a_flood_of_requests_in_one_region_refuses_nobody_else() {
    let mut stage = Stage::new();
    stage.join("ann");
    let flood =
        |it: &mut Scope<'_>| (0..70_000).find_map(|_| refusal(it.set_sidebar(player("ann"), None)));
    assert_eq!(stage.within(Block(FAR.in_first()), flood), Some(RefusalKind::Busy));
    assert_eq!(
        refusal(stage.within(player("ann"), |it| it.set_sidebar(player("ann"), None))),
        None
    );
}

#[test]
fn tasks_that_outlast_a_tick_go_on_in_order_between_ticks_and_are_reported() {
    let mut stage = Stage::new();
    stage.force(HOME.x, HOME.z, true);
    stage.add_slow_task(Duration::from_millis(5));
    stage.within(Target::Global, |it| {
        for number in 0..400 {
            it.schedule("slow", &json!(number), after(1, Block(HOME.in_first()))).unwrap();
        }
    });
    let engine = stage.server().engine().clone();
    let ticks_before = engine.regions()[0].rate.ticks;
    let mut backlogs = Vec::new();
    stage.clock().advance(TICK);
    while stage.step_global() | stage.step_region() {
        backlogs.push(Backlog::of(&engine).tasks.is_some());
    }
    assert_eq!(stage.noted(), Vec::from_iter((0..400).map(|number| number.to_string())));
    assert_eq!(engine.regions()[0].rate.ticks - ticks_before, 41, "two seconds have passed");
    assert_eq!((backlogs[0], backlogs[backlogs.len() - 1]), (false, true));
    stage.pass(41);
    assert_eq!(Backlog::of(&engine), Backlog::default());
}

#[test]
fn a_command_loads_before_tasks_do_even_a_cell_that_a_task_has_asked_for() {
    let mut stage = Stage::new();
    let place = |number: i32| BlockPos::new(4000 + 640 * number, GROUND, 0).in_first();
    stage.within(Target::Global, move |it| {
        for number in 0..100 {
            it.schedule("note", &json!(number.to_string()), after(1, Block(place(number))))
                .unwrap();
        }
    });
    stage.clock().advance(TICK);
    while stage.step_global() {}
    stage.clock().advance(Duration::from_secs(1));
    let loads = Backlog::of(stage.server().engine()).loads;
    assert_eq!(loads, Some((32, Duration::from_secs(1))));

    for number in [20, 90] {
        let (done, loaded) = mpsc::channel();
        stage.spawn(async move |global| {
            _ = done.send(global.load(place(number).chunk()).await.is_ok())
        });
        while stage.step_global() {}
        stage.step_background();
        while stage.step_global() | stage.step_region() {}
        assert_eq!((loaded.try_recv(), stage.noted()), (Ok(true), vec![number.to_string()]));
    }
    stage.settle();
    assert_eq!(stage.noted().len(), 98);
}

#[test]
fn a_sprint_waits_for_tasks_that_outlast_a_tick() {
    let mut stage = Stage::new();
    stage.force(HOME.x, HOME.z, true);
    stage.add_slow_task(Duration::from_millis(15));
    stage.run(async |global| global.set_frozen(true));
    stage.within(Target::Global, |it| {
        for _ in 0..10 {
            let schedule = Schedule { every: Some(1), ..there(Block(HOME.in_first())) };
            it.schedule("slow", &json!("run"), schedule).unwrap();
        }
    });
    stage.run(async |global| global.sprint(20).await).unwrap();
    assert_eq!(stage.noted().len(), 200);
}

#[test]
fn tasks_that_are_cancelled_while_they_wait_for_a_load_load_nothing() {
    let mut stage = Stage::new();
    let place = |number: i32| Block(BlockPos::new(4000 + 640 * number, GROUND, 0).in_first());
    stage.within(Target::Global, move |it| {
        for number in 0..100 {
            let schedule = Schedule { key: Some("far".into()), ..after(1, place(number)) };
            it.schedule("note", &json!("run"), schedule).unwrap();
        }
    });
    let cells_before = stage.server().engine().cells();
    stage.without_global(Target::Global, move |it| {
        for number in 0..100 {
            assert!(it.cancel("far", Some(place(number))).unwrap());
        }
    });
    stage.settle();
    assert!(stage.noted().is_empty());
    assert_eq!(stage.server().engine().cells() - cells_before, 32, "these had begun to load");
}
