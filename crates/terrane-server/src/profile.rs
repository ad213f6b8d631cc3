//! What regions report about themselves, and where their time goes.
//!
//! The engine times whole turns. What happens within them is sampled: tick threads only say where
//! they are, and whoever watches the server hands its sightings to the [`Profiler`].

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use terrane_data::WorldId;
use terrane_plugins::Plugins;
use terrane_regions::CellPos;
use terrane_regions::activity::{Phase, Work};
use terrane_sync::Who;
use terrane_world::{Shard, block_at_spot};

/// As long as the engine's figures cover.
const WINDOW: Duration = Duration::from_secs(5);

pub(crate) const PLAYERS: Phase = Phase(Phase::FIRST_OF_GAME);
pub(crate) const MOBS: Phase = Phase(Phase::FIRST_OF_GAME + 1);
pub(crate) const TERRAIN: Phase = Phase(Phase::FIRST_OF_GAME + 2);
pub(crate) const SENDING: Phase = Phase(Phase::FIRST_OF_GAME + 3);
pub(crate) const BLOCKS: Phase = Phase(Phase::FIRST_OF_GAME + 4);

/// What a region holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// Players.
    pub players: usize,
    /// Players and mobs.
    pub entities: usize,
    /// Loaded chunks.
    pub chunks: usize,
    /// The cell with the most entities.
    pub fullest: Option<CellPos>,
}

/// The latest samples.
#[derive(Default)]
pub struct Profiler {
    /// With when each was taken. The window bounds it: a sampler adds one for each busy thread.
    pub(crate) samples: Mutex<VecDeque<(Duration, Work)>>,
    stuck: Mutex<Vec<(Who, Duration)>>,
    is_host_late: AtomicBool,
}

impl Profiler {
    /// Takes what threads were seen doing at `now`, on the engine's clock.
    pub fn record(&self, now: Duration, seen: impl IntoIterator<Item = Work>) {
        let mut samples = self.samples.lock();
        while samples.pop_front_if(|(taken, _)| *taken + WINDOW <= now).is_some() {}
        samples.extend(seen.into_iter().map(|work| (now, work)));
    }

    /// Says who has been in one step for too long, and for how long.
    pub fn set_stuck(&self, stuck: Vec<(Who, Duration)>) {
        *self.stuck.lock() = stuck;
    }

    /// For how long `who` has been stuck, if it is.
    pub fn stuck_for(&self, who: Who) -> Option<Duration> {
        self.stuck.lock().iter().find(|it| it.0 == who).map(|it| it.1)
    }

    /// Says whether the host has been waking threads late.
    pub fn set_host_late(&self, is_late: bool) {
        self.is_host_late.store(is_late, Ordering::Relaxed);
    }

    /// Whether the host has been waking threads late.
    pub fn is_host_late(&self) -> bool {
        self.is_host_late.load(Ordering::Relaxed)
    }
}

/// What a thread is doing, as in `at x=3 z=-70, in task grind of the plugin mill`.
pub fn describe(plugins: &Plugins, work: &Work) -> String {
    let place = |how: &str, cell: CellPos, spot| {
        let [x, z] = block_at_spot(cell, spot);
        format!("{how} x={x} z={z}{}, ", in_world(&plugins.shard, WorldId(cell.world)))
    };
    let place = match (work.cell, work.anchor) {
        (Some(cell), _) => place("at", cell, work.spot),
        (None, Some(anchor)) => place("around", anchor, 0),
        (None, None) => String::new(),
    };
    match plugins.labels.get(work.label) {
        Some((plugin, callback)) => format!("{place}in {callback} of the plugin {plugin}"),
        None => format!("{place}in its {} phase", name_of(work.phase)),
    }
}

/// What follows a place in the log. A place in the first world needs nothing.
pub(crate) fn in_world(shard: &Shard, world: WorldId) -> String {
    if world == WorldId::OVERWORLD {
        String::new()
    } else {
        format!(" in {}", shard.world_name(world))
    }
}

pub(crate) fn name_of(phase: Phase) -> &'static str {
    match phase {
        Phase::MAIL => "tasks",
        Phase::SAVE => "saving",
        Phase::RESHAPE => "reshaping",
        PLAYERS => "players",
        MOBS => "mobs",
        BLOCKS => "blocks",
        TERRAIN => "terrain",
        SENDING => "sending",
        _ => "tick",
    }
}
