//! Gives memory back to the system after players and chunks have gone, which glibc does not by itself.
//!
//! Trimming holds each of the allocator's locks in turn, so it is done only after a large fall.

use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{io, thread};

use terrane_regions::Engine;
use terrane_server::Game;

const INTERVAL: Duration = Duration::from_secs(3);
/// In players and cells, each of which is some 50 KiB.
const LEAST_FALL: usize = 20;

/// The most players and cells since the last trim.
#[derive(Default)]
struct HighWater(usize);

/// Watches `engine` for as long as it exists.
pub(super) fn start_trimming(engine: &Arc<Engine<Game>>) -> io::Result<()> {
    let engine = Arc::downgrade(engine);
    thread::Builder::new().name("trim".into()).spawn(move || watch(&engine)).map(drop)
}

fn watch(engine: &Weak<Engine<Game>>) {
    let mut high_water = HighWater::default();
    while let Some(level) =
        engine.upgrade().map(|it| it.cells() + it.simulation().shard.player_count())
    {
        // Before the trim, so that the connections of those who have left are closed by then.
        thread::sleep(INTERVAL);
        if high_water.has_fallen_to(level) {
            trim();
        }
    }
}

impl HighWater {
    fn has_fallen_to(&mut self, level: usize) -> bool {
        let has_fallen = level + LEAST_FALL.max(self.0 / 4) <= self.0;
        self.0 = if has_fallen { level } else { self.0.max(level) };
        has_fallen
    }
}

#[allow(unsafe_code)]
fn trim() {
    // SAFETY: it has no precondition, and takes the allocator's own locks.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_fall_by_a_quarter_and_by_twenty_is_worth_a_trim() {
        let mut high_water = HighWater::default();
        let trims = [10, 0, 1000, 800, 750, 700, 30, 11, 10].map(|it| high_water.has_fallen_to(it));
        assert_eq!(trims, [false, false, false, false, true, false, true, false, true]);
    }
}
