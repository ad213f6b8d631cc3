//! A program for `tests/plugins`, whose plugin tries the library out and prints what it finds.
//! `TRIAL` in the environment chooses a variant.

mod calling;
mod players;
mod stage;
mod tasks;
mod world;
mod worlds;

use serde::{Deserialize, Serialize};
use terrane::{
    Command, DataKind, Error, GlobalContext, Item, Plugin, Position, Saved, Schedule, Server,
    System, Target, Tracked,
};

/// It has a plugin's namespace, and the library's types in a positional record.
#[derive(Default, Serialize, Deserialize)]
struct Keeper(Option<(Position, Item)>);

#[derive(Default, Serialize, Deserialize)]
struct Stray;

impl Saved for Keeper {
    const NAME: &str = "trial:keeper";
    const VERSION: u16 = 1;
}

impl Saved for Stray {
    const NAME: &str = "nobody:stray";
    const VERSION: u16 = 1;
}

impl System for Keeper {
    fn after_load(this: &mut Tracked<Self>, ctx: &GlobalContext<'_>) {
        let prize = Item::new("diamond", 70).unwrap().with_name("Prize").unwrap();
        let kept = Some((Position::new(0.5, 1.0, -2.0).with_facing(90.0, 0.0), prize));
        println!("keeper has its prize: {}", this.0 == kept);
        this.0 = kept;
        ctx.schedule("say", "from a system", Schedule::on(Target::Global)).unwrap();
    }
}

impl System for Stray {
    fn after_load(_: &mut Tracked<Self>, ctx: &GlobalContext<'_>) {
        println!("stray: {:?}", ctx.store().set("key", &1).map_err(|error| error.kind()));
    }
}

fn main() -> std::process::ExitCode {
    let trial = Plugin::new("trial")
        .on_start(|ctx| ctx.scoreboard().ensure_objective("n", "dummy"))
        .on_stop(|ctx| ctx.store().set("stopped", &true))
        .task("say", |_, line: String| {
            println!("said {line}");
            Ok(())
        })
        .global_command(Command::new("keep"), |ctx, _, ()| ctx.store().set("coins", &7))
        .command(Command::new("recall"), |ctx, call, ()| {
            let (coins, stopped) =
                (ctx.store().get::<u32>("coins"), ctx.store().get::<bool>("stopped")?);
            call.reply(format!("recalled {:?} {stopped:?}", coins.map_err(|it| it.to_string())));
            Ok(())
        });
    let trial = worlds::add(players::add(world::add(tasks::add(trial))));
    let server = Server::new().system::<Keeper>().system::<Stray>().entity::<worlds::Marker>();
    let server = match std::env::var("TRIAL").as_deref() {
        Ok("cents") => server.plugin(trial.data_version(2, |old| match (old.kind(), old.key()) {
            (DataKind::Global, "coins") => old.set(&(old.get::<u32>()? * 100)),
            _ => Ok(()),
        })),
        Ok("bad start") => server.plugin(trial.on_start(|_| Err(Error::other("no licence")))),
        Ok("same task") => server.plugin(trial.task("say", |_, (): ()| Ok(()))),
        Ok("bad command") => {
            server.plugin(trial.command(Command::new("x!"), |_, _, (): ()| Ok(())))
        }
        Ok("calling") => server.plugin(calling::teller()).plugin(calling::add(trial)),
        Ok("stage") => server.plugin(trial).plugin(stage::plugin()),
        Ok("same name") => server.plugin(trial).plugin(Plugin::new("trial")),
        _ => server.plugin(trial),
    };
    server.main()
}
