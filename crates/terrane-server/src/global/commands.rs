//! Who sends commands, and what the server needs from whoever runs them.

use std::panic::AssertUnwindSafe;
use std::rc::Rc;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use terrane_access::Rights;
use terrane_data::{NamedColor, Text};
use terrane_plugins::Generation;
use terrane_protocol::Framing;
use terrane_protocol::clientbound::SystemChat;
use terrane_regions::Crash;
use terrane_world::{Detail, EventKind, Listener, PlayerHandle};

use super::context::Global;

/// The command system. It lives on the global tick.
pub trait Commands {
    /// Runs one line, which has no leading slash. The sender's next line starts when this ends.
    fn run(
        self: Rc<Self>,
        global: Global,
        sender: Sender,
        line: String,
    ) -> LocalBoxFuture<'static, ()>;

    /// Appends the packet with the grammar that a client with these rights may use.
    fn declare(&self, rights: &Rights, framing: Framing, out: &mut Vec<u8>);

    /// How `text`, as typed and so with its slash, can go on.
    fn complete(&self, global: &Global, sender: &Sender, text: &str) -> Completions;

    /// Takes in the commands of a new generation of plugins, and says whether the grammar changed.
    fn adopt(&self, _plugins: &Generation) -> bool {
        false
    }
}

/// Ways to go on. Each replaces `length` UTF-16 units of the text, from `start`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    pub start: usize,
    pub length: usize,
    pub matches: Vec<String>,
}

/// Who a command is from, and where its replies go.
#[derive(Clone)]
pub enum Sender {
    /// The operator's console, or something like it.
    Console(Rc<dyn Fn(&Text)>),
    /// A console over the network. What it changes is logged.
    Remote(Rc<dyn Fn(&Text)>),
    /// The plugin of this name. Its failures are logged, and nothing else that it is told.
    Plugin(Arc<str>),
    /// A player, who may have left since.
    Player(Arc<PlayerHandle>),
}

/// For a server that is driven by code alone.
pub(crate) struct NoCommands;

impl Commands for NoCommands {
    fn run(
        self: Rc<Self>,
        global: Global,
        sender: Sender,
        _: String,
    ) -> LocalBoxFuture<'static, ()> {
        Box::pin(async move {
            global.reply_with_failure(&sender, &Text::translate("command.unknown.command", []))
        })
    }

    fn declare(&self, _: &Rights, _: Framing, _: &mut Vec<u8>) {}

    fn complete(&self, _: &Global, _: &Sender, _: &str) -> Completions {
        Completions::default()
    }
}

impl Sender {
    /// This is `None` for a console or a plugin.
    pub fn player(&self) -> Option<&Arc<PlayerHandle>> {
        if let Self::Player(player) = self { Some(player) } else { None }
    }
}

impl Global {
    /// Shows a line to the sender of a command.
    pub fn reply(&self, to: &Sender, line: &Text) {
        match to {
            Sender::Console(reply) | Sender::Remote(reply) => reply(line),
            Sender::Plugin(_) => {}
            Sender::Player(player) => self.send(player, &SystemChat(line)),
        }
    }

    /// The same for a line that says what has gone wrong.
    pub fn reply_with_failure(&self, to: &Sender, line: &Text) {
        match to {
            Sender::Plugin(plugin) => tracing::warn!("[{plugin}] {line}"),
            _ => self.reply(to, line),
        }
    }

    /// What the sender may do.
    pub fn rights(&self, sender: &Sender) -> Rights {
        sender.player().map_or(Rights::CONSOLE, |player| self.game().access.rights(player.uuid))
    }

    /// Asks the plugins whether a command of this sender may run. They hear only of players' commands.
    pub async fn allows_command(&self, sender: &Sender, command: impl FnOnce() -> Detail) -> bool {
        let Some(player) = sender.player() else { return true };
        if !self.plugins().listens_for(EventKind::PlayerCommand) {
            return true;
        }
        let raised = self.raise(&player.entity(), EventKind::PlayerCommand, command()).await;
        raised.is_ok_and(|event| event.is_none_or(|event| !event.is_cancelled))
    }

    pub(crate) async fn run_command(&self, sender: Sender, line: String) {
        // The `quit` and `stop` handlers of plugins run while the server closes.
        if self.0.sessions.closing.get() && !matches!(sender, Sender::Plugin(_)) {
            return;
        }
        let command =
            async { self.0.commands.clone().run(self.clone(), sender.clone(), line).await };
        if let Err(panic) = AssertUnwindSafe(command).catch_unwind().await {
            tracing::error!("A command panicked: {}", Crash::from_panic(&*panic).message);
            self.reply_with_failure(
                &sender,
                &Text::translate("command.failed", []).color(NamedColor::Red),
            );
        }
        self.breathe().await;
    }
}
