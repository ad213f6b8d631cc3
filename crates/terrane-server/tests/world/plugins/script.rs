//! A plugin made of closures.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use terrane_plugins::{CommandSpec, Fault, Handler, Invocation, Manifest, Plugin, Scope};
use terrane_server::Global;
use terrane_world::{Event, Stored};

pub type Done = Result<(), Fault>;
type OnEvent = dyn Fn(&mut Scope<'_>, &mut Event) -> Done + Send + Sync;
type OnTask = dyn Fn(&mut Scope<'_>, Value) -> Done + Send + Sync;

#[derive(Clone, Default)]
pub struct Script {
    manifest: Manifest,
    handlers: Vec<Arc<OnEvent>>,
    tasks: Vec<Arc<OnTask>>,
    commands: Vec<Arc<OnTask>>,
}

impl Script {
    pub fn named(name: &str) -> Self {
        let manifest = Manifest { name: name.into(), data_version: 1, ..Manifest::default() };
        Self { manifest, ..Self::default() }
    }

    pub fn handler(
        mut self,
        handler: Handler,
        run: impl Fn(&mut Scope<'_>, &mut Event) -> Done + Send + Sync + 'static,
    ) -> Self {
        self.manifest.handlers.push(handler);
        self.handlers.push(Arc::new(run));
        self
    }

    /// One that stands in for a failed task gets the error in place of its arguments.
    pub fn task(
        mut self,
        name: &str,
        run: impl Fn(&mut Scope<'_>, Value) -> Done + Send + Sync + 'static,
    ) -> Self {
        self.manifest.tasks.push(name.into());
        self.tasks.push(Arc::new(run));
        self
    }

    #[allow(dead_code, reason = "the crash tests share this file, and have no commands")]
    pub fn command(
        mut self,
        spec: CommandSpec,
        run: impl Fn(&mut Scope<'_>, Value) -> Done + Send + Sync + 'static,
    ) -> Self {
        self.manifest.commands.push(spec);
        self.commands.push(Arc::new(run));
        self
    }

    pub fn install(&self, global: &Global) -> Result<(), String> {
        global.plugins().install(global, self.manifest.clone(), Arc::new(self.clone()))
    }
}

impl Plugin for Script {
    fn handle(&self, handler: usize, scope: &mut Scope<'_>, event: &mut Event) -> Done {
        self.handlers[handler](scope, event)
    }

    fn run_task(
        &self,
        task: usize,
        scope: &mut Scope<'_>,
        args: &Stored,
        error: Option<&str>,
    ) -> Done {
        self.tasks[task](scope, error.map_or_else(|| args.data(), Value::from))
    }

    fn run_command(&self, command: usize, scope: &mut Scope<'_>, call: &mut Invocation) -> Done {
        self.commands[command](scope, call.args.clone().into())
    }

    fn cpu_time(&self) -> Duration {
        Duration::ZERO
    }
}
