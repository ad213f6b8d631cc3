//! `weather`.

use terrane_world::Weather;

use crate::arguments::{Argument, ticks};
use crate::call::Call;
use crate::feedback::Result;
use crate::grammar::{Node, argument, level, literal};

const DURATION: Argument<i32> = ticks("duration", 1);

pub(super) fn grammar() -> Node {
    let kinds = [("clear", Weather::Clear), ("rain", Weather::Rain), ("thunder", Weather::Thunder)];
    literal("weather").requires(level::GAME_MASTER).then_each(kinds.map(|(word, weather)| {
        let handler = move |call| set(call, weather);
        literal(word).runs(handler).then(argument(DURATION).runs(handler))
    }))
}

async fn set(call: Call, weather: Weather) -> Result<i32> {
    let ticks = call.optional(DURATION).copied();
    call.world()?.set_weather(call.token(), weather, ticks.map(i32::unsigned_abs))?;
    call.announce(match weather {
        Weather::Clear => tr!("commands.weather.set.clear"),
        Weather::Rain => tr!("commands.weather.set.rain"),
        Weather::Thunder => tr!("commands.weather.set.thunder"),
    });
    Ok(ticks.unwrap_or(-1))
}
