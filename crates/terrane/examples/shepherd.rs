//! A server with two saved types of its own: a sheep that is groomed, and a shepherd who keeps one
//! at the spawn point, replacing it when it is gone.
//!
//! Run `cargo run --example shepherd`, and join or type `forceload add 0 0`.

use serde::{Deserialize, Serialize};
use terrane::{Entity, EntityContext, GlobalContext, MobId, Saved, Server, System, Tracked};

/// The shepherd gives up on a sheep that has been missing for this long.
const PATIENCE_TICKS: u32 = 40;

#[derive(Serialize, Deserialize)]
struct Sheep {
    number: u32,
    is_groomed: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Shepherd {
    sheep: Option<MobId>,
    sheep_so_far: u32,
    missing_ticks: u32,
}

impl Saved for Sheep {
    const NAME: &str = "example:sheep";
    const VERSION: u16 = 1;
}

impl Saved for Shepherd {
    const NAME: &str = "example:shepherd";
    const VERSION: u16 = 1;
}

impl Entity for Sheep {
    const BODY: &str = "minecraft:sheep";

    fn after_load(this: &mut Tracked<Self>, context: &EntityContext<'_>) {
        println!("Sheep {} is back as {}; groomed: {}", this.number, context.id(), this.is_groomed);
    }

    fn after_save(this: &mut Tracked<Self>, _: &EntityContext<'_>) {
        println!("Sheep {} is on disk", this.number);
    }
}

impl System for Shepherd {
    fn after_load(this: &mut Tracked<Self>, _: &GlobalContext<'_>) {
        println!("The shepherd has had {} sheep", this.sheep_so_far);
    }

    fn tick(this: &mut Tracked<Self>, context: &GlobalContext<'_>) {
        let is_there = this.sheep.is_some_and(|id| context.visit(id, groom).is_ok());
        let missing_ticks = if is_there { 0 } else { PATIENCE_TICKS.min(this.missing_ticks + 1) };
        // Writing only what differs keeps the shepherd out of saves in which nothing happened.
        if missing_ticks != this.missing_ticks {
            this.missing_ticks = missing_ticks;
        }
        if missing_ticks < PATIENCE_TICKS {
            return;
        }
        // This fails until the spawn point is loaded.
        let sheep = Sheep { number: this.sheep_so_far + 1, is_groomed: false };
        if let Ok(id) = context.spawn_custom(context.world_spawn(), sheep) {
            (this.sheep, this.sheep_so_far) = (Some(id), this.sheep_so_far + 1);
        }
    }
}

fn groom(sheep: &mut Tracked<Sheep>, context: &EntityContext<'_>) {
    if !sheep.is_groomed {
        sheep.is_groomed = true;
        println!("Sheep {} is groomed as {}", sheep.number, context.id());
    }
}

fn main() -> std::process::ExitCode {
    Server::new().entity::<Sheep>().system::<Shepherd>().main()
}
