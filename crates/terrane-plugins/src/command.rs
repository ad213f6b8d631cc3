//! What a plugin's commands take.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use terrane_data::{Rotation, Text, Vec3, WorldId};
use terrane_world::{EntityInfo, Pose, Shard};

/// A command that a plugin has registered.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CommandSpec {
    /// One or more words. Later ones make it a subcommand.
    #[serde(skip)]
    pub name: String,
    /// Other names for it, each of one or more words.
    #[serde(deserialize_with = "list")]
    pub aliases: Vec<String>,
    /// Whether it takes its first word from a built-in command, along with that command's aliases.
    pub replaces: bool,
    /// For `help`.
    pub description: Option<String>,
    /// What a player needs. With none, everybody may use it.
    pub permission: Option<String>,
    /// Where it runs.
    pub on: CommandPlace,
    /// In order. Optional ones come last.
    #[serde(deserialize_with = "list")]
    pub args: Vec<ArgumentSpec>,
}

/// Where a command runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CommandPlace {
    /// On the sender's region, or the global tick for the console.
    #[default]
    Sender,
    /// On the global tick.
    Global,
}

/// One argument of a command.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArgumentSpec {
    /// Its key in [`Invocation::args`].
    pub name: String,
    /// What it takes.
    #[serde(rename = "type")]
    pub kind: ArgumentKind,
    /// Whether it may be left out.
    #[serde(default)]
    pub optional: bool,
    /// For a number.
    pub min: Option<f64>,
    /// For a number.
    pub max: Option<f64>,
    /// For a word: it must be one of these.
    #[serde(default, deserialize_with = "list")]
    pub choices: Vec<String>,
    /// For a word: clients are offered the rest of each key with this prefix in the plugin's global
    /// store. `{id}` in it stands for the sender's UUID.
    pub suggest: Option<String>,
}

/// What an argument takes, and what it is in [`Invocation::args`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ArgumentKind {
    /// One word, as a string.
    Word,
    /// One word or a phrase in quotes, as a string.
    String,
    /// The rest of the line, as a string.
    Text,
    /// A whole number.
    Integer,
    /// Any number.
    Number,
    /// `true` or `false`.
    Boolean,
    /// One online player, by name or selector, as [`entity_data`].
    Player,
    /// One or more of them, as a list.
    Players,
    /// A block's coordinates, which may be relative, as `{world, x, y, z}`.
    Position,
    /// An item's name, as a string without `minecraft:`.
    Item,
    /// A block state, as a string without `minecraft:`.
    Block,
}

/// One use of a command.
#[derive(Clone, Debug)]
pub struct Invocation {
    /// This is `None` for the console.
    pub sender: Option<EntityInfo>,
    /// The world that the command runs in: its sender's, or the one that `execute in` names.
    pub world: WorldId,
    /// The arguments by name. An optional one that was left out is missing.
    pub args: Map<String, Value>,
    /// What the sender is told when the command has ended.
    pub replies: Vec<Text>,
}

impl CommandSpec {
    /// Reads the options that a plugin gave. The error says what is wrong with them.
    pub fn parse(name: &str, options: &Value) -> Result<Self, String> {
        let spec = if options.is_null() { Ok(Self::default()) } else { Self::deserialize(options) };
        let spec = Self { name: name.to_owned(), ..spec.map_err(|error| error.to_string())? };
        if spec.aliases.len() > 16 {
            return Err("a command has 16 aliases at most".into());
        }
        for name in spec.names() {
            let words = name.strip_prefix('/').unwrap_or(name);
            if name.len() > 128 || !words.split(' ').all(is_word) {
                return Err(format!(
                    "a command's name is words of letters, digits, _ and -, so it cannot be {name:?}"
                ));
            }
        }
        if spec.args.len() > 16 {
            return Err("a command takes 16 arguments at most".into());
        }
        for (at, arg) in spec.args.iter().enumerate() {
            if let Some(fault) = arg.fault(&spec.args[..at]) {
                return Err(format!("the argument {:?} {fault}", arg.name));
            }
        }
        Ok(spec)
    }

    /// Its own name, and then its aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.name].into_iter().chain(&self.aliases).map(String::as_str)
    }
}

impl ArgumentSpec {
    fn fault(&self, earlier: &[Self]) -> Option<&'static str> {
        let is_number = matches!(self.kind, ArgumentKind::Integer | ArgumentKind::Number);
        let offers_words = !self.choices.is_empty() || self.suggest.is_some();
        if !is_word(&self.name) || earlier.iter().any(|it| it.name == self.name) {
            Some("needs a name of its own, in one word")
        } else if earlier.iter().any(|it| it.kind == ArgumentKind::Text) {
            Some("cannot follow one of the type text")
        } else if !self.optional && earlier.iter().any(|it| it.optional) {
            Some("must be optional, as the one before it is")
        } else if !is_number && self.min.or(self.max).is_some() {
            Some("has a min or a max, but is no number")
        } else if self.min.zip(self.max).is_some_and(|(min, max)| min > max) {
            Some("has a min above its max")
        } else if self.kind != ArgumentKind::Word && offers_words {
            Some("has choices or suggestions, but is no word")
        } else if !self.choices.iter().all(|choice| is_word(choice)) {
            Some("has a choice that is not one word")
        } else {
            None
        }
    }
}

/// An entity as plugins see it.
pub fn entity_data(shard: &Shard, entity: &EntityInfo) -> Value {
    let Pose { position: Vec3 { x, y, z }, rotation: Rotation { yaw, pitch }, .. } = entity.pose;
    let world = shard.world_name(entity.world);
    let mut data = json!({
        "id": entity.uuid.to_string(),
        "type": entity.kind.name(),
        "name": entity.holder(),
        "position": { "world": world.short(), "x": x, "y": y, "z": z, "yaw": yaw, "pitch": pitch },
        "tags": entity.tags.as_slice(),
    });
    if let Some((_, mode)) = entity.player {
        data["game_mode"] = mode.name().into();
    }
    data
}

/// Deserializes a list, which may come as an empty table: Luau cannot tell the two apart.
pub fn list<'de, D: serde::Deserializer<'de>, T: serde::de::DeserializeOwned>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    match Value::deserialize(from)? {
        Value::Object(fields) if fields.is_empty() => Ok(Vec::new()),
        other => serde_json::from_value(other).map_err(serde::de::Error::custom),
    }
}

fn is_word(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-.+".contains(&it))
}
