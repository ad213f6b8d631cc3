//! What regions report about themselves, and where their time goes.
//!
//! The engine times whole turns. What happens within them is sampled: tick threads only say where
//! they are (see [`activity`]), and whoever watches the world hands its sightings to the [`Profiler`].

mod breakdown;
mod labels;
mod report;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use terrane_data::BlockPos;
use terrane_regions::activity::{self, Phase, Work};
use terrane_regions::{Bounds, CellPos};
use terrane_sync::Who;

pub use self::breakdown::{Breakdown, CallbackShare, CellShare, PhaseShare, PluginShare};
pub(crate) use self::labels::Labelled;
use self::labels::Labels;
pub use self::report::{Load, RegionLoad, Report};
use crate::grid::{blocks_of, cell_of};

/// The side of a cell.
pub const CELL_BLOCKS: i32 = 64;

/// As long as the engine's figures cover.
const WINDOW: Duration = Duration::from_secs(5);

pub(crate) const PLAYERS: Phase = Phase(Phase::FIRST_OF_GAME);
pub(crate) const MOBS: Phase = Phase(Phase::FIRST_OF_GAME + 1);
pub(crate) const TERRAIN: Phase = Phase(Phase::FIRST_OF_GAME + 2);
pub(crate) const SENDING: Phase = Phase(Phase::FIRST_OF_GAME + 3);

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

/// The latest samples, and the names that they refer to.
#[derive(Default)]
pub struct Profiler {
    pub(crate) labels: Labels,
    /// With when each was taken. The window bounds it: a sampler adds one for each busy thread.
    samples: Mutex<VecDeque<(Duration, Work)>>,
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

    /// As in `at x=3 z=-70, in task grind of the plugin mill`.
    pub fn describe(&self, work: &Work) -> String {
        let place = match (work.cell, work.anchor) {
            (Some(cell), _) => Some(("at", block_in(cell, work.spot))),
            (None, anchor) => anchor.map(|cell| ("around", block_in(cell, 0))),
        };
        let place = place.map(|(how, [x, z])| format!("{how} x={x} z={z}, ")).unwrap_or_default();
        match self.labels.get(work.label) {
            Some((plugin, callback)) => format!("{place}in {callback} of the plugin {plugin}"),
            None => format!("{place}in its {} phase", name_of(work.phase)),
        }
    }
}

/// This thread works for what is at `block` from now on.
#[inline]
pub(crate) fn visit(block: BlockPos) {
    let spot = block.z.rem_euclid(CELL_BLOCKS) * CELL_BLOCKS + block.x.rem_euclid(CELL_BLOCKS);
    activity::visit(cell_of(block.chunk()), 1 + spot as u32);
}

/// The x and z that [`visit`] was given, or else the middle of the cell.
fn block_in(cell: CellPos, spot: u32) -> [i32; 2] {
    let (corner, _) = blocks_of(Bounds::of(cell));
    match spot as i32 - 1 {
        ..0 => [corner.x + CELL_BLOCKS / 2, corner.z + CELL_BLOCKS / 2],
        spot => [corner.x + spot % CELL_BLOCKS, corner.z + spot / CELL_BLOCKS],
    }
}

fn name_of(phase: Phase) -> &'static str {
    match phase {
        Phase::MAIL => "tasks",
        Phase::SAVE => "saving",
        Phase::RESHAPE => "reshaping",
        PLAYERS => "players",
        MOBS => "mobs",
        TERRAIN => "terrain",
        SENDING => "sending",
        _ => "tick",
    }
}
