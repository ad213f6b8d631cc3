//! Reading and completing the arguments of a plugin's command, and making plain data of them.

use std::fmt::Display;
use std::sync::Arc;

use serde_json::{Value, json};
use terrane_plugins::{ArgumentKind, ArgumentSpec, entity_data};
use terrane_protocol::clientbound::Parser;

use crate::arguments::coordinates::{Coordinates, block_position};
use crate::arguments::item::read_item;
use crate::arguments::selector::{Selector, player, players};
use crate::arguments::{Argument, block, boolean, decimal, rest_of_line};
use crate::feedback::{Failure, Result};
use crate::grammar::{MAX_SUGGESTIONS, Node, Suggester, made_argument, suggester};
use crate::reader::Reader;
use crate::source::Source;

/// An argument as it was typed.
pub(super) enum Given {
    Data(Value),
    Player(Selector),
    Players(Selector),
    Position(Coordinates),
}

pub(super) fn node(plugin: &Arc<str>, label: &str, spec: &ArgumentSpec) -> Node {
    match spec.kind {
        ArgumentKind::Word => word(plugin, label, spec),
        ArgumentKind::String => {
            like(label, Argument::new("", Parser::QuotableString, |it, _| it.string()), data)
        }
        ArgumentKind::Text => like(label, rest_of_line(""), data),
        ArgumentKind::Integer => integer(label, spec),
        ArgumentKind::Number => {
            let (min, max) = (spec.min.unwrap_or(f64::MIN), spec.max.unwrap_or(f64::MAX));
            like(label, decimal::double("", min, max), data)
        }
        ArgumentKind::Boolean => like(label, boolean(""), data),
        ArgumentKind::Player => like(label, player(""), Given::Player),
        ArgumentKind::Players => like(label, players(""), Given::Players),
        ArgumentKind::Position => like(label, block_position(""), Given::Position),
        ArgumentKind::Item => {
            like(label, Argument::new("", Parser::ItemStack, |it, _| read_item(it)), short_name)
        }
        ArgumentKind::Block => like(label, block::block_state(""), short_name),
    }
}

impl Given {
    pub(super) async fn resolve(&self, source: &Source) -> Result<Value> {
        Ok(match self {
            Self::Data(value) => value.clone(),
            Self::Player(selector) => {
                entity_data(source.shard(), &source.players(selector).await?[0].entity().info)
            }
            Self::Players(selector) => source
                .players(selector)
                .await?
                .iter()
                .map(|it| entity_data(source.shard(), &it.entity().info))
                .collect(),
            Self::Position(coordinates) => {
                let at = source.locate(coordinates).block();
                let world = source.world()?;
                json!({ "world": world.name.short(), "x": at.x, "y": at.y, "z": at.z })
            }
        })
    }
}

/// Reads and completes as an argument of the built-in commands does.
fn like<T: 'static>(label: &str, argument: Argument<T>, give: fn(T) -> Given) -> Node {
    made_argument(label, argument.parser, suggester(argument), move |it| {
        argument.read(it).map(give)
    })
}

fn data(value: impl Into<Value>) -> Given {
    Given::Data(value.into())
}

fn short_name(value: impl Display) -> Given {
    data(value.to_string().trim_start_matches("minecraft:"))
}

fn integer(label: &str, spec: &ArgumentSpec) -> Node {
    let (min, max) = (spec.min.map(|it| it.ceil() as i32), spec.max.map(|it| it.floor() as i32));
    made_argument(label, Parser::Integer { min, max }, None, move |reader| {
        let (start, value) = (reader.cursor, reader.number::<i32>()?);
        match (min.filter(|&min| value < min), max.filter(|&max| value > max)) {
            (Some(min), _) => Err(Failure::at(start, tr!("argument.integer.low", min, value))),
            (_, Some(max)) => Err(Failure::at(start, tr!("argument.integer.big", max, value))),
            _ => Ok(data(value)),
        }
    })
}

fn word(plugin: &Arc<str>, label: &str, spec: &ArgumentSpec) -> Node {
    let (plugin, choices) = (plugin.clone(), spec.choices.clone());
    let suggest: Option<Suggester> = match (choices.clone(), spec.suggest.clone()) {
        (choices, _) if !choices.is_empty() => Some(Arc::new(move |_, _, _| choices.clone())),
        (_, Some(prefix)) => {
            Some(Arc::new(move |_, it, typed| stored(it, &plugin, &prefix, typed)))
        }
        _ => None,
    };
    made_argument(label, Parser::Word, suggest, move |reader| {
        let (start, word) = (reader.cursor, reader.word());
        if word.is_empty() {
            return Err(reader.fail("Expected a word of letters, digits, _, -, . and +".into()));
        } else if !choices.is_empty() && !choices.iter().any(|choice| choice == word) {
            return Err(Failure::at(
                start,
                format!("Expected one of {}", choices.join(", ")).into(),
            ));
        }
        Ok(data(word))
    })
}

/// The words that follow `prefix` in the keys of a plugin's global store.
fn stored(source: &Source, plugin: &str, prefix: &str, typed: &str) -> Vec<String> {
    let id = source.executor.as_ref().map(|it| it.info.uuid.to_string());
    let prefix = id.map_or_else(|| prefix.to_owned(), |id| prefix.replace("{id}", &id));
    // The first keys may match in another case. Those beyond them are found as typed.
    let keys = [prefix.clone(), format!("{prefix}{typed}")]
        .into_iter()
        .flat_map(|start| source.plugins().stored_keys(plugin, &start, MAX_SUGGESTIONS));
    let is_word = |rest: &String| !rest.is_empty() && Reader::new(rest, false).word() == rest;
    keys.map(|key| key[prefix.len()..].to_owned()).filter(is_word).collect()
}
