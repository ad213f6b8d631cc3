//! A callback's context. It is the only way from a plugin to the world, and it refuses whatever the
//! thread that runs the callback does not own.
//!
//! Nothing that it does raises an event there and then, so callbacks never nest. What would, such as
//! a teleport, follows as a step of its own.

mod access;
mod atomic;
mod boss_bars;
mod checks;
mod entities;
mod items;
mod messages;
mod scheduling;
mod starting;
mod storage;

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use terrane_data::{BlockPos, BlockState, Uuid};
use terrane_regions::{AccessError, CellPos};
use terrane_scoreboard::Scoreboard;

use self::atomic::Transaction;
pub(super) use self::checks::make_sendable;
pub use self::entities::Body;
pub use self::items::{ChestMenu, ItemHolder};
use self::scheduling::{HeldChanges, TaskChange};
use self::starting::StartEffects;
pub use self::storage::DataOwner;
use super::{Held, Manifest, Origin, Target, Task};
use crate::{Game, Global, PlaceError, Region};

/// See the module's description.
pub struct Scope<'s, 'e> {
    game: &'s Game,
    place: Place<'s, 'e>,
    plugin: &'s Manifest,
    subject: Target,
    hops: u8,
    origin: Origin,
    transaction: Option<Box<Transaction>>,
    /// `Some` for `start` handlers, whose effects count only if all of them succeed.
    start: Option<Box<RefCell<StartEffects>>>,
    /// The cell of each mob of this region, once a call has named one that is not in the directory.
    mob_cells: Option<FxHashMap<Uuid, CellPos>>,
}

enum Place<'s, 'e> {
    Global(&'s Global),
    Region(Region<'s, 'e>, [Option<Held<'s>>; 2]),
    /// With what it has scheduled, which takes effect when it ends.
    Async(HeldChanges),
}

/// Which thread a callback runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ScopeKind {
    Global,
    Region,
    Async,
}

/// Why a call did nothing. Its message says what to do instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[allow(missing_docs)]
pub struct Refusal {
    pub kind: RefusalKind,
    pub message: String,
}

/// The kinds of [`Refusal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    /// Another thread owns it, or nobody has it in memory.
    NotOwned,
    /// The call makes no sense.
    Invalid,
    /// It is over a stated limit.
    Limit,
    /// A queue is full.
    Busy,
    /// The world is not as the call needs it: a score is too low, or an inventory is full.
    Unmet,
    /// A score that a transaction has read has changed since. Run it again.
    Conflict,
}

pub(super) type Result<T> = std::result::Result<T, Refusal>;

static NOBODY: LazyLock<Manifest> = LazyLock::new(Manifest::default);

impl RefusalKind {
    /// A refusal of this kind.
    pub fn because(self, message: impl Into<String>) -> Refusal {
        Refusal { kind: self, message: message.into() }
    }
}

impl<'s, 'e> Scope<'s, 'e> {
    /// The state that all threads can read.
    pub fn game(&self) -> &'s Game {
        self.game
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
    pub fn global(&self, what: &str) -> Result<&'s Global> {
        self.check_may_act()?;
        self.on_global_tick(what)
    }

