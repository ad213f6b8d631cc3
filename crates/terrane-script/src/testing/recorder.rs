//! Installs the plugin under test with the others that it runs beside, and keeps every error that they raise.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures::future::LocalBoxFuture;
use parking_lot::Mutex;
use serde_json::Value;
use terrane_plugins::{
    Fault, Invocation, Manifest, Plugin, Refusal, Scope, check_no_circle, load_order,
};
use terrane_server::{Global, PluginSource};
use terrane_world::{Event, Stored};

use super::stage::{Outcome, say};
use crate::sources::{Listing, Sources, config_key, is_plugin};
use crate::{Limits, Script};

/// Further ones add nothing to a report.
const MAX_FAULTS: usize = 1000;

pub(super) type Faults = Arc<Mutex<Vec<String>>>;

/// The plugins' files as they were when the test started. The first is the one under test.
pub(super) struct Recorder {
    pub(super) plugins: Vec<Sources>,
    pub(super) faults: Faults,
}

struct Recorded {
    script: Script,
    faults: Faults,
}

/// `first`, the plugins of `folder` that are named in `beside`, and all there that any of those needs.
pub(super) fn gather(
    folder: &Path,
    first: Sources,
    beside: &[String],
    reads_config: bool,
) -> Outcome<Vec<Sources>> {
    let read = |name: &str| {
        let mut listing = Listing::of(folder, name).map_err(say)?;
        if !reads_config {
            listing.files.remove(&config_key(name));
        }
        listing.read().map_err(say)
    };
    let mut plugins = vec![first];
    let mut wanted = beside.to_vec();
    let mut examined = 0;
    loop {
        for name in std::mem::take(&mut wanted) {
            if plugins.iter().all(|known| known.name != name) {
                plugins.push(read(&name)?);
            }
        }
        let Some(next) = plugins.get(examined) else { return Ok(plugins) };
        examined += 1;
        // One that is not in the folder may be built in. If not, installing says so.
        let needs = compile(next)?.manifest().needs.clone();
        wanted.extend(
            needs.iter().map(|need| need.plugin.to_string()).filter(|name| is_plugin(folder, name)),
        );
    }
}

fn compile(sources: &Sources) -> Outcome<Script> {
    Script::compile(sources, Limits::default()).map_err(say)
}

impl Recorder {
    /// Returns the manifest of the plugin under test.
    pub(super) fn install_all(&self, global: &Global) -> Outcome<Manifest> {
        let scripts = self.plugins.iter().map(compile).collect::<Outcome<Vec<_>>>()?;
        let mut manifests = Vec::from_iter(scripts.iter().map(|script| script.manifest().clone()));
        for manifest in &manifests {
            check_no_circle(manifest, |name| manifests.iter().find(|it| *it.name == *name))?;
        }
        let mut scripts = Vec::from_iter(scripts.into_iter().map(Some));
        for index in load_order(&Vec::from_iter(&manifests)) {
            self.install(global, scripts[index].take().expect("each comes once"))?;
        }
        Ok(manifests.swap_remove(0))
    }

    pub(super) fn reload_now(&self, global: &Global, name: &str) -> Outcome<()> {
        let sources = self.plugins.iter().find(|it| it.name == name);
        let sources =
            sources.ok_or_else(|| format!("there is no {name}.luau or {name}/init.luau"))?;
        self.install(global, compile(sources)?)
    }

    fn install(&self, global: &Global, script: Script) -> Outcome<()> {
        let manifest = script.manifest().clone();
        global.plugins().install(
            global,
            manifest,
            Arc::new(Recorded { script, faults: self.faults.clone() }),
        )
    }
}

impl PluginSource for Recorder {
    fn reload(&self, global: Global, name: String) -> LocalBoxFuture<'static, Result<(), String>> {
        Box::pin(std::future::ready(self.reload_now(&global, &name)))
    }
}

impl Recorded {
    fn note<T>(&self, outcome: Result<T, Fault>) -> Result<T, Fault> {
        outcome.inspect_err(|fault| {
            let mut faults = self.faults.lock();
            if faults.len() < MAX_FAULTS {
                faults.push(fault.message.clone());
            }
        })
    }
}

impl Plugin for Recorded {
    fn handle(
        &self,
        handler: usize,
        scope: &mut Scope<'_>,
        event: &mut Event,
    ) -> Result<(), Fault> {
        self.note(self.script.handle(handler, scope, event))
    }

    fn run_task(
        &self,
        task: usize,
        scope: &mut Scope<'_>,
        args: &Stored,
        error: Option<&str>,
    ) -> Result<(), Fault> {
        self.note(self.script.run_task(task, scope, args, error))
    }

    fn run_command(
        &self,
        command: usize,
        scope: &mut Scope<'_>,
        call: &mut Invocation,
    ) -> Result<(), Fault> {
        self.note(self.script.run_command(command, scope, call))
    }

    fn serve(
        &self,
        service: usize,
        scope: &mut Scope<'_>,
        args: &Value,
    ) -> Result<Result<Value, Refusal>, Fault> {
        self.note(self.script.serve(service, scope, args))
    }

    fn cpu_time(&self) -> Duration {
        self.script.cpu_time()
    }
}
