//! A plugin in Rust, as the server runs it.

use std::panic::Location;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use serde_json::Value;
use terrane_plugins::{BuiltIn, Fault, Invocation, Manifest, Refusal, Scope};
use terrane_world::{Event, Stored};

use super::{Call, Context, Migration, Result};

/// Each list of callbacks matches the manifest's list of the same name.
#[derive(Default)]
pub(super) struct Native {
    pub(super) manifest: Manifest,
    pub(super) config: Option<super::config::Config>,
    pub(super) handlers: Vec<Callback<HandlerFn>>,
    pub(super) tasks: Vec<Callback<TaskFn>>,
    pub(super) commands: Vec<Callback<CommandFn>>,
    pub(super) services: Vec<Callback<ServiceFn>>,
    pub(super) migrate: Option<Box<MigrateFn>>,
    pub(super) busy_nanoseconds: AtomicU64,
}

type Callback<F> = (&'static Location<'static>, Box<F>);
pub(super) type HandlerFn = dyn Fn(&Context<'_>, &mut Event) -> Result + Send + Sync;
type TaskFn = dyn Fn(&Context<'_>, &Stored) -> Result + Send + Sync;
type CommandFn = dyn Fn(&Context<'_>, &Call, Value) -> Result + Send + Sync;
type ServiceFn = dyn Fn(&Context<'_>, &Value) -> Result<Value> + Send + Sync;
type MigrateFn = dyn Fn(&mut Migration<'_>) -> Result + Send + Sync;

impl Native {
    fn run<F: ?Sized, T>(
        &self,
        (place, callback): &Callback<F>,
        scope: &mut Scope<'_>,
        failure: Option<&str>,
        call: impl FnOnce(&F, &Context<'_>) -> Result<T>,
    ) -> Result<T, Fault> {
        let started = Instant::now();
        let outcome = Context::lend(scope, Some(self), failure, |ctx| call(callback, ctx));
        self.busy_nanoseconds.fetch_add(started.elapsed().as_nanos() as u64, Ordering::Relaxed);
        outcome.map_err(|error| placed(place, &error.to_string()).into())
    }
}

impl terrane_plugins::Plugin for Native {
    fn handle(
        &self,
        handler: usize,
        scope: &mut Scope<'_>,
        event: &mut Event,
    ) -> Result<(), Fault> {
        self.run(&self.handlers[handler], scope, None, |run, ctx| run(ctx, event))
    }

    fn run_task(
        &self,
        task: usize,
        scope: &mut Scope<'_>,
        args: &Stored,
        error: Option<&str>,
    ) -> Result<(), Fault> {
        self.run(&self.tasks[task], scope, error, |run, ctx| run(ctx, args))
    }

    fn run_command(
        &self,
        command: usize,
        scope: &mut Scope<'_>,
        invocation: &mut Invocation,
    ) -> Result<(), Fault> {
        let (call, args) = Call::of(scope.shard(), invocation, &self.manifest.commands[command]);
        let outcome =
            self.run(&self.commands[command], scope, None, |run, ctx| run(ctx, &call, args));
        invocation.replies = call.into_replies();
        outcome
    }

    fn serve(
        &self,
        service: usize,
        scope: &mut Scope<'_>,
        args: &Value,
    ) -> Result<Result<Value, Refusal>, Fault> {
        self.run(&self.services[service], scope, None, |run, ctx| match run(ctx, args) {
            Ok(answer) => Ok(Ok(answer)),
            Err(error) => error.as_unmet().map(Err).ok_or(error),
        })
    }

    /// Wall time, since a thread's CPU clock is a system call.
    fn cpu_time(&self) -> Duration {
        Duration::from_nanos(self.busy_nanoseconds.load(Ordering::Relaxed))
    }
}

impl BuiltIn for Native {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }
}

/// As `FILE:LINE: text`, on one line.
pub(super) fn placed(place: &Location<'_>, text: &str) -> String {
    format!("{}:{}: {}", place.file(), place.line(), text.replace(char::is_control, " "))
}
