//! The world of one test: the real engine on one thread and a stepped clock, in a temporary folder.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use tempfile::TempDir;
use terrane_data::{BlockPos, BlockState, GameMode};
use terrane_store::{Options, Store};
use terrane_world::plugin::Manifest;
use terrane_world::{Global, SteppedWorld, WorldSettings, is_in_world};

use super::Harness;
use super::client::FakeClient;
use super::recorder::Recorder;
use crate::sources::Sources;

/// How long the stage waits for something that should take a few ticks.
const PATIENCE_TICKS: u32 = 1200;

pub(super) type Outcome<T> = Result<T, String>;

pub(super) struct Stage {
    /// `None` after a restart that has failed.
    world: Option<SteppedWorld>,
    pub(super) clients: Vec<FakeClient>,
    harness: Harness,
    recorder: Rc<Recorder>,
    /// The errors, and the names of the parked tasks, that have been reported.
    reported: BTreeSet<String>,
    deadline: Instant,
    /// Last, so that it outlives the world.
    folder: TempDir,
}

impl Stage {
    pub(super) fn open(harness: &Harness, sources: Sources) -> Outcome<(Self, Manifest)> {
        let folder = TempDir::with_prefix("terrane-test-");
        let mut stage = Self {
            world: None,
            clients: Vec::new(),
            harness: harness.clone(),
            recorder: Rc::new(Recorder { sources, faults: Default::default() }),
            reported: BTreeSet::new(),
            deadline: Instant::now() + harness.timeout,
            folder: folder.map_err(|error| format!("cannot make a temporary folder: {error}"))?,
        };
        stage.start().map(|manifest| (stage, manifest))
    }

    pub(super) fn world(&mut self) -> Outcome<&mut SteppedWorld> {
        self.world.as_mut().ok_or_else(|| "the world has not started again".to_owned())
    }

    /// Lets ticks pass, after each of which the clients read what they were sent.
    pub(super) fn pass(&mut self, ticks: u32) -> Outcome<()> {
        for _ in 0..ticks {
            if Instant::now() > self.deadline {
                return Err(self.harness.too_slow());
            }
            self.world()?.tick(1);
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
            self.world()?.run(async |_| ());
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
        self.world()?.spawn(async move |global| done.set(Some(task(global).await)));
        self.wait_for("the world to answer", |_| answer.take())?
    }

    pub(super) fn console(&mut self, line: &str) -> Outcome<Vec<String>> {
        let (console, (reply, replies)) = (self.world()?.world().console(), flume::unbounded());
        self.world()?.run(async |_| ());
        console.submit(line, move |text| _ = reply.send(text.to_string()));
        self.wait_for("the command to end", |_| replies.is_disconnected().then_some(()))?;
        self.pass(super::actions::ACTION_TICKS)?;
        Ok(replies.drain().collect())
    }

    pub(super) fn block(&mut self, at: BlockPos) -> Outcome<BlockState> {
        if !is_in_world(at.center()) {
            return Err(format!("{}, {}, {} is outside the world", at.x, at.y, at.z));
        }
        self.ask(async move |global| {
            let _loaded = global.load(at.chunk()).await.map_err(say)?;
            global.at(at.chunk(), move |region| region.block(at)).await.map_err(say)?.map_err(say)
        })
    }

    pub(super) fn save(&mut self) -> Outcome<()> {
        self.world()?.save().map(drop).map_err(|error| format!("cannot save: {error}"))
    }

    pub(super) fn reload(&mut self) -> Outcome<()> {
        let recorder = self.recorder.clone();
        self.ask(async move |global| recorder.install(&global))?;
        self.pass(super::actions::ACTION_TICKS)
    }

    pub(super) fn restart(&mut self) -> Outcome<()> {
        self.clients.iter_mut().for_each(FakeClient::hang_up);
        self.world()?.wind_down();
        self.save()?;
        self.crash()
    }

    pub(super) fn crash(&mut self) -> Outcome<()> {
        self.world = None;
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
        for parked in self.world.iter().flat_map(|it| it.world().game().parked_tasks()) {
            let error = format!("the task {} is parked: {}", parked.task, parked.reason);
            if !self.reported.contains(&*parked.reason) && self.reported.insert(error.clone()) {
                errors.push(error);
            }
        }
        errors
    }

    /// In the order in which a server starts.
    fn start(&mut self) -> Outcome<Manifest> {
        let world = open_world(self.folder.path(), &self.harness);
        self.world = Some(world.map_err(|error| format!("cannot open the world: {error}"))?);
        if self.world()?.world().game().store.summary().save == 0 {
            self.save()?;
        }
        let recorder = self.recorder.clone();
        self.ask(async move |global| {
            global.install_built_in_plugins(&[]).map_err(say)?;
            let manifest = recorder.install(&global)?;
            global.set_plugin_source(recorder);
            global.release_tasks();
            Ok(manifest)
        })
    }
}

pub(super) fn say(error: impl ToString) -> String {
    error.to_string()
}

fn open_world(folder: &Path, harness: &Harness) -> Result<SteppedWorld, terrane_world::OpenError> {
    let mut options = Options::default();
    // No other thread may hold the folder's lock when the world is opened again.
    (options.parallel, options.background_compaction) = (false, false);
    let store = Store::open(folder.join("save"), harness.extensions.registry.clone(), options)?;
    let settings = WorldSettings {
        seed: Some(0),
        game_mode: GameMode::Survival,
        hold_tasks: true,
        extensions: harness.extensions.clone(),
        ..WorldSettings::new(folder)
    };
    SteppedWorld::open_with_commands(store, settings, (harness.commands)())
}
