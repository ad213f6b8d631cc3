//! Making, copying and removing worlds, and working in them.

use serde::{Deserialize, Serialize};
use terrane::event::{Respawn, Teleport, WorldChange, WorldCreate, WorldRemove};
use terrane::{
    Arg, Block, Call, Command, Context, Entity, EntityContext, Item, PlayerId, Plugin, Position,
    Result, Saved, Schedule, Target, Tracked, WorldName, WorldRequest,
};

/// It names no world.
const CHEST: Position = Position::new(8.0, -60.0, 8.0);

/// It says where it is, once each time that it is made or loaded.
#[derive(Serialize, Deserialize)]
pub struct Marker {
    made_at: Position,
    #[serde(skip)]
    has_spoken: bool,
}

#[derive(Deserialize)]
struct InWorld {
    world: WorldName,
}

#[derive(Deserialize)]
struct At {
    at: Position,
}

#[derive(Deserialize)]
struct Settle {
    who: PlayerId,
    world: WorldName,
}

impl Saved for Marker {
    const NAME: &str = "trial:marker";
    const VERSION: u16 = 1;
}

impl Entity for Marker {
    const BODY: &str = "minecraft:cow";

    fn tick(this: &mut Tracked<Self>, ctx: &EntityContext<'_>) {
        if ctx.get_world(ctx.world()).is_err() {
            println!("marker outlives its world: {:?}", ctx.get_block(ctx.position()).map(drop));
        }
        if !this.has_spoken {
            this.has_spoken = true;
            let [made, now] = [this.made_at, ctx.position()].map(|at| at.world().unwrap());
            println!("marker in {}: made in {made}, stands in {now}", ctx.world());
        }
    }
}

pub fn add(plugin: Plugin) -> Plugin {
    let in_world = |name| Command::new(name).arg(Arg::word("world"));
    let settle = Command::new("settle").arg(Arg::player("who")).arg(Arg::word("world"));
    plugin
        .command(Command::new("arena"), |ctx, _, ()| {
            let arena = WorldRequest::create("arena").generator("flat").seed(7);
            ctx.change_worlds(arena.done("created", "arena"))
        })
        .global_task("created", |ctx, world: WorldName| {
            if let Some(why) = ctx.failure() {
                println!("no arena: {why}");
                return Ok(());
            }
            ctx.schedule("furnish", &(), Schedule::on(CHEST.in_world(world)))
        })
        .task("furnish", furnish)
        .global_command(in_world("mark"), |ctx, _, InWorld { world }| {
            let made_at = CHEST.offset(2.0, 0.0, 0.0).in_world(world);
            ctx.spawn_custom(made_at, Marker { made_at, has_spoken: false }).map(drop)
        })
        .command(Command::new("match"), |ctx, _, ()| {
            let copy = WorldRequest::copy("arena", "games:match").temporary();
            ctx.change_worlds(copy.done("look", "games:match"))
        })
        .command(in_world("look"), |ctx, _, InWorld { world }| look(ctx, world))
        .task("look", look)
        .task("count", count)
        .command(in_world("raze"), |ctx, _, InWorld { world }| {
            ctx.change_worlds(WorldRequest::remove(world).done("say", &format!("razed {world}")))
        })
        .command(in_world("linger"), |ctx, call, InWorld { world }| {
            let later = Schedule::on(CHEST.in_world(world)).delay(100_000).key("later");
            ctx.schedule("say", "its world is gone", later.retired("say"))?;
            let [there, here] = [CHEST.in_world(world), CHEST].map(|at| ctx.remaining("later", at));
            call.reply(format!("lingering {} {}", there.is_some(), here.is_some()));
            Ok(())
        })
        .command(Command::new("where").arg(Arg::position("at")), |ctx, call, At { at }| {
            let (given, spawn) = (at.world().unwrap(), ctx.world_spawn().world().unwrap());
            call.reply(format!("here {}: {given} {spawn} {}", ctx.world(), ctx.time().day));
            Ok(())
        })
        .command(Command::new("survey"), |ctx, call, ()| {
            let worlds = ctx.worlds().into_iter().map(|it| {
                format!("{} {} {} {:?}", it.name(), it.generator(), it.is_temporary(), it.heights())
            });
            call.reply(format!("surveyed {}", Vec::from_iter(worlds).join(", ")));
            Ok(())
        })
        .command(Command::new("blunder"), blunder)
        .command(settle, |ctx, _, Settle { who, world }| {
            ctx.schedule("settle", &ctx.get_world(world)?.spawn(), Schedule::on(who))
        })
        .task("settle", |ctx, home: Position| {
            let Target::Player(player) = ctx.subject() else { unreachable!() };
            ctx.set_spawn_point(player, Some(home))?;
            ctx.teleport(player, home)
        })
        .on::<Teleport>(|_, teleport| {
            let asked = teleport.to().world().unwrap();
            if asked == WorldName::END {
                let nowhere = teleport.set_to(CHEST.in_world("nowhere".parse()?));
                println!("no detour: {}", nowhere.unwrap_err());
                teleport.set_to(teleport.to().in_world(WorldName::OVERWORLD))?;
            }
            teleport.set_to(Position::new(20.5, -60.0, 20.5))?;
            println!("teleport to {asked} leads to {}", teleport.to().world().unwrap());
            Ok(())
        })
        .on::<Respawn>(|ctx, respawn| {
            println!("respawn from {} to {}", ctx.world(), respawn.to().world().unwrap());
            Ok(())
        })
        .on::<WorldChange>(|ctx, change| {
            let entity = change.entity();
            assert_eq!([entity.world(), ctx.world()], [change.world(); 2]);
            let (from, to) = (change.previous_world(), change.world());
            println!("a {} went from {from} to {to} at {}", entity.kind(), entity.position().x);
            Ok(())
        })
        .on_global::<WorldCreate>(|ctx, created| {
            println!("world {} is new", created.world());
            ctx.store().set("newest", &created.world())
        })
        .on::<WorldRemove>(|ctx, removed| {
            let found = ctx.get_world(removed.world()).map(drop).map_err(|error| error.kind());
            println!("world {} is gone: {found:?}", removed.world());
            Ok(())
        })
}

