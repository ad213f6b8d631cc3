//! Commands that a plugin adds, and their arguments.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use serde_json::{Value, json};
use terrane_plugins::{ArgumentKind, CommandSpec, Invocation};
use terrane_world::Shard;

use super::{EntityInfo, Player, Text};

/// What a command is called and what it takes. The server parses, checks and completes it.
///
/// ```
/// # use terrane::{Arg, Command, PlayerId, Plugin};
/// #[derive(serde::Deserialize)]
/// struct Heal {
///     who: PlayerId,
///     hearts: Option<u8>,
/// }
///
/// let heal = Command::new("heal")
///     .permission("medic.heal")
///     .arg(Arg::player("who"))
///     .arg(Arg::integer("hearts", 1..=10).optional());
/// Plugin::new("medic").command(heal, |ctx, call, Heal { who, hearts }| {
///     call.reply(format!("Healing {}", ctx.player(who)?.name()));
///     ctx.schedule("heal", &hearts.unwrap_or(10), terrane::Schedule::on(who))
/// });
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Command {
    name: String,
    /// As a script would give them, so that both are checked alike.
    options: Value,
}

/// One argument of a [`Command`]. Its name is that of the field that gets it, and each constructor
/// says which type that field has.
#[derive(Clone, Debug)]
#[must_use]
pub struct Arg(Value);

/// One use of a command.
pub struct Call {
    player: Option<Player>,
    sender_name: String,
    replies: RefCell<Vec<terrane_data::Text>>,
}

impl Command {
    /// A command that everybody may use. A name of several words, as `"bank open"`, is a subcommand.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), options: json!({ "args": [], "aliases": [] }) }
    }

    /// Adds another name for it, up to 16.
    pub fn alias(mut self, name: &str) -> Self {
        self.options["aliases"].as_array_mut().expect("it is a list").push(name.into());
        self
    }

    /// Takes its first word from the built-in command of that name, along with that command's aliases.
    /// The built-in one stays as `minecraft:NAME`.
    pub fn replaces_built_in(mut self) -> Self {
        self.options["replaces"] = true.into();
        self
    }

    /// A line for `help`.
    pub fn description(mut self, description: &str) -> Self {
        self.options["description"] = description.into();
        self
    }

    /// What a player needs to see and use it. The console has every permission, and operators of
    /// level 2 all that are not denied.
    pub fn permission(mut self, permission: &str) -> Self {
        self.options["permission"] = permission.into();
        self
    }

    /// Adds an argument after the others, up to 16.
    pub fn arg(mut self, arg: Arg) -> Self {
        self.options["args"].as_array_mut().expect("it is a list").push(arg.0);
        self
    }

    pub(super) fn spec(&self) -> Result<CommandSpec, String> {
        CommandSpec::parse(&self.name, &self.options)
    }
}

impl Arg {
    /// One word, as a `String`.
    pub fn word(name: &str) -> Self {
        Self::new(name, "word")
    }

    /// One of these words, as a `String` or an enum.
    pub fn choice(name: &str, choices: &[&str]) -> Self {
        Self::word(name).with("choices", choices)
    }

    /// One word, as a `String`. Clients are offered the rest of each key with this prefix in the
    /// plugin's [store](crate::Context::store); `{id}` in it stands for the sender's id.
    pub fn suggested(name: &str, prefix: &str) -> Self {
        Self::word(name).with("suggest", prefix)
    }

    /// One word or a phrase in quotes, as a `String`.
    pub fn string(name: &str) -> Self {
        Self::new(name, "string")
    }

    /// The rest of the line, as a `String`.
    pub fn text(name: &str) -> Self {
        Self::new(name, "text")
    }

    /// A whole number, as any integer type that the range fits.
    pub fn integer(name: &str, range: RangeInclusive<i32>) -> Self {
        Self::new(name, "integer").with("min", *range.start()).with("max", *range.end())
    }

    /// Any number in the range, as an `f64`.
    pub fn number(name: &str, range: RangeInclusive<f64>) -> Self {
        Self::new(name, "number").with("min", *range.start()).with("max", *range.end())
    }

    /// `true` or `false`, as a `bool`.
    pub fn boolean(name: &str) -> Self {
        Self::new(name, "boolean")
    }

    /// One online player, by name or selector, as a [`PlayerId`](crate::PlayerId).
    pub fn player(name: &str) -> Self {
        Self::new(name, "player")
    }

    /// One or more online players, as a `Vec<PlayerId>`.
    pub fn players(name: &str) -> Self {
        Self::new(name, "players")
    }

    /// A block's coordinates, which may be relative, as a [`Position`](crate::Position) in the world
    /// that the command runs in.
    pub fn position(name: &str) -> Self {
        Self::new(name, "position")
    }

    /// An item's name, as a `String` without `minecraft:`.
    pub fn item(name: &str) -> Self {
        Self::new(name, "item")
    }

    /// A block state, as a [`Block`](crate::Block).
    pub fn block(name: &str) -> Self {
        Self::new(name, "block")
    }

    /// It may be left out, so its field is an `Option`. So must all after it be.
    pub fn optional(self) -> Self {
        self.with("optional", true)
    }

    fn new(name: &str, kind: &str) -> Self {
        Self(json!({ "name": name, "type": kind }))
    }

    fn with(mut self, option: &str, value: impl Into<Value>) -> Self {
        self.0[option] = value.into();
        self
    }
}

impl Call {
    /// The player who sent it. For the console there is none.
    pub fn player(&self) -> Option<&Player> {
        self.player.as_ref()
    }

    /// The sender's name on the scoreboard, which for the console is `Server`.
    pub fn sender_name(&self) -> &str {
        &self.sender_name
    }

    /// Adds a line to what the sender is told once the command has succeeded.
    pub fn reply(&self, text: impl Into<Text>) {
        let text = text.into().0;
        self.replies.borrow_mut().push(text);
    }

    /// With the arguments, in which each player is only an id.
    pub(super) fn of(
        shard: &Shard,
        invocation: &mut Invocation,
        spec: &CommandSpec,
    ) -> (Self, Value) {
        let mut args = std::mem::take(&mut invocation.args);
        let to_id = |player: &mut Value| *player = player["id"].take();
        for arg in &spec.args {
            match (arg.kind, args.get_mut(&arg.name)) {
                (ArgumentKind::Player, Some(player)) => to_id(player),
                (ArgumentKind::Players, Some(Value::Array(all))) => all.iter_mut().for_each(to_id),
                _ => {}
            }
        }
        let sender = invocation.sender.clone();
        let sender_name = sender.as_ref().map_or_else(|| "Server".into(), |it| it.holder());
        let player = sender.and_then(|raw| EntityInfo::of(shard, raw).to_player());
        let call = Self { player, sender_name, replies: RefCell::default() };
        (call, args.into())
    }

    pub(super) fn into_replies(self) -> Vec<terrane_data::Text> {
        self.replies.into_inner()
    }
}
