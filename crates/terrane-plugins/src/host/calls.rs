//! The callbacks that are neither events nor due tasks: commands, checks of access, and a program's hooks.

use terrane_data::Text;
use terrane_regions::activity;
use terrane_rules::blocks::container_parts;
use terrane_rules::players::greet;
use terrane_rules::{Asking, is_allowed};
use terrane_world::{BlockLocation, EntityMut, EventKind, Player, Region};

use super::generation::Generation;
use super::state::Plugins;
use crate::code::BuiltIn;
use crate::command::{CommandSpec, Invocation};
use crate::global_access::GlobalAccess;
use crate::manifest::{Callback, Fault};
use crate::request::AccessCheck;
use crate::scope::{Scope, make_sendable};
use crate::task::Origin;

/// What the caller owns, and lends to a callback.
pub enum Site<'a> {
    Global(&'a dyn GlobalAccess),
    Region(Region<'a>),
    /// The entity is in hand, and is the callback's subject.
    Entity(Region<'a>, EntityMut<'a>),
}

impl Plugins {
    /// Runs the command of a plugin that has this very spec, and returns its replies. The error is for
    /// the log and operators, not for every player: it can name the plugin's files.
    pub fn run_command(
        &self,
        plugin: &str,
        spec: &CommandSpec,
        site: Site<'_>,
        origin: Origin,
        mut call: Invocation,
    ) -> Result<Vec<Text>, Fault> {
        self.with_scope(site, |generation, scope| {
            let changed = "The command has just changed; try again";
            let version = generation.running(plugin).ok_or(changed)?;
            let index =
                version.manifest.commands.iter().position(|known| known == spec).ok_or(changed)?;
            scope.origin = origin;
            scope.world = call.world;
            version.call_unless_paused(Callback::Command(index), scope, |scope| {
                version.code.run_command(index, scope, &mut call)
            })
        })?;
        for reply in &mut call.replies {
            make_sendable(reply);
        }
        Ok(call.replies)
    }

    /// Asks the plugins whether the player may open the container, and gives the check's task the answer.
    pub fn check_access(&self, region: &mut Region<'_>, player: &mut Player, check: AccessCheck) {
        let refusal = refusal(region, player, check.at);
        self.with_scope(
            Site::Entity(region.reborrow(), EntityMut::Player(player)),
            |generation, scope| {
                let Some((version, index)) = generation.find_task(&check.task) else {
                    return self.warn(
                        &check.plugin,
                        &format!("The task {} is dropped: no running plugin has it", check.task),
                    );
                };
                // A failure is logged and counted like that of any callback.
                let _ = version.call_unless_paused(Callback::Task(index), scope, |scope| {
                    version.code.run_task(index, scope, &check.args, refusal)
                });
            },
        );
    }

    /// Runs code that is no callback as the built-in plugin of this name. If there is none, `run` gets
    /// `None`, and must keep away from data, tasks and menus, which would belong to nobody.
    pub fn as_built_in<R>(
        &self,
        name: &str,
        mut site: Site<'_>,
        run: impl FnOnce(Option<&dyn BuiltIn>, &mut Scope<'_>) -> R,
    ) -> R {
        let generation = self.generation.read();
        let mut scope = site.scope(self);
        scope.generation = Some(&generation);
        let Some((plugin, label)) =
            self.built_in.iter().find(|(plugin, _)| *plugin.manifest().name == *name)
        else {
            return run(None, &mut scope);
        };
        let _running = activity::label(*label);
        scope.begin_callback(plugin.manifest());
        run(Some(&**plugin), &mut scope)
    }

    pub(crate) fn with_scope<R>(
        &self,
        mut site: Site<'_>,
        run: impl for<'s> FnOnce(&'s Generation, &mut Scope<'s>) -> R,
    ) -> R {
        let generation = self.generation.read();
        let mut scope = site.scope(self);
        scope.generation = Some(&generation);
        run(&generation, &mut scope)
    }
}

impl Site<'_> {
    fn scope<'s>(&'s mut self, plugins: &'s Plugins) -> Scope<'s> {
        match self {
            Self::Global(global) => Scope::on_global(plugins, *global),
            Self::Region(region) => Scope::in_region(plugins, region.reborrow()),
            Self::Entity(region, entity) => {
                if let EntityMut::Player(player) = entity {
                    greet(region, player);
                }
                Scope::on_entity(plugins, region.reborrow(), entity.reborrow(), None)
            }
        }
    }
}

/// Why the player may not open the container at `at`, if that is so.
fn refusal(
    region: &mut Region<'_>,
    player: &mut Player,
    at: BlockLocation,
) -> Option<&'static str> {
    greet(region, player);
    let parts = container_parts(region, at.pos);
    if at.world != region.world.id || parts.is_empty() {
        return Some("there is no such container in the player's region");
    }
    for kind in [EventKind::BlockUse, EventKind::ContainerOpen] {
        for &part in &parts {
            let state = region.block_or_air(part);
            if !is_allowed(region, player, kind, (part, state), Asking::Indirectly) {
                return Some("a plugin keeps the player out of it");
            }
        }
    }
    None
}
