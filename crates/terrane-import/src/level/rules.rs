//! Game rules. They were strings under other names until 1.21.11.

use terrane_data::nbt::Tag;
use terrane_world::{GameRules, Rule, RuleValue};

use crate::tally::{Tally, Topic};
use crate::upgrade::names::short;

/// Any other rule only changed from `camelCase` to `snake_case`.
const RENAMED: [(&str, &str); 6] = [
    ("doDaylightCycle", "advance_time"),
    ("doWeatherCycle", "advance_weather"),
    ("doTileDrops", "block_drops"),
    ("doImmediateRespawn", "immediate_respawn"),
    ("commandModificationBlockLimit", "max_block_modifications"),
    ("naturalRegeneration", "natural_health_regeneration"),
];

pub(super) fn convert(saved: Tag<'_>, tally: &mut Tally) -> GameRules {
    let mut rules = GameRules::default();
    for (name, value) in saved.fields().iter() {
        let value = match value.str().map(str::trim) {
            Some(text) => {
                text.parse().ok().or(text.to_lowercase().parse::<bool>().ok().map(i32::from))
            }
            None => value.i32(),
        };
        let Some((rule, value)) = Rule::from_name(&current_name(name)).zip(value) else {
            tally.add(Topic::GameRules, name, 1);
            continue;
        };
        match rule.of(&mut rules) {
            RuleValue::Flag(flag) => *flag = value != 0,
            RuleValue::Count(count) => *count = value.max(1),
        }
        tally.add(Topic::Imported, "game rules", 1);
    }
    rules
}

fn current_name(name: &str) -> String {
    let renamed = RENAMED.iter().find(|(old, _)| *old == name);
    let letters = renamed.map_or(short(name), |(_, new)| new).chars();
    letters
        .flat_map(|it| it.is_uppercase().then_some('_').into_iter().chain(it.to_lowercase()))
        .collect()
}
