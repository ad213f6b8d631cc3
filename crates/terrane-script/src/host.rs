//! Keeps a server's plugins in step with a folder.
//!
//! One thread reads and compiles, and one task on the global tick installs what it sends, in order.
//! So an older version never replaces a newer one, whoever asked for either.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::pin::pin;
use std::rc::Rc;
use std::thread;
use std::time::{Duration, Instant};

use flume::{Receiver, RecvTimeoutError, Sender};
use futures::future::{Either, LocalBoxFuture, select};
use terrane_server::{Global, PluginSource};

use crate::config_template::write_if_missing;
use crate::error::one_line;
use crate::installer::{Answer, Installer, Update, in_load_order};
use crate::sources::{is_plugin, misnamed_files};
use crate::watch::{Contents, Watch};
use crate::{Limits, Script};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// How often the plugins that lack another are looked at.
const RECHECK_BEATS: u64 = 20;
/// Further reloads wait their turn.
const QUEUE_RELOADS: usize = 16;
const LOADER_GONE: &str = "the thread that loads plugins has stopped";

/// A folder of plugins, and how to run them.
#[derive(Clone, Debug)]
pub struct Host {
    /// It need not exist.
    pub folder: PathBuf,
    /// For each plugin.
    pub limits: Limits,
    /// Whether saving a file reloads its plugin. A reload by command works either way.
    pub watches: bool,
    /// The plugins whose failure to load does not stop the start.
    pub optional: Vec<String>,
}

/// Why a server must not go on starting.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The folder cannot be read, or the thread that reads it cannot run.
    #[error("cannot load the plugins in {0}: {1}")]
    Folder(String, io::Error),
    /// Each plugin that is not optional and has failed, with its error.
    #[error("{}", list_failures(.0))]
    Plugins(Vec<(String, String)>),
}

impl Host {
    /// Installs every plugin in the folder, by name but each after those that it needs, and then releases the
    /// server's tasks. An optional one that is broken is logged, shown in the server's reports, and
    /// skipped. After an error the tasks are still held, and nobody may join.
    pub async fn start(self, global: &Global) -> Result<(), StartError> {
        let (requests, updates) = (flume::bounded(QUEUE_RELOADS), flume::bounded(1));
        let (first, folder, optional) =
            (flume::bounded(1), self.folder.clone(), self.optional.clone());
        let unreadable = |error| StartError::Folder(folder.display().to_string(), error);
        let loader = Loader { watch: Watch::new(self.folder.clone()), host: self };
        let run = move || loader.run(&first.0, &requests.1, &updates.0);
        thread::Builder::new().name("plugins".to_owned()).spawn(run).map_err(unreadable)?;

        let mut installer = Installer::new(global.clone());
        let first =
            first.1.recv_async().await.unwrap_or_else(|_| Err(io::Error::other(LOADER_GONE)));
        installer.start(first.map_err(unreadable)?, &optional).map_err(StartError::Plugins)?;
        global.set_plugin_source(Rc::new(Reloader(requests.0)));
        global.release_tasks();
        let own = global.clone();
        global.spawn(async move {
            loop {
                let recheck = pin!(own.sleep(RECHECK_BEATS));
                let batch = match select(updates.1.recv_async(), recheck).await {
                    Either::Left((Ok(batch), _)) => batch,
                    Either::Left((Err(_), _)) => return,
                    Either::Right(_) => Vec::new(),
                };
                for update in in_load_order(batch) {
                    installer.apply(update);
                    own.breathe().await;
                }
                installer.start_those_that_waited();
            }
        });
        Ok(())
    }

    fn compile(&self, name: &str, contents: &Contents, answer: Option<Answer>) -> Update {
        let script = contents.as_ref().map(|sources| match sources {
            Ok(sources) => Script::compile(sources, self.limits),
            Err(error) => Err(error.clone()),
        });
        Update { name: name.to_owned(), script, answer }
    }
}

struct Loader {
    host: Host,
    watch: Watch,
}

impl Loader {
    /// Ends with the server.
    fn run(
        mut self,
        first: &Sender<io::Result<Vec<Update>>>,
        requests: &Receiver<(String, Answer)>,
        updates: &Sender<Vec<Update>>,
    ) {
        let mut is_readable = true;
        let names = self.watch.names();
        for (file, why) in misnamed_files(&self.host.folder) {
            tracing::warn!("plugins/{} is not loaded: {why}", one_line(&file));
        }
        let _ = first.send(names.map(|it| it.iter().map(|name| self.load(name, None)).collect()));
        let mut next_poll = Instant::now() + POLL_INTERVAL;
        while !updates.is_disconnected() {
            let mut batch = match requests.recv_deadline(next_poll) {
                Ok((name, answer)) => vec![self.load(&name, Some(answer))],
                Err(RecvTimeoutError::Timeout) => Vec::new(),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            if Instant::now() >= next_poll {
                if self.host.watches {
                    for name in self.names(&mut is_readable) {
                        if let Some(contents) = self.watch.poll(&name, Instant::now()).cloned() {
                            batch.push(self.compile(&name, contents, None));
                        }
                    }
                }
                next_poll = Instant::now() + POLL_INTERVAL;
            }
            if !batch.is_empty() {
                let _ = updates.send(batch);
            }
        }
    }

    fn load(&mut self, name: &str, answer: Option<Answer>) -> Update {
        // A missing file may be in the middle of a save, so only the watch unloads a plugin.
        let is_there = is_plugin(&self.host.folder, name);
        let contents = if is_there { self.watch.take(name, Instant::now()).clone() } else { None };
        self.compile(name, contents, answer)
    }

    /// A plugin that has settings gets its `config.toml` now, and that must not count as a change later.
    fn compile(&mut self, name: &str, contents: Contents, answer: Option<Answer>) -> Update {
        let update = self.host.compile(name, &contents, answer);
        let (Some(Ok(script)), Some(Ok(sources))) = (&update.script, &contents) else {
            return update;
        };
        let source = sources.files[&sources.main].as_deref().unwrap_or_default();
        if !write_if_missing(&self.host.folder, name, script.config(), source) {
            return update;
        }
        self.host.compile(name, self.watch.take(name, Instant::now()), update.answer)
    }

    /// While the folder cannot be read, nothing changes.
    fn names(&self, was_readable: &mut bool) -> BTreeSet<String> {
        let names = self.watch.names();
        if let (Err(error), true) = (&names, *was_readable) {
            tracing::error!("Cannot read the plugins in {}: {error}", self.host.folder.display());
        }
        *was_readable = names.is_ok();
        names.unwrap_or_default()
    }
}

fn list_failures(failures: &[(String, String)]) -> String {
    let lines = failures.iter().map(|(name, why)| format!("cannot load the plugin {name}: {why}"));
    Vec::from_iter(lines).join("\n")
}

struct Reloader(Sender<(String, Answer)>);

impl PluginSource for Reloader {
    fn reload(&self, _: Global, name: String) -> LocalBoxFuture<'static, Result<(), String>> {
        let requests = self.0.clone();
        Box::pin(async move {
            let (answer, outcome) = flume::bounded(1);
            requests.send_async((name, answer)).await.map_err(|_| LOADER_GONE)?;
            outcome.recv_async().await.map_err(|_| LOADER_GONE)?
        })
    }
}
