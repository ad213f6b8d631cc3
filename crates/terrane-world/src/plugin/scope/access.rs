//! Asking all plugins whether a player may open a container, for a plugin that acts on their behalf.

use serde_json::Value;
use terrane_data::BlockPos;

use super::{RefusalKind, Result, Scope};
use crate::EntityContext;
use crate::entity::Entity;
use crate::plugin::conduct::Callback;
use crate::plugin::{Asking, EventKind, Stored, Target};

impl Scope<'_, '_> {
    /// Soon after this callback, asks the plugins whether the player may open the container at `at`.
    /// In that same step `task` runs on the player, with `args`, and with an error if the answer is no.
    /// The request is not saved.
    pub fn check_access(
        &self,
        player: Target,
        at: BlockPos,
        task: &str,
        args: &Value,
    ) -> Result<()> {
        if !matches!(player, Target::Player(_)) {
            return Err(RefusalKind::Invalid.because("that is not a player"));
        }
        let (plugin, task) = (self.plugin().clone(), self.task_name(task)?);
        let args = Stored::new(self.data_version_for(&task), args)?;
        self.for_entity(player, "check the access of", async move |global, player| {
            let step = global.with_entity(&player, move |it| {
                let refusal = refusal(it, at);
                it.with_scope(|generation, scope| {
                    let Some((version, index)) = generation.find_task(&task) else {
                        let warning =
                            format!("The task {task} is dropped: no running plugin has it");
                        return scope.game().warn_plugin(&plugin, &warning);
                    };
                    // A failure is logged and counted like that of any callback.
                    let _ = version.call_unless_paused(Callback::Task(index), scope, |scope| {
                        version.code.run_task(index, scope, &args, refusal)
                    });
                });
            });
            step.await
        })
    }
}

/// Why the player may not open the container at `at`, if that is so.
fn refusal(context: &mut EntityContext<'_, '_>, at: BlockPos) -> Option<&'static str> {
    let EntityContext { region, entity: Entity::Player(player), .. } = context else {
        return Some("that is not a player");
    };
    player.greet(region);
    let parts = region.container_parts(at);
    if parts.is_empty() {
        return Some("there is no such container in the player's region");
    }
    for kind in [EventKind::BlockUse, EventKind::ContainerOpen] {
        for &part in &parts {
            let state = region.block(part).unwrap_or_default();
            if !player.is_allowed(region, kind, part, state, Asking::Indirectly) {
                return Some("a plugin keeps the player out of it");
            }
        }
    }
    None
}
