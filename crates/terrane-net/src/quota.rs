//! The quotas that the rate limiters keep to.

use std::num::NonZeroU32;

use governor::Quota;

/// Lets `burst` things happen at once, and `per_second` more each second. Zero counts as one.
pub(crate) fn quota(per_second: u32, burst: u32) -> Quota {
    let at_least_one = |count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN);
    Quota::per_second(at_least_one(per_second)).allow_burst(at_least_one(burst))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use governor::RateLimiter;
    use governor::clock::FakeRelativeClock;

    use super::*;

    #[test]
    fn a_burst_is_allowed_once_and_then_earned_back() {
        let limiter = RateLimiter::direct_with_clock(quota(10, 5), FakeRelativeClock::default());
        let taken_after = |millis| {
            limiter.clock().advance(Duration::from_millis(millis));
            std::iter::from_fn(|| limiter.check().ok()).count()
        };
        assert_eq!([0, 99, 1, 250, 60_000].map(taken_after), [5, 0, 1, 2, 5]);
    }
}
