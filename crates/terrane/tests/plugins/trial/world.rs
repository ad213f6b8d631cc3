//! Blocks, containers, mobs and what only the global tick changes.

use serde::{Deserialize, Serialize};
use terrane::event::{Damage, Death, Listen};
use terrane::{
    Arg, BarColor, Block, BossBar, Call, Color, Command, Context, Error, GlobalContext, Item,
    ObjectiveOptions, Plugin, Position, Result, Schedule, Target, TeamOptions,
};

#[derive(Serialize, Deserialize)]
struct Build {
    at: Position,
    block: Block,
}

pub fn add(plugin: Plugin) -> Plugin {
    let build = Command::new("build").arg(Arg::position("at")).arg(Arg::block("block"));
    plugin
        .command(build, |ctx, call, build: Build| {
            call.reply(format!("too far: {}", ctx.get_block(build.at).unwrap_err()));
            ctx.schedule("build", &build, Schedule::on(build.at))
        })
        .task("build", build_and_fill)
        .task("hurt", |ctx, (): ()| {
            let Target::Mob(pig) = ctx.subject() else { unreachable!() };
            ctx.schedule("say", "retired", Schedule::on(pig).delay(100_000).retired("say"))?;
            ctx.damage(pig, 1.0)?;
            ctx.damage(pig, 2.0)
        })
        .on::<Damage>(|ctx, damage| {
            println!(
                "damage of {} to {:?}",
                damage.amount(),
                ctx.data(damage.entity().id()).get::<String>("name")?
            );
            Ok(())
        })
        .on_with(Listen::<Damage>::new().priority(1).cancel_if_failed(), |_, damage| {
            if damage.amount() == 1.0 {
                return Err(Error::other("too little"));
            }
            damage.set_amount(50.0);
            Ok(())
        })
        .on::<Death>(|_, death| {
            println!("a {} died", death.entity().kind());
            Ok(())
        })
        .global_command(Command::new("decorate"), decorate)
}

fn build_and_fill(ctx: &Context<'_>, Build { at, block }: Build) -> Result {
    ctx.set_block(at, block)?;
    let (chest, gems) = (ctx.container(at), Item::new("emerald", 100)?.with_lore(["Rare"])?);
    chest.give(&gems)?;
    let too_many = ctx.atomic(|| chest.take(&gems.with_count(30)).and_then(|()| chest.take(&gems)));
    ctx.chunk_data(at).set("gems", &gems)?;
    println!(
        "built {:?} with {}, {:?}, kept {}",
        ctx.get_block(at)?.property("facing"),
        chest.count_items(&gems)?,
        too_many.map_err(|error| error.kind()),
        ctx.chunk_data(at.offset(1.0, 0.0, 0.0)).get("gems")? == Some(gems),
    );
    let pig = ctx.spawn("pig", at.offset(2.0, 0.0, 0.0))?;
    ctx.data(pig).set("name", "Napoleon")?;
    ctx.schedule("hurt", &(), Schedule::on(pig))
}

fn decorate(ctx: &GlobalContext<'_>, _: &Call, (): ()) -> Result {
    let board = ctx.scoreboard();
    board.modify_objective("n", ObjectiveOptions::new().display_name("Numbers"))?;
    board.ensure_team("red")?;
    board.modify_team("red", TeamOptions::new().display_name("Reds").color(Color::Red))?;
    board.join("Alex", "red")?;
    ctx.set_boss_bar("timer", BossBar::new("Round").value(3, 10).color(BarColor::Red))
}
