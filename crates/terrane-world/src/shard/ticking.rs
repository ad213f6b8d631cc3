//! The tick rate and freezing, and the clock that clients run by. None of it is saved.

use std::time::Duration;

use terrane_sync::GlobalToken;

use super::Shard;

const NORMAL_RATE: f32 = 20.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Ticking {
    /// The ticks a second that are aimed for, outside a sprint.
    pub rate: f32,
    /// Whether all but players stand still, steps aside. A sprint suspends it.
    pub is_frozen: bool,
    /// How often it has been set.
    pub revision: u64,
    /// The engine's clock at the last change, and the players' clock then.
    changed_at: (Duration, Duration),
}

impl Ticking {
    pub(super) const NORMAL: Self = Self {
        rate: NORMAL_RATE,
        is_frozen: false,
        revision: 0,
        changed_at: (Duration::ZERO, Duration::ZERO),
    };

    /// The time on a clock that gains 50 ms with each tick of a client, when the engine's says `now`.
    /// A client slows down with the rate, but never speeds up, and a frozen one keeps full speed.
    pub fn players_time(self, now: Duration) -> Duration {
        let (passed, before) = (now.saturating_sub(self.changed_at.0), self.changed_at.1);
        let is_slowed = !self.is_frozen && self.rate < NORMAL_RATE;
        before + if is_slowed { passed.mul_f64((self.rate / NORMAL_RATE).into()) } else { passed }
    }
}

impl Shard {
    pub fn ticking(&self) -> Ticking {
        *self.ticking.read()
    }

    /// `now` is on the engine's clock.
    pub fn set_ticking(&self, token: &GlobalToken, rate: f32, is_frozen: bool, now: Duration) {
        self.ticking.write(token, |ticking| {
            let changed_at = (now, ticking.players_time(now));
            *ticking = Ticking { rate, is_frozen, revision: ticking.revision + 1, changed_at };
        });
    }
}
