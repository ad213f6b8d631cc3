//! A plugin's commands: what they take, and running one on its owner.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use terrane_data::Text;

use super::conduct::Callback;
use super::{Fault, Generation, Origin, Scope, Target};
use crate::{EntityInfo, EntityRef, Game, Global, Region};

/// A command that a plugin has registered.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CommandSpec {
    /// One or more words. Later ones make it a subcommand.
    #[serde(skip)]
    pub name: String,
    /// For `help`.
    pub description: Option<String>,
    /// What a player needs; see [`Game::has_permission`]. With none, everybody may use it.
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
    /// store. `{id}` in it stands for the sender's UUID. See [`Game::stored_keys`].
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
    /// One online player, by name or selector, as [`EntityInfo::to_data`].
    Player,
    /// One or more of them, as a list.
    Players,
    /// A block's coordinates, which may be relative, as `{x, y, z}`.
    Position,
    /// An item's name, as a string without `minecraft:`.
    Item,
    /// A block state, as a string without `minecraft:`.
    Block,
}

/// One use of a command.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// `None` for the console.
    pub sender: Option<EntityInfo>,
    /// By name. An optional one that was left out is missing.
    pub args: Map<String, Value>,
    /// What the sender is told when the command has ended.
    pub replies: Vec<Text>,
}

impl CommandSpec {
    /// From the options that a plugin gave. The error says what is wrong with them.
    pub fn parse(name: &str, options: &Value) -> Result<Self, String> {
        let is_word = |word: &str| {
            !word.is_empty()
                && word.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-.+".contains(&it))
        };
        let spec = if options.is_null() { Ok(Self::default()) } else { Self::deserialize(options) };
        let spec = Self { name: name.to_owned(), ..spec.map_err(|error| error.to_string())? };
        if name.len() > 128 || !name.split(' ').all(is_word) {
            return Err(format!(
                "a command's name is words of letters, digits, _ and -, so it cannot be {name:?}"
            ));
        } else if spec.args.len() > 16 {
            return Err("a command takes 16 arguments at most".into());
        }
        for (at, arg) in spec.args.iter().enumerate() {
            let (name, earlier) = (&arg.name, &spec.args[..at]);
            let is_number = matches!(arg.kind, ArgumentKind::Integer | ArgumentKind::Number);
            let fault = match () {
                () if !is_word(name) || earlier.iter().any(|it| it.name == *name) => {
                    "needs a name of its own, in one word"
                }
                () if earlier.iter().any(|it| it.kind == ArgumentKind::Text) => {
                    "cannot follow one of the type text"
                }
                () if !arg.optional && earlier.iter().any(|it| it.optional) => {
                    "must be optional, as the one before it is"
                }
                () if !is_number && arg.min.or(arg.max).is_some() => {
                    "has a min or a max, but is no number"
                }
                () if arg.min.zip(arg.max).is_some_and(|(min, max)| min > max) => {
                    "has a min above its max"
                }
                () if arg.kind != ArgumentKind::Word
                    && (!arg.choices.is_empty() || arg.suggest.is_some()) =>
                {
                    "has choices or suggestions, but is no word"
                }
                () if !arg.choices.iter().all(|choice| is_word(choice)) => {
                    "has a choice that is not one word"
                }
                () => continue,
            };
            return Err(format!("the argument {name:?} {fault}"));
        }
        Ok(spec)
    }
}

impl EntityInfo {
    /// As plugins see it.
    pub fn to_data(&self) -> Value {
        let (at, rotation) = (self.pose.position, self.pose.rotation);
        let mut data = json!({
            "id": self.uuid.to_string(),
            "type": self.kind.name(),
            "name": self.holder(),
            "position": { "x": at.x, "y": at.y, "z": at.z, "yaw": rotation.yaw, "pitch": rotation.pitch },
            "tags": self.tags.as_slice(),
        });
        self.player.iter().for_each(|(_, mode)| data["game_mode"] = mode.name().into());
        data
    }
}

impl Game {
    /// The first keys with a prefix in a plugin's global store.
    pub fn stored_keys(&self, plugin: &str, prefix: &str, most: usize) -> Vec<String> {
        let shelf = self.plugins.stores.read().shelf(plugin);
        let keys = shelf
            .values
            .range(std::sync::Arc::<str>::from(prefix)..)
            .map(|(key, _)| key.to_string());
        keys.take_while(|key| key.starts_with(prefix)).take(most).collect()
    }
}

impl Global {
    /// Runs the command of a plugin that has this very spec, and returns its replies. The error is for
    /// the log and operators, not for every player: it can name the plugin's files.
    pub async fn run_plugin_command(
        &self,
        plugin: &str,
        spec: &CommandSpec,
        sender: Option<&EntityRef>,
        args: Map<String, Value>,
    ) -> Result<Vec<Text>, String> {
        let (plugin, own_spec) = (plugin.to_owned(), spec.clone());
        let mut call =
            Invocation { sender: sender.map(|it| it.info.clone()), args, replies: Vec::new() };
        let replies = match sender.filter(|_| spec.on == CommandPlace::Sender) {
            None => {
                let generation = self.game().plugins();
                let mut scope = Scope::on_global(self);
                scope.set_origin(self.origin_of_command(sender));
                generation.run_command(&plugin, spec, &mut scope, call)
            }
            Some(sender) => {
                let step = self.with_entity(sender, move |it| {
                    if it.has_quit() {
                        return Err("The sender has left".into());
                    }
                    call.sender = Some(it.info());
                    it.with_scope(|generation, scope| {
                        generation.run_command(&plugin, &own_spec, scope, call)
                    })
                });
                step.await.map_err(|error| error.to_string())?
            }
        };
        replies.map_err(|fault| fault.message)
    }

    fn origin_of_command(&self, sender: Option<&EntityRef>) -> Origin {
        match sender {
            Some(sender) if sender.info.player.is_some() => Origin::Player(sender.info.uuid),
            // A plugin's command line can hold what a player has typed.
            None if !self.desk().turns.is_running_a_command() => Origin::Plugin,
            _ => Origin::World,
        }
    }
}

impl crate::EntityContext<'_, '_> {
    pub(super) fn with_scope<R>(
        &mut self,
        run: impl for<'s> FnOnce(&'s Generation, &mut Scope<'s, '_>) -> R,
    ) -> R {
        let game = self.region.game();
        match &mut self.entity {
            crate::entity::Entity::Player(player) => player.greet(&mut self.region),
            crate::entity::Entity::Mob(mob) => mob.note_sighting(game),
        }
        let (generation, held) = (game.plugins.generation.read(), self.entity.held());
        let target: Target = held.target();
        run(&generation, &mut Scope::in_region(Region(self.region.0), [Some(held), None], target))
    }
}

impl Generation {
    fn run_command<'s>(
        &'s self,
        plugin: &str,
        spec: &CommandSpec,
        scope: &mut Scope<'s, '_>,
        mut call: Invocation,
    ) -> Result<Vec<Text>, Fault> {
        let version = self.running(plugin);
        let found = version.and_then(|it| {
            Some((it, it.manifest.commands.iter().position(|known| known == spec)?))
        });
        let (version, index) = found.ok_or("The command has just changed; try again")?;
        version.call_unless_paused(Callback::Command(index), scope, |scope| {
            version.code.run_command(index, scope, &mut call)
        })?;
        call.replies.iter_mut().for_each(super::scope::make_sendable);
        Ok(call.replies)
    }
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
