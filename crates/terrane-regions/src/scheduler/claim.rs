//! Which region has the best claim to a core.
//!
//! It is the one that has used least time lately for its weight. So a region that needs less than its
//! share always goes first, and the others divide the rest by weight. Usage fades with the clock, at the
//! same rate for all, so two claims keep their order while they wait and need no shared state.

use std::time::Duration;

/// In this time, usage counts half as much.
const HALF_LIFE: Duration = Duration::from_millis(500);
/// Less usage than this, about 10 µs a tick, counts as none. Such regions go in the order of their deadlines.
const NEGLIGIBLE_SECONDS: f32 = 150e-6;

/// The moment, in nanoseconds on the engine's clock, at which a region's usage will have faded to
/// nothing. The lowest is the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim(pub(super) u64);

/// The time that a region has had lately.
#[derive(Clone, Copy)]
pub struct Usage {
    seconds: f32,
    as_of: Duration,
    /// Its share, against that of other regions. It is at least 1.
    pub weight: u32,
}

impl Claim {
    /// It is worse than that of any region.
    pub(super) const NONE: Self = Self(u64::MAX);

    /// The claim of a region with no usage, which is due at `moment`.
    pub fn at(moment: Duration) -> Self {
        Self(moment.as_nanos() as u64)
    }

    /// Whether the region of `other` has used over 2 to the power of `doublings` times as much.
    pub(super) fn beats(self, other: Self, doublings: f32) -> bool {
        self.0.saturating_add((HALF_LIFE.as_nanos() as f32 * doublings) as u64) < other.0
    }
}

impl Default for Usage {
    fn default() -> Self {
        Self { seconds: 0.0, as_of: Duration::ZERO, weight: 1 }
    }
}

impl Usage {
    /// Counts work that has ended at `now`.
    pub fn add(&mut self, worked: Duration, now: Duration) {
        let half_lives = now.saturating_sub(self.as_of).as_secs_f32() / HALF_LIFE.as_secs_f32();
        self.seconds = self.seconds * (-half_lives).exp2() + worked.as_secs_f32();
        self.as_of = now;
    }

    /// The claim of work that is due at `due`.
    pub fn claim(&self, due: Duration) -> Claim {
        let excess = self.seconds / (self.weight as f32 * NEGLIGIBLE_SECONDS);
        if excess <= 1.0 {
            return Claim::at(due);
        }
        Claim::at(due.max(self.as_of + HALF_LIFE.mul_f32(excess.log2())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives one core to the best claim for 2 ms at a time, and returns the share of each region. Each
    /// has a weight, and the milliseconds that it wants in every 50.
    fn shares<const N: usize>(regions: [(u32, u64); N]) -> [f64; N] {
        let mut usages = regions.map(|(weight, _)| Usage { weight, ..Usage::default() });
        let (mut wanted, mut got) = ([0; N], [0; N]);
        for ms in (0..60_000).step_by(2) {
            if ms % 50 == 0 {
                wanted = regions.map(|(_, wanted)| wanted);
            }
            let now = Duration::from_millis(ms);
            let waiting = (0..N).filter(|&region| wanted[region] > 0);
            let best = waiting.min_by_key(|&region| usages[region].claim(now)).unwrap();
            usages[best].add(Duration::from_millis(2), now);
            wanted[best] -= 2;
            got[best] += 2;
        }
        got.map(|ms| (f64::from(ms) / 600.0).round())
    }

    #[test]
    fn a_modest_region_gets_all_that_it_wants_and_the_greedy_divide_the_rest_by_weight() {
        assert_eq!(shares([(1, 2), (1, 50), (1, 50)]), [4.0, 48.0, 48.0]);
        assert_eq!(shares([(1, 50), (3, 50)]), [25.0, 75.0]);
        assert_eq!(shares([(500, 40), (1, 50), (1, 50)]), [80.0, 10.0, 10.0]);
    }
}
