//! What a language, or a program, implements to be a plugin.

use std::any::Any;
use std::time::Duration;

use serde_json::Value;
use terrane_world::{Event, Stored};

use crate::command::Invocation;
use crate::manifest::{Fault, Manifest};
use crate::refusal::Refusal;
use crate::scope::Scope;

/// One version of one plugin's code. A panic in it counts as a [`Fault`].
pub trait Plugin: Send + Sync {
    /// Runs the handler with this index in [`Manifest::handlers`].
    fn handle(&self, handler: usize, scope: &mut Scope<'_>, event: &mut Event)
    -> Result<(), Fault>;

    /// Runs the task with this index in [`Manifest::tasks`]. One that stands in for a task that has
    /// failed gets its `error`.
    fn run_task(
        &self,
        task: usize,
        scope: &mut Scope<'_>,
        args: &Stored,
        error: Option<&str>,
    ) -> Result<(), Fault>;

    /// Runs the command with this index in [`Manifest::commands`].
    fn run_command(
        &self,
        command: usize,
        scope: &mut Scope<'_>,
        call: &mut Invocation,
    ) -> Result<(), Fault>;

    /// Runs the service with this index in [`Manifest::services`]. The inner error is an answer and no
    /// failure: the world is not as the call needs it.
    fn serve(
        &self,
        service: usize,
        _: &mut Scope<'_>,
        _args: &Value,
    ) -> Result<Result<Value, Refusal>, Fault> {
        Err(format!("there is no service {service}").into())
    }

    /// The CPU time of this version's callbacks so far.
    fn cpu_time(&self) -> Duration;
}

/// A plugin that is compiled into the program, so its code never changes.
pub trait BuiltIn: Plugin + Any {
    /// What it has registered.
    fn manifest(&self) -> &Manifest;
}
