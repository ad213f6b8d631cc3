//! The server of one test: the real engine on one thread and a stepped clock, in a temporary folder.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use terrane_data::{BlockPos, BlockState, GameMode};
use terrane_plugins::Manifest;
use terrane_server::{Global, OpenError, ServerSettings, SteppedServer};
use terrane_store::{Options, Store};
use terrane_world::{BlockLocation, Shard, is_in_world};

use super::Harness;
use super::client::FakeClient;
use super::recorder::Recorder;
use crate::sandbox::{TEST_TIME, unix_time};
use crate::sources::Sources;

const TICK: Duration = Duration::from_millis(50);
/// How long the stage waits for something that should take a few ticks.
const PATIENCE_TICKS: u32 = 1200;

pub(super) type Outcome<T> = Result<T, String>;

pub(super) struct Stage {
    /// `None` after a restart that has failed.
    stepped: Option<SteppedServer>,
    pub(super) clients: Vec<FakeClient>,
    harness: Harness,
    recorder: Rc<Recorder>,
    /// The errors, and the names of the parked tasks, that have been reported.
    reported: BTreeSet<String>,
    deadline: Instant,
    /// Last, so that it outlives the server.
    folder: TempDir,
}

impl Stage {
    pub(super) fn open(harness: &Harness, plugins: Vec<Sources>) -> Outcome<(Self, Manifest)> {
        let folder = TempDir::with_prefix("terrane-test-");
        let mut stage = Self {
            stepped: None,
            clients: Vec::new(),
            harness: harness.clone(),
            recorder: Rc::new(Recorder { plugins, faults: Default::default() }),
            reported: BTreeSet::new(),
            deadline: Instant::now() + harness.timeout,
            folder: folder.map_err(|error| format!("cannot make a temporary folder: {error}"))?,
        };
        for plugin in &stage.recorder.plugins {
            let to = stage.folder.path().join("plugins").join(&plugin.name);
            copy_schematics(&plugin.folder.join(&plugin.name), &to)
                .map_err(|why| format!("cannot copy schematics: {why}"))?;
        }
        TEST_TIME.set(Some(Duration::from_secs(unix_time().as_secs())));
        stage.start().map(|manifest| (stage, manifest))
    }

    pub(super) fn stepped(&mut self) -> Outcome<&mut SteppedServer> {
        self.stepped.as_mut().ok_or_else(|| "the server has not started again".to_owned())
    }

    pub(super) fn shard(&mut self) -> Outcome<&Shard> {
        Ok(&self.stepped()?.server().game().shard)
    }

    /// Lets ticks pass, after each of which the clients read what they were sent.
    pub(super) fn pass(&mut self, ticks: u32) -> Outcome<()> {
        for _ in 0..ticks {
            if Instant::now() > self.deadline {
                return Err(self.harness.too_slow());
            }
            skip_time(TICK);
            self.stepped()?.tick(1);
            self.clients.iter_mut().for_each(FakeClient::read);
        }
        Ok(())
    }

    /// Lets ticks pass until `look` finds something.
    pub(super) fn wait_for<T>(
        &mut self,
        what: &str,
        mut look: impl FnMut(&mut Self) -> Option<T>,
    ) -> Outcome<T> {
        for _ in 0..PATIENCE_TICKS {
            self.stepped()?.run(async |_| ());
            if let Some(found) = look(self) {
                return Ok(found);
            }
            self.pass(1)?;
        }
        Err(format!("waited {PATIENCE_TICKS} ticks in vain for {what}"))
    }

