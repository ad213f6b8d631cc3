//! One thread's copy of one plugin: a Luau VM that can hold no state and cannot run away.

pub(crate) mod bytecode;
mod clocks;
mod cpu_time;
mod freeze;
mod library;
mod meter;
mod modules;
mod print;
mod raw;
mod register;
mod shortcut;

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use mlua::{Function, IntoLuaMulti, Lua, Value};
use terrane_store::SaveOverdue;

pub(crate) use self::clocks::{TEST_TIME, unix_time};
use self::cpu_time::{CpuCounter, CpuTime};
use self::meter::Meter;
pub(crate) use self::meter::{ensure_running, meter_as_async};
pub(crate) use self::modules::{Modules, TEST_MODULE};
use self::print::Printer;
use self::raw::Watched;
use self::register::Registry;
pub(crate) use self::register::{Callback, Links, Registrations, Role};
use self::shortcut::Shortcut;
use crate::Limits;
use crate::api::{self, Objects};
use crate::code::Code;
use crate::data::{to_data, type_name};
use crate::error::{OUT_OF_MEMORY, ScriptError};

/// What all the VMs of one version of a plugin are built from, and share.
pub(crate) struct Blueprint {
    pub(crate) code: Arc<Code>,
    limits: Limits,
    /// Of `math.random` in top-level code, so that it draws the same numbers in every VM.
    seed: i32,
    printer: Arc<Printer>,
    cpu_time: CpuTime,
    /// It is set when the plugin is installed in a server, before any of its callbacks runs.
    save_overdue: OnceLock<SaveOverdue>,
}

impl Blueprint {
    pub(crate) fn new(code: Code, limits: Limits) -> Self {
        let printer = Arc::new(Printer::new(&code.name));
        Self {
            code: code.into(),
            limits,
            seed: fastrand::i32(..),
            printer,
            cpu_time: CpuTime::default(),
            save_overdue: OnceLock::new(),
        }
    }

    pub(crate) fn cpu_time(&self) -> Duration {
        self.cpu_time.total()
    }

    /// Lets a server's saves stop long callbacks, in the VMs that are built from now on.
    pub(crate) fn give_way_to(&self, save_overdue: SaveOverdue) {
        self.save_overdue.get_or_init(|| save_overdue);
    }
}

/// A plugin's data version and its `terrane.migrate` function. Every VM has one as app data.
pub(crate) struct Migration {
    pub(crate) version: u32,
    pub(crate) function: Option<Function>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Build {
    /// The load itself.
    First,
    /// Prints nothing again, and has twice the budget: what loaded once should load everywhere.
    Copy,
}

pub(crate) struct Vm {
    pub(crate) lua: Lua,
    pub(crate) objects: Objects,
    blueprint: Arc<Blueprint>,
    cpu_time: CpuCounter,
    /// Each call clones this `Rc`, whose count no other thread touches.
    save_overdue: Option<Rc<SaveOverdue>>,
    functions: Vec<Function>,
    /// Luau's own `xpcall`, and a handler for it that tells the meter where an error was.
    protector: (Function, Function),
    shortcut: Shortcut,
    watched: Option<Rc<[Watched]>>,
    /// Above this, garbage is collected when a callback ends.
    tidy_bytes: Cell<usize>,
    is_spoiled: Cell<bool>,
}

impl Vm {
    /// Runs the plugin's top-level code in a new VM, and freezes what it leaves.
    pub(crate) fn build(
        blueprint: &Arc<Blueprint>,
        build: Build,
    ) -> Result<(Self, Registrations), ScriptError> {
        Self::try_build(blueprint, build)
            .map_err(|error| ScriptError::from_lua(&error, &blueprint.code.main))
    }

    fn try_build(blueprint: &Arc<Blueprint>, build: Build) -> mlua::Result<(Self, Registrations)> {
        let Blueprint { code, limits, seed, printer, .. } = &**blueprint;
        let lua = Lua::new();
        let xpcall = lua.globals().raw_get("xpcall")?;
        let objects = api::install(&lua)?;
        let is_quiet = Rc::new(Cell::new(build == Build::Copy));
        let library = library::install(&lua, &code.main, printer.clone(), is_quiet.clone())?;
        let seed_random: Function =
            library.raw_get::<mlua::Table>("math")?.raw_get("randomseed")?;
        let (registry, terrane) = Registry::install(&lua, code.clone())?;
        let modules = Modules::new(&lua, code.clone(), &library, terrane)?;
        let error_handler = raw::install_meter(&lua)?;
        let mut vm = Self {
            shortcut: Shortcut::new(&lua, &error_handler, &objects.ctx, &objects.event)?,
            protector: (xpcall, error_handler),
            lua,
            objects,
            blueprint: blueprint.clone(),
            cpu_time: blueprint.cpu_time.new_counter(),
            save_overdue: blueprint.save_overdue.get().cloned().map(Rc::new),
            functions: Vec::new(),
            watched: None,
            tidy_bytes: Cell::new(limits.memory_bytes / 4),
            is_spoiled: Cell::new(false),
        };

        seed_random.call::<()>(*seed)?;
        vm.lua.set_memory_limit(limits.memory_bytes)?;
        let budget = limits.budget * if build == Build::First { 1 } else { 2 };
        let top_level = || vm.protect(&modules.chunk(&vm.lua, &code.main)?, ());
        vm.metered(budget, &code.main, top_level).map_err(mlua::Error::runtime)?;
        seed_random.call::<()>(fastrand::i32(..))?;
        is_quiet.set(false);

        let (registrations, functions) = registry.finish()?;
        let watched = freeze::freeze(&vm.lua, code, &functions, modules.finish(), &library)?;
        let migrate = registrations.callbacks.iter().position(|it| it.role == Role::Migrate);
        let function = migrate.map(|index| functions[index].clone());
        vm.lua.set_app_data(Migration { version: registrations.data_version, function });
        vm.watched = (!watched.is_empty()).then(|| watched.into());
        vm.shortcut.learn(&functions)?;
        vm.functions = functions;
        Ok((vm, registrations))
    }

