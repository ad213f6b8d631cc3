//! Commands from threads outside the server.

use std::rc::Rc;
use std::time::Duration;

use futures::FutureExt;
use futures::channel::oneshot;
use terrane_data::Text;

use super::commands::{Completions, Sender};
use super::context::{Global, GlobalJob};

/// How many lines can wait on one console. Its next sender blocks until there is room.
const QUEUE_LINES: usize = 1024;

/// A sender of commands with every permission, for threads outside the server.
pub struct Console {
    /// Weak, so that what is still queued when the server halts is dropped, which answers it.
    lines: flume::WeakSender<ConsoleLine>,
    /// Apart from the lines, so that a long command does not hold up typing.
    unfinished_lines: flume::WeakSender<UnfinishedLine>,
    _open: oneshot::Sender<()>,
}

type ConsoleLine = (String, Box<dyn FnOnce() -> Sender + Send>);

type UnfinishedLine = (String, flume::Sender<Completions>);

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
        // If the server has halted, dropping the sender is the answer.
        let Some(lines) = self.lines.upgrade() else { return };
        // A second slash is part of a plugin's command, as in `//set`.
        let line = line.trim();
        let _ = lines.send((line.strip_prefix('/').unwrap_or(line).to_owned(), sender));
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

    /// The console, and the job that starts serving it.
    pub(crate) fn new() -> (Self, GlobalJob) {
        let (sender, lines) = flume::bounded::<ConsoleLine>(QUEUE_LINES);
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
        let job = move |global: &Global| {
            global.spawn(serve(global.clone()));
            global.spawn(complete(global.clone()));
            global.spawn(closed.map(|_| drop((sender, asker))));
        };
        (console, Box::new(job))
    }
}
