//! A password or a token, and the limit on wrong guesses at it from one address.
//!
//! The limit is our own because `governor` cannot check an allowance without spending it, which a
//! right password needs, nor cap the number of addresses that it remembers.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use subtle::ConstantTimeEq;
use terrane_access::household;

/// An address may be wrong this often at once, and once more for each [`REFILL`] that passes.
const BURST: u32 = 5;
const REFILL: Duration = Duration::from_secs(10);
/// Beyond this many, the address that is closest to being forgiven is forgotten.
const MAX_ADDRESSES: usize = 4096;

/// Knows a secret, and judges guesses at it.
pub struct Guard {
    text: String,
    is_exempt: Box<dyn Fn(IpAddr) -> bool + Send + Sync>,
    guesses: Mutex<Guesses>,
}

/// For each address, when its allowance will be whole again.
#[derive(Default)]
struct Guesses(HashMap<IpAddr, Instant>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verdict {
    Right,
    Wrong,
    /// Even for the right password, or guessing could go on.
    Throttled,
}

impl Guard {
    /// `text` is not empty. An address that `is_exempt` may guess as often as it likes.
    pub fn new(text: &str, is_exempt: impl Fn(IpAddr) -> bool + Send + Sync + 'static) -> Self {
        Self { text: text.into(), is_exempt: Box::new(is_exempt), guesses: Mutex::default() }
    }

    pub(crate) fn judge(&self, address: IpAddr, guess: &[u8]) -> Verdict {
        let is_right = is_same(guess, self.text.as_bytes());
        if (self.is_exempt)(address.to_canonical()) {
            return if is_right { Verdict::Right } else { Verdict::Wrong };
        }
        self.guesses.lock().judge(household(address), is_right, Instant::now())
    }
}

impl Guesses {
    fn judge(&mut self, address: IpAddr, is_right: bool, now: Instant) -> Verdict {
        let rested_at = self.0.get(&address).map_or(now, |&at| at.max(now)) + REFILL;
        if rested_at > now + REFILL * BURST {
            return Verdict::Throttled;
        } else if is_right {
            return Verdict::Right;
        }
        if self.0.len() == MAX_ADDRESSES
            && !self.0.contains_key(&address)
            && let Some((&most_rested, _)) = self.0.iter().min_by_key(|(_, at)| **at)
        {
            self.0.remove(&most_rested);
        }
        self.0.insert(address, rested_at);
        Verdict::Wrong
    }
}

/// Its time depends only on the length of the guess.
fn is_same(guess: &[u8], secret: &[u8]) -> bool {
    let bytes = guess.iter().zip(secret.iter().cycle());
    bytes.fold(guess.len().ct_eq(&secret.len()), |same, (a, b)| same & a.ct_eq(b)).into()
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    #[test]
    fn only_the_whole_password_is_the_password() {
        assert!(is_same(b"abc", b"abc"));
        for guess in ["", "ab", "abd", "abcabc", "abc\0"] {
            assert!(!is_same(guess.as_bytes(), b"abc"), "{guess}");
        }
    }

    #[test]
    fn a_guesser_waits_for_each_further_try_and_other_addresses_do_not() {
        let (mut guesses, now) = (Guesses::default(), Instant::now());
        let (guesser, operator) = ([10, 0, 0, 1].into(), [10, 0, 0, 2].into());
        assert!((0..BURST).all(|_| guesses.judge(guesser, false, now) == Verdict::Wrong));
        assert!((0..100).all(|_| guesses.judge(guesser, true, now) == Verdict::Throttled));
        assert!((0..100).all(|_| guesses.judge(operator, true, now) == Verdict::Right));
        assert_eq!(guesses.judge(guesser, false, now + REFILL), Verdict::Wrong);
        assert_eq!(guesses.judge(guesser, true, now + REFILL), Verdict::Throttled);
        assert_eq!(guesses.judge(guesser, true, now + REFILL * 2), Verdict::Right);
    }

    #[test]
    fn many_addresses_neither_fill_memory_nor_free_a_throttled_one() {
        let (mut guesses, now) = (Guesses::default(), Instant::now());
        let guesser = [10, 0, 0, 1].into();
        (0..BURST).for_each(|_| _ = guesses.judge(guesser, false, now));
        (0..5000).for_each(|it| _ = guesses.judge(Ipv4Addr::from_bits(it).into(), false, now));
        assert_eq!(guesses.0.len(), MAX_ADDRESSES);
        assert_eq!(guesses.judge(guesser, false, now), Verdict::Throttled);
    }
}
