//! A task: a name and plain data, with when and where to run it.

use std::hash::BuildHasher;
use std::sync::Arc;

use terrane_data::Uuid;
use terrane_records::clips::area_of;
use terrane_records::{EditV1, SpecialV1};
use terrane_regions::{CellPos, Due, Job};
use terrane_sync::Epoch;
use terrane_world::{BlockBox, BlockLocation, EntityMut, Stored};

use crate::manifest::Fault;

const DAY_TICKS: i64 = 24_000;

/// The phases of the moon, from the first day on.
pub const MOON_PHASES: [&str; 8] = [
    "full",
    "waning_gibbous",
    "last_quarter",
    "waning_crescent",
    "new",
    "waxing_crescent",
    "first_quarter",
    "waxing_gibbous",
];

/// Where a task runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// On the global tick.
    Global,
    /// On a thread of the async pool, which owns nothing.
    Async,
    /// On the region that has this block.
    Block(BlockLocation),
    /// Wherever this player is.
    Player(Uuid),
    /// Wherever this mob is.
    Mob(Uuid),
}

/// A time of day in the first world, on every day or only under one moon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sun {
    /// From 0, which is sunrise, to 23,999.
    pub time: u16,
    /// An index into [`MOON_PHASES`].
    pub moon: Option<u8>,
}

/// When, where and how to run a task. The default is once, at once, where the caller is.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// `None` is the subject of the calling context.
    pub on: Option<Target>,
    /// Ticks before the first run. A repeating task waits one period by default.
    pub delay: Option<u64>,
    /// Ticks from the end of one run to the next.
    pub every: Option<u64>,
    /// In place of `delay` and `every`.
    pub at: Option<Sun>,
    /// How many runs there are in all, where `u64::MAX` is no end. That is the default with `every`.
    pub count: Option<u64>,
    /// It replaces the plugin's earlier task with this key and target.
    pub key: Option<String>,
    /// Whether it is saved. By default a task that runs once is.
    pub durable: Option<bool>,
    /// Where its place is not loaded, it waits for that and does not load it.
    pub waits_for_load: bool,
    /// It ends when its player is offline, and does not wait.
    pub ends_offline: bool,
    /// If its player is offline it runs on the global tick, where it has that player's data.
    pub loads_offline: bool,
    /// It runs once its region has all of this area, in the world of `on`, which is a block.
    pub area: Option<BlockBox>,
    /// The task to run on the global tick in its place, if its entity or world is gone.
    pub retired: Option<String>,
    /// The task to run in its place if it raises an error.
    pub failed: Option<String>,
    /// Not before the save that holds this moment is on disk.
    pub after_save: bool,
}

/// Names of tasks are `PLUGIN:TASK` here.
#[derive(Clone, Debug)]
pub struct Task {
    /// The plugin that scheduled it.
    pub owner: Arc<str>,
    pub(crate) name: Arc<str>,
    pub(crate) args: Stored,
    pub on: Target,
    pub(crate) key: Option<Arc<str>>,
    pub(crate) every: Option<u64>,
    pub(crate) at: Option<Sun>,
    pub(crate) repeats: bool,
    pub(crate) is_durable: bool,
    pub waits_for_load: bool,
    pub ends_offline: bool,
    pub(crate) retired: Option<Arc<str>>,
    pub(crate) failed: Option<Arc<str>>,
    /// The error of the task that it stands in for.
    pub(crate) error: Option<Arc<str>>,
    pub(crate) after_save: Option<Epoch>,
    /// How many tasks have led to it with no tick between.
    pub(crate) hops: u8,
    pub(crate) origin: Origin,
    pub(crate) special: Option<Box<SpecialV1>>,
}

/// Who has set a callback going. A task has the origin of the callback that scheduled it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The plugin's `start` or `stop`, or the operator at a console.
    Plugin,
    /// A player's command or action.
    Player(Uuid),
    /// Something that a player may be behind, such as the death of a mob.
    World,
    /// Another plugin's call that no player is behind. It has the hash of that plugin's name.
    Caller(u64),
}

