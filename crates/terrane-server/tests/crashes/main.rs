//! The whole engine over a simulated disk, through one power cut after another.
//!
//! Tokens move between mobs, players, blocks and scores. Every step that changes the world makes
//! the same change in a ledger, which is copied at each cut. After a crash the world must be exactly
//! one of those copies: that of the last acknowledged save, or a later one. Meanwhile a plugin
//! moves coins through tasks, transactions and its data, and each must be there exactly once. So
//! must each sheep of a herd that wanders between cells, whose steps most saves put off.
//!
//! `TERRANE_CRASHES` sets the number of crashes, and `TERRANE_SEED` the first seed.

mod coins;
#[path = "../common/first_world.rs"]
mod first_world;
mod herd;
mod ledger;
mod life;
mod moves;
mod power;
mod running;
#[path = "../world/plugins/script.rs"]
mod script;

use std::sync::Mutex;
use std::{env, thread};

use life::{History, Tally};

const CRASHES_PER_SEED: u64 = 20;

#[test]
fn every_crash_leaves_one_instant_no_older_than_the_last_acknowledged_save() {
    let (crashes, first_seed) = (setting("TERRANE_CRASHES", 200), setting("TERRANE_SEED", 0));
    let starts = Mutex::new((0..crashes).step_by(CRASHES_PER_SEED as usize).zip(first_seed..));
    let next = || starts.lock().unwrap().next();
    let tally = Tally::default();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some((done, seed)) = next() {
                    let _named = NameOnPanic(seed);
                    History::new(seed, &tally).run(CRASHES_PER_SEED.min(crashes - done));
                }
            });
        }
    });
    println!("{tally:#?}");
    assert_eq!(tally.count("crashes"), crashes);
    if crashes >= 200 {
        for event in life::EVENTS {
            assert!(tally.count(event) > 0, "the schedule no longer brings about any {event}");
        }
    }
}

struct NameOnPanic(u64);

impl Drop for NameOnPanic {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("To repeat it: TERRANE_SEED={} TERRANE_CRASHES={CRASHES_PER_SEED}", self.0);
        }
    }
}

fn setting(name: &str, default: u64) -> u64 {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{name} is not a number"));
    env::var(name).map_or(default, parse)
}
