//! The API, its type definitions and its reference name the same things.

use std::collections::BTreeSet;

use mlua::{Lua, Table, Value};
use terrane_data::{EntityOption, EntityType};
use terrane_world::EventKind;

use crate::starter::TYPES;

/// A link to the manual's page, which a package gets a copy of.
const REFERENCE: &str = include_str!("plugin-api.md");
const ENTITIES: &str = include_str!("entities.md");

fn methods(object: &Table) -> BTreeSet<String> {
    let fields = object.pairs::<String, Value>().map(Result::unwrap);
    fields.filter(|(_, value)| value.is_function()).map(|(name, _)| name).collect()
}

fn word(text: &str) -> String {
    text.chars().take_while(|&it| it.is_ascii_lowercase() || it == '_').collect()
}

fn typed_methods(class: &str) -> BTreeSet<String> {
    let marker = format!(": (self: {class}");
    TYPES.lines().filter(|line| line.contains(&marker)).map(|line| word(line.trim())).collect()
}

fn documented_methods(object: &str) -> BTreeSet<String> {
    REFERENCE.split(&format!("`{object}:")).skip(1).map(word).collect()
}

#[test]
fn every_method_is_typed_and_documented_and_no_other() {
    let lua = Lua::new();
    let objects = crate::api::install(&lua).unwrap();
    let ctx = objects.ctx.as_table().unwrap();
    for (object, class, name) in [
        (ctx.clone(), "Context", "ctx"),
        (ctx.raw_get("scoreboard").unwrap(), "Scoreboard", "scoreboard"),
        (lua.named_registry_value(crate::api::TX).unwrap(), "Transaction", "tx"),
        (objects.call.as_table().unwrap().clone(), "Call", "call"),
    ] {
        assert!(!methods(&object).is_empty());
        assert_eq!(methods(&object), typed_methods(class), "{class} in terrane.d.luau");
        assert_eq!(methods(&object), documented_methods(name), "{name} in plugin-api.md");
    }
}

#[test]
fn every_event_and_option_of_a_task_is_typed_and_documented() {
    let section =
        |text: &'static str, from, to| text.split_once(from).unwrap().1.split_once(to).unwrap().0;
    let quoted = section(TYPES, "export type EventName", "export").split('"').skip(1).step_by(2);
    assert!(quoted.eq(EventKind::ALL.map(|it| it.1)));
    let typed =
        section(TYPES, "export type Schedule", "export").split("\n\tread ").skip(1).map(word);
    assert!(typed.eq(crate::api::SCHEDULE_OPTIONS));
    let rows = |from, to| {
        section(REFERENCE, from, to)
            .lines()
            .filter_map(|line| line.split('|').nth(1))
            .collect::<String>()
    };
    let (events, options) =
        (rows("## Events", "## Between plugins"), rows("| Option |", "## Data"));
    EventKind::ALL
        .iter()
        .for_each(|(_, name)| assert!(events.contains(&format!("`{name}`")), "{name}"));
    crate::api::SCHEDULE_OPTIONS
        .iter()
        .for_each(|name| assert!(options.contains(&format!("`{name}`")), "{name}"));
}

#[test]
fn every_option_of_an_entity_is_typed_and_documented() {
    let typed = TYPES.split_once("export type Options = {").unwrap().1.split_once("\n}").unwrap().0;
    let mut typed = BTreeSet::from_iter(typed.split("\n\tread ").skip(1).map(word));
    assert!(typed.remove("no_ai") && typed.remove("tags"));
    let known = EntityType::all().flat_map(EntityOption::all_of).map(|it| it.name.to_owned());
    assert_eq!(typed, known.collect());
    for name in typed {
        assert!(ENTITIES.contains(&format!("`{name}`")), "{name}");
    }
}
