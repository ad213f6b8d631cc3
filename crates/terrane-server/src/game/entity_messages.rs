//! What the owner of an entity can be sent. The messages follow the entity wherever it goes.

use terrane_data::{Rotation, Text, Uuid, WorldId};
use terrane_plugins::{
    AccessCheck, CommandSpec, Fault, Invocation, Origin, Serving, Target, Task, Waiting,
};
use terrane_regions::{CellPos, Hold, Inbox, InboxId};
use terrane_rules::Cause;
use terrane_rules::operations::EntityOperation;
use terrane_rules::players::revive;
use terrane_rules::riding::{get_off, get_on};
use terrane_world::{Detail, EntityMut, Event, EventKind, Location, Notice, SpawnPoint};

use super::cell_messages::{Answer, answer, keep_panic_from_region};
use super::entity_context::EntityContext;
use super::plugin_requests::RequestQuota;
use super::region_step::RegionStep;
use super::tasks;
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
    /// The entity goes there if it still rides on this one, which has been teleported.
    Follow {
        vehicle: Uuid,
        to: Location,
    },
    TakeTasks(Hold<Task>),
    /// Plugins have requests about the entity.
    Serve(Serving<Waiting>),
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

/// What an entity's mail needs of its cell, which is out of reach during the entity's step.
struct CellShare {
    quota: Option<Box<RequestQuota>>,
    offered_tasks: Option<Hold<Task>>,
}

/// Handles the messages that wait for these entities of a cell, one entity a step.
pub(super) fn read_mail(step: &mut RegionStep<'_, '_>, cell: CellPos, inboxes: &[InboxId]) {
    for uuid in inboxes.iter().map(|&id| Uuid::from_u128(id)) {
        let Some(place) = step.loaded(cell).cell.find(uuid) else { continue };
        let quota = tasks::slot(step, cell).request_quota.take();
        let mut share = CellShare { quota, offered_tasks: None };
        let mut location = None;
        step.step_entity(place, |context| {
            // Later messages have knocked again.
            for _ in 0..context.inbox().map_or(0, Inbox::waiting) {
                let Some(mail) = context.inbox().and_then(Inbox::pop) else { break };
                let message = mail.downcast::<EntityMessage>().expect("entities get no other mail");
                message.handle(context, &mut share);
            }
            tell_client(context);
            if share.offered_tasks.is_some() && context.inbox().is_some() {
                location = Some(context.info().location());
            }
        });
        tasks::slot(step, cell).request_quota = share.quota;
        if let (Some(offered), Some(location)) = (share.offered_tasks, location) {
            tasks::take(step, location.cell(), offered.target());
        }
        step.context.safepoint();
    }
}

/// Sends a player what a step outside its own has done, without waiting for the beat.
pub(super) fn tell_client(context: &mut EntityContext<'_, '_>) {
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
}

impl EntityMessage {
    fn handle(self, context: &mut EntityContext<'_, '_>, cell: &mut CellShare) {
        match self {
            Self::Ping(to) => answer(to, || Ok(())),
            Self::Operate(operation, cause, to) => {
                answer_after(context, to, |it| Ok(it.operate(operation, cause)?))
            }
            Self::Raise(kind, detail, to) => {
                answer_after(context, to, |it| Ok(it.raise(kind, || detail)))
            }
            Self::Move(wanted, to) => answer_after(context, to, |it| Ok(wanted.make(it))),
            Self::ReadSpawnPoint(to) => answer(to, || match &context.entity {
                EntityMut::Player(player) if player.is_dead() => Ok(Some(player.state.spawn_point)),
                _ => Ok(None),
            }),
            Self::Follow { vehicle, to } => follow(context, vehicle, to),
            Self::TakeTasks(offered) => cell.offered_tasks = Some(offered),
            Self::Serve(line) => {
                keep_panic_from_region(|| cell.quota.get_or_insert_default().serve(context, line))
                    .unwrap_or_default()
            }
            Self::RunCommand(command, to) => answer_after(context, to, |it| Ok(command.run(it))),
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

/// Answers once other threads can see what `change` has made of a player. The asker may look before this step ends.
fn answer_after<R>(
    context: &mut EntityContext<'_, '_>,
    to: Answer<R>,
    change: impl FnOnce(&mut EntityContext<'_, '_>) -> Result<R, TaskError>,
) {
    answer(to, || {
        let outcome = change(context);
        if let EntityMut::Player(player) = &context.entity {
            player.publish();
        }
        outcome
    });
}

/// Takes a rider to where its vehicle has been teleported. A handler that keeps it from there makes it get off.
fn follow(context: &mut EntityContext<'_, '_>, vehicle: Uuid, to: Location) {
    if context.entity.vehicle() != Some(vehicle) {
        return;
    }
    get_off(context.entity.reborrow());
    let goal = match context.raise(EventKind::Teleport, || Detail::Move { to, cause: "vehicle" }) {
        Some(Event { is_cancelled: true, .. }) => return,
        Some(Event { detail: Detail::Move { to: changed, .. }, .. }) => changed,
        _ => to,
    };
    if context.teleport(goal, None).is_ok() && goal == to {
        get_on(context.entity.reborrow(), vehicle);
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
