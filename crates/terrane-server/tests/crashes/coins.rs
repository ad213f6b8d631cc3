//! Coins that a plugin moves among scores, its data and durable tasks, on every kind of context.
//!
//! They are in no ledger, since tasks run whenever they are due. Each is one bit, so the sum of all
//! purses shows a lost coin and a doubled one alike.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use fastrand::Rng;
use serde_json::{Value, json};
use terrane_data::{Uuid, WorldId};
use terrane_plugins::{DataOwner, Handler, Refusal, Schedule, Scope, Target};
use terrane_scoreboard::{Action, Criterion};
use terrane_server::{Global, SteppedServer};
use terrane_world::EventKind;

use crate::first_world::InFirstWorld;
use crate::ledger::{self, PLAYERS, SPOTS};
use crate::script::{Done, Script};

const COINS: u32 = 20;
const OBJECTIVE: &str = "coins";
const BANKS: [&str; 2] = ["#north", "#south"];
const LONGEST_DELAY_TICKS: u64 = 120;

/// Every place that has a purse, and the async pool, which only passes coins on.
fn places(global: &Global) -> Vec<Target> {
    let players = (1..=PLAYERS as u128).map(|it| Target::Player(Uuid::from_u128(it)));
    let blocks =
        (0..SPOTS.len()).map(|spot| Target::Block(ledger::token_block(spot, 0).in_first()));
    let mobs = global.plugins().stored_keys("mint", "mob:", usize::MAX).into_iter();
    let mobs = mobs.map(|key| Target::Mob(key["mob:0:".len()..].parse().unwrap()));
    [Target::Global, Target::Async].into_iter().chain(players).chain(blocks).chain(mobs).collect()
}

/// Puts every coin in a bank of a new world, and makes two mules to carry them.
pub fn mint(world: &mut SteppedServer) {
    let global = world.run(async |global| global);
    let breeder = Script::named("mint")
        .task("breed", |scope, spot| {
            let mule = scope.summon(
                WorldId::OVERWORLD,
                crate::moves::statue(spot.as_u64().unwrap() as usize),
            )?;
            let listing = Schedule { on: Some(Target::Global), ..Schedule::default() };
            Ok(scope.schedule("list", &json!(mule.uuid.to_string()), listing)?)
        })
        .task("list", |scope, uuid| {
            // The count keeps their order the same in every run, which their UUIDs do not.
            let count = scope.scan(DataOwner::Global, "mob:", None, usize::MAX)?.len();
            let key = format!("mob:{count}:{}", uuid.as_str().unwrap());
            Ok(scope.set_data(DataOwner::Global, &key, &json!(true))?)
        });
    breeder.install(&global).unwrap();
    global.release_tasks();
    for spot in [1, 6] {
        order(
            &global,
            "breed",
            Target::Block(ledger::token_block(spot, 0).in_first()),
            spot as u64,
        );
    }
    world.run(async |_| ());
    assert_eq!(places(&global).len(), 2 + PLAYERS + SPOTS.len() + 2);
    let board = &global.shard().scoreboard;
    board.add_objective(global.token(), OBJECTIVE, Criterion::Dummy, None).unwrap();
    board.set(BANKS[0], OBJECTIVE, (1 << COINS) - 1).unwrap();
}

/// Lets every coin that is in a task land, and panics unless all are there. Returns how many tasks
/// had coins. Every player must be online.
pub fn audit(world: &mut SteppedServer) -> u64 {
    let (sum, landed) = (Arc::new(AtomicU64::new(0)), Arc::new(AtomicU64::new(0)));
    let (counted, noted) = (sum.clone(), landed.clone());
    let auditor = Script::named("mint")
        .task("carry", move |scope, args| {
            noted.fetch_add(1, Ordering::Relaxed);
            land(scope, &args)
        })
        .task("trade", |_, _| Ok(()))
        .task("count", move |scope, _| {
            Ok(_ = counted.fetch_add(purse(scope)?.into(), Ordering::Relaxed))
        });
    let global = world.run(async |global| global);
    auditor.install(&global).unwrap();
    global.release_tasks();
    for _ in 0..LONGEST_DELAY_TICKS + 5 {
        world.tick(u32::from(waiting(&global) > 0));
    }
    places(&global).into_iter().for_each(|place| order(&global, "count", place, 0));
    world.tick(2);
    let in_banks = BANKS.map(|bank| global.shard().scoreboard.get(bank, OBJECTIVE).unwrap());
    let sum = sum.load(Ordering::Relaxed) + in_banks.iter().flatten().sum::<i32>() as u64;
    assert_eq!((waiting(&global), sum), (0, (1 << COINS) - 1), "the tasks left, and the coins");
    trader(&global).install(&global).unwrap();
    landed.load(Ordering::Relaxed)
}