    /// The scoreboard, for a change that any tick thread may make and no transaction can hold.
    pub fn scoreboard(&self) -> Result<&'s Scoreboard> {
        self.check_may_act().map(|()| &self.game.scoreboard)
    }

    /// A block of this region. Above and below the world there is air.
    pub fn block(&mut self, at: BlockPos) -> Result<BlockState> {
        match self.region_at(at)?.block(at) {
            Err(PlaceError::OutOfWorld) => Ok(BlockState::AIR),
            result => Ok(result?),
        }
    }

    /// Sets a block of this region to exactly this state.
    pub fn set_block(&mut self, at: BlockPos, state: BlockState) -> Result<()> {
        self.check_may_act()?;
        self.region_at(at)?.set_block(at, state)?;
        Ok(())
    }

    pub(super) fn on_global(global: &'s Global) -> Self {
        Self::new(global.game(), Place::Global(global), Target::Global)
    }

    #[inline]
    pub(super) fn in_region(
        region: Region<'s, 'e>,
        held: [Option<Held<'s>>; 2],
        subject: Target,
    ) -> Self {
        let mut scope = Self::new(region.game(), Place::Region(region, held), subject);
        scope.origin = Origin::of(subject);
        scope
    }

    pub(super) fn off_tick(game: &'s Game) -> Self {
        Self::new(game, Place::Async(HeldChanges::default()), Target::Async)
    }

    /// A transaction that the last callback left open is undone.
    #[inline]
    pub(super) fn begin_callback(&mut self, plugin: &'s Manifest) {
        (self.plugin, self.transaction) = (plugin, None);
    }

    pub(super) fn begin_task(&mut self, task: &Task) {
        (self.subject, self.hops) = (task.on, task.hops);
        // What a player has stored can make a task on that player fail, whoever has scheduled it.
        self.origin = match (task.origin, task.on) {
            (Origin::Plugin | Origin::World, Target::Player(uuid)) => Origin::Player(uuid),
            (origin, _) => origin,
        };
    }

    pub(super) fn origin(&self) -> Origin {
        self.origin
    }

    pub(super) fn set_origin(&mut self, origin: Origin) {
        self.origin = origin;
    }

    pub(super) fn into_changes(self) -> Vec<TaskChange> {
        if let Place::Async(changes) = self.place { changes.list } else { Vec::new() }
    }

    #[inline]
    fn new(game: &'s Game, place: Place<'s, 'e>, subject: Target) -> Self {
        Self {
            game,
            place,
            plugin: &NOBODY,
            subject,
            hops: 0,
            origin: Origin::Plugin,
            transaction: None,
            start: None,
            mob_cells: None,
        }
    }

    /// For an effect that cannot be undone.
    fn check_may_act(&self) -> Result<()> {
        self.check_on_tick()?;
        let message = "inside ctx:atomic only scores, items, data and tasks can change; make this call after it";
        self.transaction.as_ref().map_or(Ok(()), |_| Err(RefusalKind::Invalid.because(message)))
    }

    fn check_on_tick(&self) -> Result<()> {
        let message =
            "an async task changes nothing itself; use ctx:schedule(name, args, { on = ... })";
        if let Place::Async(_) = self.place {
            Err(RefusalKind::NotOwned.because(message))
        } else {
            Ok(())
        }
    }

    fn on_global_tick(&self, what: &str) -> Result<&'s Global> {
        let Place::Global(global) = self.place else {
            return Err(RefusalKind::NotOwned.because(format!(
                "only the global tick can change {what}; use ctx:schedule(name, args, {{ on = \"global\" }})"
            )));
        };
        Ok(global)
    }

    fn region_at(&mut self, at: BlockPos) -> Result<&mut Region<'s, 'e>> {
        let BlockPos { x, y, z } = at;
        let refusal = |why: &str| {
            RefusalKind::NotOwned.because(format!("the block at {x}, {y}, {z} {why}; use ctx:schedule(name, args, {{ on = position }})"))
        };
        let Place::Region(region, _) = &mut self.place else {
            return Err(refusal("belongs to a region, and this is none"));
        };
        match region.0.cell(crate::cell_of(at.chunk())) {
            Ok(_) => Ok(region),
            Err(AccessError::NotLoaded) => Err(refusal("is not loaded")),
            Err(AccessError::NotOwned) => Err(refusal("is outside this region")),
        }
    }
}

impl From<PlaceError> for Refusal {
    fn from(error: PlaceError) -> Self {
        RefusalKind::Invalid.because(error.to_string())
    }
}

impl From<terrane_scoreboard::Error> for Refusal {
    fn from(error: terrane_scoreboard::Error) -> Self {
        let kind = match error {
            terrane_scoreboard::Error::OutOfBounds { .. } => RefusalKind::Unmet,
            terrane_scoreboard::Error::Mismatch { .. } => RefusalKind::Conflict,
            _ => RefusalKind::Invalid,
        };
        kind.because(error.to_string())
    }
}
