//! The context itself, and what its thread owns.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use terrane_data::{BlockPos, BlockState, Uuid, WorldId};
use terrane_regions::AccessError;
use terrane_rules::Cause;
use terrane_rules::operations::set_block;
use terrane_scoreboard::Scoreboard;
use terrane_world::{
    Attached, BlockLocation, EntityMut, PlaceError, Region, Shard, Tracked, World, WorldError,
};

use super::Result;
use super::atomic::Transaction;
use super::scheduling::{HeldChanges, TaskChange};
use super::starting::StartEffects;
use crate::global_access::GlobalAccess;
use crate::host::{Generation, Plugins};
use crate::manifest::{Capability, Fault, Manifest};
use crate::refusal::{Advice, RefusalKind};
use crate::task::{Origin, Target, Task};

static NOBODY: LazyLock<Manifest> = LazyLock::new(Manifest::default);

/// A callback's context.
pub struct Scope<'s> {
    pub(super) plugins: &'s Plugins,
    /// The plugins that this callback can call. It is set before the callback runs.
    pub(crate) generation: Option<&'s Generation>,
    /// How many callbacks are waiting for this one to return.
    pub(super) depth: u8,
    /// The address on the stack from which the first of those has called.
    pub(super) first_call_at: usize,
    pub(super) place: Place<'s>,
    /// The player whose task this is, if that one is offline, with what plugins keep on them.
    pub(crate) offline: Option<(Uuid, &'s mut Tracked<Attached>)>,
    pub(super) plugin: &'s Manifest,
    pub(super) subject: Target,
    pub(crate) world: WorldId,
    pub(crate) origin: Origin,
    pub(super) hops: u8,
    /// The tick at which a region has claimed the task that this callback is.
    pub(crate) claimed_at: Option<u64>,
    pub(super) transaction: Option<Box<Transaction>>,
    /// This is `Some` for `start` handlers, whose effects count only if all of them succeed.
    pub(super) start: Option<Box<RefCell<StartEffects>>>,
}

pub(super) enum Place<'s> {
    Global(&'s dyn GlobalAccess),
    /// The entities are those that the step has in hand.
    Region(Region<'s>, [Option<EntityMut<'s>>; 2]),
    /// It holds what the task has scheduled, which takes effect when the task ends.
    Async(HeldChanges),
}

/// Which thread a callback runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Global,
    Region,
    Async,
}