/// How one run went.
pub enum Run {
    Done,
    Failed(Fault),
    Unknown,
    /// Its offline player cannot be loaded, so nothing can run on them.
    Unreachable(String),
    /// Its entity or its world is gone.
    Gone,
}

/// What has a list of tasks. The blocks of one cell share theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Home {
    Global,
    Async,
    /// One plugin's edits of blocks, by the hash of its name.
    Edits(u64),
    Cell(CellPos),
    Player(Uuid),
    Mob(Uuid),
}

impl Target {
    pub fn of(entity: &EntityMut<'_>) -> Self {
        match entity {
            EntityMut::Player(player) => Self::Player(player.handle.uuid),
            EntityMut::Other(other) => Self::Mob(other.uuid),
        }
    }

    pub fn home(self) -> Home {
        match self {
            Self::Global => Home::Global,
            Self::Async => Home::Async,
            Self::Block(at) => Home::Cell(at.chunk().cell()),
            Self::Player(uuid) => Home::Player(uuid),
            Self::Mob(uuid) => Home::Mob(uuid),
        }
    }

    /// The UUID of a player or a mob.
    pub fn uuid(self) -> Option<Uuid> {
        if let Self::Player(uuid) | Self::Mob(uuid) = self { Some(uuid) } else { None }
    }
}

impl Origin {
    /// The origin of something that this entity does.
    pub fn of(entity: Target) -> Self {
        if let Target::Player(uuid) = entity { Self::Player(uuid) } else { Self::World }
    }
}

impl Task {
    /// A durable task that runs once.
    pub(crate) fn once(
        owner: Arc<str>,
        name: Arc<str>,
        args: Stored,
        on: Target,
        origin: Origin,
    ) -> Self {
        Self {
            owner,
            name,
            args,
            on,
            key: None,
            every: None,
            at: None,
            repeats: false,
            is_durable: true,
            waits_for_load: false,
            ends_offline: false,
            retired: None,
            failed: None,
            error: None,
            after_save: None,
            hops: 0,
            origin,
            special: None,
        }
    }

    /// See [`Schedule::area`].
    #[inline]
    pub fn area(&self) -> Option<BlockBox> {
        if let SpecialV1::Area(corners) = self.special.as_deref()? {
            Some(area_of(*corners))
        } else {
            None
        }
    }

    /// See [`Schedule::loads_offline`].
    pub fn loads_offline(&self) -> bool {
        matches!(self.special.as_deref(), Some(SpecialV1::LoadsPlayer))
    }

    /// The edit of blocks that it stands for.
    #[inline]
    pub fn edit(&self) -> Option<&EditV1> {
        if let SpecialV1::Edit(edit) = self.special.as_deref()? { Some(edit) } else { None }
    }
}

impl Job for Task {
    type Owner = Arc<str>;
    type Key = (Arc<str>, Target, Arc<str>);
    type Target = Home;

    fn owner(&self) -> &Arc<str> {
        &self.owner
    }

    fn key(&self) -> Option<Self::Key> {
        Some((self.owner.clone(), self.on, self.key.clone()?))
    }

    fn target(&self) -> Home {
        if self.edit().is_some() {
            return Home::Edits(rustc_hash::FxBuildHasher.hash_one(&*self.owner));
        }
        self.on.home()
    }

    fn after_save(&self) -> Option<Epoch> {
        self.after_save
    }

    fn is_durable(&self) -> bool {
        self.is_durable
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.args.json.len()
            + self.name.len()
            + self.key.as_ref().map_or(0, |key| key.len())
    }

    fn next_due(&self, tick: u64, day_ticks: i64) -> Due {
        let Some(Sun { time, moon }) = self.at else {
            return Due::Tick(tick.saturating_add(self.every.unwrap_or(0)));
        };
        let cycle = DAY_TICKS * if moon.is_some() { MOON_PHASES.len() as i64 } else { 1 };
        let moment = i64::from(moon.unwrap_or(0)) * DAY_TICKS + i64::from(time);
        let wait = (moment - day_ticks.rem_euclid(cycle) - 1).rem_euclid(cycle) + 1;
        day_ticks.checked_add(wait).map_or(Due::Tick(u64::MAX), Due::Dial)
    }
}