    /// Calls callback `index`, which was registered at `place`, and returns its first result.
    /// Making its arguments is part of the call, because that may run the plugin's `migrate`.
    pub(crate) fn call<A: IntoLuaMulti>(
        &self,
        index: usize,
        place: &str,
        arguments: impl FnOnce() -> mlua::Result<A>,
    ) -> Result<Value, ScriptError> {
        let call = || self.protect(&self.functions[index], arguments()?);
        self.metered(self.blueprint.limits.budget, place, call)
    }

    /// The same for an event's handler, whose arguments are always `ctx` and `event`. No other callback
    /// may be running on this thread.
    pub(crate) fn handle(&self, index: usize, place: &str) -> Result<Value, ScriptError> {
        self.metered(self.blueprint.limits.budget, place, || self.shortcut.call(index, true))
    }

    /// The same for a task that has no arguments but `ctx`.
    pub(crate) fn run_bare_task(&self, index: usize, place: &str) -> Result<Value, ScriptError> {
        self.metered(self.blueprint.limits.budget, place, || self.shortcut.call(index, false))
    }

    /// Whether a failure may have left something behind, so that the VM must not be used again.
    pub(crate) fn is_spoiled(&self) -> bool {
        self.is_spoiled.get()
    }

    fn protect(&self, body: &Function, args: impl IntoLuaMulti) -> mlua::Result<(bool, Value)> {
        let (xpcall, handler) = &self.protector;
        xpcall.call((body, handler, args))
    }

    fn metered(
        &self,
        budget: Duration,
        place: &str,
        body: impl FnOnce() -> mlua::Result<(bool, Value)>,
    ) -> Result<Value, ScriptError> {
        let contained = || catch_unwind(AssertUnwindSafe(body));
        let (outcome, meter, spent) =
            Meter::run(budget, place, self.save_overdue.clone(), self.watched.clone(), contained);
        self.cpu_time.add(spent);
        let place = meter.failed_at.first().map_or(place, String::as_str);
        let error = match (meter.stopped, outcome) {
            (None, Ok(Ok((true, result)))) => {
                self.tidy();
                return Ok(result);
            }
            (Some(stopped), _) => stopped,
            (None, Ok(Ok((false, problem)))) => explain(&problem, place),
            (None, Ok(Err(error))) => ScriptError::from_lua(&error, place),
            (None, Err(panic)) => {
                self.is_spoiled.set(true);
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
                ScriptError::at(place, &format!("a bug in Terrane, not in the plugin: {text}"))
            }
        };
        // A watched variable may have changed, and a full heap is quicker dropped than collected.
        if self.watched.is_some() || self.lua.used_memory() > self.tidy_bytes.get() {
            self.is_spoiled.set(true);
        }
        Err(error.called_from(meter.failed_at.get(1..).unwrap_or_default()))
    }

    /// Luau's collector knows nothing of the limit, and does not run when an allocation fails. So a
    /// callback would fail for an earlier one's garbage, were most of the room not kept free.
    fn tidy(&self) {
        if self.lua.used_memory() > self.tidy_bytes.get() {
            self.is_spoiled.set(self.lua.gc_collect().is_err());
            let used = self.lua.used_memory();
            self.tidy_bytes.set(used + self.blueprint.limits.memory_bytes.saturating_sub(used) / 4);
        }
    }
}

/// Words whatever a script raised, without running any more of its code.
fn explain(problem: &Value, place: &str) -> ScriptError {
    let text = match problem {
        Value::Error(error) => return ScriptError::from_lua(error, place),
        Value::String(text) if text == library::LUAU_OUT_OF_MEMORY => OUT_OF_MEMORY.to_owned(),
        Value::String(text) => library::start_of(text),
        other => match to_data(other) {
            Ok(data) if !data.is_null() => data.to_string(),
            _ => format!("an error was raised with a {} as its message", type_name(other)),
        },
    };
    ScriptError::at(place, &text)
}