    /// Runs `task` on the global tick. Time passes only if it has to.
    pub(super) fn ask<T: 'static>(
        &mut self,
        task: impl AsyncFnOnce(Global) -> Outcome<T> + 'static,
    ) -> Outcome<T> {
        let answer = Rc::new(Cell::new(None));
        let done = answer.clone();
        self.stepped()?.spawn(async move |global| done.set(Some(task(global).await)));
        self.wait_for("the server to answer", |_| answer.take())?
    }

    pub(super) fn console(&mut self, line: &str) -> Outcome<Vec<String>> {
        let (console, (reply, replies)) = (self.stepped()?.server().console(), flume::unbounded());
        self.stepped()?.run(async |_| ());
        console.submit(line, move |text| _ = reply.send(text.to_string()));
        self.wait_for("the command to end", |_| replies.is_disconnected().then_some(()))?;
        self.pass(super::actions::ACTION_TICKS)?;
        Ok(replies.drain().collect())
    }

    pub(super) fn block(&mut self, at: BlockLocation) -> Outcome<BlockState> {
        if !is_in_world(at.pos.center()) {
            let BlockPos { x, y, z } = at.pos;
            return Err(format!("{x}, {y}, {z} is outside the world"));
        }
        self.ask(async move |global| {
            let _loaded = global.load(at.chunk()).await.map_err(say)?;
            global.block(at).await.map_err(say)
        })
    }

    pub(super) fn save(&mut self) -> Outcome<()> {
        self.stepped()?.save().map(drop).map_err(|error| format!("cannot save: {error}"))
    }

    pub(super) fn reload(&mut self) -> Outcome<()> {
        let recorder = self.recorder.clone();
        self.ask(async move |global| recorder.reload_now(&global, &recorder.plugins[0].name))?;
        self.pass(super::actions::ACTION_TICKS)
    }

    pub(super) fn restart(&mut self) -> Outcome<()> {
        self.clients.iter_mut().for_each(FakeClient::hang_up);
        self.stepped()?.wind_down();
        self.save()?;
        self.crash()
    }

    pub(super) fn crash(&mut self) -> Outcome<()> {
        self.stepped = None;
        self.clients.iter_mut().for_each(FakeClient::hang_up);
        self.start().map(drop)
    }

    /// What the plugin has raised since the last call.
    pub(super) fn take_faults(&mut self) -> Vec<String> {
        std::mem::take(&mut *self.recorder.faults.lock())
    }

    /// The same, and the tasks that have been parked for any other reason.
    pub(super) fn take_errors(&mut self) -> Vec<String> {
        let mut errors = self.take_faults();
        self.reported.extend(errors.iter().cloned());
        for parked in self.stepped.iter().flat_map(|it| it.server().game().plugins.parked_tasks()) {
            let error = format!("the task {} is parked: {}", parked.task, parked.reason);
            if !self.reported.contains(&*parked.reason) && self.reported.insert(error.clone()) {
                errors.push(error);
            }
        }
        errors
    }

    /// In the order in which a server starts.
    fn start(&mut self) -> Outcome<Manifest> {
        let server = open_server(self.folder.path(), &self.harness);
        self.stepped = Some(server.map_err(|error| format!("cannot open the shard: {error}"))?);
        if self.stepped()?.server().game().store.summary().save == 0 {
            self.save()?;
        }
        let recorder = self.recorder.clone();
        self.ask(async move |global| {
            global.plugins().install_built_in(&global, &[])?;
            let manifest = recorder.install_all(&global)?;
            global.set_plugin_source(recorder);
            global.release_tasks();
            Ok(manifest)
        })
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        TEST_TIME.set(None);
    }
}

/// Moves the clock that plugins see.
pub(super) fn skip_time(by: Duration) {
    TEST_TIME.set(Some(unix_time().saturating_add(by)));
}

/// A test reads the plugin's schematics, and writes none into its folder.
fn copy_schematics(from: &Path, to: &Path) -> std::io::Result<()> {
    for entry in std::fs::read_dir(from).into_iter().flatten() {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            copy_schematics(&entry.path(), &to.join(entry.file_name()))?;
        } else if entry.path().extension().is_some_and(|it| it == "schem") {
            std::fs::create_dir_all(to)?;
            std::fs::copy(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(())
}

pub(super) fn say(error: impl ToString) -> String {
    error.to_string()
}

fn open_server(folder: &Path, harness: &Harness) -> Result<SteppedServer, OpenError> {
    let mut options = Options::default();
    // No other thread may hold the folder's lock when the server is opened again.
    (options.parallel, options.background_compaction) = (false, false);
    let store = Store::open(folder.join("save"), harness.extensions.registry.clone(), options)?;
    let settings = ServerSettings {
        seed: Some(0),
        game_mode: GameMode::Survival,
        hold_tasks: true,
        extensions: harness.extensions.clone(),
        ..ServerSettings::new(folder)
    };
    SteppedServer::open_with_commands(store, settings, (harness.commands)())
}
