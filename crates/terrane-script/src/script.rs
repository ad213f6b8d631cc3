//! A compiled plugin, as the server sees it.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use mlua::IntoLuaMulti;
use serde_json::Value as Json;
use terrane_plugins::{
    CommandSpec, Fault, Handler, Invocation, Manifest, Plugin, Refusal, RefusalKind, Scope,
    ScopeKind,
};
use terrane_server::Global;
use terrane_world::{Event, EventKind, Stored};

use crate::data::{from_data, to_data};
use crate::error::ScriptError;
use crate::program::Program;
use crate::sandbox::{Callback, Links, Role, Vm, meter_as_async};
use crate::sources::{Listing, Sources};
use crate::{Limits, api, current};

/// One version of a Luau plugin, whose top-level code has run without error.
pub struct Script {
    program: Program,
    manifest: Manifest,
    /// For each entry in the manifest's list of the same name, its callback.
    handlers: Vec<usize>,
    tasks: Vec<usize>,
    commands: Vec<usize>,
    services: Vec<usize>,
}

impl Script {
    /// Reads, compiles and checks the plugin `name` in the plugins folder. It needs no server, and
    /// is not for tick threads.
    pub fn load(folder: &Path, name: &str, limits: Limits) -> Result<Self, ScriptError> {
        Self::compile(&Listing::of(folder, name)?.read()?, limits)
    }

    /// What it has registered.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Runs its `start` handlers and puts it in force. If they fail, the old code stays.
    pub fn install(self, global: &Global) -> Result<(), String> {
        self.program.give_way_to(global.game().saves.overdue());
        global.plugins().install(global, self.manifest.clone(), Arc::new(self))
    }

    /// Its settings, as the operator's file has left them.
    pub(crate) fn config(&self) -> &serde_json::Map<String, Json> {
        &self.program.registrations.config
    }

    pub(crate) fn compile(sources: &Sources, limits: Limits) -> Result<Self, ScriptError> {
        let program = Program::compile(sources, limits)?;
        let (name, data_version) =
            (sources.name.as_str().into(), program.registrations.data_version);
        let Links { version, needs, events, uses } = program.registrations.links.clone();
        let mut manifest =
            Manifest { name, data_version, version, needs, events, uses, ..Manifest::default() };
        let mut services = Vec::new();
        let (mut handlers, mut tasks, mut commands) = (Vec::new(), Vec::new(), Vec::new());
        for (index, Callback { place, role }) in program.registrations.callbacks.iter().enumerate()
        {
            let refuse = |why: String| ScriptError::at(place, &why);
            match *role {
                Role::Handler { ref event, priority, fails_closed, sees_cancelled } => {
                    let kind = event_kind(event, fails_closed).map_err(refuse)?;
                    if kind == EventKind::Custom {
                        manifest.custom_handlers.insert(handlers.len(), event.as_str().into());
                    }
                    manifest.handlers.push(Handler {
                        kind,
                        priority,
                        fails_closed,
                        sees_cancelled,
                    });
                    handlers.push(index);
                }
                Role::Task { ref name } => {
                    manifest.tasks.push(name.clone());
                    tasks.push(index);
                }
                Role::Command { ref name, ref options } => {
                    manifest.commands.push(CommandSpec::parse(name, options).map_err(refuse)?);
                    commands.push(index);
                }
                Role::Service { ref name } => {
                    manifest.services.push(name.clone());
                    services.push(index);
                }
                Role::Migrate => {}
            }
        }
        Ok(Self { program, manifest, handlers, tasks, commands, services })
    }

    fn call<A: IntoLuaMulti>(
        &self,
        vm: &Vm,
        callback: usize,
        arguments: impl FnOnce() -> mlua::Result<A>,
    ) -> Result<(), Fault> {
        let place = &self.program.registrations.callbacks[callback].place;
        vm.call(callback, place, arguments).map(drop).map_err(fault)
    }
}

