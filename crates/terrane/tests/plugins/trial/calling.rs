//! Services and events, between Rust and a script.

use terrane::event::Listen;
use terrane::{Command, Plugin};

/// It is added before the plugin that it needs.
pub fn teller() -> Plugin {
    Plugin::new("teller").needs("trial ^3").on_start(|ctx| {
        println!("teller has {}", ctx.call::<i32>("trial:spend", &0)?);
        Ok(())
    })
}

pub fn add(plugin: Plugin) -> Plugin {
    plugin
        .version("3.1.0")
        .event("offer")
        .provide("spend", |ctx, amount: i32| {
            ctx.scoreboard().add_within("purse", "n", -amount, 0..)
        })
        .command(Command::new("haggle").alias("h"), |ctx, call, ()| {
            let offers = [10, 1].map(|price: i32| ctx.emit("offer", &price).ok());
            call.reply(format!(
                "haggled {offers:?} {:?}",
                ctx.call::<String>("trader:name", &()).ok()
            ));
            Ok(())
        })
        .on_custom("trader:greeting", Listen::new(), |_, event| {
            let text = format!("{} from {}", event.data::<String>()?, event.name());
            event.set_data(&text)
        })
}