/// Has the plugin trade at one place.
pub fn stir(global: &Global, mut random: Rng) {
    waiting(global);
    let place = random.choice(places(global)).unwrap();
    order(global, "trade", place, random.u64(..));
}

fn trader(global: &Global) -> Script {
    let places = places(global);
    let trade = move |scope: &mut Scope<'_>, args: Value| -> Done {
        let (random, here) = (&mut Rng::with_seed(args.as_u64().unwrap()), scope.subject());
        if here == Target::Async {
            return Ok(());
        }
        if let Target::Mob(_) = here {
            scope.teleport(
                here,
                ledger::standing_place(random.usize(..SPOTS.len())).in_first(),
                None,
            )?;
        }
        let bank = BANKS[random.usize(..2)];
        scope.begin()?;
        let saved = scope.score(bank, OBJECTIVE, Action::Read)?.unwrap_or(0) as u32;
        let all = purse(scope)? | saved;
        let sent = all & random.u32(..) & random.u32(..);
        let kept = all & !sent & random.u32(..) & random.u32(..);
        let banked = (all - sent - kept) as i32;
        scope.score(bank, OBJECTIVE, Action::Set(None))?;
        scope.score(BANKS[random.usize(..2)], OBJECTIVE, Action::Add(banked, 0..=i32::MAX))?;
        scope.set_data(owner(here), "purse", &json!((kept > 0).then_some(kept)))?;
        let delay = Some([0, 1, 3, LONGEST_DELAY_TICKS][random.usize(..4)]);
        let on = random.choice(&places).copied();
        if sent > 0 {
            scope.schedule("carry", &json!(sent), Schedule { on, delay, ..Schedule::default() })?;
        }
        // One that is left open must change nothing.
        if random.u8(..8) > 0 {
            scope.commit()?;
        }
        Ok(())
    };
    Script::named("mint").task("trade", trade).task("carry", |scope, args| land(scope, &args))
}

fn land(scope: &mut Scope<'_>, coins: &Value) -> Done {
    if scope.subject() == Target::Async {
        let onward = Schedule { on: Some(Target::Global), ..Schedule::default() };
        return Ok(scope.schedule("carry", coins, onward)?);
    }
    let sum = u64::from(purse(scope)?) + coins.as_u64().unwrap();
    Ok(scope.set_data(owner(scope.subject()), "purse", &json!(sum))?)
}

fn purse(scope: &mut Scope<'_>) -> Result<u32, Refusal> {
    let stored = scope.data(owner(scope.subject()), "purse")?;
    let stored = stored.filter(|_| scope.subject() != Target::Async);
    Ok(stored.map_or(0, |it| it.data().as_u64().unwrap() as u32))
}

fn owner(place: Target) -> DataOwner {
    match place {
        Target::Global | Target::Async => DataOwner::Global,
        Target::Block(at) => DataOwner::Chunk(at.chunk()),
        entity => DataOwner::Entity(entity),
    }
}

/// Only a plugin can schedule, so one is started for it.
fn order(global: &Global, task: &str, place: Target, seed: u64) {
    let name = format!("mint:{task}");
    let start = Handler {
        kind: EventKind::Start,
        priority: 0.0,
        fails_closed: false,
        sees_cancelled: false,
    };
    let starter = Script::named("starter").handler(start, move |scope, _| {
        let once = Schedule { on: Some(place), durable: Some(false), ..Schedule::default() };
        Ok(scope.schedule(&name, &json!(seed), once)?)
    });
    starter.install(global).unwrap();
}

/// The tasks that carry coins. None may have failed.
fn waiting(global: &Global) -> u64 {
    let reports = global.game().plugins.reports();
    let report = reports.iter().find(|it| &*it.name == "mint").unwrap();
    assert_eq!((&report.last_error, report.tasks.parked), (&None, 0));
    report.tasks.pending
}