impl Plugin for Script {
    fn handle(
        &self,
        handler: usize,
        scope: &mut Scope<'_>,
        event: &mut Event,
    ) -> Result<(), Fault> {
        let vm = self.program.vm().map_err(fault)?;
        let callback = self.handlers[handler];
        if scope.is_called() {
            let kind = scope.kind();
            let arguments = || {
                note_place(kind);
                Ok((&vm.objects.ctx, &vm.objects.event))
            };
            return current::lend(scope, Some(event), None, || self.call(&vm, callback, arguments));
        }
        let place = &self.program.registrations.callbacks[callback].place;
        current::lend(scope, Some(event), None, || {
            vm.handle(callback, place).map(drop).map_err(fault)
        })
    }

    fn run_task(
        &self,
        task: usize,
        scope: &mut Scope<'_>,
        args: &Stored,
        error: Option<&str>,
    ) -> Result<(), Fault> {
        let vm = self.program.vm().map_err(fault)?;
        let is_bare =
            args.is_null() && args.version == self.manifest.data_version && error.is_none();
        if is_bare && scope.kind() != ScopeKind::Async {
            let callback = self.tasks[task];
            let place = &self.program.registrations.callbacks[callback].place;
            return current::lend(scope, None, None, || {
                vm.run_bare_task(callback, place).map(drop).map_err(fault)
            });
        }
        let name = &self.manifest.tasks[task];
        let kind = scope.kind();
        let arguments = || {
            note_place(kind);
            Ok((&vm.objects.ctx, api::upgraded(&vm.lua, args, "task", name)?, error))
        };
        current::lend(scope, None, None, || self.call(&vm, self.tasks[task], arguments))
    }

    fn run_command(
        &self,
        command: usize,
        scope: &mut Scope<'_>,
        call: &mut Invocation,
    ) -> Result<(), Fault> {
        let vm = self.program.vm().map_err(fault)?;
        let arguments = || Ok((&vm.objects.ctx, &vm.objects.call));
        current::lend(scope, None, Some(call), || self.call(&vm, self.commands[command], arguments))
    }

    fn serve(
        &self,
        service: usize,
        scope: &mut Scope<'_>,
        args: &Json,
    ) -> Result<Result<Json, Refusal>, Fault> {
        let vm = self.program.vm().map_err(fault)?;
        let callback = self.services[service];
        let place = &self.program.registrations.callbacks[callback].place;
        let kind = scope.kind();
        let arguments = || {
            note_place(kind);
            Ok((&vm.objects.ctx, from_data(&vm.lua, args)?))
        };
        let answer = current::lend(scope, None, None, || vm.call(callback, place, arguments));
        match (answer, scope.transaction_failure()) {
            (Err(error), Some(why)) if why.kind != RefusalKind::Invalid && !error.is_overrun() => {
                Ok(Err(why.clone()))
            }
            (Err(error), _) => Err(fault(error)),
            (Ok(answer), _) => to_data(&answer)
                .map(Ok)
                .map_err(|error| fault(ScriptError::from_lua(&error, place))),
        }
    }

    fn cpu_time(&self) -> Duration {
        self.program.cpu_time()
    }
}

fn event_kind(name: &str, fails_closed: bool) -> Result<EventKind, String> {
    match EventKind::from_name(name) {
        Some(kind) if fails_closed && !kind.is_cancellable() => {
            Err(format!("`{name}` cannot be cancelled, so it cannot have `fail = \"cancel\"`"))
        }
        Some(kind) => Ok(kind),
        None if name.contains(':') => Ok(EventKind::Custom),
        None => {
            let known = EventKind::ALL.map(|(_, name)| name).join(", ");
            Err(format!(
                "unknown event `{name}`; the events are {known}, and those of plugins as PLUGIN:EVENT"
            ))
        }
    }
}

/// Call as a callback begins, to tell its meter where it runs.
fn note_place(kind: ScopeKind) {
    if kind == ScopeKind::Async {
        meter_as_async();
    }
}

fn fault(error: ScriptError) -> Fault {
    Fault { message: error.to_string(), is_overrun: error.is_overrun() }
}
