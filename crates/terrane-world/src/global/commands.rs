//! Who sends commands, and what the world needs from whoever runs them.

use std::panic::AssertUnwindSafe;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use terrane_data::{NamedColor, Text};
use terrane_protocol::Framing;
use terrane_protocol::clientbound::{EntityStatus, SystemChat};
use terrane_regions::Crash;

use super::{Errand, Global};
use crate::PlayerHandle;
use crate::access::Rights;
use crate::plugin::Generation;

/// How many lines can wait on one console. Its next sender blocks until there is room.
const QUEUE_LINES: usize = 1024;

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
#[allow(missing_docs)]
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
    /// A player, who may have left since.
    Player(Arc<PlayerHandle>),
}

/// A sender of commands with every permission, for threads outside the world.
pub struct Console {
    /// Weak, so that what is still queued when the world halts is dropped, which answers it.
    lines: flume::WeakSender<Line>,
    /// Apart from the lines, so that a long command does not hold up typing.
    unfinished_lines: flume::WeakSender<UnfinishedLine>,
    _open: oneshot::Sender<()>,
}

/// For a world that is driven by code alone.
pub(crate) struct NoCommands;

type Line = (String, Box<dyn FnOnce() -> Sender + Send>);
type UnfinishedLine = (String, flume::Sender<Completions>);

impl Commands for NoCommands {
    fn run(
        self: Rc<Self>,
        global: Global,
        sender: Sender,
        _: String,
    ) -> LocalBoxFuture<'static, ()> {
        Box::pin(
            async move { global.reply(&sender, &Text::translate("command.unknown.command", [])) },
        )
    }

    fn declare(&self, _: &Rights, _: Framing, _: &mut Vec<u8>) {}

    fn complete(&self, _: &Global, _: &Sender, _: &str) -> Completions {
        Completions::default()
    }
}

impl Sender {
    /// `None` for a console of either kind.
    pub fn player(&self) -> Option<&Arc<PlayerHandle>> {
        if let Self::Player(player) = self { Some(player) } else { None }
    }
}

impl Console {
    /// Queues a line, blocking while the queue is full. `reply` runs on the global tick for each
    /// line of the answer, and is dropped when the command has finished.
    pub fn submit(&self, line: &str, reply: impl Fn(&Text) + Send + 'static) {
        self.queue(line, Box::new(|| Sender::Console(Rc::new(reply))));
    }

    /// The same for a [`Sender::Remote`].
    pub fn submit_remote(&self, line: &str, reply: impl Fn(&Text) + Send + 'static) {
        self.queue(line, Box::new(|| Sender::Remote(Rc::new(reply))));
    }

    fn queue(&self, line: &str, sender: Box<dyn FnOnce() -> Sender + Send>) {
        // If the world has halted, dropping the sender is the answer.
        let Some(lines) = self.lines.upgrade() else { return };
        let _ = lines.send((line.trim().trim_start_matches('/').to_owned(), sender));
    }

    /// Runs a line and blocks for its answer, in plain English.
    pub fn run(&self, line: &str) -> Vec<String> {
        let (reply, answer) = flume::unbounded();
        self.submit(line, move |text| _ = reply.send(text.to_string()));
        answer.into_iter().collect()
    }

    /// Blocks for the ways in which `text` can go on, or gives `None` if the global tick is too busy.
    pub fn complete(&self, text: &str, patience: Duration) -> Option<Completions> {
        let (reply, answer) = flume::bounded(1);
        self.unfinished_lines.upgrade()?.try_send((text.to_owned(), reply)).ok()?;
        answer.recv_timeout(patience).ok()
    }

    /// The console, and the errand that starts serving it.
    pub(crate) fn new() -> (Self, Errand) {
        let (sender, lines) = flume::bounded::<Line>(QUEUE_LINES);
        let serve = move |global: Global| async move {
            while let Ok((line, sender)) = lines.recv_async().await {
                global.run_command(sender(), line).await;
            }
        };
        let (asker, unfinished_lines) = flume::bounded::<UnfinishedLine>(1);
        let complete = move |global: Global| async move {
            let sender = Sender::Console(Rc::new(|_| {}));
            while let Ok((text, reply)) = unfinished_lines.recv_async().await {
                let _ = reply.try_send(global.0.commands.complete(&global, &sender, &text));
            }
        };
        let (open, closed) = oneshot::channel();
        let console =
            Self { lines: sender.downgrade(), unfinished_lines: asker.downgrade(), _open: open };
        let errand = move |global: &Global| {
            global.spawn(serve(global.clone()));
            global.spawn(complete(global.clone()));
            global.spawn(closed.map(|_| drop((sender, asker))));
        };
        (console, Box::new(errand))
    }
}

impl Global {
    /// Shows a line to the sender of a command.
    pub fn reply(&self, to: &Sender, line: &Text) {
        match to {
            Sender::Console(reply) | Sender::Remote(reply) => reply(line),
            Sender::Player(player) => self.send(player, &SystemChat(line)),
        }
    }

    /// What the sender may do.
    pub fn rights(&self, sender: &Sender) -> Rights {
        sender.player().map_or(Rights::CONSOLE, |player| self.game().rights(player.uuid))
    }

    pub(crate) fn send_permissions(&self, player: &PlayerHandle) {
        let rights = self.game().rights(player.uuid);
        self.send(player, &EntityStatus::permission_level(player.id, rights.level));
        let declare =
            |framing, out: &mut _, _: &mut _| self.0.commands.declare(&rights, framing, out);
        self.0.outbox.borrow_mut().write(player.id, declare);
    }

    /// Call when the plugins have changed.
    pub(crate) fn refresh_commands(&self) {
        if self.0.commands.adopt(&self.game().plugins()) {
            self.game().players().iter().for_each(|player| self.send_permissions(player));
        }
    }

    pub(crate) async fn run_command(&self, sender: Sender, line: String) {
        if !self.0.sessions.closing.get() {
            self.run_command_even_if_closing(sender, line).await;
        }
    }

    /// For plugins, whose `quit` and `stop` handlers run while the server closes.
    pub(crate) async fn run_command_even_if_closing(&self, sender: Sender, line: String) {
        let command =
            async { self.0.commands.clone().run(self.clone(), sender.clone(), line).await };
        if let Err(panic) = AssertUnwindSafe(command).catch_unwind().await {
            tracing::error!("A command panicked: {}", Crash::from_panic(&*panic).message);
            self.reply(&sender, &Text::translate("command.failed", []).color(NamedColor::Red));
        }
        self.breathe().await;
    }
}
