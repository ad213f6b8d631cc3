//! A limit on how fast something may be done.
//!
//! It goes by whichever clock its caller has, such as the world's age, and its whole state is one
//! time that can be saved. The crates for rate limits offer neither.

use std::time::Duration;

/// So many units at once, which come back at a steady rate.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub at_once: usize,
    pub per_second: usize,
}

impl Allowance {
    /// Takes the units if they are there. `whole_at` is when all that was taken will have come back.
    pub fn take(self, whole_at: &mut Duration, now: Duration, units: usize) -> bool {
        if units == 0 {
            return true;
        }
        let time = |units: usize| Duration::from_secs_f64(units as f64 / self.per_second as f64);
        let later = now.max(*whole_at).saturating_add(time(units));
        let is_allowed = later <= now + time(self.at_once);
        if is_allowed {
            *whole_at = later;
        }
        is_allowed
    }
}
