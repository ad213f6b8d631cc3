//! One version of one plugin, and running one of its callbacks.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use terrane_regions::{Crash, activity};

use super::state::Plugins;
use crate::code::Plugin;
use crate::health::{Consequence, Health};
use crate::labels::CallbackLabels;
use crate::manifest::{Callback, Fault, Manifest};
use crate::request::{Asked, Request};
use crate::scope::Scope;
use crate::task::Origin;

pub(crate) struct Version {
    /// No other version of any plugin has the same.
    pub(crate) number: u64,
    pub(crate) manifest: Manifest,
    pub(crate) code: Arc<dyn Plugin>,
    pub(crate) health: Arc<Health>,
    pub(crate) labels: CallbackLabels,
}

impl Version {
    /// As [`call`](Self::call), but a callback that is paused fails without running.
    pub(crate) fn call_unless_paused<'s>(
        &'s self,
        callback: Callback,
        scope: &mut Scope<'s>,
        run: impl FnOnce(&mut Scope<'s>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if self.health.is_paused(callback, scope.origin) {
            return Err("it keeps running out of time or memory, so it rests for a minute".into());
        }
        self.call(callback, scope, run)
    }

    /// Runs one callback of this plugin, and notes how that went.
    #[inline]
    pub(crate) fn call<'s>(
        &'s self,
        callback: Callback,
        scope: &mut Scope<'s>,
        run: impl FnOnce(&mut Scope<'s>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        scope.begin_callback(&self.manifest);
        let result = catch_unwind(AssertUnwindSafe(|| {
            let _running = activity::label(self.labels.of(callback));
            run(scope)
        }));
        let mut result = result.unwrap_or_else(|panic| {
            Err(format!("panicked: {}", Crash::from_panic(&*panic).message).into())
        });
        scope.end_callback(result.as_ref().err());
        match &mut result {
            Ok(()) => self.health.note_success(),
            Err(fault) => self.blame(scope.plugins(), callback, scope.origin, fault),
        }
        result
    }

    #[cold]
    fn blame(&self, plugins: &Plugins, callback: Callback, origin: Origin, fault: &mut Fault) {
        let name = &self.manifest.name;
        match self.health.note_failure(name, callback, origin, fault) {
            Consequence::None => {}
            Consequence::PausedForCaller => {
                let player = if let Origin::Player(id) = origin {
                    plugins.shard.player_by_id(id)
                } else {
                    None
                };
                let caller = player.map_or_else(|| "its caller".into(), |it| it.name.clone());
                tracing::warn!(
                    "[{name}] A callback keeps running out of time or memory, so for a minute it does not run for {caller}"
                );
            }
            Consequence::SwitchOff => {
                let request = Request::SwitchOff { plugin: name.clone(), version: self.number };
                plugins.ask(Asked::OfGlobal(request));
            }
        }
    }
}
