//! What the owner of an entity can be sent. The messages follow the entity wherever it goes.

use terrane_data::{Rotation, Text, WorldId};
use terrane_plugins::{AccessCheck, CommandSpec, Fault, Invocation, Origin, Run, Target};
use terrane_regions::{CellPos, Inbox, JobId};
use terrane_rules::Cause;
use terrane_rules::operations::EntityOperation;
use terrane_rules::players::revive;
use terrane_world::{
    Detail, EntityMut, Event, EventKind, Location, Notice, SpawnPoint, note_work_at,
};

use super::cell_messages::{Answer, answer};
use super::entity_context::EntityContext;
use super::region_step::RegionStep;
use crate::error::TaskError;

pub(crate) enum EntityMessage {
    /// It only shows that the entity is in a cell.
    Ping(Answer<()>),
    Operate(EntityOperation, Cause, Answer<usize>),
    /// The answer is what the handlers have left of the event, if there are any.
    Raise(EventKind, Detail, Answer<Option<Event>>),
    /// The answer is false, and nothing has changed, if the cell there cannot take the entity now.
    Move(Move, Answer<bool>),
    /// The answer is `None` unless the entity is a player who is dead.
    ReadSpawnPoint(Answer<Option<Option<SpawnPoint>>>),
    /// The answer is false if the entity is a player who has quit.
    RunTask(JobId, Answer<bool>),
    RunCommand(Box<PluginCommand>, Answer<Result<Vec<Text>, Fault>>),
    CheckAccess(AccessCheck, Answer<()>),
    /// Code of this process, which no other machine and no save ever gets.
    Call(Box<dyn FnOnce(&mut EntityContext<'_, '_>) + Send>),
}

#[derive(Clone, Copy)]
pub(crate) struct Move {
    pub(crate) to: Location,
    pub(crate) rotation: Option<Rotation>,
    pub(crate) reason: MoveReason,
}

#[derive(Clone, Copy)]
pub(crate) enum MoveReason {
    Teleport,
    /// The player comes back to life in the same step.
    Respawn {
        has_lost_spawn_point: bool,
    },
    /// The entity moves only if it is still in this world, which has been removed.
    Leaving(WorldId),
}

pub(crate) struct PluginCommand {
    pub(crate) plugin: String,
    pub(crate) spec: CommandSpec,
    pub(crate) call: Invocation,
}

/// Handles the messages that wait for the entities of a cell, one entity a step.
pub(super) fn read_mail(step: &mut RegionStep<'_, '_>, cell: CellPos) {
    for place in step.loaded(cell).entities_with_mail() {
        step.step_entity(place, |context| {
            // Later messages have knocked again.
            for _ in 0..context.inbox().map_or(0, Inbox::waiting) {
                let Some(mail) = context.inbox().and_then(Inbox::pop) else { break };
                mail.downcast::<EntityMessage>()
                    .expect("entities get no other mail")
                    .handle(context);
            }
            if let EntityContext {
                region,
                entity: EntityMut::Player(player),
                connection: Some(connection),
                ..
            } = context
            {
                terrane_rules::menus::close_menu_out_of_reach(region, player);
                connection.viewer.end_step(region, player);
                connection.viewer.send_now(player);
            }
        });
        step.context.safepoint();
    }
}

impl EntityMessage {
    fn handle(self, context: &mut EntityContext<'_, '_>) {
        match self {
            Self::Ping(to) => answer(to, || Ok(())),
            Self::Operate(operation, cause, to) => {
                answer(to, || Ok(context.operate(operation, cause)?))
            }
            Self::Raise(kind, detail, to) => answer(to, || Ok(context.raise(kind, || detail))),
            Self::Move(wanted, to) => answer(to, || Ok(wanted.make(context))),
            Self::ReadSpawnPoint(to) => answer(to, || match &context.entity {
                EntityMut::Player(player) if player.is_dead() => Ok(Some(player.state.spawn_point)),
                _ => Ok(None),
            }),
            Self::RunTask(id, to) => answer(to, || Ok(run_task(context, id))),
            Self::RunCommand(command, to) => answer(to, || Ok(command.run(context))),
            Self::CheckAccess(check, to) => answer(to, || {
                let plugins = &context.game().plugins;
                let EntityMut::Player(player) = &mut context.entity else {
                    return Err(TaskError::Gone);
                };
                plugins.check_access(&mut context.region, player, check);
                Ok(())
            }),
            Self::Call(call) => call(context),
        }
    }
}

impl Move {
    fn make(self, context: &mut EntityContext<'_, '_>) -> bool {
        if matches!(self.reason, MoveReason::Leaving(world) if world != context.region.world.id) {
            return true;
        }
        if context.teleport(self.to, self.rotation).is_err() {
            return false;
        }
        if let (MoveReason::Respawn { has_lost_spawn_point }, EntityMut::Player(player)) =
            (self.reason, &mut context.entity)
        {
            revive(player);
            if has_lost_spawn_point {
                player.state.edit().spawn_point = None;
                player.notify(Notice::Chat(Text::translate("block.minecraft.spawn.not_valid", [])));
            }
        }
        true
    }
}

impl PluginCommand {
    fn run(self, context: &mut EntityContext<'_, '_>) -> Result<Vec<Text>, Fault> {
        if context.has_quit() {
            return Err("The sender has left".into());
        }
        let origin = Origin::of(Target::of(&context.entity));
        let call = Invocation { sender: Some(context.info()), ..self.call };
        context.game().plugins.run_command(&self.plugin, &self.spec, context.site(), origin, call)
    }
}

fn run_task(context: &mut EntityContext<'_, '_>, id: JobId) -> bool {
    if context.has_quit() {
        return false;
    }
    let game = context.game();
    match &mut context.entity {
        EntityMut::Player(player) => note_work_at(player.location().block()),
        // Its world is gone, and running the task would keep its cell from unloading.
        EntityMut::Other(_) if context.region.world.is_removed() => {
            game.plugins.give_up(id, Run::Gone);
            return true;
        }
        EntityMut::Other(mob) => {
            note_work_at(mob.location().block());
            mob.make_findable(&game.shard.directory);
        }
    }
    game.plugins.perform(id, context.site());
    true
}
