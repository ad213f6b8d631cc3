//! What a cell's blocks were in the last few seconds. A client that lags still moves among those.

use std::collections::BTreeMap;
use std::time::Duration;

use terrane_data::{BlockPos, BlockState};

/// The longest lag that is made up for.
pub const LONGEST_LAG: Duration = Duration::from_secs(6);
/// A cell remembers this many changes. Further ones count at once for everybody.
const MAX_CHANGES: usize = 1 << 16;
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

/// Times are those of the engine's clock.
#[derive(Default)]
pub struct History {
    /// When each block last stopped being in each state.
    ended: BTreeMap<([i32; 3], BlockState), Duration>,
    pub last_change: Option<Duration>,
    next_sweep: Duration,
}

impl History {
    pub fn note(&mut self, at: BlockPos, before: BlockState, now: Duration) {
        self.last_change = Some(now);
        if self.ended.len() < MAX_CHANGES {
            self.ended.insert(([at.x, at.y, at.z], before), now);
        }
    }

    /// The states that the block has left at or after `since`.
    pub fn states(&self, at: BlockPos, since: Duration) -> impl Iterator<Item = BlockState> {
        let place = [at.x, at.y, at.z];
        let changes = self.ended.range((place, BlockState::AIR)..);
        let changes = changes.take_while(move |((other, _), _)| *other == place);
        changes.filter(move |(_, ended)| **ended >= since).map(|((_, state), _)| *state)
    }

    pub fn is_empty(&self) -> bool {
        self.ended.is_empty()
    }

    pub fn forget_old(&mut self, now: Duration) {
        if !self.ended.is_empty() && now >= self.next_sweep {
            self.ended.retain(|_, ended| *ended + LONGEST_LAG >= now);
            self.next_sweep = now + SWEEP_INTERVAL;
        }
    }
}
