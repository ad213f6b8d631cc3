//! What plugins of any language run on.

mod actions;
mod blame;
mod closing;
mod data;
mod events;
mod failures;
mod following;
mod guards;
mod leaving;
mod owners;
mod queries;
mod refusals;
mod schedules;
mod screens;
pub mod script;
mod starting;
mod transactions;
mod worlds;

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use terrane_data::{BlockPos, ItemStack, offline_uuid};
use terrane_plugins::{Handler, PluginReport, Refusal, RefusalKind, Schedule, Scope, Target};
use terrane_regions::Tally;
use terrane_server::Global;
use terrane_world::{Event, EventKind};

use self::script::{Done, Script};
use crate::actor::item;
use crate::kit::{GROUND, Kit};

const HOME: BlockPos = BlockPos::new(2, GROUND, 0);
/// In no region of anything at home.
const FAR: BlockPos = BlockPos::new(4000, GROUND, 0);

type Act = Box<dyn FnOnce(&mut Scope<'_>) + Send>;

/// A world with the plugin `test`. Its task `note` notes its argument, and `fail` does and then fails.
struct Stage {
    global: Global,
    kit: Kit,
    script: Script,
    notes: Notes,
    act: Arc<Mutex<Option<Act>>>,
}

#[derive(Clone, Default)]
struct Notes(Arc<Mutex<Vec<String>>>);

impl Stage {
    fn new() -> Self {
        let (notes, act) = (Notes::default(), Arc::new(Mutex::new(None::<Act>)));
        let (noted, failed, acted) = (notes.clone(), notes.clone(), act.clone());
        let script = Script::named("test")
            .task("note", move |_, args| noted.add(args.as_str().unwrap()))
            .task("fail", move |_, args| failed.add(args.as_str().unwrap()).and(Err("oops".into())))
            .task("act", move |scope, _| {
                let act = acted.lock().unwrap().take();
                act.unwrap()(scope);
                Ok(())
            });
        Self::open(Kit::arena(), script, notes, act)
    }

    fn open(mut kit: Kit, script: Script, notes: Notes, act: Arc<Mutex<Option<Act>>>) -> Self {
        let global = kit.run(async |global| global);
        script.install(&global).unwrap();
        global.release_tasks();
        Self { global, kit, script, notes, act }
    }

    /// Saves, and goes on as after a crash. One tick passes, as whenever a world opens.
    fn restart(mut self) -> Self {
        self.save().unwrap();
        drop(self.global);
        Self::open(self.kit.restart(|it| it.hold_tasks = true), self.script, self.notes, self.act)
    }

    fn reload(&mut self, change: impl FnOnce(Script) -> Script) {
        self.script = change(self.script.clone());
        self.script.install(&self.global).unwrap();
    }

    fn listen(
        &mut self,
        handler: Handler,
        run: impl Fn(&mut Scope<'_>, &mut Event, &Notes) -> Done + Send + Sync + 'static,
    ) {
        let notes = self.notes.clone();
        self.reload(|it| it.handler(handler, move |scope, event| run(scope, event, &notes)));
    }

    /// Runs `act` as a task of the plugin, and all that follows from it with no time passing.
    fn within<R: Send + 'static>(
        &mut self,
        target: Target,
        act: impl FnOnce(&mut Scope<'_>) -> R + Send + 'static,
    ) -> R {
        let (done, result) = std::sync::mpsc::channel();
        *self.act.lock().unwrap() = Some(Box::new(move |scope| _ = done.send(act(scope))));
        let starter = Script::named("starter").handler(on(EventKind::Start), move |scope, _| {
            Ok(scope.schedule("test:act", &Value::Null, there(target))?)
        });
        starter.install(&self.global).unwrap();
        self.settle();
        result.try_recv().unwrap_or_else(|_| panic!("it did not end: {:?}", self.report()))
    }

    fn set_day_ticks(&self, day_ticks: i64) {
        let global = &self.global;
        global.plugins().set_day_ticks(global.token(), &global.shard().first_world(), day_ticks);
    }

    fn settle(&mut self) {
        self.run(async |_| ());
    }

    fn schedule(&mut self, task: &'static str, note: &'static str, schedule: Schedule) {
        self.within(Target::Global, move |it| it.schedule(task, &json!(note), schedule)).unwrap();
    }

    /// What has been noted since the last call.
    fn noted(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.0.lock().unwrap())
    }

    /// Lets ticks pass, and returns each note with the tick that it came in, counted from 1.
    fn timeline(&mut self, ticks: u32) -> String {
        let mut notes = self.noted();
        for tick in 1..=ticks {
            self.pass(1);
            notes.extend(self.noted().iter().map(|note| format!("{note}@{tick}")));
        }
        notes.join(" ")
    }

    fn report(&self) -> PluginReport {
        let mut reports = self.global.game().plugins.reports().into_iter();
        reports.find(|it| &*it.name == "test").unwrap()
    }

    /// Checks that every task that was accepted is accounted for.
    fn tally(&self) -> Tally {
        let it = self.report().tasks;
        let ended = it.ran + it.retired + it.cancelled + it.dropped;
        assert_eq!(it.accepted, it.pending + it.parked + ended, "{it:?}");
        it
    }
}

impl Notes {
    fn add(&self, note: impl ToString) -> Done {
        self.0.lock().unwrap().push(note.to_string());
        Ok(())
    }
}

impl Deref for Stage {
    type Target = Kit;

    fn deref(&self) -> &Kit {
        &self.kit
    }
}

impl DerefMut for Stage {
    fn deref_mut(&mut self) -> &mut Kit {
        &mut self.kit
    }
}

fn on(kind: EventKind) -> Handler {
    Handler { kind, priority: 0.0, fails_closed: false, sees_cancelled: false }
}

fn there(target: Target) -> Schedule {
    Schedule { on: Some(target), ..Schedule::default() }
}

fn after(ticks: u64, target: Target) -> Schedule {
    Schedule { delay: Some(ticks), ..there(target) }
}

fn player(name: &str) -> Target {
    Target::Player(offline_uuid(name))
}

fn stack(name: &str, count: u8) -> ItemStack {
    ItemStack::new(item(name), count)
}

fn refusal<T>(result: Result<T, Refusal>) -> Option<RefusalKind> {
    result.err().map(|it| it.kind)
}
