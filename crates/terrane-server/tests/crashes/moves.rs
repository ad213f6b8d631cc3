//! What happens in the world. Each change is one step, which also writes it in the ledger.

use std::sync::{Arc, Mutex, MutexGuard};

use fastrand::Rng;
use terrane_data::{BlockState, EntityType};
use terrane_rules::Cause;
use terrane_rules::operations::{EntityOperation, set_block, summon};
use terrane_scoreboard::Criterion;
use terrane_server::{EntityContext, Global, TaskError};
use terrane_world::{EntityRef, MobSpec};

use crate::first_world::InFirstWorld;
use crate::ledger::{self, BODIES, Ledger, OBJECTIVE, PLAYERS, Pocket, SPOTS, TOKENS};

/// The ledger of the running world.
#[derive(Clone)]
pub struct Books(Arc<Mutex<Ledger>>);

impl Books {
    pub fn new(ledger: Ledger) -> Self {
        Self(Arc::new(Mutex::new(ledger)))
    }

    pub fn open(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock().unwrap()
    }
}

/// Fills a new world, and returns its ledger.
pub async fn populate(global: Global) -> Ledger {
    let board = &global.shard().scoreboard;
    board.add_objective(global.token(), OBJECTIVE, Criterion::Dummy, None).unwrap();
    (0..TOKENS).for_each(|token| board.set(&*ledger::token_name(token), OBJECTIVE, 1).unwrap());
    let bodies = std::array::from_fn(|body| if body < PLAYERS { 0 } else { body });
    for (&spot, name) in bodies.iter().zip(BODIES).skip(PLAYERS) {
        let _loaded = global.load(ledger::chunk(spot).in_first()).await.unwrap();
        let spec = MobSpec { tags: [name].into_iter().collect(), ..statue(spot) };
        global
            .at(ledger::chunk(spot).in_first(), |region| summon(region, spec).map(|it| it.refer()))
            .await
            .unwrap()
            .unwrap();
    }
    let age_ticks = global.game().shard.first_world().calendar().age_ticks;
    Ledger { tokens: [Pocket::Score; TOKENS], bodies, forced: Default::default(), age_ticks }
}

/// Forces a spot's chunk, or lets it go.
pub fn force(global: &Global, books: &Books, spot: usize, is_forced: bool) {
    global.set_forced(ledger::chunk(spot).in_first(), is_forced);
    books.open().forced.retain(|&other| other != spot);
    books.open().forced.extend(is_forced.then_some(spot));
}

/// Has one body trade tokens and travel a few times, unless it goes away first.
pub async fn errand(global: Global, books: Books, mut random: Rng) {
    let body = random.usize(..BODIES.len());
    let outcome = async {
        let entity = find(&global, &books, body).await?;
        for _ in 0..random.usize(1..4) {
            let to = random.bool().then(|| random.usize(..SPOTS.len()));
            let _destination = match to {
                Some(spot) => Some(global.load(ledger::chunk(spot).in_first()).await?),
                None => None,
            };
            let (books, mut random) = (books.clone(), random.fork());
            let step = move |it: &mut EntityContext<'_, '_>| {
                let ledger = &mut books.open();
                trade(it, body, ledger, &mut random);
                match to {
                    Some(spot)
                        if it.teleport(ledger::standing_place(spot).in_first(), None).is_ok() =>
                    {
                        ledger.bodies[body] = spot;
                    }
                    None if body >= PLAYERS && random.u8(..4) == 0 => replace(it),
                    _ => {}
                }
            };
            global.with_entity(&entity, step).await?;
        }
        Ok(())
    };
    match outcome.await {
        Ok(()) | Err(TaskError::Gone) => {}
        Err(error) => panic!("{}: {error}", BODIES[body]),
    }
}

async fn find(global: &Global, books: &Books, body: usize) -> Result<EntityRef, TaskError> {
    if body < PLAYERS {
        return Ok(global.shard().player(BODIES[body]).ok_or(TaskError::Gone)?.entity());
    }
    let spot = books.open().bodies[body];
    let _loaded = global.load(ledger::chunk(spot).in_first()).await?;
    let found = global.find_mobs(None, move |mob| mob.tags.contains(BODIES[body])).await?;
    found.into_iter().next().ok_or(TaskError::Gone)
}

/// Moves tokens among a body, the ground under it and the scores. It first checks all three, which
/// catches a load that brought back an older state.
fn trade(it: &mut EntityContext<'_, '_>, body: usize, ledger: &mut Ledger, random: &mut Rng) {
    let (info, game) = (it.info(), it.game());
    let spot = ledger::spot_of(&info);
    assert_eq!(spot, ledger.bodies[body], "the body's spot");
    let pockets = [Pocket::Body(body), Pocket::Ground(spot), Pocket::Score];
    let found = [
        ledger::carried(&info).collect(),
        ledger::on_ground(&mut it.region, spot),
        ledger::in_scores(game).collect(),
    ];
    assert_eq!(found, pockets.map(|pocket| ledger.tokens_in(pocket)), "the tokens in {pockets:?}");
    for token in found.concat() {
        if random.bool() {
            let to = pockets[random.usize(..pockets.len())];
            put(it, token, std::mem::replace(&mut ledger.tokens[token], to), false);
            put(it, token, to, true);
        }
    }
}

fn put(it: &mut EntityContext<'_, '_>, token: usize, pocket: Pocket, is_there: bool) {
    let (name, board) = (ledger::token_name(token), &it.region.shard.scoreboard);
    match pocket {
        Pocket::Body(_) if is_there => assert!(it.entity().tags_mut().insert(&name)),
        Pocket::Body(_) => assert!(it.entity().tags_mut().remove(&name)),
        Pocket::Score if is_there => board.set(&*name, OBJECTIVE, 1).unwrap(),
        Pocket::Score => assert!(board.reset(&name, OBJECTIVE).unwrap()),
        Pocket::Ground(spot) => {
            let block = if is_there { "stone".parse().unwrap() } else { BlockState::AIR };
            set_block(&mut it.region, ledger::token_block(spot, token), block, Cause::Command)
                .unwrap();
        }
    }
}

/// Kills a mob and leaves its tags to a new one.
fn replace(it: &mut EntityContext<'_, '_>) {
    let info = it.info();
    summon(&mut it.region, MobSpec { tags: info.tags.clone(), ..statue(ledger::spot_of(&info)) })
        .unwrap();
    it.operate(EntityOperation::Kill, Cause::Command).unwrap();
}

pub fn statue(spot: usize) -> MobSpec {
    let pig = EntityType::from_name("pig").unwrap();
    MobSpec { no_ai: true, ..MobSpec::new(pig, ledger::standing_place(spot)) }
}