impl<'s> Scope<'s> {
    /// The worlds, players and scoreboard, which all threads can read.
    pub fn shard(&self) -> &'s Shard {
        &self.plugins.shard
    }

    pub fn plugins(&self) -> &'s Plugins {
        self.plugins
    }

    /// The world that a position with no world is in: that of the callback's command, or else of its
    /// region, or else the first.
    pub fn world(&self) -> WorldId {
        self.world
    }

    /// The world of this name, or with `None` the context's own. Callbacks still run in a removed world
    /// until it is empty, so there its name holds unless a new world has taken it.
    pub fn world_named(&self, name: Option<&str>) -> Result<Arc<World>> {
        let shard = self.shard();
        match name {
            Some(name) => match shard.world_named(name) {
                Err(WorldError::Unknown(name)) if name == shard.world_name(self.world) => {
                    self.world_named(None)
                }
                found => Ok(found?),
            },
            None => Ok(shard
                .world_even_if_removed(self.world)
                .ok_or(WorldError::Unknown(shard.world_name(self.world)))?),
        }
    }

    /// The name of the plugin whose callback this is.
    pub fn plugin(&self) -> &'s Arc<str> {
        &self.plugin.name
    }

    /// Which thread this is.
    pub fn kind(&self) -> ScopeKind {
        match self.place {
            Place::Global(_) => ScopeKind::Global,
            Place::Region(..) => ScopeKind::Region,
            Place::Async(_) => ScopeKind::Async,
        }
    }

    /// What the callback is about: a task's target, a command's sender or an event's entity.
    pub fn subject(&self) -> Target {
        self.subject
    }

    /// Whether a task on `target` would run on this thread, as things are now.
    pub fn owns(&mut self, target: Target) -> bool {
        match target {
            Target::Global => self.kind() == ScopeKind::Global,
            Target::Async => self.kind() == ScopeKind::Async,
            Target::Block(at) => self.region_at(at).is_ok(),
            Target::Player(_) | Target::Mob(_) => self.with_entity(target, |_, _| ()).is_ok(),
        }
    }

    /// The global tick, for changing `what`, such as "teams".
    pub fn global(&self, what: &str) -> Result<&'s dyn GlobalAccess> {
        self.check_may_act()?;
        self.on_global_tick(what)
    }

    /// Call before the plugin does what it should have declared.
    pub fn use_capability(&self, capability: Capability) -> Result<()> {
        let name = capability.name();
        match &self.plugin.uses {
            Some(declared) if !declared.contains(&capability) => Err(RefusalKind::Invalid
                .because(format!("the plugin has not declared {name:?} among what it uses"))),
            Some(_) => Ok(()),
            None => {
                if let Some(entry) = self.plugins.generation.read().plugins.get(self.plugin()) {
                    entry.health.log.lock().undeclared.insert(capability);
                }
                Ok(())
            }
        }
    }

    /// The scoreboard, for a change that any tick thread may make and no transaction can hold.
    pub fn scoreboard(&self) -> Result<&'s Scoreboard> {
        self.check_may_act()?;
        Ok(&self.shard().scoreboard)
    }

    /// A block of this region. Above and below the world there is air.
    pub fn block(&mut self, at: BlockLocation) -> Result<BlockState> {
        match self.region_at(at)?.block(at.pos) {
            Err(PlaceError::OutOfWorld) => Ok(BlockState::AIR),
            result => Ok(result?),
        }
    }

    /// Sets a block of this region to exactly this state.
    pub fn set_block(&mut self, at: BlockLocation, state: BlockState) -> Result<()> {
        self.check_may_act()?;
        set_block(self.region_at(at)?, at.pos, state, Cause::Plugin)?;
        Ok(())
    }

    pub(crate) fn on_global(plugins: &'s Plugins, global: &'s dyn GlobalAccess) -> Self {
        Self::new(plugins, Place::Global(global), Target::Global, WorldId::OVERWORLD)
    }

    #[inline]
    pub(crate) fn in_region(plugins: &'s Plugins, region: Region<'s>) -> Self {
        let world = region.world.id;
        Self {
            origin: Origin::World,
            ..Self::new(plugins, Place::Region(region, [None, None]), Target::Global, world)
        }
    }

    /// From now on the directory finds these entities, since the plugin may keep their ids.
    #[inline]
    pub(crate) fn on_entity(
        plugins: &'s Plugins,
        region: Region<'s>,
        entity: EntityMut<'s>,
        other: Option<EntityMut<'s>>,
    ) -> Self {
        let subject = Target::of(&entity);
        let world = region.world.id;
        let mut held = [Some(entity), other];
        for entity in held.iter_mut().flatten() {
            if let EntityMut::Other(entity) = entity {
                entity.list_in(&plugins.shard.directory);
            }
        }
        Self {
            origin: Origin::of(subject),
            ..Self::new(plugins, Place::Region(region, held), subject, world)
        }
    }

    pub(crate) fn off_tick(plugins: &'s Plugins) -> Self {
        Self::new(plugins, Place::Async(HeldChanges::default()), Target::Async, WorldId::OVERWORLD)
    }

    #[inline]
    pub(crate) fn begin_callback(&mut self, plugin: &'s Manifest) {
        self.plugin = plugin;
    }

    /// A transaction that the callback has left open is undone. One that has failed may have changed
    /// half of what it meant to, so that is the end of its caller's transaction.
    #[inline]
    pub(crate) fn end_callback(&mut self, fault: Option<&Fault>) {
        if self.transaction.is_none() {
            return;
        }
        if let Some(fault) = fault {
            let why = format!("the plugin {} has failed: {}", self.plugin(), fault.message);
            self.fail_transaction(&RefusalKind::Invalid.because(why));
        }
        self.roll_back();
    }

    pub(crate) fn begin_task(&mut self, task: &Task) {
        self.subject = task.on;
        self.hops = task.hops;
        // What a player has stored can make a task on that player fail, whoever has scheduled it.
        self.origin = match (task.origin, task.on) {
            (Origin::Plugin | Origin::World | Origin::Caller(_), Target::Player(uuid)) => {
                Origin::Player(uuid)
            }
            (origin, _) => origin,
        };
    }

    pub(crate) fn into_changes(self) -> Vec<TaskChange> {
        if let Place::Async(changes) = self.place { changes.list } else { Vec::new() }
    }

    /// Call before an effect that cannot be undone.
    pub(super) fn check_may_act(&self) -> Result<()> {
        self.check_on_tick()?;
        if self.transaction.is_some() {
            let message = "inside a transaction only scores, items, data and tasks can change";
            return Err(RefusalKind::Invalid.because(message).advise(Advice::CallAfterTransaction));
        }
        Ok(())
    }

    pub(super) fn check_on_tick(&self) -> Result<()> {
        if let Place::Async(_) = self.place {
            return Err(RefusalKind::NotOwned
                .because("an async task changes nothing itself")
                .advise(Advice::ScheduleOnOwner));
        }
        Ok(())
    }

    pub(super) fn on_global_tick(&self, what: &str) -> Result<&'s dyn GlobalAccess> {
        let Place::Global(global) = self.place else {
            return Err(RefusalKind::NotOwned
                .because(format!("only the global tick can change {what}"))
                .advise(Advice::ScheduleOnGlobal));
        };
        Ok(global)
    }

    pub(super) fn region_at(&mut self, at: BlockLocation) -> Result<&mut Region<'s>> {
        let BlockPos { x, y, z } = at.pos;
        let refusal = |why: &str| {
            RefusalKind::NotOwned
                .because(format!("the block at {x}, {y}, {z} {why}"))
                .advise(Advice::ScheduleOnPosition)
        };
        let Place::Region(region, _) = &mut self.place else {
            return Err(refusal("belongs to a region, and this is none"));
        };
        match region.cell(at.chunk().cell()) {
            Ok(_) => Ok(region),
            Err(_) if at.world != region.world.id => Err(refusal("is in another world")),
            Err(AccessError::NotLoaded) => Err(refusal("is not loaded")),
            Err(AccessError::NotOwned) => Err(refusal("is outside this region")),
        }
    }

    /// Fails for a world that has been removed, into which nothing may go.
    pub(super) fn check_world(&self, world: WorldId) -> Result<()> {
        let shard = self.shard();
        shard.world(world).ok_or_else(|| WorldError::Unknown(shard.world_name(world)))?;
        Ok(())
    }

    #[inline]
    fn new(plugins: &'s Plugins, place: Place<'s>, subject: Target, world: WorldId) -> Self {
        Self {
            plugins,
            generation: None,
            depth: 0,
            first_call_at: 0,
            place,
            plugin: &NOBODY,
            subject,
            world,
            origin: Origin::Plugin,
            hops: 0,
            claimed_at: None,
            offline: None,
            transaction: None,
            start: None,
        }
    }
}
