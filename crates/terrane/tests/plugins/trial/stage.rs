//! Settings, entities with options, edits, and what a player can be given.

use serde::{Deserialize, Serialize};
use terrane::event::Join;
use terrane::{
    Command, Dialog, Edit, Effect, Options, Particles, Plugin, Position, Schedule, Target,
};

#[derive(Serialize, Deserialize)]
struct Settings {
    motto: String,
}

const CORNER: Position = Position::new(700.0, 200.0, 0.0);
const FAR_CORNER: Position = Position::new(900.0, 200.0, 3.0);

pub fn plugin() -> Plugin {
    Plugin::new("stage")
        .config(&Settings { motto: "Onward".into() })
        .command(Command::new("stage"), |ctx, _, ()| {
            ctx.edit(
                Edit::fill(CORNER, FAR_CORNER, "oak_sign".parse()?)
                    .undo_as("signs")
                    .done("filled", &()),
            )
        })
        .task("filled", |ctx, (): ()| {
            ctx.schedule("dress", &(), Schedule::in_area(CORNER, FAR_CORNER))
        })
        .task("dress", |ctx, (): ()| {
            let motto = ctx.config::<Settings>()?.motto.as_str();
            let mut sign = ctx.get_sign(FAR_CORNER)?;
            sign.front.lines[0] = motto.into();
            ctx.set_sign(FAR_CORNER, sign)?;
            let stand =
                ctx.spawn_with("armor_stand", CORNER, Options::new().set("small", &true))?;
            let label =
                ctx.spawn_with("text_display", CORNER, Options::new().text("text", motto))?;
            ctx.mount(label, stand)?;
            println!(
                "dressed {} {:?} {} {:?}",
                ctx.get_sign(FAR_CORNER)?.front.lines[0],
                ctx.get_options(stand)?.get::<bool>("small")?,
                ctx.get_passengers(stand)?.len(),
                ctx.set_options(stand, Options::new().set("small", &7)).map_err(|it| it.kind()),
            );
            ctx.edit(Edit::undo("signs").done("undone", &()))
        })
        .task("undone", |ctx, (): ()| {
            if ctx.subject() == Target::Global {
                return ctx.schedule("undone", &(), Schedule::on(FAR_CORNER));
            }
            println!("undone to {}", ctx.get_block(FAR_CORNER)?.name());
            Ok(())
        })
        .on::<Join>(|ctx, join| {
            let player = join.player();
            ctx.add_effect(player.id(), &Effect::new("health_boost").with_level(2))?;
            ctx.particles(player.position(), &Particles::new("dust").color(0xff_0000))?;
            ctx.show_dialog(player.id(), Dialog::new("hello", "Hello").button("ok", "OK", None))?;
            println!("boosted to {}", ctx.get_attribute(player.id(), "max_health")?);
            Ok(())
        })
}
