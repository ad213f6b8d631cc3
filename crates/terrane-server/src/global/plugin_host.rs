//! What the global tick does for whoever loads plugins, and for their commands.
//!
//! A host loads plugins like this: open the server with
//! [`hold_tasks`](crate::ServerSettings::hold_tasks), call [`Plugins::install`] or
//! [`Plugins::note_broken`] for each, and then [`Global::release_tasks`].

use std::rc::Rc;

use futures::future::LocalBoxFuture;
use serde_json::Value;
use terrane_data::{Text, WorldId};
use terrane_plugins::{CommandPlace, CommandSpec, Invocation, Origin, Site};
use terrane_world::EntityRef;

use super::commands::Sender;
use super::context::Global;
use crate::game::{EntityMessage, PluginCommand};

/// How long closing waits for the teleports and commands that `stop` handlers have asked for.
const STOP_BEATS: u32 = 30;

/// Where the code of plugins comes from.
pub trait PluginSource {
    /// Reads a plugin again and installs it. The error says why the old code stays.
    fn reload(&self, global: Global, name: String) -> LocalBoxFuture<'static, Result<(), String>>;
}

impl Global {
    /// Sets where [`reload_plugin`](Self::reload_plugin) gets code from.
    pub fn set_plugin_source(&self, source: Rc<dyn PluginSource>) {
        self.0.plugin_source.replace(Some(source));
    }

    /// Reads a plugin again and installs it.
    pub async fn reload_plugin(&self, name: &str) -> Result<(), String> {
        let source = self.0.plugin_source.borrow().clone().ok_or("This server loads no scripts")?;
        source.reload(self.clone(), name.to_owned()).await
    }

    /// Runs the command of a plugin that has this very spec, and returns its replies. `executor` is the
    /// entity that it runs as. The error is for the log and operators, not for every player: it can
    /// name the plugin's files.
    pub async fn run_plugin_command(
        &self,
        plugin: &str,
        spec: &CommandSpec,
        sender: &Sender,
        executor: Option<&EntityRef>,
        world: WorldId,
        args: serde_json::Map<String, Value>,
    ) -> Result<Vec<Text>, String> {
        let call = Invocation {
            sender: executor.map(|it| it.info.clone()),
            world,
            args,
            replies: Vec::new(),
        };
        let replies = match executor {
            Some(executor) if spec.on == CommandPlace::Sender => {
                let command =
                    Box::new(PluginCommand { plugin: plugin.to_owned(), spec: spec.clone(), call });
                self.ask_entity(executor, |to| EntityMessage::RunCommand(command, to))
                    .await
                    .map_err(|error| error.to_string())?
            }
            _ => self.plugins().run_command(
                plugin,
                spec,
                Site::Global(self),
                origin_of_command(sender, executor),
                call,
            ),
        };
        replies.map_err(|fault| fault.message)
    }

    /// No task starts after this, and no plugin starts or stops.
    pub(super) async fn stop_plugins(&self) {
        self.plugins().hold_tasks(true);
        self.plugins().stop(self);
        for _ in 0..STOP_BEATS {
            if !self.plugins().has_requests() {
                return;
            }
            self.sleep(1).await;
        }
        tracing::warn!(
            "The server stops with teleports, damage or commands of plugins still waiting"
        );
    }
}

fn origin_of_command(sender: &Sender, executor: Option<&EntityRef>) -> Origin {
    match (sender, executor) {
        (_, Some(executor)) if executor.info.player.is_some() => Origin::Player(executor.info.uuid),
        (Sender::Console(_) | Sender::Remote(_), None) => Origin::Plugin,
        // A plugin's command line can hold what a player has typed.
        _ => Origin::World,
    }
}