fn furnish(ctx: &Context<'_>, (): ()) -> Result {
    ctx.set_block(CHEST, "chest".parse()?)?;
    ctx.container(CHEST).give(&Item::new("arrow", 5)?)?;
    ctx.chunk_data(CHEST).set("label", "lobby")?;
    let Target::Position(subject) = ctx.subject() else { unreachable!() };
    let abroad = ctx.get_block(CHEST.in_world(WorldName::OVERWORLD)).unwrap_err();
    println!("furnished {} {}: {abroad}", ctx.world(), subject.world().unwrap());
    Ok(())
}

fn look(ctx: &Context<'_>, world: WorldName) -> Result {
    ctx.schedule("count", &CHEST.in_world(world), Schedule::on(CHEST.in_world(world)))
}

/// It takes the arrows that it finds.
fn count(ctx: &Context<'_>, chest: Position) -> Result {
    let block: Block = ctx.get_block(chest)?;
    let found = ctx.container(chest).clear_items().unwrap_or_default();
    let arrows: u32 = found.iter().map(Item::count).sum();
    let label = ctx.chunk_data(chest).get::<String>("label")?;
    println!("{} has {} {arrows} {label:?}", ctx.world(), block.name());
    Ok(())
}

fn blunder(ctx: &Context<'_>, call: &Call, (): ()) -> Result {
    let nowhere = CHEST.in_world("nowhere".parse()?);
    let outcomes = [
        ctx.change_worlds(WorldRequest::create("My Arena")),
        ctx.change_worlds(WorldRequest::create("a").generator("moon")),
        ctx.change_worlds(WorldRequest::copy("overworld", "a").seed(1)),
        ctx.change_worlds(WorldRequest::remove("a").temporary()),
        ctx.change_worlds(WorldRequest::remove(WorldName::OVERWORLD)),
        ctx.change_worlds(WorldRequest::create("a").done("craeted", &())),
        ctx.schedule("furnish", &(), Schedule::on(nowhere)),
    ];
    for (number, outcome) in outcomes.into_iter().enumerate() {
        let error = outcome.unwrap_err();
        call.reply(format!("blunder {number}: {:?} {error}", error.kind()));
    }
    Ok(())
}
